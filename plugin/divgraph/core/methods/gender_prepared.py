"""GenDeR by default, on a prepared r and S. docs/methods.md gives the formulas and the case.

Fed raw scores and links, GenDeR rewards sitting in a clique. Here the diagonal of S cancels that
reward, so a node's first gain is its relevance, and each pick charges the nodes around it.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions, magnitude, ratio
from divgraph.core.inputs import Inputs
from divgraph.core.method import Method
from divgraph.core.methods.gender_budget import Budget
from divgraph.core.walks import Transitions, distribution, reinforced

# At the default diversity, from the quality benchmark. The charges grow in step with diversity.
CENTRALITY = 0.4
LINK_CHARGE, ONE_STEP_CHARGE, TWO_STEP_CHARGE = 0.15, 0.4, 0.75


class Prepared(Method):
    """GenDeR's marginal gains s, kept without forming S."""

    def __init__(self, inputs: Inputs, diversity: float) -> None:
        self._graph = graph = inputs.graph
        self._walk = walk = Transitions(graph.discounted())
        strength = 2 * diversity
        r = _relevance(inputs, walk, min(strength, 1))
        r[inputs.candidates :] = 1  # These seen nodes have no score: give them the highest.
        # Without scores the aim is to cover the network, and its hubs are all linked.
        link_charge = 0 if inputs.problem.scores is None else LINK_CHARGE
        self._link = np.sqrt(strength * link_charge * r)
        squares = r * r
        cubes = squares * r
        self._one_step = _scales(strength * ONE_STEP_CHARGE * r, cubes, graph.times(cubes))
        around = walk.push(walk.graph.times(squares))
        self._two_step = _scales(strength * TWO_STEP_CHARGE * r, squares, around)

        self.ceilings = r
        self._budget = Budget(inputs, diversity)
        self._before_two_steps = r.copy()
        self._halfway = np.zeros(inputs.size)  # The picks' two-step charges, one step out.
        self._charged_by = np.full(inputs.size, -1)

    def floor(self) -> float:
        return self._budget.floor()

    def add(self, position: int) -> None:
        self._budget.spend(position)
        gains, graph, discounted = self._before_two_steps, self._graph, self._walk.graph
        entries = graph.entries(position)
        _charge_once(gains, graph.neighbours(position), self._link, position, self._charged_by)
        _add_scaled(gains, *entries, -self._one_step[position], self._one_step)
        if discounted is not graph:
            entries = discounted.entries(position)
        _add_scaled(self._halfway, *entries, self._two_step[position], self._walk.shares)

    def gains(self, positions: Positions) -> Floats:
        """Take the second step, only for those in the running: a hub's reaches most nodes."""
        arrived = self._walk.graph.times_at(positions, self._halfway)
        return _settled(positions, self._before_two_steps, self._two_step, arrived)


def _relevance(inputs: Inputs, walk: Transitions, strength: float) -> Floats:
    """Between the score and a short, brisk DivRank, which gathers score at local centres."""
    scores = inputs.nonnegative_scores
    if inputs.problem.scores is None:
        # PageRank grows with the degree, so it is discounted as the links are.
        scores = scores * ratio(walk.degrees, inputs.graph.degrees) ** strength
    start = distribution(scores * walk.degrees, inputs.size)
    gathered = reinforced(walk, inputs.prior, start, steps=5, leaving=0.5, damping=2 / 3)
    centrality = CENTRALITY * strength
    r: Floats = scores ** (1 - centrality) * gathered**centrality
    return r / (magnitude(r) or 1)


def _scales(charges: Floats, own: Floats, around: Floats) -> Floats:
    """A node with many relevant neighbours spreads its charge over them."""
    return np.sqrt(charges * own / (around + 1e-200))


@compiled
def _charge_once(
    gains: Floats, rows: Positions, scales: Floats, position: int, charged_by: Positions
) -> None:
    for row in rows:
        if charged_by[row] != position:
            charged_by[row] = position
            gains[row] -= scales[position] * scales[row]


@compiled
def _add_scaled(
    sums: Floats, rows: Positions, values: Floats, factor: float, scales: Floats
) -> None:
    for entry in range(len(rows)):
        sums[rows[entry]] += factor * values[entry] * scales[rows[entry]]


@compiled
def _settled(positions: Positions, before: Floats, scales: Floats, arrived: Floats) -> Floats:
    for at in range(len(positions)):
        arrived[at] = before[positions[at]] - scales[positions[at]] * arrived[at]
    return arrived
