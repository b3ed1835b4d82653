"""The options of `embed`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from divgraph.base.kinds import NAME, NAMES, TEXT, Kind, whole
from divgraph.base.options import Options, flag, option
from divgraph.errors import InputError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


def _model_name(value: str | PathLike[str]) -> str:
    """A folder's is absolute, so that it names the same model from any working directory."""
    is_name = isinstance(value, str) and value[0] not in ".~" and not Path(value).is_dir()
    return str(value if is_name else Path(value).expanduser().resolve())


MODEL = Kind(
    "a model's name or a folder",
    lambda value: NAME.accepts(value) or isinstance(value, PathLike),
    _model_name,
)


@dataclass(frozen=True, kw_only=True)
class EmbedOptions(Options):
    label: str = option(NAME, "The label of the nodes.", "Document")
    text: Sequence[str] | None = option(
        NAMES, "The properties that hold the text. Default: as last time, or else text."
    )
    property: str = option(NAME, "The property to write the vectors to.", "vector")
    index: str | None = option(
        NAME, "The vector index. Default: the one on that property, or else label_property."
    )
    model: str | PathLike[str] | None = option(
        MODEL, f"A Hugging Face model, or a folder. Default: as last time, or else {DEFAULT_MODEL}."
    )
    query_prefix: str | None = option(
        TEXT, "What the model wants before a question, if its files do not say."
    )
    text_prefix: str | None = option(TEXT, "The same for a node's text.", needs=["query_prefix"])
    replace: bool = flag("First delete the property's vectors that this model did not write.")
    batch_size: int = option(whole(1, 10_000), "Nodes in each transaction.", 200)

    def __post_init__(self) -> None:
        if self.property in (self.text or ()):
            raise InputError(f"property would overwrite the text in {self.property!r}.")
