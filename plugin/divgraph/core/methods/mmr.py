"""Maximal marginal relevance (Carbonell and Goldstein, 1998).

Adds the candidate with the best (1 − d) score − d max_{j∈T} S_ij. Scores are divided by the
largest magnitude, as is each column of S, and a negative similarity counts as 0.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions, magnitude
from divgraph.core.greedy import Greedy
from divgraph.core.leaders import MARGIN, front_first
from divgraph.core.similarity import Cosine
from divgraph.core.similarity.cosine import dot


def pick(run: Greedy, *, diversity: float = 0.5) -> None:
    merit = run.scores / (magnitude(run.scores) or 1) * (1 - diversity)
    if isinstance(run.similarity, Cosine):
        _pick_vectors(run, run.similarity, merit, diversity)
        return
    gains, diagonal = merit.copy(), run.similarity.diagonal
    for position in run.picks(gains):
        repeated, values = run.similarity.entries(position)
        rows, places = np.unique(repeated, return_inverse=True)
        column = np.bincount(places, values).astype(np.float64)
        largest = max(magnitude(column), abs(diagonal[position]))
        gains[rows] = np.minimum(gains[rows], merit[rows] - diversity * column / largest)


def _pick_vectors(run: Greedy, cosine: Cosine, merit: Floats, diversity: float) -> None:
    """Gains only fall, so a vector meets a pick only while it could still come next."""
    gains, met = merit.copy(), np.zeros(run.size, np.intp)
    picks, count = np.empty(run.wanted + len(run.seen), np.intp), 0
    state = cosine.vectors, cosine.scales, merit, diversity, gains, met, run.is_open, picks

    def refresh(positions: Positions) -> None:
        _catch_up(*state, count, positions)

    for position in run.picks(gains, refresh):
        picks[count] = position
        count += 1


@compiled
def _catch_up(
    vectors: Floats,
    scales: Floats,
    merit: Floats,
    diversity: float,
    gains: Floats,
    met: Positions,
    is_open: Mask,
    picks: Positions,
    count: int,
    positions: Positions,
) -> None:
    to_beat = -np.inf
    for i in front_first(positions, gains, is_open):
        while gains[i] >= to_beat and met[i] < count:
            j = picks[met[i]]
            cosine = dot(vectors, i, vectors, j) * scales[i] * scales[j]
            gains[i] = min(gains[i], merit[i] - diversity * cosine)
            met[i] += 1
        to_beat = max(to_beat, gains[i] - MARGIN)
