"""The options that say where a topic model's data lies, and which documents count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from divgraph.base.kinds import MAP, NAME, NAMES, number
from divgraph.base.options import Options, option
from divgraph.errors import InputError
from divgraph.taxem.settings import MIN_ACCURACY, VARIANT


@dataclass(frozen=True, kw_only=True)
class ModelOptions(Options):
    """What a model remembers of its fit: where its data lies, and how it learns."""

    label: str = option(NAME, "The label of the documents.", "Document")
    text: Sequence[str] | None = option(NAMES, "The properties that hold the text. Default: text.")
    embedding: str | None = option(
        NAME, "Learn from this vector property, not from text.", excludes=["text"]
    )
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
        number(0, 1), f"The share of a flat classifier's accuracy to keep. Default: {MIN_ACCURACY}."
    )

    def __post_init__(self) -> None:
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
        """`label` comes first, which marks a stored model as divgraph's."""
        return {
            name: each for name, each in self.given().items() if name in ModelOptions.declared()
        }


@dataclass(frozen=True, kw_only=True)
class Filter(Options):
    where: str | None = option(NAME, "A Cypher predicate on node that the documents must meet.")
    parameters: Mapping[str, Any] | None = option(
        MAP, "Values for the Cypher, as a map.", needs=["where"]
    )
