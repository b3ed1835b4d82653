"""GenDeR by default: its greedy on a prepared input. docs/methods.md gives the case.

Fed raw scores and links, GenDeR rewards sitting in a clique, and its gains turn negative, so that
the lowest scores win. Here it runs on logarithms. With r the relevance, S the similarity on the
common scale, t = S r and u = t^−⅓, at the default diversity

    ln gain_i = ln r_i + ½ ln t_i − CHARGE Σ_{j∈T} u_i S_ij u_j

So a candidate starts with its score and the score around it, and each pick like it divides that.
"""

import numpy as np

from divgraph.core.arrays import Floats, Positions
from divgraph.core.inputs import Inputs
from divgraph.core.method import Fixed, Method
from divgraph.core.relevance import OnSubject, Relevance
from divgraph.core.similarity import SharedNeighbours, Similarity

# These were chosen on half of the queries of benchmarks/quality, and on its whole networks.
FLOOR = 0.4
CHARGE, CHARGE_WITHOUT_SCORES = 5.5, 4.0
LINK_CHARGE = 0.2  # More for a direct link. Not without scores: a network's hubs are all linked.
CROWD = 30  # The most that t can be, so that a dense core does not win by its size alone.


def prepared(inputs: Inputs, diversity: float) -> Method:
    scores = inputs.nonnegative_scores
    inputs.similarity.check_graph()
    if diversity == 0:
        return Fixed(scores)
    relevance = Relevance(inputs)
    method = Prepared(inputs, relevance.values, diversity)
    return OnSubject(method, inputs, relevance, FLOOR, diversity)


class Prepared(Method):
    def __init__(self, inputs: Inputs, r: Floats, diversity: float) -> None:
        S, has_scores = inputs.scaled, inputs.problem.scores is not None
        around = sum(weight * _around(inputs, part, r) for weight, part in S.parts)
        t = np.clip(r + around, r, CROWD)
        self._u = np.maximum(t, 1) ** (-1 / 3)
        self.ceilings = self._first = r * t ** min(diversity, 0.5)
        charge = 2 * diversity * (CHARGE if has_scores else CHARGE_WITHOUT_SCORES)
        self._sums = [(charge * weight, part.running_sum()) for weight, part in S.parts]
        self._links: list[tuple[float, Similarity]] = []
        for weight, source in S.sources:
            if isinstance(source, SharedNeighbours):
                if not has_scores:
                    self._first *= _per_link(source) ** (weight * min(2 * diversity, 1))
            elif source.is_network and has_scores:
                self._links.append((np.exp(-2 * diversity * LINK_CHARGE * weight), source))

    def gains(self, positions: Positions) -> Floats:
        charges = sum(charge * each.at(positions) for charge, each in self._sums)
        gains: Floats = self._first[positions] * np.exp(-self._u[positions] * charges)
        return gains

    def add(self, position: int) -> None:
        for _, each in self._sums:
            each.add(position, self._u.item(position))
        for factor, links in self._links:
            self._first[links.neighbours(position)] *= factor


def _around(inputs: Inputs, similarity: Similarity, r: Floats) -> Floats:
    """The relevance of the others that are like each node. For vectors, of the leading ones."""
    if similarity.has_links:
        return similarity.times(r)
    leading = inputs.leading
    around: Floats = similarity.columns(leading) @ r[leading]
    around[leading] = np.maximum(around[leading] - r[leading], 0)
    return around


def _per_link(similarity: SharedNeighbours) -> Floats:
    """Shared neighbours over links: PageRank grows with the links, and a large cast gives many."""
    return np.maximum(similarity.by_node.sizes, 1) / np.maximum(similarity.degrees, 1)
