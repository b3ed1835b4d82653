"""Similarity from topics: how close two candidates lie in a taxonomy."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from divgraph.core.arrays import Floats, Positions, ratio
from divgraph.core.similarity.base import Similarity, without_own
from divgraph.core.similarity.shared import SharedNeighbours


@dataclass(frozen=True, eq=False)
class TopicCloseness(Similarity):
    """S_ij is the mean closeness of i's topics to j's. Those that share a topic count as linked.

    Closeness is 1 within a topic, and halves with each step of the taxonomy's shortest distance.
    """

    size: int
    members: Positions
    topics: Positions
    shares: Floats
    closeness: Floats
    sharing: SharedNeighbours
    is_network = False

    @classmethod
    def from_topics(cls, size: int, members: Positions, topics: Positions, cost: Floats) -> Self:
        """From pairs of a candidate's position and a topic's, and the distances between topics."""
        pairs = np.unique(np.asarray(members, np.int64) << 32 | np.asarray(topics, np.int64))
        members = pairs >> 32
        used, topics = np.unique(pairs & 0xFFFFFFFF, return_inverse=True)
        cost = np.asarray(cost, np.float64)
        step = cost.min(where=cost > 0, initial=np.finfo(float).max)
        closeness = 0.5 ** np.minimum(cost[np.ix_(used, used)] / step, 100)
        return cls(
            size,
            members,
            topics,
            1 / np.bincount(members)[members],
            (closeness + closeness.T) / 2,
            SharedNeighbours.from_pairs(size, members, topics),
        )

    def times(self, vector: Floats) -> Floats:
        by_topic = np.bincount(self.topics, self.shares * vector[self.members], len(self.closeness))
        return without_own(self._by_member(self.closeness @ by_topic), self.diagonal * vector)

    def entries(self, position: int) -> tuple[Positions, Floats]:
        own = slice(*np.searchsorted(self.members, [position, position + 1]))
        column = self._by_member(self.shares[own] @ self.closeness[self.topics[own]])
        column[position] = 0
        rows = np.flatnonzero(column).astype(np.uint32)
        return rows, column[rows]

    @cached_property
    def diagonal(self) -> Floats:
        sums = np.zeros(len(self.members))
        # A member's topics lie side by side, so shifting the list pairs each with every other.
        pairs = np.arange(len(self.members))
        shift = 0
        while len(pairs):
            closeness = self.closeness[self.topics[pairs], self.topics[pairs - shift]]
            sums[pairs] += closeness * (2 if shift else 1)
            shift += 1
            pairs = pairs[(pairs >= shift) & (self.members[pairs - shift] == self.members[pairs])]
        return np.bincount(self.members, sums * self.shares**2, self.size).astype(np.float64)

    def neighbours(self, position: int) -> Positions:
        return self.sharing.neighbours(position)

    def unweighted(self) -> Similarity:
        return self.sharing

    def scaled(self, best: Positions | None) -> Similarity:
        """S_ij / √(S_ii S_jj), so that candidates with the same topics are fully alike."""
        return replace(self, shares=self.shares * ratio(1.0, np.sqrt(self.diagonal))[self.members])

    def _by_member(self, by_topic: Floats) -> Floats:
        sums = np.bincount(self.members, self.shares * by_topic[self.topics], self.size)
        return sums.astype(np.float64, copy=False)
