"""The pools that a list is picked from.

An index or a walk has more matches than are worth reading, so a list starts on the best few. If it
uses them up, it goes on in a larger pool. Each pool opens with all of the one before, so a longer
list opens with all of a shorter one.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from divgraph.core.fusion import RANK
from divgraph.rank.candidates import NO_CANDIDATES, Candidates, gather, multiplied
from divgraph.rank.graph import Graph
from divgraph.rank.live import LiveGraph
from divgraph.rank.options import DEFAULT_POOL, FilterOptions, ProblemOptions
from divgraph.rank.seeds import NearSeeds
from divgraph.store.candidates import MAX_CANDIDATES, Columns, check_candidate_count
from divgraph.store.nodes import NO_NODE
from divgraph.store.relationships import Ids

WIDENING = 4


class Matches(Protocol):
    def fill(self, pool: Candidates, size: int) -> Candidates:
        """The pool with more matches, up to `size`. With none more only if there are none."""


def pools(graph: Graph, options: ProblemOptions) -> Iterator[Candidates]:
    """At least one pool. Nothing is read for the next until it is asked for."""
    source, filter = options.source, options.filter
    excluded = np.append(graph.find("exclude", filter.exclude), NO_NODE)
    if source.seeds is None and source.index is None:
        yield gather(graph, source, filter, excluded)
        return
    matches: Matches
    if source.seeds is not None:
        matches = NearSeeds(graph, options, excluded)
    elif isinstance(graph, LiveGraph) and len(source.index or ()) > 1:
        matches = HybridMatches(graph, filter, excluded)
    else:
        matches = IndexMatches(graph, filter, excluded, graph.matches)
    size = filter.pool or DEFAULT_POOL
    pool, before = matches.fill(NO_CANDIDATES, size), -1
    while len(pool) > before:
        check_candidate_count(len(pool))
        scored = multiplied(graph, source, pool).at_least(filter.min_score)
        yield replace(scored, via=matches.via) if isinstance(matches, NearSeeds) else scored
        # Further matches score less, unless a property multiplies their scores.
        if len(pool) in (0, filter.pool) or (len(scored) < len(pool) and source.score is None):
            return
        size *= WIDENING if len(pool) == size else 1
        pool, before = matches.fill(pool, size), len(pool)


class IndexMatches:
    """The best matches of `search` or `vector` that pass the filters."""

    def __init__(
        self, graph: Graph, filter: FilterOptions, excluded: Ids, read: Callable[[int], Columns]
    ) -> None:
        self._graph, self._filter, self._excluded, self._read = graph, filter, excluded, read
        self._found = NO_CANDIDATES
        self._checked = excluded  # So that `where` meets each node once.
        self.asked = 0
        self._has_more = True

    def fill(self, pool: Candidates, size: int) -> Candidates:
        while len(self._found) < size and self._has_more:
            check_candidate_count(self.asked)
            wanted = max(size + len(self._excluded), WIDENING * self.asked)
            self.asked = min(wanted, MAX_CANDIDATES + 1)
            ids, scores, _ = self._read(self.asked)
            self._has_more = len(ids) == self.asked
            hits = Candidates(np.array(ids, np.int64), np.array(scores, np.float64))
            assert hits.scores is not None
            new = hits.at(np.lexsort((hits.ids, -hits.scores))).without(self._checked).distinct()
            self._checked = np.append(self._checked, new.ids)
            admitted = new.admitted(self._graph, self._filter)
            self._found = self._found.filled_from(admitted, self.asked + len(self._found))
        return pool.filled_from(self._found, size)

    def may_have_more(self, taken: int) -> bool:
        return taken > 0 and (self._has_more or len(self._found) > taken)


class HybridMatches:
    """The matches of two indexes, fused after the filters: what they refuse sets no scale."""

    def __init__(self, graph: LiveGraph, filter: FilterOptions, excluded: Ids) -> None:
        self._search, reads = graph.search, graph.search.by_kind()
        self._matches = [
            IndexMatches(graph, filter, excluded, reads[kind]) for kind in ("FULLTEXT", "VECTOR")
        ]

    def fill(self, pool: Candidates, size: int) -> Candidates:
        depth = max(size, RANK)  # The leading hits set the scales, whatever the pool.
        hits = (each.fill(NO_CANDIDATES, depth) for each in self._matches)
        return pool.filled_from(self._search.fuse(*hits), size)
