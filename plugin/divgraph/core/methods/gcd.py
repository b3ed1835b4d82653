"""Graph centre diversity (after Dubey, Chakrabarti and Bhattacharyya, 2011).

Each candidate has its own personalised PageRank. The picks' ones, added up, should look like
the scores p: each pick is the one that most lowers the Kullback-Leibler divergence from p.
That takes a walk for each candidate, so only the 200 best-scored compete. The rest follow by score.
"""

import numpy as np

from divgraph.core.arrays import Floats, Positions, best_first
from divgraph.core.inputs import Inputs
from divgraph.core.method import Method
from divgraph.core.walks import distribution, pagerank
from divgraph.errors import InputError

CONTENDERS = 200
MAX_NODES = 200_000
SMOOTHING = 0.01  # This much of p joins the sum, or one node out of reach would make it infinite.


class GraphCentres(Method):
    def __init__(self, inputs: Inputs, *, direction: str = "both") -> None:
        if inputs.size > MAX_NODES:
            raise InputError(
                f"gcd ranks at most {MAX_NODES:,} nodes, not {inputs.size:,}. Set a pool."
            )
        inputs.limit_work()
        self._inputs, self._direction = inputs, direction
        p = distribution(inputs.nonnegative_scores, inputs.size)
        self._counted = np.flatnonzero(p > 1e-200)
        self._p = p[self._counted]
        self._total = SMOOTHING * self._p
        contenders = best_first(inputs.scores[: inputs.candidates], CONTENDERS).tolist()
        self._walks = {each: self._walk_from(each) for each in contenders}

    def gains(self, positions: Positions) -> Floats:
        gains = np.zeros(self._inputs.size)
        for position, walk in self._walks.items():
            gains[position] = (self._p * np.log1p(walk / self._total)).sum()
        return gains[positions]

    def add(self, position: int) -> None:
        if position in self._walks:
            self._total += self._walks.pop(position)
        elif position in self._inputs.seen:
            self._total += self._walk_from(position)

    def _walk_from(self, position: int) -> Floats:
        start = (np.arange(self._inputs.size) == position).astype(np.float64)
        return pagerank(self._inputs.graph, start, self._direction)[self._counted]


start = GraphCentres
