"""Coverage (after BestCoverage, Küçüktunç et al., 2013), over one hop.

Adds the candidate that, with its neighbours, holds the most score not yet covered. So it is the
greedy way to the highest `reach`.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions
from divgraph.core.greedy import Greedy
from divgraph.core.leaders import NOISE, best_among
from divgraph.core.walks import distribution


def pick(run: Greedy) -> None:
    links = run.graph.unweighted()
    uncovered = distribution(run.relevance, run.size)
    gains = uncovered + links.times(uncovered)
    is_exact, noise = np.zeros(run.size, np.bool_), NOISE * gains.max()

    def refresh(positions: Positions) -> None:
        # A product counts twice a pair that is linked twice, so it only gives a bound.
        bounds = uncovered[positions] + links.times_at(positions, uncovered)
        gains[positions] = np.minimum(gains[positions], bounds)
        while True:
            i, _ = best_among(positions, gains, run.scores, run.is_open, -np.inf, noise)
            if i < 0 or is_exact[i] or gains[i] == 0:
                return
            gains[i] = uncovered[i] + _sum_once(links.neighbours(i), uncovered)
            is_exact[i] = True

    for position in run.picks(gains, refresh):
        uncovered[position] = uncovered[links.neighbours(position)] = 0
        is_exact[:] = False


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
