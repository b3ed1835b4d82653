"""How a list covers the values of a property."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from divgraph.core.arrays import Floats, ratio, safely_scaled
from divgraph.core.groups import values_in


class Coverage:
    """A value holds the score of the candidates that have it. A list of values splits a score."""

    def __init__(self, values: Sequence[Any], scores: Floats) -> None:
        lists = list(map(values_in, values))
        counts = np.fromiter(map(len, lists), np.intp)
        flat = np.fromiter((value for each in lists for value in each), object)
        self._numbers, _ = pd.factorize(flat)
        self._starts = np.concatenate(([0], np.cumsum(counts)))
        shares = np.repeat(ratio(safely_scaled(scores), counts.astype(np.float64)), counts)
        self._held = np.bincount(self._numbers, shares)
        self._total = float(shares.sum()) if shares.min(initial=0) >= 0 else 0.0

    def of(self, positions: Sequence[int]) -> dict[str, float | None]:
        """How many values occur in the list, and their share of the score that all values hold."""
        spans = (self._numbers[self._starts[each] : self._starts[each + 1]] for each in positions)
        found = list({number for span in spans for number in span.tolist()})
        share = float(self._held[found].sum()) / self._total if self._total else None
        return {"distinct": len(found), "coverage": share}
