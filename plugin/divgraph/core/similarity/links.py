"""Similarity from relationships: W_ij sums those between i and j, in both directions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions, safe_weights
from divgraph.core.similarity.base import Similarity
from divgraph.core.similarity.neighbours import NeighbourCosine
from divgraph.core.similarity.sparse import ENTRIES_PER_THREAD, SparseRows, in_parallel


@dataclass(eq=False)
class Links(Similarity):
    """Compressed rows. Row i holds its outgoing links, then from `turns[i]` its incoming ones.

    Parallel links stay apart, as merging them would cost more than it saves.
    """

    size: int
    starts: Positions
    turns: Positions
    ends: Positions
    others: Positions
    weights: Floats | None

    @classmethod
    def from_pairs(
        cls, size: int, sources: Positions, targets: Positions, weights: Floats | None = None
    ) -> Self:
        """From one entry per relationship. Self-loops and weights of zero are left out."""
        sources = np.ascontiguousarray(sources, np.int32).view(np.uint32)
        targets = np.ascontiguousarray(targets, np.int32).view(np.uint32)
        if weights is not None:
            weights = safe_weights(np.asarray(weights, np.float64))
            if not weights.all():
                sources, targets, weights = (a[weights != 0] for a in (sources, targets, weights))
        bounds = np.zeros(2 * size + 1, np.uint32)
        _count(sources, targets, bounds[1:])
        np.add.accumulate(bounds, out=bounds)
        starts = bounds[:-1:2].copy()
        # Each row's two cursors come to rest where its two parts end.
        turns, ends = starts.copy(), bounds[1::2].copy()
        others = np.empty(bounds[-1], np.uint32)
        placed = None if weights is None else np.empty(bounds[-1])
        in_parallel(
            len(others) // ENTRIES_PER_THREAD,
            _place,
            [
                (sources, targets, weights, turns, others, placed),
                (targets, sources, weights, ends, others, placed),
            ],
        )
        return cls(size, starts, turns, ends, others, placed)

    def times(self, vector: Floats) -> Floats:
        return self._rows.times(vector)

    def times_at(self, positions: Positions, vector: Floats) -> Floats:
        return self._rows.at(positions).times(vector)

    def outward(self, vector: Floats) -> Floats:
        return self._rows._replace(ends=self.turns).times(vector)

    def inward(self, vector: Floats) -> Floats:
        return self._rows._replace(starts=self.turns).times(vector)

    def entries(self, position: int) -> tuple[Positions, Floats]:
        return self._rows.row(position)

    def neighbours(self, position: int) -> Positions:
        return self.others[self.starts.item(position) : self.ends.item(position)]

    def unweighted(self) -> Self:
        return self if self.weights is None else replace(self, weights=None)

    @cached_property
    def degrees(self) -> Floats:
        if self.weights is None:
            return (self.ends - self.starts).astype(np.float64)
        return super().degrees

    def scaled(self, best: Positions | None) -> Similarity:
        return self._cosine

    @cached_property
    def _cosine(self) -> Similarity:
        """Each node is among its own neighbours, as strongly as the closest of them."""
        entries = len(self.others) + self.size
        merged = None
        if self.weights is None:  # Counts of parallel links nearly always fit in a byte each.
            merged = _with_own_merged(*self._rows, np.empty(entries, np.uint8), 255)
        merged = merged or _with_own_merged(*self._rows, np.empty(entries), np.inf)
        assert merged is not None
        rows = SparseRows.of_sizes(*merged)
        return NeighbourCosine(self, rows, rows, unshared=0)

    @property
    def _rows(self) -> SparseRows:
        return SparseRows(self.starts, self.ends, self.others, self.weights)


@compiled
def _count(sources: Positions, targets: Positions, counts: Positions) -> None:
    for link in range(len(sources)):
        if sources[link] != targets[link]:
            counts[2 * sources[link]] += 1
            counts[2 * targets[link] + 1] += 1


@compiled
def _place(
    rows: Positions,
    columns: Positions,
    weights: Floats | None,
    cursors: Positions,
    others: Positions,
    placed: Floats | None,
) -> None:
    for link in range(len(rows)):
        row = rows[link]
        if row != columns[link]:
            others[cursors[row]] = columns[link]
            if weights is not None and placed is not None:
                placed[cursors[row]] = weights[link]
            cursors[row] += 1


@compiled
def _with_own_merged(
    starts: Positions,
    ends: Positions,
    others: Positions,
    weights: Floats | None,
    values: Any,
    most: float,
) -> tuple[Positions, Positions, Floats] | None:
    """The rows' sizes, columns and values, with parallel links added up and a diagonal.

    It fills `values`, and returns None if one of them would pass `most`.
    """
    size = len(starts)
    sizes, columns = np.empty(size, np.uint32), np.empty(len(others) + size, np.uint32)
    latest = np.full(size, -1, np.int32)  # For each column, its latest entry.
    count = 0
    for row in range(size):
        first = count
        for entry in range(starts[row], ends[row]):
            other = others[entry]
            if latest[other] < first:
                latest[other], columns[count], values[count] = count, other, 0.0
                count += 1
            elif values[latest[other]] == most:
                return None
            values[latest[other]] += 1.0 if weights is None else weights[entry]
        columns[count], values[count] = row, values[first:count].max() if count > first else 1.0
        count += 1
        sizes[row] = count - first
    return sizes, columns[:count], values[:count]
