"""Similarity from relationships: W_ij sums those between i and j, in both directions."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from divgraph.base.batching import slices
from divgraph.base.jit import compiled
from divgraph.base.parallel import in_threads
from divgraph.core.arrays import Floats, Positions, safe_weights
from divgraph.core.similarity.base import Similarity

ENTRIES_PER_THREAD = 1_000_000


@dataclass(eq=False)
class Links(Similarity):
    """Compressed rows. Row i holds its outgoing links, then from `turns[i]` its incoming ones.

    Parallel links stay apart, as merging them would cost more than it saves. Indices are
    unsigned, which spares compiled code the test for negative ones.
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
        _in_parallel(
            len(others) // ENTRIES_PER_THREAD,
            _place,
            [
                (sources, targets, weights, turns, others, placed),
                (targets, sources, weights, ends, others, placed),
            ],
        )
        return cls(size, starts, turns, ends, others, placed)

    def times(self, vector: Floats) -> Floats:
        return self._sum_rows(self.starts, self.ends, vector)

    def times_at(self, positions: Positions, vector: Floats) -> Floats:
        if len(positions) == self.size:
            return self.times(vector)
        return self._sum_rows(self.starts[positions], self.ends[positions], vector)

    def outward(self, vector: Floats) -> Floats:
        return self._sum_rows(self.starts, self.turns, vector)

    def inward(self, vector: Floats) -> Floats:
        return self._sum_rows(self.turns, self.ends, vector)

    def entries(self, position: int) -> tuple[Positions, Floats]:
        row = slice(self.starts.item(position), self.ends.item(position))
        rows = self.others[row]
        return rows, self._ones[: len(rows)] if self.weights is None else self.weights[row]

    def neighbours(self, position: int) -> Positions:
        return self.others[self.starts.item(position) : self.ends.item(position)]

    def unweighted(self) -> Self:
        return self if self.weights is None else replace(self, weights=None)

    @cached_property
    def degrees(self) -> Floats:
        if self.weights is None:
            return (self.ends - self.starts).astype(np.float64)
        return super().degrees

    @cached_property
    def _ones(self) -> Floats:
        return np.ones(int(self.degrees.max()))

    def _sum_rows(self, starts: Positions, ends: Positions, vector: Floats) -> Floats:
        sums = np.empty(len(starts))
        threads = len(self.others) // ENTRIES_PER_THREAD
        if threads < 2:
            _sum_rows(starts, ends, self.others, self.weights, vector, sums)
            return sums
        # More runs of rows than threads, as the hubs may all lie in one.
        runs = slices(len(sums), len(sums) // 32 + 1)
        jobs = [
            (starts[run], ends[run], self.others, self.weights, vector, sums[run]) for run in runs
        ]
        _in_parallel(threads, _sum_rows, jobs)
        return sums


def _in_parallel(threads: int, work: Callable[..., None], jobs: list[tuple[Any, ...]]) -> None:
    """Run jobs that write to separate places, so that the threads cannot change the result."""
    list(in_threads(lambda job: work(*job), jobs, min(threads, os.cpu_count() or 1)))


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
def _sum_rows(
    starts: Positions,
    ends: Positions,
    others: Positions,
    weights: Floats | None,
    vector: Floats,
    sums: Floats,
) -> None:
    for row in range(len(sums)):
        total = 0.0
        for entry in range(starts[row], ends[row]):
            if weights is None:
                total += vector[others[entry]]
            else:
                total += weights[entry] * vector[others[entry]]
        sums[row] = total
