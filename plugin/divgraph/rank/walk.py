"""Personalised PageRank from seeds, reading only the part of the graph that matters to it.

This is the local push of Andersen, Chung and Lang (2006). A node is read whole or not at all, and
walkers that reach an unread node wait there. So each score is a lower bound, and the walkers that
still wait bound its error.
"""

import numpy as np
import pandas as pd

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions, ratio
from divgraph.core.walks import DAMPING, distribution, rounded
from divgraph.rank.graph import Walkable
from divgraph.store.relationships import Ids, Pairs

FIRST_ROUND = 10_000  # Relationships. A later round reads at most half as many as all before it.
DEGREE_COST = 8  # Looking up a node's degree takes about as long as reading so many relationships.
# With weights, one relationship can carry all of a node's walkers, however many others it has. So
# it counts as having at most this many, and is read if it could lift a neighbour to the top.
WEIGHTED_DEGREE = 300
# Of a node's visits, the share that may stay unsent between rounds, and when scores are taken.
ROUGHLY, EXACTLY = 1e-2, 1e-10
ORIGINS = 1e-4  # The same, for telling which seed sent the most.
VANISHED = 1e-300  # Too few walkers for a float to go on with.
UNKNOWN = -1


class LocalPush:
    """The part of the graph that has been read so far, and how often the walk visits each node.

    Nothing depends on ids or on the order of relationships, so a snapshot walks as the database.
    """

    def __init__(self, graph: Walkable, seeds: Ids, weights: Floats, directed: bool) -> None:
        self._graph = graph
        self._directed = directed
        self.spent = 0  # Relationships read, and degrees looked up at their cost.
        seeds, weights = seeds[weights > 0], weights[weights > 0]
        positions, ids = pd.factorize(seeds)
        self.ids: Ids = ids
        self._visits = _sums(positions, distribution(weights, len(seeds)), len(ids))
        self._waiting, self._start = self._visits.copy(), self._visits.copy()
        self._degrees = np.full(len(ids), UNKNOWN)
        self._arrivals: Ids = np.zeros(len(ids), int)  # The relationships read into each.
        self._is_read = np.zeros(len(ids), np.bool_)
        self._is_dead_end = np.zeros(len(ids), np.bool_)
        self._is_weighted = False
        self._steps = Pairs(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))

    def scores(self, tolerance: float = EXACTLY) -> Floats:
        self._send(tolerance)
        return rounded(self._visits * (1 - DAMPING) * self._scale)

    def origins(self, ids: Ids) -> Ids:
        """For each of some nodes that have been reached, the seed that sent it the most walkers."""
        if len(self._start) == 1:
            return self.ids[np.zeros(len(ids), int)]
        sources, targets, shares = self._steps
        assert shares is not None
        inner = self._is_read[targets]
        backwards = targets[inner], sources[inner], shares[inner]
        seeds = []
        for node in pd.Index(self.ids).get_indexer(ids):
            # Going backwards gives, for every start, how often its walkers reach this node.
            last = targets == node
            visits = _sums(sources[last], shares[last], len(self.ids))
            _send(visits, visits.copy(), self._is_read, *backwards, ORIGINS)
            seeds.append(rounded(visits[: len(self._start)] * self._start).argmax())
        return self.ids.take(np.array(seeds, int))

    @property
    def error(self) -> float:
        """The most by which a score is too low, for each of its node's relationships."""
        return float(self._errors().max())

    @property
    def unsent(self) -> float:
        """The share of all walkers that wait at unread nodes."""
        return float(self._waiting[~self._is_read].sum())

    @property
    def is_complete(self) -> bool:
        return bool(self._is_read.all())

    def read_on(self, budget: int, error: float = VANISHED) -> bool:
        """Read a round of the nodes that cause more than `error`, the worst first.

        Returns False if there is none, or if the worst would take `spent` past the budget.
        """
        before = self.spent
        errors = self._errors()
        worst = errors.max()
        unsized = np.flatnonzero((errors > error) & (self._degrees == UNKNOWN))
        due = self._due(unsized, errors, np.full(len(unsized), DEGREE_COST), worst, budget)
        if len(due):
            self._degrees[due] = self._graph.degrees(self.ids[due])
            self.spent += DEGREE_COST * len(due)
            errors = self._errors()
        sized = np.flatnonzero((errors > error) & (self._degrees != UNKNOWN))
        due = self._due(sized, errors, self._degrees[sized], errors.max(), budget)
        if len(due):
            self._follow(due)
        return len(due) > 0 or self.spent > before

    @property
    def _scale(self) -> float:
        """A walker at a dead end returns to the seeds, which scales all visits alike."""
        return 1 / (1 - DAMPING * float(self._visits[self._is_dead_end].sum()))

    def _errors(self) -> Floats:
        """For each unread node, the walkers that it would send along each relationship."""
        # Until its degree is known, a node has at least the relationships that led to it.
        least = 1 if self._directed else self._arrivals
        degrees = np.where(self._degrees == UNKNOWN, least, self._degrees)
        degrees = degrees.clip(1, WEIGHTED_DEGREE if self._is_weighted else None)
        return rounded(DAMPING * self._scale * self._waiting * ~self._is_read / degrees)

    def _due(
        self, positions: Positions, errors: Floats, costs: Ids, worst: float, budget: int
    ) -> Positions:
        """Those with the largest errors that fit a round. Nodes that tie go together."""
        levels, level_of = np.unique(-errors[positions], return_inverse=True)
        totals = np.cumsum(np.bincount(level_of, costs, len(levels)))
        room = max(FIRST_ROUND, self.spent // 2)
        if len(levels) and -levels[0] == worst:  # Then the walk cannot go on without it.
            room = max(room, totals[0])
        return positions[totals[level_of] <= min(room, budget - self.spent)]

    def _follow(self, due: Positions) -> None:
        pairs = self._graph.steps(self.ids[due], self._degrees[due])
        pairs = pairs.keep(self.ids[due][pairs.near] != pairs.far)  # Self-loops are ignored.
        self.spent += int(self._degrees[due].sum())
        self._is_weighted |= pairs.weights is not None
        shares = _shares(pairs, len(due))
        pairs = Pairs(due[pairs.near], pairs.far, shares).keep(shares > 0)

        known = len(self.ids)
        positions, self.ids = pd.factorize(np.concatenate([self.ids, pairs.far]))
        new = (0, len(self.ids) - known)
        self._degrees = np.pad(self._degrees, new, constant_values=UNKNOWN)
        self._visits, self._waiting = np.pad(self._visits, new), np.pad(self._waiting, new)
        self._is_read = np.pad(self._is_read, new)
        self._is_dead_end = np.pad(self._is_dead_end, new)
        self._is_read[due] = self._is_dead_end[due] = True
        self._is_dead_end[pairs.near] = False
        self._steps = Pairs.join([self._steps, pairs._replace(far=positions[known:])])
        self._arrivals = np.bincount(self._steps.far, minlength=len(self.ids))
        self._send(ROUGHLY)

    def _send(self, tolerance: float) -> None:
        sources, targets, shares = self._steps
        assert shares is not None
        _send(self._visits, self._waiting, self._is_read, sources, targets, shares, tolerance)


def _shares(pairs: Pairs, nodes: int) -> Floats:
    """The share of its near node's walkers that takes each relationship."""
    weights: Floats = np.ones(len(pairs.near))
    if pairs.weights is not None:  # Scaled node by node, so that no sum overflows.
        largest = np.zeros(nodes)
        np.maximum.at(largest, pairs.near, pairs.weights)
        weights = ratio(pairs.weights, largest[pairs.near])
    return ratio(weights, _sums(pairs.near, weights, nodes)[pairs.near])


def _sums(positions: Positions, values: Floats, size: int) -> Floats:
    return np.bincount(positions, values, size).astype(np.float64)


@compiled
def _send(
    visits: Floats,
    waiting: Floats,
    is_read: Mask,
    sources: Positions,
    targets: Positions,
    shares: Floats,
    tolerance: float,
) -> None:
    """Move walkers on from the read nodes, in place, until only `tolerance` of them wait there."""
    read = np.flatnonzero(is_read)
    inner = np.flatnonzero(is_read[targets])
    inner_sources, inner_targets, inner_shares = sources[inner], targets[inner], shares[inner]
    leaving, sent = np.zeros(len(visits)), np.zeros(len(visits))
    unsettled = True
    while unsettled:
        for node in read:
            leaving[node], waiting[node] = DAMPING * waiting[node], 0.0
            sent[node] += leaving[node]
        for step in range(len(inner)):
            waiting[inner_targets[step]] += inner_shares[step] * leaving[inner_sources[step]]
        unsettled = False
        for node in read:
            visits[node] += waiting[node]
            unsettled |= waiting[node] > tolerance * visits[node] + VANISHED
    # Walkers that step to an unread node go no further, so one pass moves them all.
    for step in range(len(sources)):
        if not is_read[targets[step]]:
            arriving = shares[step] * sent[sources[step]]
            visits[targets[step]] += arriving
            waiting[targets[step]] += arriving
