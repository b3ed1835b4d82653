"""The candidates of a ranking, and those of a label, a query or a list: filtered and scored."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from divgraph.base.kinds import is_number
from divgraph.base.spelling import unknown
from divgraph.core.arrays import Floats, Positions, best_first
from divgraph.errors import InputError
from divgraph.rank.graph import Graph
from divgraph.rank.options import FilterOptions, SourceOptions
from divgraph.store.candidates import Columns
from divgraph.store.relationships import Ids
from divgraph.store.values import as_numbers, brief_or_missing, is_missing


@dataclass(frozen=True, eq=False)
class Candidates:
    ids: Ids
    scores: Floats | None = None
    groups: list[Any] | None = None
    via: Callable[[Ids], Ids] | None = None  # For a walk: the seed that led to each of some nodes.

    def __len__(self) -> int:
        return len(self.ids)

    def at(self, positions: Positions) -> "Candidates":
        return Candidates(
            self.ids[positions],
            None if self.scores is None else self.scores[positions],
            None if self.groups is None else [self.groups[each] for each in positions],
            self.via,
        )

    def without(self, ids: Ids) -> "Candidates":
        if not len(ids):
            return self
        is_left_out = self.ids == ids[0] if len(ids) == 1 else np.isin(self.ids, ids)
        return self.at(np.flatnonzero(~is_left_out)) if is_left_out.any() else self

    def at_least(self, score: float | None) -> "Candidates":
        if score is None or self.scores is None:
            return self
        return self.at(np.flatnonzero(self.scores >= score))

    def best(self, count: int) -> "Candidates":
        """The `count` best scored, still in their order."""
        if self.scores is None or len(self) <= count:
            return self
        return self.at(np.sort(best_first(self.scores, count)))

    def distinct(self) -> "Candidates":
        """Each node once, in its first place, with its best score."""
        numbers, ids = pd.factorize(self.ids)
        if len(ids) == len(self):
            return self
        ranked = np.lexsort((numbers,) if self.scores is None else (-self.scores, numbers))
        return self.at(ranked[np.diff(numbers[ranked], prepend=-1) > 0])

    def admitted(self, graph: Graph, filter: FilterOptions) -> "Candidates":
        """Those that pass `label` and `where`."""
        if not (filter.label or filter.where) or not len(self):
            return self
        return self.at(np.flatnonzero(np.isin(self.ids, graph.admitted(self.ids))))

    def filled_from(self, others: "Candidates", count: int) -> "Candidates":
        """These, and after them the best of the others, up to `count` in all."""
        new = others.without(self.ids).best(count - len(self))
        assert self.scores is not None
        assert new.scores is not None
        return Candidates(np.append(self.ids, new.ids), np.append(self.scores, new.scores))


NO_CANDIDATES = Candidates(np.empty(0, np.int64), np.empty(0))


def gather(graph: Graph, source: SourceOptions, filter: FilterOptions, excluded: Ids) -> Candidates:
    """The candidates that pass the filters. Without scores, `min_score` and `pool` are to come."""
    columns = graph.scan() if source.candidates is None else _listed(graph, source)
    named = source.query is not None or source.candidates is not None
    ids = np.asarray(columns.ids, np.int64)
    scores = None if columns.scores is None else as_numbers(columns.scores)
    found = Candidates(ids, scores, columns.groups).without(excluded)
    if named:
        found = found.admitted(graph, filter)
    if named and source.score is not None:
        if scores is not None:
            raise InputError("score would be ignored: the candidates bring their own scores.")
        columns = Columns(found.ids, graph.values(found.ids, source.score))
        found = replace(found, scores=as_numbers(columns.scores or []))
    found = _with_usable_scores(graph, source, found, columns)
    found = (found.distinct() if named else found).at_least(filter.min_score)
    return found.best(filter.pool or len(found))


def multiplied(graph: Graph, source: SourceOptions, matches: Candidates) -> Candidates:
    """The matches of an index or a walk, with their scores times the property `score`."""
    if source.score is None or matches.scores is None or not len(matches):
        return matches
    scores = cosines(matches.scores) if graph.scores_by_cosine() else matches.scores
    values = graph.values(matches.ids, source.score)
    with np.errstate(over="ignore", invalid="ignore"):
        products = scores * (factors := as_numbers(values))
    if np.isinf(products[np.isfinite(factors)]).any():
        raise InputError(f"score: {source.score} is so large that a product overflows.")
    return _with_usable_scores(
        graph, source, replace(matches, scores=products), Columns(matches.ids, values)
    )


def cosines(scores: Floats) -> Floats:
    """A cosine index scores (1 + cos) / 2, by which an unrelated node is half as good as any."""
    return np.maximum(2 * scores - 1, 0)


def _with_usable_scores(
    graph: Graph, source: SourceOptions, found: Candidates, columns: Columns
) -> Candidates:
    if found.scores is None or columns.scores is None or np.isfinite(found.scores).all():
        return found
    unusable = set(found.ids[~np.isfinite(found.scores)].tolist())
    for id, value in zip(columns.ids, columns.scores, strict=True):
        if id in unusable and not is_number(value) and (node := graph.describe(int(id))):
            if source.score is not None and is_missing(value):
                graph.values(found.ids, source.score)  # Raises if no node has the property.
            name = "score" if source.score is None else f"score ({source.score})"
            raise InputError(
                f"The {name} of {node} must be a finite number, but is {brief_or_missing(value)}."
            )
    return found.at(np.flatnonzero(np.isfinite(found.scores)))  # The rest have been deleted.


def _listed(graph: Graph, source: SourceOptions) -> Columns:
    nodes, scores, groups = unpack("candidates", source.candidates, "score", "group")
    return Columns(graph.find("candidates", nodes), scores, groups)


def unpack(option: str, items: Iterable[Any] | None, *keys: str) -> list[Any]:
    """Nodes, or maps of `node` and the keys, as a column each. A key that none has gives None."""
    maps = [item if _is_map(item) else {"node": item} for item in items or ()]
    used = set().union(*maps)
    for key in used - {"node", *keys}:
        raise unknown(f"{option} key", str(key), ("node", *keys))
    columns = ([each.get(key) for each in maps] if key in used else None for key in keys)
    return [[each.get("node") for each in maps], *columns]


def _is_map(item: Any) -> bool:
    # The driver's nodes are maps too, of their properties.
    return type(item) is dict or (isinstance(item, Mapping) and not hasattr(item, "element_id"))
