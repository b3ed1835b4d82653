"""The options of a ranking in a database."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from divgraph.base.options import (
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
    option,
    whole,
)
from divgraph.core.options import SelectOptions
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


@dataclass(frozen=True, kw_only=True)
class RankOptions(SelectOptions):
    label: str | None = option(NAME, "Rank the nodes of this label, or keep only those.")
    key: str | None = option(NAME, "The property by which other options name nodes of label.")
    score: str | None = option(NAME, "The property that holds the scores. Default: PageRank.")
    query: str | None = option(
        NAME, "Read-only Cypher returning node, and perhaps score and group."
    )
    parameters: Mapping[str, Any] | None = option(MAP, "Values for query and where, as a map.")
    candidates: Iterable[Any] | None = option(NODES, "Nodes, or maps of node, score and group.")
    search: str | None = option(TEXT, "Plain words to look up in a full-text index.")
    vector: Iterable[float] | None = option(VECTOR, "A vector to look up in a vector index.")
    index: str | None = option(NAME, "The index for search or vector.")
    seeds: Iterable[Any] | None = option(SEEDS, "Rank the nodes near these; they may have weights.")
    walk: Names | None = option(NAMES, "The types to follow from seeds. Default: the similarity's.")
    where: str | None = option(NAME, "A Cypher predicate on node that candidates must meet.")
    exclude: Iterable[Any] | None = option(NODES, "Nodes to leave out.")
    pool: int | None = option(
        whole(1),
        f"Keep this many of the best. Default: {DEFAULT_POOL} at a time from an index or seeds.",
    )
    relationship: Names | None = option(NAMES, "Nodes are alike if one of these types joins them.")
    weight: str | None = option(NAME, "The property that holds each relationship's weight.")
    through: Names | None = option(
        NAMES, "Nodes are alike if they share neighbours by TYPE, <TYPE (in) or TYPE> (out)."
    )
    embedding: str | None = option(NAME, "Nodes are alike by the cosine of this vector property.")
    topics: str | None = option(NAME, "Nodes are alike by their topics in this topic model.")
    seen: Iterable[Any] | None = option(NODES, "Nodes already shown: they count as picked.")
    group: str | None = option(NAME, "The property whose values max_per_group caps.")
    write: str | None = option(NAME, "Store the list under this name.")
    owner: Any = option(NODE, "The node that the stored list is for.")
    owner_label: str | None = option(NAME, "The label under which key finds owner. Default: label.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for names in _EXCLUSIVE:
            if len(given := self.given(*names)) > 1:
                raise InputError(f"Give {given[0]} or {given[1]}, not both.")
        for name, others in _NEEDS.items():
            if getattr(self, name) is not None and not self.given(*others):
                raise InputError(f"{name} needs {_either(others)}.")
        if self.owner_label is not None and self.key is None:
            raise InputError("owner_label needs key: the property by which owner names a node.")
        if not self.given("label", *_SOURCES):
            raise InputError(f"Name the candidates with {_either(('label', *_SOURCES))}.")
        if self.seeds is not None and not self.given("walk", "relationship", "through"):
            raise InputError("seeds needs walk, relationship or through: the types to follow.")
        if self.seeds is None and self.direction == "out" and self.relationship is None:
            raise InputError("direction needs relationship or seeds.")

    @property
    def has_similarity(self) -> bool:
        return bool(self.given(*_SIMILARITIES))

    def given(self, *names: str) -> list[str]:
        """Those of the named options that are set."""
        return [name for name in names if getattr(self, name) is not None]

    def stored(self) -> dict[str, Any]:
        """What a stored ranking says of how it was made: nothing of the user's data."""
        names = (each.name for each in fields(self) if each.name not in _NOT_STORED)
        return {name: getattr(self, name) for name in self.given(*names)}


_SOURCES = ("query", "candidates", "search", "vector", "seeds")
_SIMILARITIES = ("relationship", "through", "embedding", "topics")
_EXCLUSIVE = (_SOURCES, _SIMILARITIES, ("score", "search", "vector", "seeds"))
_NEEDS = {
    "key": ("label", "owner_label"),
    "parameters": ("query", "where"),
    "search": ("index",),
    "vector": ("index",),
    "index": ("search", "vector"),
    "walk": ("seeds",),
    "weight": ("relationship",),
    "group": ("max_per_group",),
    "max_per_group": ("group", "query", "candidates"),
    "owner": ("write",),
    "owner_label": ("owner",),
    "relevance": _SIMILARITIES,
}
_NOT_STORED = {
    *("parameters", "vector", "candidates", "seeds", "exclude", "seen", "owner"),
    *("owner_label", "write", "explain"),
}


def _either(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"
