"""Similarity from shared neighbours: W = B Bᵀ without its diagonal, never formed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions
from divgraph.core.similarity.base import Similarity


@dataclass(frozen=True, eq=False)
class SharedNeighbours(Similarity):
    """Each neighbour makes a circle of its members, as a film does of its cast."""

    size: int
    circle_starts: Positions
    members: Positions
    member_starts: Positions
    circles: Positions
    weights: Floats

    @classmethod
    def from_pairs(cls, size: int, members: Positions, neighbours: Positions) -> Self:
        """From pairs of a candidate's position and any number that stands for its neighbour."""
        # Numbering the neighbours densely lets a pair be sorted as one integer.
        _, numbered = np.unique(neighbours, return_inverse=True)
        pairs = np.sort(numbered << 32 | np.asarray(members, np.int64))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        sizes = np.bincount(pairs >> 32)
        members = pairs[np.repeat(sizes > 1, sizes)].astype(np.uint32)
        sizes = sizes[sizes > 1]
        circles = np.repeat(np.arange(len(sizes)), sizes)
        return cls(
            size,
            _starts(sizes),
            members,
            _starts(np.bincount(members, minlength=size)),
            np.sort(members.astype(np.int64) << 32 | circles).astype(np.uint32),
            np.ones(len(sizes)),
        )

    def times(self, vector: Floats) -> Floats:
        sums = np.zeros(self.size)
        _sum_others(self.circle_starts, self.members, self.weights, vector, sums)
        return sums

    def times_at(self, positions: Positions, vector: Floats) -> Floats:
        if self._entry_counts[positions].sum() > len(self.members):
            return self.times(vector)[positions]
        columns = map(self.entries, positions.tolist())
        return np.array([(values * vector[rows]).sum() for rows, values in columns])

    def entries(self, position: int) -> tuple[Positions, Floats]:
        circles = self.circles[self.member_starts[position] : self.member_starts[position + 1]]
        return _list_others(self.circle_starts, self.members, self.weights, circles, position)

    def unweighted(self) -> Self:
        return self if (self.weights == 1).all() else replace(self, weights=self.weights**0)

    def discounted(self) -> Self:
        """Each neighbour gives a member one unit of weight, split among the other members."""
        return replace(self, weights=1 / (np.diff(self.circle_starts) - 1))

    @cached_property
    def _entry_counts(self) -> Floats:
        """What listing each column costs: its entries, and a fixed amount for the call."""
        return self.unweighted().degrees + 2_000


def _starts(sizes: Positions) -> Positions:
    return np.concatenate(([0], np.cumsum(sizes))).astype(np.uint32)


@compiled
def _sum_others(
    starts: Positions, members: Positions, weights: Floats, vector: Floats, sums: Floats
) -> None:
    # Those before a member, then those after: taking it from a total would drown small values.
    for circle in range(len(weights)):
        first, last = starts[circle], starts[circle + 1] - 1
        before = after = 0.0
        for step in range(last - first + 1):
            early, late = members[first + step], members[last - step]
            sums[early] += weights[circle] * before
            sums[late] += weights[circle] * after
            before += vector[early]
            after += vector[late]


@compiled
def _list_others(
    starts: Positions, members: Positions, weights: Floats, circles: Positions, position: int
) -> tuple[Positions, Floats]:
    count = 0
    for circle in circles:
        count += starts[circle + 1] - starts[circle] - 1
    rows, values = np.empty(count, np.uint32), np.empty(count)
    count = 0
    for circle in circles:
        for entry in range(starts[circle], starts[circle + 1]):
            if members[entry] != position:
                rows[count], values[count] = members[entry], weights[circle]
                count += 1
    return rows, values
