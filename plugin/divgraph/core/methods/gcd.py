"""Graph centre diversity (after Dubey, Chakrabarti and Bhattacharyya, 2011).

Each candidate has its own personalised PageRank. The picks' ones, added up, should look like
the scores p: each pick is the one that most lowers the Kullback-Leibler divergence from p.
That takes a walk for each candidate, so only the 200 best-scored compete. The rest follow by score.
"""

import numpy as np

from divgraph.core.arrays import Floats, Mask, best_first
from divgraph.core.greedy import Greedy
from divgraph.core.walks import distribution, pagerank
from divgraph.errors import InputError

CONTENDERS = 200
MAX_NODES = 200_000
SMOOTHING = 0.01  # This much of p joins the sum, or one node out of reach would make it infinite.


def pick(run: Greedy, *, direction: str = "both") -> None:
    if run.size > MAX_NODES:
        raise InputError(f"gcd ranks at most {MAX_NODES:,} nodes, not {run.size:,}. Set a pool.")
    p = distribution(run.relevance, run.size)
    counted = np.flatnonzero(p > 1e-200)
    p = p[counted]

    def walk_from(position: int) -> Floats:
        start = (np.arange(run.size) == position).astype(np.float64)
        return pagerank(run.graph, start, direction)[counted]

    contenders = best_first(run.scores[: run.problem.candidates], CONTENDERS).tolist()
    walks = {each: walk_from(each) for each in contenders if run.is_open[each]}
    total = SMOOTHING * p + sum(map(walk_from, run.seen))

    def gains_after(picked: Mask) -> Floats:
        if run.picked:
            total[:] += walks.pop(run.picked[-1], 0)
        gains = np.zeros(run.size)
        for position, walk in walks.items():
            gains[position] = (p * np.log1p(walk / total)).sum()
        return gains

    run.take_each(gains_after)
