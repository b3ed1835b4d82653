"""The candidates near some seeds: how far the walk from them reads, and what it has found."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from divgraph.base.kinds import is_number
from divgraph.core.arrays import Floats, best_first
from divgraph.errors import InputError
from divgraph.rank.candidates import NO_CANDIDATES, Candidates, unpack
from divgraph.rank.graph import Graph
from divgraph.rank.options import DEFAULT_POOL, ProblemOptions
from divgraph.rank.walk import EXACTLY, ROUGHLY, VANISHED, LocalPush
from divgraph.store.nodes import NO_NODE, not_users
from divgraph.store.relationships import Ids
from divgraph.store.values import as_numbers, brief_or_missing

TOP = 10  # These are settled first, so they do not depend on the pool.
# The bound on the walk's error, as a share of the score of the last of those. At 1/100 it missed
# some of the exact ten for MovieLens users; at 1/1000 it read twice as much of citation networks.
ERROR = 1 / 300
# Counts of relationships. The walk reads at least so many for each place in the pool,
EFFORT = 60
# settles for a fixed error, and for a pool that is not full, sooner than read more than so many,
ENOUGH, FIXED_ERROR = 2_000_000, 1e-6
# and gives up after so many.
MAX_WALKED = 10_000_000
SETTLED = 1e-9  # With fewer walkers unsent than this, more reading would change no order.


class NearSeeds:
    """The nodes that the walk has reached and that pass the filters."""

    def __init__(self, graph: Graph, options: ProblemOptions, excluded: Ids) -> None:
        self._graph, self._filter = graph, options.filter
        nodes, weights = unpack("seeds", options.source.seeds, "weight")
        self._seeds = seeds = graph.find("seeds", nodes)
        if NO_NODE in seeds:
            raise not_users("seeds", seeds.tolist().index(NO_NODE))
        self._left_out = np.append(seeds, excluded)
        self._walk = LocalPush(
            graph, seeds, _weights(graph, seeds, weights), options.links.direction == "out"
        )
        # For each node of the walk, so that `where` meets it once.
        self._is_checked = self._is_admitted = np.empty(0, np.bool_)

    def fill(self, pool: Candidates, size: int) -> Candidates:
        if not len(self._seeds):
            return NO_CANDIDATES
        needed = len(pool) + 1
        if not len(pool):
            # Whatever the pool, read as for the default one. Then that needs no more reading.
            self._read_for(DEFAULT_POOL, needed)
            self._settle_top()
            pool = self._best(min(TOP, size))
        if size > DEFAULT_POOL or needed > 1:
            self._read_for(size, needed)
        found = self._best(size)
        assert pool.scores is not None
        assert found.scores is not None
        # Further reading raises scores. Held below the pool's, they are still within the bound.
        below = np.minimum(found.scores, pool.scores.min(initial=np.inf))
        return pool.filled_from(replace(found, scores=below), size)

    def via(self, ids: Ids) -> Ids:
        return self._walk.origins(ids)

    def _settle_top(self) -> None:
        """Read until the error is within its bound."""
        walk = self._walk
        while True:
            top = self._best(TOP, ROUGHLY).scores
            assert top is not None
            is_known = len(top) == TOP or self._has_found_all()
            bound = ERROR * top.min(initial=np.inf) if is_known else 0
            if walk.error <= bound:
                walk.scores()  # The last few walkers arrive, which can add to the error.
                if walk.error <= bound:
                    return
            aim = max(bound / 2, VANISHED)  # Aiming lower spares many small rounds at the end.
            if walk.error > FIXED_ERROR:
                self._read_on(len(top), aim)
            elif not walk.read_on(ENOUGH, aim):
                return

    def _read_for(self, size: int, needed: int) -> None:
        """Read until `needed` nodes have been found and, unless that takes too much, `size`."""
        walk, effort = self._walk, min(EFFORT * size, ENOUGH)
        while walk.spent < effort and walk.unsent > SETTLED and walk.read_on(2 * effort):
            pass
        while (found := len(self._best(size, ROUGHLY))) < size and not self._has_found_all():
            if found < needed:
                self._read_on(found)
            elif not walk.read_on(ENOUGH):
                return

    def _read_on(self, found: int, error: float = VANISHED) -> None:
        if not self._walk.read_on(MAX_WALKED, error):
            self._graph.check_filter()
            limit = (
                f"needs more than {MAX_WALKED:,} relationships, which is the limit"
                if self._walk.error > VANISHED
                else "has come so far that its scores are too small for a float"
            )
            raise InputError(
                f"seeds: the walk {limit}, and has found {found:,} nodes that pass the filters. "
                "Lower k, give a pool that it can fill, or name the candidates with a query."
            )

    def _has_found_all(self) -> bool:
        return self._walk.is_complete or self._is_admitted.sum() == self._label_size

    @cached_property
    def _label_size(self) -> int | None:
        return self._graph.count()

    def _best(self, count: int, tolerance: float = EXACTLY) -> Candidates:
        """The best that pass the filters, in the order of their ids, which thus breaks ties."""
        reached = Candidates(self._walk.ids, scores := self._walk.scores(tolerance))
        new = (0, len(reached) - len(self._is_checked))
        self._is_checked = np.pad(self._is_checked, new)
        self._is_admitted = np.pad(self._is_admitted, new)
        by_id = np.argsort(reached.ids)
        by_id = by_id[scores[by_id] > 0]
        shortlist = max(count, DEFAULT_POOL) + len(self._left_out)
        while True:
            possible = by_id[(self._is_admitted | ~self._is_checked)[by_id]]
            best = possible[np.sort(best_first(scores[possible], shortlist))]
            unchecked = best[~self._is_checked[best]]
            admitted = reached.at(unchecked).admitted(self._graph, self._filter)
            self._is_checked[unchecked] = True
            self._is_admitted[unchecked] = np.isin(reached.ids[unchecked], admitted.ids)
            found = reached.at(best[self._is_admitted[best]]).without(self._left_out)
            if len(found) >= count or len(best) == len(possible):
                return found.best(count)
            shortlist *= 4


def _weights(graph: Graph, seeds: Ids, weights: list[Any] | None) -> Floats:
    for seed, weight in zip(seeds.tolist(), weights or (), strict=False):
        if not (is_number(weight) and weight >= 0):
            raise InputError(
                f"seeds: the weight of {graph.describe(seed)} must be a finite number of 0 or "
                f"more, but is {brief_or_missing(weight)}."
            )
    if weights is not None and not any(weights):
        raise InputError("seeds: at least one weight must be above 0.")
    return np.ones(len(seeds)) if weights is None else as_numbers(weights)
