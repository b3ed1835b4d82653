"""Similarity from relationships: W_ij sums those between i and j, in both directions."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from divgraph.core.arrays import Floats, Positions, tamed
from divgraph.core.similarity.base import Similarity
from divgraph.jit import compiled

ENTRIES_PER_THREAD = 1_000_000


@dataclass(frozen=True, eq=False)
class Links(Similarity):
    """Compressed rows. Row i holds its outgoing links, then from `turns[i]` its incoming ones.

    Parallel links stay apart, as merging them would cost more than it saves. Indices are
    unsigned, which spares compiled code the test for negative ones.
    """

    size: int
    starts: Positions
    turns: Positions
    others: Positions
    weights: Floats | None

    @classmethod
    def from_pairs(
        cls, size: int, sources: Positions, targets: Positions, weights: Floats | None = None
    ) -> Self:
        """From one entry per relationship. Self-loops and weights of zero are left out."""
        sources, targets = (
            np.ascontiguousarray(ends, np.int32).view(np.uint32) for ends in (sources, targets)
        )
        if weights is not None:
            weights = tamed(np.asarray(weights, np.float64))
            if not weights.all():
                sources, targets, weights = (a[weights != 0] for a in (sources, targets, weights))
        bounds = np.zeros(2 * size + 1, np.uint32)
        _count(sources, targets, bounds[1:])
        np.add.accumulate(bounds, out=bounds)
        starts, turns = bounds[::2].copy(), bounds[1::2].copy()
        others = np.empty(bounds[-1], np.uint32)
        placed = None if weights is None else np.empty(bounds[-1])
        _in_parallel(
            len(others) // ENTRIES_PER_THREAD,
            _place,
            [
                (sources, targets, weights, starts[:-1].copy(), others, placed),
                (targets, sources, weights, turns.copy(), others, placed),
            ],
        )
        return cls(size, starts, turns, others, placed)

    def times(self, vector: Floats) -> Floats:
        return self._sum_rows(self.starts[:-1], self.starts[1:], vector)

    def outward(self, vector: Floats) -> Floats:
        return self._sum_rows(self.starts[:-1], self.turns, vector)

    def inward(self, vector: Floats) -> Floats:
        return self._sum_rows(self.turns, self.starts[1:], vector)

    def entries(self, position: int) -> tuple[Positions, Floats | float]:
        row = slice(self.starts[position], self.starts[position + 1])
        return self.others[row].astype(np.intp), 1.0 if self.weights is None else self.weights[row]

    @cached_property
    def degrees(self) -> Floats:
        if self.weights is None:
            return (self.starts[1:] - self.starts[:-1]).astype(np.float64)
        return super().degrees

    @cached_property
    def _shares(self) -> list[slice]:
        """Runs of rows with about the same number of entries, for a thread each."""
        count = min(len(self.others) // ENTRIES_PER_THREAD, 16)
        if count < 2:
            return [slice(None)]
        cuts = np.searchsorted(self.starts, np.linspace(0, len(self.others), count + 1)[1:-1])
        return list(map(slice, [0, *cuts], [*cuts, self.size]))

    def _sum_rows(self, starts: Positions, ends: Positions, vector: Floats) -> Floats:
        sums = np.empty(self.size)
        jobs = [
            (starts[rows], ends[rows], self.others, self.weights, vector, sums[rows])
            for rows in self._shares
        ]
        _in_parallel(len(jobs), _sum_rows, jobs)
        return sums


def _in_parallel(threads: int, work: Callable[..., None], jobs: list[tuple[Any, ...]]) -> None:
    """Run jobs that write to separate places, so that the threads cannot change the result."""
    if threads < 2:
        for job in jobs:
            work(*job)
        return
    with ThreadPoolExecutor(min(threads, os.cpu_count() or 1)) as pool:
        list(pool.map(lambda job: work(*job), jobs))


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
