"""Random walks on a similarity: PageRank, DivRank, and the linear system behind several methods."""

from functools import cached_property

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, ratio, safely_scaled
from divgraph.core.similarity import Similarity
from divgraph.errors import DivGraphError

DAMPING = 0.85
TOLERANCE = 1e-7  # Of the error summed over all nodes, as a share of the whole.
MAX_STEPS = 2_000
DIVRANK_STEPS = 50


class Transitions:
    """The transitions P = D⁻¹A along a similarity's links, `both` ways or only `out`."""

    def __init__(self, similarity: Similarity, direction: str = "both") -> None:
        self.graph = graph = similarity.graph()
        self.directed = direction == "out"
        self.outward = graph.outward if self.directed else graph.times
        self.inward = graph.inward if self.directed else graph.times
        self.degrees = graph.outward(np.ones(graph.size)) if self.directed else graph.degrees
        self.shares = ratio(1.0, self.degrees)

    @cached_property
    def positive_degrees(self) -> Floats:
        """The degrees, with a stand-in for 0 that scales with the weights."""
        return np.where(self.degrees > 0, self.degrees, self.degrees.max() or 1)

    def push(self, mass: Floats) -> Floats:
        """Pᵀx: where the mass is one step later. Mass on a dead end is lost."""
        return self.inward(mass * self.shares)

    def pull(self, values: Floats) -> Floats:
        """P x: the mean value one step ahead."""
        return self.outward(values) * self.shares

    def links_of(self, position: int) -> tuple[Floats, Floats]:
        """Row and column `position` of P."""
        if self.directed:
            unit = (np.arange(self.graph.size) == position).astype(np.float64)
            return self.push(unit), self.pull(unit)
        column = self.graph.column(position)
        column[position] = 0
        return column * self.shares[position], column * self.shares

    def visits(self, start: Floats, damping: float, stops: Mask | None = None) -> Floats:
        """(I − damping Pᵀ)⁻¹ start: the visits of walkers that die on reaching one of `stops`."""
        onward = damping if stops is None else damping * ~stops
        start = start if stops is None else start * ~stops
        solve = self._by_power_steps if self.directed else self._by_conjugate_gradients
        total = float(start.sum())
        return total * solve(start / (total or 1), onward)

    def _by_power_steps(self, start: Floats, onward: Floats | float) -> Floats:
        visits, moving = start.copy(), start
        for _ in range(MAX_STEPS):
            if moving.sum() <= TOLERANCE * (1 - DAMPING):
                return visits
            moving = self.push(moving) * onward
            visits += moving
        raise _unconverged()

    def _by_conjugate_gradients(self, start: Floats, onward: Floats | float) -> Floats:
        """Solves (D − damping W) y = start, which is symmetric, for visits = D y."""
        degrees = self.positive_degrees
        solution, residual, heading = np.zeros(len(start)), start.copy(), start / degrees
        left, energy = start.sum(), (residual * heading).sum()
        for _ in range(MAX_STEPS):
            if left <= TOLERANCE:
                return np.maximum(solution * degrees, 0)
            flow = self.graph.times(heading)
            flow *= onward
            left, energy = _descend(degrees, flow, heading, solution, residual, energy)
        raise _unconverged()


def pagerank(
    similarity: Similarity, prior: Floats | None = None, direction: str = "both"
) -> Floats:
    """PageRank with damping 0.85. Restarts and dead ends return to `prior`, or to any node."""
    visits = Transitions(similarity, direction).visits(
        distribution(prior, similarity.size), DAMPING
    )
    return rounded(visits / visits.sum())


def divrank(similarity: Similarity, prior: Floats | None = None, direction: str = "both") -> Floats:
    """Pointwise DivRank (Mei, Guo and Radev, 2010) with α = 0.25 and λ = 0.9.

    It never quite settles, so it is defined as 50 steps from a uniform start.
    """
    prior, start = distribution(prior, similarity.size), distribution(None, similarity.size)
    walk = Transitions(similarity, direction)
    return reinforced(walk, prior, start, steps=DIVRANK_STEPS, leaving=0.25, damping=0.9)


def reinforced(
    walk: Transitions, prior: Floats, start: Floats, *, steps: int, leaving: float, damping: float
) -> Floats:
    """The visits of a walk that prefers nodes in proportion to their visits so far.

    Before that preference, it leaves a node with probability `leaving`, if there is a way out.
    """
    visits = start.copy()
    for _ in range(steps):
        sent = walk.outward(visits)
        _send(visits, walk.shares, leaving, sent)
        _receive(visits, walk.shares, leaving, sent, walk.inward(sent), prior, damping)
    return visits


def distribution(weights: Floats | None, size: int) -> Floats:
    """The weights scaled to sum to 1. If there are none, or all are zero, equal shares."""
    weights = np.ones(size) if weights is None or not weights.any() else safely_scaled(weights)
    return weights / np.float64(weights.sum())


def rounded(values: Floats) -> Floats:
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


@compiled
def _send(visits: Floats, shares: Floats, leaving: float, ahead: Floats) -> None:
    """Turn the visits ahead of each node into what it sends along a link, per visit at its end."""
    for i in range(len(visits)):
        attraction = (1 - leaving) * visits[i] + leaving * shares[i] * ahead[i]
        ahead[i] = visits[i] / attraction * shares[i] if attraction > 0 else 0


@compiled
def _receive(
    visits: Floats,
    shares: Floats,
    leaving: float,
    sent: Floats,
    arriving: Floats,
    prior: Floats,
    damping: float,
) -> None:
    for i in range(len(visits)):
        staying = (1 - leaving) * sent[i] / shares[i] if shares[i] > 0 else 1
        moved = visits[i] * (staying + leaving * arriving[i])
        visits[i] = (1 - damping) * prior[i] + damping * moved
