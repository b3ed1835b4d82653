"""How r and S are prepared for GenDeR by default."""

import numpy as np

from divgraph.core.arrays import Floats, Positions, ratio
from divgraph.core.greedy import Greedy
from divgraph.core.similarity import Similarity


class Scaled(Similarity):
    def __init__(self, inner: Similarity, scales: Floats, r: Floats) -> None:
        self.size, self.inner, self.scales = inner.size, inner, scales
        self.diagonal = ratio(1 - 2 * self.times(r), r)

    def times(self, vector: Floats) -> Floats:
        return self.scales * self.inner.times(self.scales * vector)

    def entries(self, position: int) -> tuple[Positions, Floats]:
        rows, values = self.inner.entries(position)
        return rows, self.scales[position] * values * self.scales[rows]


def prepare(run: Greedy, diversity: float) -> tuple[Floats, Similarity]:
    graph = run.graph.discounted()
    r = run.relevance / (run.relevance.max() or 1)
    squares = r * r
    squares[run.problem.candidates :] = 1
    return r, Scaled(graph, np.sqrt(0.8 * diversity * ratio(squares, graph.times(squares**1.5))), r)
