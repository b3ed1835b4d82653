"""Similarity from shared neighbours: W = B Bᵀ without its diagonal, never formed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions
from divgraph.core.similarity.base import Similarity
from divgraph.core.similarity.neighbours import NeighbourCosine
from divgraph.core.similarity.sparse import SparseRows

CALL_COST = 2_000  # Listing a column takes as long as a product takes over this many entries.


@dataclass(frozen=True, eq=False)
class SharedNeighbours(Similarity):
    """B has a row for each candidate, and a column for each neighbour that several of them have."""

    size: int
    by_node: SparseRows
    by_neighbour: SparseRows
    unshared: Positions  # How many neighbours each candidate has to itself.

    @classmethod
    def from_pairs(cls, size: int, members: Positions, neighbours: Positions) -> Self:
        """From pairs of a candidate's position and any number that stands for its neighbour."""
        # Numbering the neighbours densely lets a pair be sorted as one integer.
        _, numbered = np.unique(neighbours, return_inverse=True)
        pairs = np.sort(numbered << 32 | np.asarray(members, np.int64))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        sizes = np.bincount(pairs >> 32)
        is_shared = np.repeat(sizes > 1, sizes)
        members, sizes = pairs[is_shared].astype(np.uint32), sizes[sizes > 1]
        shared = np.repeat(np.arange(len(sizes)), sizes)
        shared = np.sort(members.astype(np.int64) << 32 | shared).astype(np.uint32)
        return cls(
            size,
            SparseRows.of_sizes(np.bincount(members, minlength=size), shared),
            SparseRows.of_sizes(sizes, members),
            np.bincount(pairs[~is_shared].astype(np.uint32), minlength=size),
        )

    def times(self, vector: Floats) -> Floats:
        sums = np.zeros(self.size)
        _sum_others(*self.by_neighbour[:3], vector, sums)
        return sums

    def times_at(self, positions: Positions, vector: Floats) -> Floats:
        if (self.degrees[positions] + CALL_COST).sum() > len(self.by_node.others):
            return self.times(vector)[positions]
        return np.array([vector[self.neighbours(each)].sum() for each in positions.tolist()])

    def entries(self, position: int) -> tuple[Positions, Floats]:
        return self.by_neighbour.listed(*self.by_node.row(position), position)

    def unweighted(self) -> Self:
        return self

    def scaled(self, best: Positions | None) -> Similarity:
        return self._cosine

    @cached_property
    def _cosine(self) -> Similarity:
        return NeighbourCosine(self, self.by_node, self.by_neighbour, self.unshared)


@compiled
def _sum_others(
    starts: Positions, ends: Positions, members: Positions, vector: Floats, sums: Floats
) -> None:
    # Those before a member, then those after: taking it from a total would drown small values.
    for neighbour in range(len(starts)):
        first, last = starts[neighbour], ends[neighbour] - 1
        before = after = 0.0
        for step in range(last - first + 1):
            early, late = members[first + step], members[last - step]
            sums[early] += before
            sums[late] += after
            before += vector[early]
            after += vector[late]
