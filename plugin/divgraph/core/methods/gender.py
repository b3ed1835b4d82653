"""GenDeR (He, Tong, Mei and Szymanski, NIPS 2012): picks that stand for the rest.

For relevance r ≥ 0, a symmetric similarity S ≥ 0 and q = S r, it greedily maximises

    g(T) = w Σ_{i∈T} q_i r_i − Σ_{i,j∈T} r_i S_ij r_j

With w ≥ 2, g is monotone and submodular, so the list reaches 1 − 1/e of the optimum.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from divgraph.core.arrays import Floats
from divgraph.core.budget import floors
from divgraph.core.greedy import Greedy
from divgraph.core.preparation import Prepared
from divgraph.core.selection import select
from divgraph.core.similarity import Similarity
from divgraph.core.walks import divrank, pagerank
from divgraph.results.ranking import Ranking


def gender(relevance: ArrayLike, similarity: Any, k: int = 10, w: float = 2.0) -> Ranking:
    """The paper's algorithm and nothing else. Each pick's `gain` is what it adds to g.

    >>> gender([1, 1, 1], [[0, 1, 0], [1, 0, 1], [0, 1, 0]], k=1).indices
    [1]
    """
    return select(relevance, similarity, k=k, w=w, relevance="given")


def maximise(run: Greedy, r: Floats, S: Similarity, w: float) -> None:
    """The paper's Algorithm 1."""
    q = S.times(r) + S.diagonal * r
    s = w * q * r - S.diagonal * r * r
    for i in run.picks(s):
        j, S_ji = S.entries(i)
        r_i = r[i] if i < run.problem.candidates else r.max()  # Seen, so it was as good as any.
        np.subtract.at(s, j, 2 * r_i * S_ji * r[j])


def pick(
    run: Greedy,
    *,
    diversity: float = 0.5,
    relevance: str | None = None,
    w: float = 2.0,
    direction: str = "both",
) -> None:
    """Prepare r and S by `diversity` or, if `relevance` is named, take them as the paper does."""
    if relevance is None:
        prepared = Prepared(run, diversity)
        for i in run.picks(prepared.gains, prepared.refresh, floors(run, diversity)):
            prepared.add(i)
    elif relevance == "given":
        maximise(run, run.relevance, run.graph, w)
    else:
        walk = pagerank if relevance == "pagerank" else divrank
        maximise(run, walk(run.graph, run.prior, direction), run.graph, w)
