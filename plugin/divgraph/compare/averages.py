"""One row of the table over many requests: the means of its measures, and their intervals."""

import math
from collections import defaultdict
from typing import Any

from scipy.special import ndtri, stdtrit

from divgraph.compare.relevant import TRUTH_MEASURES

QUANTILE = 0.975  # For an interval of 95%, with two sides.

Row = dict[str, Any]


class Mean:
    """Of values that come one at a time, by Welford's updates. Intervals are for values in 0..1."""

    def __init__(self) -> None:
        self.count = 0
        self._total = 0.0
        self._squares = 0.0  # Of the distances from the mean.

    @property
    def value(self) -> float:
        return self._total / max(self.count, 1)

    def add(self, value: float) -> None:
        self._squares += (value - self.value) ** 2 * self.count / (self.count + 1)
        self._total += value
        self.count += 1

    def student_interval(self) -> tuple[float, float]:
        if self.count == 1:
            return 0.0, 1.0
        error = math.sqrt(self._squares / (self.count - 1) / self.count)
        margin = float(stdtrit(self.count - 1, QUANTILE)) * error
        return max(self.value - margin, 0.0), min(self.value + margin, 1.0)

    def wilson_interval(self) -> tuple[float, float]:
        """For values that are 0 or 1. Unlike Student's, it holds for a share near either end."""
        share, spread = self.value, float(ndtri(QUANTILE)) ** 2 / self.count
        centre = (share + spread / 2) / (1 + spread)
        margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
        return 0.0 if share == 0 else centre - margin, 1.0 if share == 1 else centre + margin


class Averages:
    """A measure is averaged over the requests that have it."""

    def __init__(self) -> None:
        self._means: dict[str, Mean] = defaultdict(Mean)
        self._catalogue: set[int] = set()
        self._refusals: list[tuple[int, str]] = []
        self._requests = 0

    def add(self, number: int, row: Row, listed: list[int]) -> None:
        self._requests += 1
        if "refused" in row:
            self._refusals.append((number, row["refused"]))
            return
        self._catalogue.update(listed)
        for name, value in row.items():
            if value is not None:
                self._means[name].add(value)

    def row(self) -> Row:
        # Means over the other requests could not be set beside those of the other methods.
        if self._refusals:
            number, reason = self._refusals[0]
            share = f"{len(self._refusals):,} of {self._requests:,} requests"
            return {"refused": f"{share}. Request {number:,}: {reason}"}
        row: Row = {name: mean.value for name, mean in self._means.items()}
        row |= {"catalogue": len(self._catalogue), "judged": 0}
        for name in self._means.keys() & TRUTH_MEASURES:
            mean = self._means[name]
            low, high = mean.wilson_interval() if name == "complete" else mean.student_interval()
            row |= {f"{name}_low": low, f"{name}_high": high, "judged": mean.count}
        return row
