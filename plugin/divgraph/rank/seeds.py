"""Personalised PageRank by local expansion: the most visited nodes are read first."""

import numpy as np
import pandas as pd

from divgraph.core.arrays import Floats, Positions, best_first, ratio
from divgraph.core.walks import DAMPING, denoised, distribution
from divgraph.jit import compiled
from divgraph.rank.graph import Walkable
from divgraph.store.relationships import Ids, Pairs

# The budget: relationships to read for each node that is wanted, spent over this many rounds.
EFFORT = 60
ROUNDS = 4
USUAL_DEGREE = 16
# Visits to unread nodes: few enough to change no order, and too few for a float to go on with.
SETTLED, VANISHED = 1e-6, 1e-300


class Walk:
    """The part of the graph that has been read so far, and how often the walk visits each node.

    Visits to unread nodes go no further, so each score is a lower bound. It is exact once
    everything in reach has been read.
    """

    def __init__(self, graph: Walkable, seeds: Ids, weights: Floats) -> None:
        self._graph = graph
        self.spent = 0
        positions, ids = pd.factorize(seeds)
        self.ids: Ids = ids
        self._start = _sums(positions, distribution(weights, len(seeds)), len(ids))
        self._visits = self._start
        self._degrees = np.full(len(ids), -1)
        self._read = np.zeros(len(ids), np.int64)
        self._steps = Pairs(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))

    @property
    def complete(self) -> bool:
        return self._unsent() < VANISHED

    @property
    def scores(self) -> Floats:
        # A walker at a dead end returns to the seeds, which scales all visits alike.
        returning = DAMPING * self._visits[self._degrees == 0].sum()
        return denoised(self._visits * (1 - DAMPING) / (1 - returning))

    def expand(self, wanted: int) -> None:
        """Read on until the budget is spent, or this many nodes have settled scores."""
        share = EFFORT * wanted // ROUNDS
        while self.spent < EFFORT * wanted:
            if self._unsent() < (SETTLED if len(self.ids) > wanted else VANISHED):
                return
            unsized = np.flatnonzero(self._degrees < 0)
            sized = self._best(unsized, self._visits[unsized], share // USUAL_DEGREE)
            if len(sized):
                self._degrees[sized] = self._graph.degrees(self.ids[sized])
                self.spent += len(sized)
            # A hub's neighbours all get the same small share, so some of them will do.
            costs = np.minimum(self._degrees, share)
            unread = np.flatnonzero(self._read < costs)
            due = self._best(unread, self._visits[unread] / self._degrees[unread], len(unread))
            due = due[np.cumsum(costs[due]) <= share]
            if len(due):
                self._follow(due, costs[due])
            elif not len(sized):
                return

    def _unsent(self) -> float:
        return float(self._visits[self._read != self._degrees].sum())

    def _best(self, positions: Positions, worth: Floats, count: int) -> Positions:
        """Ties go by id, so that nothing depends on the order in which Neo4j stores things."""
        by_id = np.argsort(self.ids[positions])
        return positions[by_id[best_first(denoised(worth[by_id]), count)]]

    def _follow(self, due: Positions, counts: Ids) -> None:
        pairs = self._graph.steps(self.ids[due], self._degrees[due], int(counts.max()))
        self._read[due] = counts
        self.spent += int(counts.sum())
        weights = np.ones(len(pairs.near)) if pairs.weights is None else pairs.weights
        totals = _sums(pairs.near, weights, len(due))
        shares = ratio(counts / self._degrees[due], totals)[pairs.near] * weights
        # Only self-loops, or only weights of zero: a dead end after all.
        stuck = due[(totals == 0) & (counts == self._degrees[due])]
        self._degrees[stuck] = self._read[stuck] = 0

        known = len(self.ids)
        positions, self.ids = pd.factorize(np.concatenate([self.ids, pairs.far[shares > 0]]))
        new = (0, len(self.ids) - known)
        self._degrees = np.pad(self._degrees, new, constant_values=-1)
        self._read = np.pad(self._read, new)
        steps = Pairs(due[pairs.near[shares > 0]], positions[known:], shares[shares > 0])
        self._steps = Pairs.join([self._steps.keep(~np.isin(self._steps.near, due)), steps])
        near, far, all_shares = self._steps
        assert all_shares is not None
        self._visits = _visits(self._start, len(self.ids), near, far, all_shares)


def _sums(positions: Positions, values: Floats, size: int) -> Floats:
    return np.bincount(positions, values, size).astype(np.float64)


@compiled
def _visits(
    start: Floats, size: int, sources: Positions, targets: Positions, shares: Floats
) -> Floats:
    """The expected visits to each node, by a walker who goes on with probability DAMPING."""
    visits, moving, arriving = np.zeros(size), np.zeros(size), np.zeros(size)
    for node in range(len(start)):
        moving[node] = start[node]
    unsettled = True
    while unsettled:
        for step in range(len(sources)):
            arriving[targets[step]] += DAMPING * shares[step] * moving[sources[step]]
        unsettled = False
        for node in range(size):
            unsettled |= moving[node] > 1e-12 * visits[node]
            visits[node] += moving[node]
            moving[node], arriving[node] = arriving[node], 0.0
    return visits
