"""A sparse matrix as compressed rows, whose products use all cores."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from divgraph.base.batching import slices
from divgraph.base.jit import compiled
from divgraph.base.parallel import in_threads
from divgraph.core.arrays import Floats, Positions

ENTRIES_PER_THREAD = 1_000_000
FEW_ROWS = 5_000  # They are summed sooner than threads start.


class SparseRows(NamedTuple):
    """Row i has the entries from `starts[i]` up to `ends[i]`. Without `weights`, each is 1.

    Indices are unsigned, which spares compiled code the test for negative ones.
    """

    starts: Positions
    ends: Positions
    others: Positions
    weights: Floats | None = None

    @classmethod
    def of_sizes(
        cls, sizes: Positions, others: Positions, weights: Floats | None = None
    ) -> "SparseRows":
        ends = np.cumsum(sizes, dtype=np.uint32)
        return cls(ends - sizes.astype(np.uint32), ends, others, weights)

    @property
    def sizes(self) -> Positions:
        return self.ends - self.starts

    def at(self, rows: Positions) -> "SparseRows":
        return SparseRows(self.starts[rows], self.ends[rows], self.others, self.weights)

    def row(self, row: int) -> tuple[Positions, Floats]:
        entries = slice(self.starts.item(row), self.ends.item(row))
        others = self.others[entries]
        return others, np.ones(len(others)) if self.weights is None else self.weights[entries]

    def times(self, vector: Floats) -> Floats:
        sums = np.empty(len(self.starts))
        threads = len(self.others) // ENTRIES_PER_THREAD
        if threads < 2 or len(sums) < FEW_ROWS:
            _sum_rows(*self, vector, sums)
            return sums
        # More runs of rows than threads, as the hubs may all lie in one.
        jobs = [
            (self.starts[run], self.ends[run], self.others, self.weights, vector, sums[run])
            for run in slices(len(sums), len(sums) // 32 + 1)
        ]
        in_parallel(threads, _sum_rows, jobs)
        return sums

    def listed(self, rows: Positions, factors: Floats, skipped: int) -> tuple[Positions, Floats]:
        """The entries of some rows, each row times its factor, but for those in one column."""
        return _listed(*self, rows, factors, skipped)


def in_parallel(threads: int, work: Callable[..., None], jobs: list[tuple[Any, ...]]) -> None:
    """Run jobs that write to separate places, so that the threads cannot change the result."""
    list(in_threads(lambda job: work(*job), jobs, min(threads, os.cpu_count() or 1)))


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


@compiled
def _listed(
    starts: Positions,
    ends: Positions,
    others: Positions,
    weights: Floats | None,
    rows: Positions,
    factors: Floats,
    skipped: int,
) -> tuple[Positions, Floats]:
    count = 0
    for row in rows:
        count += ends[row] - starts[row]
    columns, values = np.empty(count, np.uint32), np.empty(count)
    count = 0
    for place, row in enumerate(rows):
        for entry in range(starts[row], ends[row]):
            if others[entry] != skipped:
                columns[count] = others[entry]
                values[count] = factors[place] * (1.0 if weights is None else weights[entry])
                count += 1
    return columns[:count], values[:count]
