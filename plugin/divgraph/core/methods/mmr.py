"""Maximal marginal relevance (Carbonell and Goldstein, 1998).

Adds the candidate with the best (1 − d) score − d max_{j∈T} S_ij. Scores are divided by the
largest magnitude, as is each column of S, and a negative similarity counts as 0.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions, magnitude
from divgraph.core.greedy import MARGIN, best_in_front
from divgraph.core.inputs import Inputs
from divgraph.core.method import Eager, Method
from divgraph.core.similarity import Cosine, Similarity
from divgraph.core.similarity.cosine import dot


def start(inputs: Inputs, *, diversity: float = 0.5) -> Method:
    merit = inputs.scores / (magnitude(inputs.scores) or 1) * (1 - diversity)
    if isinstance(inputs.similarity, Cosine):
        return _OnVectors(inputs, inputs.similarity, merit, diversity)
    return _OnColumns(inputs.similarity, merit, diversity)


class _OnColumns(Eager):
    def __init__(self, similarity: Similarity, merit: Floats, diversity: float) -> None:
        super().__init__(merit)
        self._similarity, self._merit, self._diversity = similarity, merit, diversity

    def add(self, position: int) -> None:
        repeated, values = self._similarity.entries(position)
        rows, places = np.unique(repeated, return_inverse=True)
        column = np.bincount(places, values).astype(np.float64)
        largest = max(magnitude(column), abs(self._similarity.diagonal[position]))
        gains = self._merit[rows] - self._diversity * column / largest
        self.current[rows] = np.minimum(self.current[rows], gains)


class _OnVectors(Method):
    """Gains only fall, so a vector is compared with a pick only while it could still come next."""

    def __init__(self, inputs: Inputs, cosine: Cosine, merit: Floats, diversity: float) -> None:
        self.ceilings = merit
        self._picks, self._count = np.empty(inputs.wanted + len(inputs.seen), np.intp), 0
        compared = np.zeros(inputs.size, np.intp)  # With how many picks each has been.
        self._state = cosine.vectors, cosine.scales, merit, diversity, merit.copy(), compared

    def gains(self, positions: Positions) -> Floats:
        return _catch_up(*self._state, self._picks, self._count, positions)

    def add(self, position: int) -> None:
        self._picks[self._count] = position
        self._count += 1


@compiled
def _catch_up(
    vectors: Floats,
    scales: Floats,
    merit: Floats,
    diversity: float,
    gains: Floats,
    compared: Positions,
    picks: Positions,
    count: int,
    positions: Positions,
) -> Floats:
    to_beat = -np.inf
    for i in best_in_front(positions, gains):
        while gains[i] >= to_beat and compared[i] < count:
            j = picks[compared[i]]
            cosine = dot(vectors, i, vectors, j) * scales[i] * scales[j]
            gains[i] = min(gains[i], merit[i] - diversity * cosine)
            compared[i] += 1
        to_beat = max(to_beat, gains[i] - MARGIN)
    return gains[positions]
