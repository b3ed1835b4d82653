"""Dragon (Tong, He, Wen, Konuru and Lin, 2011): PageRank, less what flows among the picks.

With B = cPᵀ + (1 − c) p1ᵀ and r = Br, gain(i) = (2 − B_ii) r_i − Σ_{j∈T} (B_ij r_j + B_ji r_i).
"""

import numpy as np

from divgraph.core.greedy import Greedy
from divgraph.core.walks import DAMPING, Transitions, pagerank


def pick(run: Greedy, *, direction: str = "both") -> None:
    run.limit_work(max(run.size // 10, 1))
    walk, p = Transitions(run.graph, direction), run.prior
    r = pagerank(run.graph, p, direction)
    restarting = np.where(walk.degrees > 0, 1 - DAMPING, 1.0)
    gains = (2 - p * restarting) * r
    for j in run.picks(gains):
        from_j, to_j = walk.links_of(j)
        gains -= (DAMPING * from_j + p * restarting[j]) * r[j]
        gains -= (DAMPING * to_j + p[j] * restarting) * r
