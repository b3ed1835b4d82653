"""GenDeR as published: Algorithm 1 of He, Tong, Mei and Szymanski (NIPS 2012), in its letters.

For relevance r ≥ 0, a symmetric similarity S ≥ 0 and q = S r, it greedily maximises

    g(T) = w Σ_{i∈T} q_i r_i − Σ_{i,j∈T} r_i S_ij r_j

With w ≥ 2, g is monotone and submodular, so the list reaches 1 − 1/e of the optimum.
"""

import numpy as np

from divgraph.core.arrays import Floats
from divgraph.core.inputs import Inputs
from divgraph.core.method import Eager


class Published(Eager):
    def __init__(self, inputs: Inputs, r: Floats, w: float) -> None:
        S = inputs.graph
        q = S.times(r) + S.diagonal * r
        super().__init__(w * q * r - S.diagonal * r * r)
        self._r, self._S, self._candidates = r, S, inputs.candidates

    def add(self, position: int) -> None:
        r = self._r
        j, S_ji = self._S.entries(position)
        # A seen node that is no candidate has no relevance, so give it the highest.
        r_i = r[position] if position < self._candidates else r.max()
        np.subtract.at(self.current, j, 2 * r_i * S_ji * r[j])
