"""Dragon (Tong, He, Wen, Konuru and Lin, 2011): PageRank, less what flows among the picks.

With B = cPᵀ + (1 − c) p1ᵀ and r = Br, gain(i) = (2 − B_ii) r_i − Σ_{j∈T} (B_ij r_j + B_ji r_i).
"""

import numpy as np

from divgraph.core.inputs import Inputs
from divgraph.core.method import Eager
from divgraph.core.walks import DAMPING, Transitions, pagerank


class Dragon(Eager):
    def __init__(self, inputs: Inputs, *, direction: str = "both") -> None:
        inputs.limit_work(max(inputs.size // 10, 1))
        self._walk, self._p = Transitions(inputs.graph, direction), inputs.prior
        self._r = pagerank(inputs.graph, self._p, direction)
        self._restarting = np.where(self._walk.degrees > 0, 1 - DAMPING, 1.0)
        super().__init__((2 - self._p * self._restarting) * self._r)

    def add(self, position: int) -> None:
        j, p, r, restarting = position, self._p, self._r, self._restarting
        from_j, to_j = self._walk.links_of(j)
        self.current -= (DAMPING * from_j + p * restarting[j]) * r[j]
        self.current -= (DAMPING * to_j + p[j] * restarting) * r


start = Dragon
