"""The options of a ranking in a database, in small groups, and the operations' sets of them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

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
from divgraph.base.spelling import unknown
from divgraph.core.options import SelectOptions, Tuning
from divgraph.embed.options import MODEL
from divgraph.errors import InputError

DEFAULT_POOL = 500
Names = Sequence[str]  # One name, or several.


def _is_node(value: Any) -> bool:
    return isinstance(value, str) or is_number(value) or hasattr(value, "element_id")


def _is_vector(value: Any) -> bool:
    return is_list(value) or hasattr(value, "to_native")


def _vector(value: Any) -> list[float]:
    values = value.to_native() if hasattr(value, "to_native") else list(value)
    if set(map(type, values)) == {float} and math.isfinite(sum(values)):  # The usual case, fast.
        return list(values)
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
EMBEDDER = Kind(
    "a model's name, a folder or an object with embed_query",
    lambda value: MODEL.accepts(value) or callable(getattr(value, "embed_query", None)),
    lambda value: MODEL.convert(value) if MODEL.accepts(value) else value,
)
NUMBER = Kind("a finite number", is_number, float, cli_type=float)
WEIGHTS = replace(
    MAP,
    wanted="a map from name to a weight of 0 or more",
    accepts=lambda value: (
        MAP.accepts(value) and all(is_number(w) and w >= 0 for w in value.values())
    ),
    convert=lambda value: {name: float(weight) for name, weight in value.items()},
)
NAMES_OR_NONE = replace(
    NAMES,
    accepts=lambda value: NAMES.accepts(value) or (type(value) in (list, tuple) and not value),
)

_SOURCES = ("query", "candidates", "search", "vector", "seeds")
_UNINDEXED = ("query", "candidates", "seeds")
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
        "The property that holds the scores, or multiplies those of an index or seeds. "
        "Default: PageRank.",
    )
    query: str | None = option(
        NAME, "Read-only Cypher returning node, and perhaps score and group.", excludes=_SOURCES
    )
    candidates: Iterable[Any] | None = option(
        NODES, "Nodes, or maps of node, score and group.", excludes=_SOURCES
    )
    search: str | None = option(
        TEXT,
        "Plain words to look up in a full-text index, or to embed for a vector index.",
        needs=["index"],
        excludes=_UNINDEXED,
    )
    vector: Iterable[float] | None = option(
        VECTOR, "A vector to look up in a vector index.", needs=["index"], excludes=_UNINDEXED
    )
    index: Names | None = option(
        NAMES,
        "The index to look in. For a hybrid search, a full-text and a vector index.",
        needs=["search", "vector"],
    )
    embedder: Any = option(
        EMBEDDER,
        "What embeds search for a vector index; not in Cypher. Default: the model that embed used.",
        needs=["search"],
        excludes=["vector"],
    )
    seeds: Iterable[Any] | None = option(SEEDS, "Rank the nodes near these; they may have weights.")
    walk: Names | None = option(
        NAMES, "The types to follow from seeds. Default: the similarity's.", needs=["seeds"]
    )

    def __post_init__(self) -> None:
        count = len(self.index or ())
        if self.search is not None and self.vector is not None:
            if count != 2:
                raise InputError(
                    "search with vector needs two names in index: a full-text and a vector index."
                )
        elif count > (1 if self.search is None else 2):
            raise InputError(f"index names {count} indexes. Give one, or two with search.")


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
    min_score: float | None = option(NUMBER, "Drop the candidates that score less.")
    pool: int | None = option(
        whole(1),
        f"Keep this many of the best. Default: {DEFAULT_POOL} at a time from an index or seeds.",
    )


class Part(NamedTuple):
    """One similarity: its option, and the type, property or model that this names."""

    option: str
    name: str


@dataclass(frozen=True, kw_only=True)
class LinkOptions(Options):
    """What makes two nodes alike."""

    relationship: Names | None = option(NAMES, "Nodes are alike if one of these types joins them.")
    weight: str | None = option(
        NAME, "The property that holds each relationship's weight.", needs=["relationship"]
    )
    through: Names | None = option(
        NAMES, "Nodes are alike if they share neighbours by TYPE, <TYPE (in) or TYPE> (out)."
    )
    embedding: str | None = option(NAME, "Nodes are alike by the cosine of this vector property.")
    topics: str | None = option(NAME, "Nodes are alike by their topics in this topic model.")
    blend: Mapping[str, float] | None = option(
        WEIGHTS, "A weight for each of these options or of their types. Default: all equal."
    )
    direction: str | None = option(one_of("both", "out"), "Which way walks go: both or out.")

    @property
    def has_similarity(self) -> bool:
        return any(getattr(self, name) for name in _SIMILARITIES)

    @property
    def is_blend(self) -> bool:
        """Whether the similarities have no sum but on the common scale, even for other methods."""
        parts = self.parts()
        return len({part.option for part in parts}) > 1 or (bool(self.blend) and len(parts) > 1)

    def parts(self) -> dict["Part", float]:
        """The similarities that count, with their weights. An option's types split its weight."""
        blend, weights = self.blend or {}, {}
        for kind in _SIMILARITIES:
            given = getattr(self, kind) or ()
            names = (given,) if isinstance(given, str) else given
            for name in names:
                weight = blend.get(kind, 1) / len(names)
                if kind in ("relationship", "through"):
                    weight = blend.get(name, blend.get(name.strip("<>"), weight))
                weights[Part(kind, name)] = weight
        return {part: weight for part, weight in weights.items() if weight}

    def __post_init__(self) -> None:
        if self.blend is None:
            return
        if len(replace(self, blend=None).parts()) < 2:
            raise InputError(
                f"blend needs several types, or several of {', '.join(_SIMILARITIES)}."
            )
        types = [*(self.relationship or ()), *(self.through or ())]
        known = {*types, *(name.strip("<>") for name in types)}
        known.update(name for name in _SIMILARITIES if getattr(self, name))
        for name in self.blend.keys() - known:
            raise unknown("blend key", name, known)
        if not self.parts():
            raise InputError("blend: at least one weight must be above 0.")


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
class ResultOptions(Options):
    """What the picks carry."""

    properties: Names | None = option(
        NAMES_OR_NONE, "The properties that picks carry. Default: all but vectors."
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
        if source.seeds is None and links.direction == "out" and links.is_blend:
            raise InputError("direction has no effect on a blend of similarities.")

    def looks_beyond_hits(self, method: str | None) -> bool:
        """Whether the method reads its own candidates: a search's hits and the nodes near them."""
        return method == "evidence" and self.source.index is not None

    def check_tuning(self, tuning: Tuning) -> None:
        if "relevance" in tuning.given() and not self.links.has_similarity:
            raise InputError(f"relevance needs {either(_SIMILARITIES)}.")

    def stored(self) -> dict[str, Any]:
        """How a list was made. `k` comes first, which marks a stored ranking as divgraph's."""
        given = self.given()
        if not isinstance(given.get("embedder", ""), str):
            del given["embedder"]
        if len(given.get("index", ())) == 1:
            [given["index"]] = given["index"]
        return {name: given[name] for name in ("k", *given) if name not in _NOT_STORED}


@dataclass(frozen=True, kw_only=True)
class RankOptions(ProblemOptions):
    selection: SelectOptions = group(SelectOptions)
    result: ResultOptions = group(ResultOptions)
    storage: StorageOptions = group(StorageOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_tuning(self.selection.tuning)
        if self.storage.owner_label is not None and self.filter.key is None:
            raise InputError("owner_label needs key: the property by which owner names a node.")


@dataclass(frozen=True, kw_only=True)
class SnapshotOptions(Options):
    filter: FilterOptions = group(FilterOptions, without=["exclude", "min_score", "pool"])
    source: SourceOptions = group(SourceOptions, only=["score"])
    links: LinkOptions = group(LinkOptions, only=["relationship", "weight", "through", "blend"])
    properties: Names | None = option(NAMES_OR_NONE, "What picks, score and group may use.")

    def __post_init__(self) -> None:
        if self.filter.label is None or not self.links.has_similarity:
            raise InputError("A snapshot needs relationship or through, and a label.")


@dataclass(frozen=True, kw_only=True)
class SnapshotRankOptions(Options):
    source: SourceOptions = group(SourceOptions, only=["score", "candidates", "seeds"])
    filter: FilterOptions = group(FilterOptions, only=["exclude", "min_score", "pool"])
    links: LinkOptions = group(LinkOptions, only=["direction"])
    rules: RuleOptions = group(RuleOptions)
    selection: SelectOptions = group(SelectOptions)
    result: ResultOptions = group(ResultOptions)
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
