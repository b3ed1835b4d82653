"""How r and S are prepared for GenDeR by default. docs/methods.md gives the formulas and the case.

Fed raw scores and links, GenDeR rewards sitting in a clique. Here the diagonal of S cancels that
reward, so a node's first gain is its relevance, and each pick charges the nodes around it.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions, magnitude, ratio
from divgraph.core.greedy import Greedy
from divgraph.core.walks import Transitions, distribution, reinforced

# At the default diversity, from the quality benchmark. The charges grow in step with diversity.
CENTRALITY = 0.4
LINK_CHARGE, ONE_STEP_CHARGE, TWO_STEP_CHARGE = 0.15, 0.4, 0.75


class Prepared:
    """GenDeR's marginal gains s, kept without forming S."""

    def __init__(self, run: Greedy, diversity: float) -> None:
        self._graph = graph = run.graph
        self._walk = walk = Transitions(graph.discounted())
        strength = 2 * diversity
        r = _relevance(run, walk, min(strength, 1))
        r[run.problem.candidates :] = 1  # Seen, so they were as good as any.
        # Without scores the aim is to cover the network, and its hubs are all linked.
        link_charge = 0 if run.problem.scores is None else LINK_CHARGE
        self._link = np.sqrt(strength * link_charge * r)
        squares = r * r
        cubes = squares * r
        self._one_step = _scales(strength * ONE_STEP_CHARGE * r, cubes, graph.times(cubes))
        around = walk.push(walk.graph.times(squares))
        self._two_step = _scales(strength * TWO_STEP_CHARGE * r, squares, around)

        self.gains = r
        self._before_two_steps = r.copy()
        self._halfway = np.zeros(run.size)  # The picks' two-step charges, one step out.
        self._charged_by = np.full(run.size, -1)

    def add(self, pick: int) -> None:
        gains, graph, discounted = self._before_two_steps, self._graph, self._walk.graph
        entries = graph.entries(pick)
        _charge_once(gains, graph.neighbours(pick), self._link, pick, self._charged_by)
        _add_scaled(gains, *entries, -self._one_step[pick], self._one_step)
        if discounted is not graph:
            entries = discounted.entries(pick)
        _add_scaled(self._halfway, *entries, self._two_step[pick], self._walk.shares)

    def refresh(self, positions: Positions) -> None:
        """Take the second step, only for those in the running: a hub's reaches most nodes."""
        arrived = self._walk.graph.times_at(positions, self._halfway)
        _settle(self.gains, positions, self._before_two_steps, self._two_step, arrived)


def _relevance(run: Greedy, walk: Transitions, strength: float) -> Floats:
    """Between the score and a short, brisk DivRank, which gathers score at local centres."""
    scores = run.relevance
    if run.problem.scores is None:
        # PageRank grows with the degree, so it is discounted as the links are.
        scores = scores * ratio(walk.degrees, run.graph.degrees) ** strength
    start = distribution(scores * walk.degrees, run.size)
    gathered = reinforced(walk, run.prior, start, steps=5, leaving=0.5, damping=2 / 3)
    centrality = CENTRALITY * strength
    r: Floats = scores ** (1 - centrality) * gathered**centrality
    return r / (magnitude(r) or 1)


def _scales(charges: Floats, own: Floats, around: Floats) -> Floats:
    """A node with many relevant neighbours spreads its charge over them."""
    return np.sqrt(charges * own / (around + 1e-200))


@compiled
def _charge_once(
    gains: Floats, rows: Positions, scales: Floats, pick: int, charged_by: Positions
) -> None:
    for row in rows:
        if charged_by[row] != pick:
            charged_by[row] = pick
            gains[row] -= scales[pick] * scales[row]


@compiled
def _add_scaled(
    sums: Floats, rows: Positions, values: Floats, factor: float, scales: Floats
) -> None:
    for entry in range(len(rows)):
        sums[rows[entry]] += factor * values[entry] * scales[rows[entry]]


@compiled
def _settle(
    gains: Floats, positions: Positions, before: Floats, scales: Floats, arrived: Floats
) -> None:
    for at in range(len(positions)):
        gains[positions[at]] = before[positions[at]] - scales[positions[at]] * arrived[at]
