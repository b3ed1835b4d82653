"""Random walks on a similarity: PageRank, DivRank, and the linear system behind several methods."""

from functools import cached_property

import numpy as np

from divgraph.core.arrays import Floats, Mask, ratio, tamed
from divgraph.core.similarity import Similarity
from divgraph.errors import DivGraphError
from divgraph.jit import compiled

DAMPING = 0.85
TOLERANCE = 1e-7  # Of the error summed over all nodes, as a share of the whole.
MAX_STEPS = 2_000
DIVRANK_STEPS = 50


class Walk:
    """The transitions P = D⁻¹A along a similarity's links, `both` ways or only `out`."""

    def __init__(self, similarity: Similarity, direction: str = "both") -> None:
        self.graph = graph = similarity.graph()
        self.directed = direction == "out"
        self._outward = graph.outward if self.directed else graph.times
        self._inward = graph.inward if self.directed else graph.times
        self.degrees = graph.outward(np.ones(graph.size)) if self.directed else graph.degrees

    @cached_property
    def _shares(self) -> Floats:
        return ratio(1.0, self.degrees)

    def push(self, mass: Floats) -> Floats:
        """Pᵀx: where the mass is one step later. Mass on a dead end is lost."""
        return self._inward(mass * self._shares)

    def pull(self, values: Floats) -> Floats:
        """P x: the mean value one step ahead."""
        return self._outward(values) * self._shares

    def visits(self, start: Floats, damping: float, stops: Mask | None = None) -> Floats:
        """(I − damping Pᵀ)⁻¹ start: the visits of walkers that die on reaching one of `stops`."""
        onward = damping if stops is None else damping * ~stops
        start = start if stops is None else start * ~stops
        solve = self._by_power_steps if self.directed else self._by_conjugate_gradients
        return solve(start, onward, TOLERANCE * start.sum())

    def _by_power_steps(self, start: Floats, onward: Floats | float, slack: float) -> Floats:
        visits, moving = start.copy(), start
        for _ in range(MAX_STEPS):
            if moving.sum() <= slack * (1 - DAMPING):
                return visits
            moving = self.push(moving) * onward
            visits += moving
        raise _unconverged()

    def _by_conjugate_gradients(
        self, start: Floats, onward: Floats | float, slack: float
    ) -> Floats:
        """Solves (D − damping W) y = start, which is symmetric, for visits = D y."""
        degrees = np.where(self.degrees > 0, self.degrees, 1.0)
        solution, residual, heading = np.zeros(len(start)), start.copy(), start / degrees
        left, energy = start.sum(), (residual * heading).sum()
        for _ in range(MAX_STEPS):
            if left <= slack:
                return np.maximum(solution * degrees, 0)
            flow = self.graph.times(heading)
            flow *= onward
            left, energy = _descend(degrees, flow, heading, solution, residual, energy)
        raise _unconverged()


def pagerank(
    similarity: Similarity, prior: Floats | None = None, direction: str = "both"
) -> Floats:
    """PageRank with damping 0.85. Restarts and dead ends return to `prior`, or to any node."""
    visits = Walk(similarity, direction).visits(distribution(prior, similarity.size), DAMPING)
    return _denoised(visits / visits.sum())


def divrank(similarity: Similarity, prior: Floats | None = None, direction: str = "both") -> Floats:
    """Pointwise DivRank (Mei, Guo and Radev, 2010), 50 steps from a uniform start."""
    leaving, damping = 0.25, 0.9  # The paper's α and λ.
    walk = Walk(similarity, direction)
    restart = (1 - damping) * distribution(prior, similarity.size)
    staying = np.where(walk.degrees > 0, 1 - leaving, 1.0)
    visits = distribution(None, similarity.size)
    for _ in range(DIVRANK_STEPS):
        sent = ratio(visits, staying * visits + leaving * walk.pull(visits))
        visits = restart + damping * visits * (staying * sent + leaving * walk.push(sent))
    return visits


def distribution(weights: Floats | None, size: int) -> Floats:
    """The weights scaled to sum to 1. If there are none, or all are zero, equal shares."""
    weights = np.ones(size) if weights is None or not weights.any() else tamed(weights)
    return weights / weights.sum(dtype=np.float64)


def _denoised(values: Floats) -> Floats:
    """Rounded to 30 bits, so that nodes in symmetric places tie exactly."""
    return ((values.view(np.int64) + (1 << 21)) >> 22 << 22).view(np.float64)


def _unconverged() -> DivGraphError:
    return DivGraphError(f"The walk did not settle in {MAX_STEPS:,} steps. Check the weights.")


@compiled
def _descend(
    degrees: Floats,
    flow: Floats,
    heading: Floats,
    solution: Floats,
    residual: Floats,
    energy: float,
) -> tuple[float, float]:
    """One step of conjugate gradients, in place. Returns the residual's size and energy."""
    curvature = left = next_energy = 0.0
    for i in range(len(degrees)):
        flow[i] = degrees[i] * heading[i] - flow[i]
        curvature += heading[i] * flow[i]
    stride = energy / curvature
    for i in range(len(degrees)):
        solution[i] += stride * heading[i]
        residual[i] -= stride * flow[i]
        flow[i] = residual[i] / degrees[i]
        next_energy += residual[i] * flow[i]
        left += abs(residual[i])
    for i in range(len(degrees)):
        heading[i] = flow[i] + next_energy / energy * heading[i]
    return left, next_energy
