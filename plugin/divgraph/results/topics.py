"""What the topic operations return."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Fit:
    name: str
    fit_id: str
    documents: int
    skipped: int  # Examples with nothing to learn from, such as an empty text.
    topics: int
    features: int


@dataclass(frozen=True, slots=True)
class Prediction:
    """One topic for one document. A document with nothing to go on gets one, with no topic."""

    index: int  # The document's position in texts, vectors or nodes.
    rank: int | None = None
    topic: Any = None
    name: str | None = None
    distance: float | None = None
    margin: float | None = None  # How much further away the next topic is.
    element_id: str | None = field(default=None, repr=False)
    topic_element_id: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Labelling:
    name: str
    fit_id: str
    labelled: int
    skipped: int  # Documents with nothing to go on, such as no known word.


@dataclass(frozen=True, slots=True)
class Confusion:
    topic: Any
    name: str | None
    answer: Any
    answer_name: str | None
    documents: int
    cost: float  # Of each of these mistakes.


@dataclass(frozen=True, slots=True)
class Evaluation:
    name: str
    trained: int
    tested: int
    skipped: int  # Held-out documents with nothing to go on.
    loss: float
    accuracy: float
    flat_loss: float
    flat_accuracy: float
    confusions: tuple[Confusion, ...]
