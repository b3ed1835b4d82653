"""Gathering the candidates of a ranking from any source, filtered and with checked scores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from divgraph.core.arrays import Floats, Positions, best_first
from divgraph.errors import InputError, unknown
from divgraph.options import is_number
from divgraph.rank.graph import Graph
from divgraph.rank.options import DEFAULT_POOL, RankOptions
from divgraph.rank.seeds import Walk
from divgraph.store.candidates import MAX_CANDIDATES, Columns, check_size
from divgraph.store.relationships import Ids
from divgraph.store.values import as_numbers, is_missing, spelled

# While filters reject the best matches, the search widens by this factor.
WIDENING = 4
MAX_WALKED = 1_000_000


@dataclass(frozen=True, eq=False)
class Candidates:
    ids: Ids
    scores: Floats | None = None
    groups: list[Any] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def at(self, positions: Positions) -> "Candidates":
        return Candidates(
            self.ids[positions],
            None if self.scores is None else self.scores[positions],
            None if self.groups is None else [self.groups[each] for each in positions],
        )

    def without(self, ids: Ids) -> "Candidates":
        return self.at(np.flatnonzero(~np.isin(self.ids, ids))) if len(ids) else self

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


def gather(graph: Graph, options: RankOptions) -> Candidates:
    """The candidates that pass `where` and `exclude`. Without scores, `pool` is still to apply."""
    excluded = graph.find("exclude", options.exclude)
    if options.seeds is not None:
        return _near_seeds(graph, options, excluded)
    if options.index is not None:
        return _best_matches(graph, options, excluded)
    columns = graph.scan() if options.candidates is None else _listed(graph, options)
    named = options.query is not None or options.candidates is not None
    ids = np.asarray(columns.ids, np.int64)
    scores = None if columns.scores is None else as_numbers(columns.scores)
    found = Candidates(ids, scores, columns.groups).without(excluded)
    if named:
        found = _admitted(graph, options, found)
    if named and options.score is not None:
        if scores is not None:
            raise InputError("score would be ignored: the candidates bring their own scores.")
        columns = Columns(found.ids, graph.values(found.ids, options.score))
        found = replace(found, scores=as_numbers(columns.scores or []))
    found = _with_usable_scores(graph, options, found, columns)
    return (found.distinct() if named else found).best(options.pool or len(found))


def _admitted(graph: Graph, options: RankOptions, found: Candidates) -> Candidates:
    if not options.given("label", "where") or not len(found):
        return found
    return found.at(np.flatnonzero(np.isin(found.ids, graph.admitted(found.ids))))


def _with_usable_scores(
    graph: Graph, options: RankOptions, found: Candidates, columns: Columns
) -> Candidates:
    if found.scores is None or columns.scores is None or np.isfinite(found.scores).all():
        return found
    unusable = set(found.ids[~np.isfinite(found.scores)].tolist())
    for id, value in zip(columns.ids, columns.scores, strict=True):
        if id in unusable and not is_number(value) and (node := graph.describe(int(id))):
            if options.score is not None and is_missing(value):
                graph.values(found.ids, options.score)  # Raises if no node has the property.
            name = "score" if options.score is None else f"score ({options.score})"
            raise InputError(
                f"The {name} of {node} must be a finite number, but is {spelled(value)}."
            )
    return found.at(np.flatnonzero(np.isfinite(found.scores)))  # The rest have been deleted.


def _listed(graph: Graph, options: RankOptions) -> Columns:
    nodes, scores, groups = _unpack("candidates", options.candidates, "score", "group")
    return Columns(graph.find("candidates", nodes), scores, groups)


def _unpack(option: str, items: Iterable[Any] | None, *keys: str) -> list[Any]:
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


def _best_matches(graph: Graph, options: RankOptions, excluded: Ids) -> Candidates:
    pool = options.pool or DEFAULT_POOL
    count = pool + len(excluded)
    while True:
        ids, scores, _ = graph.matches(min(count, MAX_CANDIDATES + 1))
        check_size(len(ids))
        hits = Candidates(np.array(ids, np.int64), np.array(scores, np.float64))
        found = _admitted(graph, options, hits.distinct().without(excluded))
        if len(found) >= pool or len(ids) < count:
            return found.best(pool)
        count *= WIDENING


def _near_seeds(graph: Graph, options: RankOptions, excluded: Ids) -> Candidates:
    nodes, weights = _unpack("seeds", options.seeds, "weight")
    seeds = graph.find("seeds", nodes)
    if not len(seeds):
        return Candidates(seeds, np.empty(0))
    walk = Walk(graph, seeds, _seed_weights(graph, seeds, weights))
    pool = options.pool or DEFAULT_POOL
    check_size(pool)
    left_out = np.concatenate([seeds, excluded])
    wanted = max(pool, DEFAULT_POOL)
    while True:
        walk.expand(wanted)
        # In the order of their ids, so that ties do not depend on how Neo4j stores relationships.
        reached = Candidates(walk.ids, walk.scores).at(np.argsort(walk.ids))
        for shortlist in (reached.best(pool + len(left_out)), reached):
            admitted = _admitted(graph, options, shortlist)
            found = admitted.without(left_out)
            if len(found) >= pool or len(shortlist) == len(reached):
                break
        if len(found) >= pool or walk.complete or len(admitted) == graph.count():
            return found.best(pool)
        if walk.spent >= MAX_WALKED:
            if len(found) >= options.k + options.offset:
                return found
            raise InputError(
                f"seeds: only {len(found):,} nodes within {MAX_WALKED:,} relationships, which is "
                "the limit, pass the filters. Lower k, or name the candidates with a query."
            )
        wanted *= WIDENING


def _seed_weights(graph: Graph, seeds: Ids, weights: list[Any] | None) -> Floats:
    for seed, weight in zip(seeds.tolist(), weights or (), strict=False):
        if not (is_number(weight) and weight >= 0):
            raise InputError(
                f"seeds: the weight of {graph.describe(seed)} must be a finite number of 0 or "
                f"more, but is {spelled(weight)}."
            )
    if weights is not None and not any(weights):
        raise InputError("seeds: at least one weight must be above 0.")
    return np.ones(len(seeds)) if weights is None else as_numbers(weights)
