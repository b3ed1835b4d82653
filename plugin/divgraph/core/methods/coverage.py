"""Coverage (after BestCoverage, Küçüktunç et al., 2013), over one hop.

Adds the candidate that, with its neighbours, holds the most score not yet covered. So it is the
greedy way to the highest `reach`.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions
from divgraph.core.greedy import NOISE, best_of
from divgraph.core.inputs import Inputs
from divgraph.core.method import Method
from divgraph.core.walks import distribution


class Coverage(Method):
    def __init__(self, inputs: Inputs) -> None:
        self._links, self._scores = inputs.graph.unweighted(), inputs.scores
        self._uncovered = distribution(inputs.nonnegative_scores, inputs.size)
        self.ceilings = self._uncovered + self._links.times(self._uncovered)
        self._bounds, self._noise = self.ceilings.copy(), NOISE * self.ceilings.max()

    def gains(self, positions: Positions) -> Floats:
        links, uncovered = self._links, self._uncovered
        # A product counts twice a pair that is linked twice, so it only gives bounds.
        gains = uncovered[positions] + links.times_at(positions, uncovered)
        gains, exact = np.minimum(gains, self._bounds[positions]), set()
        while True:  # Count the best exactly, until it stays the best.
            at, _ = best_of(positions, gains, self._scores, self._noise)
            if at in exact or gains[at] == 0:
                return gains
            i = positions.item(at)
            gains[at] = self._bounds[i] = uncovered[i] + _sum_once(links.neighbours(i), uncovered)
            exact.add(at)

    def add(self, position: int) -> None:
        self._uncovered[position] = self._uncovered[self._links.neighbours(position)] = 0


start = Coverage


@compiled
def _sum_once(positions: Positions, values: Floats) -> float:
    """The sum over the distinct positions. While it runs, a minus sign marks those counted."""
    total = 0.0
    for position in positions:
        if values[position] > 0:
            total += values[position]
            values[position] *= -1
    for position in positions:
        values[position] = abs(values[position])
    return total
