"""The options of the topic operations."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from divgraph.errors import InputError
from divgraph.options import (
    LIST,
    MAP,
    NAME,
    NAMES,
    Options,
    flag,
    is_list,
    number,
    option,
    whole,
)
from divgraph.rank.options import NODES
from divgraph.taxem.settings import MIN_ACCURACY, VARIANT


def _as_list(vector: Any) -> Any:
    if hasattr(vector, "tolist"):
        return vector.tolist()
    return list(vector) if is_list(vector) else vector


VECTORS = replace(NODES, wanted="a list of vectors", convert=lambda all: list(map(_as_list, all)))


@dataclass(frozen=True, kw_only=True)
class ModelOptions(Options):
    """What a model remembers of its fit: where its data lies, and how it learns."""

    label: str = option(NAME, "The label of the documents.", "Document")
    text: Sequence[str] | None = option(NAMES, "The properties that hold the text. Default: text.")
    embedding: str | None = option(NAME, "Learn from this vector property, not from text.")
    relationship: Sequence[str] | None = option(
        NAMES, "Also learn from the documents that these types link to, either way."
    )
    taxonomy: str | None = option(NAME, "Use only topics with this taxonomy property.")
    topic_label: str = option(NAME, "The label of the topics.", "Topic")
    topic_key: str = option(NAME, "The property that identifies a topic.", "id")
    topic_name: str = option(NAME, "The property that names a topic.", "name")
    topic_relationship: str = option(NAME, "The type that gives a document a topic.", "HAS_TOPIC")
    parent_relationship: str = option(
        NAME, "The type from a topic to its parent; <TYPE if it points to the child.", "SUBTOPIC_OF"
    )
    variant: str = option(VARIANT, "extended, or the paper's identity, mds or margin.", "extended")
    min_accuracy: float | None = option(
        number(0, 1), f"The share of a flat classifier's accuracy to keep. Default {MIN_ACCURACY}."
    )

    def __post_init__(self) -> None:
        if self.text is not None and self.embedding is not None:
            raise InputError("Give text or embedding, not both.")
        if self.min_accuracy is not None and self.variant != "extended":
            raise InputError(f"The variant {self.variant!r} would ignore min_accuracy.")

    @property
    def sources(self) -> Sequence[str]:
        """The properties from which features come."""
        return [self.embedding] if self.embedding else self.text or ["text"]

    @property
    def source(self) -> str:
        """The same, for a message."""
        return " or ".join(map(repr, self.sources))

    def remembered(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(ModelOptions)}
        return {name: value for name, value in values.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class Filter(Options):
    where: str | None = option(NAME, "A Cypher predicate on node that the documents must meet.")
    parameters: Mapping[str, Any] | None = option(MAP, "Values for where, as a map.")

    def __post_init__(self) -> None:
        if self.parameters is not None and self.where is None:
            raise InputError("parameters needs where.")


@dataclass(frozen=True, kw_only=True)
class NamedNodes(Options):
    nodes: Iterable[Any] | None = option(NODES, "Documents: nodes, element ids or values of key.")
    key: str | None = option(NAME, "The property by which nodes names documents.")

    def __post_init__(self) -> None:
        if self.key is not None and self.nodes is None:
            raise InputError("key needs nodes.")


@dataclass(frozen=True, kw_only=True)
class FitOptions(Filter, ModelOptions):
    def __post_init__(self) -> None:
        Filter.__post_init__(self)
        ModelOptions.__post_init__(self)


@dataclass(frozen=True, kw_only=True)
class PredictOptions(NamedNodes):
    texts: Iterable[str] | None = option(LIST, "Texts to label.")
    vectors: Iterable[Any] | None = option(VECTORS, "Vectors to label, for a model of embeddings.")
    k: int = option(whole(1), "How many topics to give for each, best first.", 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(each is not None for each in (self.texts, self.vectors, self.nodes)) != 1:
            raise InputError("Give one of texts, vectors and nodes.")


@dataclass(frozen=True, kw_only=True)
class WriteOptions(Filter, NamedNodes):
    relabel: bool = flag("Also label documents that have a topic or a label.")
    batch_size: int = option(whole(1, 100_000), "Documents in each transaction.", 2000)

    def __post_init__(self) -> None:
        Filter.__post_init__(self)
        NamedNodes.__post_init__(self)


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Filter):
    where: str | None = option(NAME, "Hold out the documents that meet this predicate on node.")
    holdout: float | None = option(
        number(0.01, 0.99), "Or hold out this share of the model's examples. Default 0.2."
    )
    confusions: int = option(whole(0), "How many of the costliest confusions to list.", 10)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.where is not None and self.holdout is not None:
            raise InputError("Give where or holdout, not both.")
