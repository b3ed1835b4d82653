"""The options that several formats share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from divgraph.base.kinds import MAP, NAME, TEXT
from divgraph.base.options import Options, flag, option


def column(holding: str) -> Any:
    return option(NAME, f"The column with {holding}, if its name is not a usual one.")


@dataclass(frozen=True, kw_only=True)
class LoadOptions(Options):
    id_prefix: str = option(TEXT, "Put this before each id, to keep two sources apart.", "")
    merge: bool = flag("A node whose id is stored already is the same node: add to it.")
    encoding: str = option(NAME, "The files' text encoding, such as cp1252 or utf-16.", "utf-8")


@dataclass(frozen=True, kw_only=True)
class ListOptions(LoadOptions):
    list_separator: str | None = option(
        NAME, "What stands between the items of a cell, such as ';'."
    )


@dataclass(frozen=True, kw_only=True)
class FilmOptions(LoadOptions):
    co_stars: bool = flag("Also store CO_STARRED between actors, weighted by shared films.")


@dataclass(frozen=True, kw_only=True)
class PaperOptions(LoadOptions):
    outside_references: bool = flag("Store cited papers that the input lacks, with only an id.")
    author_network: bool = flag("Also store CITES_AUTHOR, weighted by citations.")


@dataclass(frozen=True, kw_only=True)
class TaxonomyOptions(LoadOptions):
    taxonomy: str = option(NAME, "The name to store the taxonomy under.", "default")


@dataclass(frozen=True, kw_only=True)
class DocumentOptions(LoadOptions):
    taxonomy: str | None = option(NAME, "The stored taxonomy of the topics, if there are several.")
    topics: Mapping[str, str] | None = option(
        MAP, "Names by id, for `read`; `load` takes the stored ones."
    )
