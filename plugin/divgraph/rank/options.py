"""The options of a ranking in a database, in small groups, and the operations' sets of them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from divgraph.base.kinds import (
    LIST,
    MAP,
    NAME,
    NAMES,
    NODES,
    TEXT,
    Kind,
    brief,
    is_list,
    is_number,
    one_of,
    whole,
)
from divgraph.base.options import Options, either, group, option
from divgraph.core.options import SelectOptions, Tuning
from divgraph.errors import InputError

DEFAULT_POOL = 500
Names = Sequence[str]  # One name, or several.


def _is_node(value: Any) -> bool:
    return isinstance(value, str) or is_number(value) or hasattr(value, "element_id")


def _is_vector(value: Any) -> bool:
    return is_list(value) or hasattr(value, "to_native")


def _vector(value: Any) -> list[float]:
    values = value.to_native() if hasattr(value, "to_native") else list(value)
    for position, each in enumerate(values):
        if not is_number(each):
            raise InputError(
                f"vector must hold finite numbers, but has {brief(each)} at {position}."
            )
    return [float(each) for each in values]


NODE = Kind("a node, an element id or a value of key", _is_node)
SEEDS = replace(
    NODES,
    wanted="a list of nodes, or a map from node to weight",
    accepts=lambda value: is_list(value) or (isinstance(value, Mapping) and not _is_node(value)),
    convert=lambda value: (
        [{"node": node, "weight": weight} for node, weight in value.items()]
        if isinstance(value, Mapping)
        else LIST.convert(value)
    ),
)
VECTOR = Kind("a list of numbers", _is_vector, _vector, from_cli=json.loads)
NAMES_OR_NONE = replace(
    NAMES,
    accepts=lambda value: NAMES.accepts(value) or (type(value) in (list, tuple) and not value),
)

_SOURCES = ("query", "candidates", "search", "vector", "seeds")
_SIMILARITIES = ("relationship", "through", "embedding", "topics")
# A stored ranking and a report say how they were made, but hold nothing of the user's data.
_NOT_STORED = {
    *("parameters", "vector", "candidates", "seeds", "exclude", "seen"),
    *("write", "owner", "owner_label", "explain"),
}


@dataclass(frozen=True, kw_only=True)
class SourceOptions(Options):
    """Where the candidates and their scores come from."""

    score: str | None = option(
        NAME,
        "The property that holds the scores. Default: PageRank.",
        excludes=["search", "vector", "seeds"],
    )
    query: str | None = option(
        NAME, "Read-only Cypher returning node, and perhaps score and group.", excludes=_SOURCES
    )
    candidates: Iterable[Any] | None = option(
        NODES, "Nodes, or maps of node, score and group.", excludes=_SOURCES
    )
    search: str | None = option(
        TEXT, "Plain words to look up in a full-text index.", needs=["index"], excludes=_SOURCES
    )
    vector: Iterable[float] | None = option(
        VECTOR, "A vector to look up in a vector index.", needs=["index"], excludes=_SOURCES
    )
    index: str | None = option(NAME, "The index to look in.", needs=["search", "vector"])
    seeds: Iterable[Any] | None = option(SEEDS, "Rank the nodes near these; they may have weights.")
    walk: Names | None = option(
        NAMES, "The types to follow from seeds. Default: the similarity's.", needs=["seeds"]
    )


@dataclass(frozen=True, kw_only=True)
class FilterOptions(Options):
    """Which nodes count, and how they are named."""

    label: str | None = option(NAME, "Rank the nodes of this label, or keep only those.")
    key: str | None = option(
        NAME, "The property by which other options name nodes.", needs=["label", "owner_label"]
    )
    where: str | None = option(NAME, "A Cypher predicate on node that candidates must meet.")
    parameters: Mapping[str, Any] | None = option(
        MAP, "Values for the Cypher, as a map.", needs=["query", "where"]
    )
    exclude: Iterable[Any] | None = option(NODES, "Nodes to leave out.")
    pool: int | None = option(
        whole(1),
        f"Keep this many of the best. Default: {DEFAULT_POOL} at a time from an index or seeds.",
    )


@dataclass(frozen=True, kw_only=True)
class LinkOptions(Options):
    """What makes two nodes alike."""

    relationship: Names | None = option(
        NAMES, "Nodes are alike if one of these types joins them.", excludes=_SIMILARITIES
    )
    weight: str | None = option(
        NAME, "The property that holds each relationship's weight.", needs=["relationship"]
    )
    through: Names | None = option(
        NAMES,
        "Nodes are alike if they share neighbours by TYPE, <TYPE (in) or TYPE> (out).",
        excludes=_SIMILARITIES,
    )
    embedding: str | None = option(
        NAME, "Nodes are alike by the cosine of this vector property.", excludes=_SIMILARITIES
    )
    topics: str | None = option(NAME, "Nodes are alike by their topics in this topic model.")
    direction: str | None = option(one_of("both", "out"), "Which way walks go: both or out.")

    @property
    def has_similarity(self) -> bool:
        return any(getattr(self, name) for name in _SIMILARITIES)


@dataclass(frozen=True, kw_only=True)
class RuleOptions(Options):
    """What the list must keep to, whatever the method."""

    seen: Iterable[Any] | None = option(NODES, "Nodes already shown: they count as picked.")
    group: str | None = option(
        NAME, "The property whose values are capped.", needs=["max_per_group"]
    )
    max_per_group: int | None = option(
        whole(1),
        "The most picks for one value of the group.",
        needs=["group", "query", "candidates"],
    )


@dataclass(frozen=True, kw_only=True)
class StorageOptions(Options):
    """Where the list is stored."""

    write: str | None = option(NAME, "Store the list under this name.")
    owner: Any = option(NODE, "The node that the stored list is for.", needs=["write"])
    owner_label: str | None = option(
        NAME, "The label under which key finds owner. Default: label.", needs=["owner"]
    )


@dataclass(frozen=True, kw_only=True)
class ProblemOptions(Options):
    """What there is to choose from: all that is needed to read a graph."""

    source: SourceOptions = group(SourceOptions)
    filter: FilterOptions = group(FilterOptions)
    links: LinkOptions = group(LinkOptions)
    rules: RuleOptions = group(RuleOptions)

    def __post_init__(self) -> None:
        source, links = self.source, self.links
        if self.filter.label is None and all(getattr(source, name) is None for name in _SOURCES):
            raise InputError(f"Name the candidates with {either(('label', *_SOURCES))}.")
        if source.seeds is not None and not (source.walk or links.relationship or links.through):
            raise InputError("seeds needs walk, relationship or through: the types to follow.")
        if source.seeds is None and links.direction == "out" and links.relationship is None:
            raise InputError("direction needs relationship or seeds.")

    def check_tuning(self, tuning: Tuning) -> None:
        if "relevance" in tuning.given() and not self.links.has_similarity:
            raise InputError(f"relevance needs {either(_SIMILARITIES)}.")

    def stored(self) -> dict[str, Any]:
        """How a list was made. `k` comes first, which marks a stored ranking as divgraph's."""
        given = self.given()
        return {name: given[name] for name in ("k", *given) if name not in _NOT_STORED}


@dataclass(frozen=True, kw_only=True)
class RankOptions(ProblemOptions):
    selection: SelectOptions = group(SelectOptions)
    storage: StorageOptions = group(StorageOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_tuning(self.selection.tuning)
        if self.storage.owner_label is not None and self.filter.key is None:
            raise InputError("owner_label needs key: the property by which owner names a node.")


@dataclass(frozen=True, kw_only=True)
class SnapshotOptions(Options):
    filter: FilterOptions = group(FilterOptions, without=["exclude", "pool"])
    source: SourceOptions = group(SourceOptions, only=["score"])
    links: LinkOptions = group(LinkOptions, only=["relationship", "weight", "through"])
    properties: Names | None = option(NAMES_OR_NONE, "What picks, score and group may use.")

    def __post_init__(self) -> None:
        if self.filter.label is None or not self.links.has_similarity:
            raise InputError("A snapshot needs relationship or through, and a label.")


@dataclass(frozen=True, kw_only=True)
class SnapshotRankOptions(Options):
    source: SourceOptions = group(SourceOptions, only=["score", "candidates", "seeds"])
    filter: FilterOptions = group(FilterOptions, only=["exclude", "pool"])
    links: LinkOptions = group(LinkOptions, only=["direction"])
    rules: RuleOptions = group(RuleOptions)
    selection: SelectOptions = group(SelectOptions)
    storage: StorageOptions = group(StorageOptions)

    @classmethod
    def refusal(cls, name: str) -> InputError:
        if name in RankOptions.declared():
            return InputError(f"{name} is no option of a snapshot's rank.")
        return super().refusal(name)


@dataclass(frozen=True, kw_only=True)
class ArrayOptions(Options):
    selection: SelectOptions = group(SelectOptions)
    links: LinkOptions = group(LinkOptions, only=["direction"])
    rules: RuleOptions = group(RuleOptions, only=["max_per_group"])
