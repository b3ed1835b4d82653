"""Facility location: each pick stands for the candidates like it, and none is stood for twice.

With r the relevance, S the similarity on the common scale and m_j = max S_pj over the picks p,

    t_i = Σ_j S_ij r_j                          the relevance around candidate i
    share_i = Σ_j r_j max(S_ij − m_j, 0) / t_i   the share of it that no pick stands for yet
    gain_i = r_i · t_i · share_i²

at the default diversity. The sums go over the leading candidates, and over i itself.
"""

import numpy as np

from divgraph.base.jit import compiled_in_any_order
from divgraph.core.arrays import Floats, Positions
from divgraph.core.inputs import Inputs
from divgraph.core.method import Fixed, Method
from divgraph.core.relevance import OnSubject, Relevance
from divgraph.errors import InputError

FLOOR = 0.6
# Once all is stood for, a share is this much over the likeness to all picks: groups take turns.
LAST_SHARE = 1e-3
MAX_NODES = 2_000_000


def start(inputs: Inputs, *, diversity: float = 0.5) -> Method:
    inputs.similarity.check_graph()
    if diversity == 0:
        return Fixed(inputs.scores)
    if inputs.size > MAX_NODES:
        raise InputError(
            f"facility ranks at most {MAX_NODES:,} nodes, not {inputs.size:,}. "
            "Set a pool, or use mmr."
        )
    relevance = Relevance(inputs)
    method = Facility(inputs, relevance.values, diversity)
    return OnSubject(method, inputs, relevance, FLOOR, diversity)


class Facility(Method):
    def __init__(self, inputs: Inputs, r: Floats, diversity: float) -> None:
        self._similarity, self._leading = inputs.scaled, inputs.leading
        self._near = self._similarity.columns(self._leading)
        self._r = r[self._leading]
        self._own = r.copy()  # The term for i itself, where the leading ones do not include it.
        self._own[self._leading] = 0
        self._most, self._sum = np.zeros((2, inputs.size))  # Of the similarities to the picks.
        self._around = self._not_stood_for(np.arange(inputs.size))
        self.ceilings = self._first = r * self._around ** min(2 * diversity, 1)
        self._around[self._around == 0] = 1
        self._exponent = 4 * diversity

    def gains(self, positions: Positions) -> Floats:
        shares = self._not_stood_for(positions) / self._around[positions]
        shares = np.maximum(shares, LAST_SHARE / (1 + self._sum[positions]))
        gains: Floats = self._first[positions] * shares**self._exponent
        return gains

    def add(self, position: int) -> None:
        column = self._similarity.column(position)
        np.maximum(self._most, column, out=self._most)
        self._sum += column

    def _not_stood_for(self, positions: Positions) -> Floats:
        most = self._most
        return _excess(self._near, most[self._leading], self._r, self._own, most, positions)


@compiled_in_any_order
def _excess(
    near: Floats, leading_most: Floats, r: Floats, own: Floats, most: Floats, positions: Positions
) -> Floats:
    sums = np.empty(len(positions))
    for place, i in enumerate(positions):
        total = own[i] * max(1 - most[i], 0.0)
        for j in range(len(r)):
            total += r[j] * max(near[i, j] - leading_most[j], 0.0)
        sums[place] = total
    return sums
