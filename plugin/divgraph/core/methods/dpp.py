"""The greedy mode of a determinantal point process (Chen, Zhang and Zhou, 2018).

The kernel is L = diag(q) K diag(q), with K the similarity scaled to a diagonal of ones and
q = exp((1 − d) z) for the scores' z-scores. A gain is what a pick adds to log det L: its log q²,
plus the log of the share of it that the earlier picks leave unexplained.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions, best_first, ratio, safely_scaled
from divgraph.core.greedy import Greedy
from divgraph.core.leaders import MARGIN, front_first
from divgraph.core.similarity import Cosine
from divgraph.core.similarity.cosine import dot

EXPLAINED = 1e-5  # A smaller share is rounding noise. Such candidates go by their scores.


def pick(run: Greedy, *, diversity: float = 0.5) -> None:
    scores = safely_scaled(run.scores)
    candidates = run.problem.candidates
    centred = scores - scores.sum() / candidates
    deviation = (np.square(centred[:candidates]).sum() / candidates) ** 0.5
    merit = centred * (2 * (1 - diversity) / (deviation or 1))
    run.similarity.check_symmetric()
    if diversity == 0:
        run.take(merit)
    elif isinstance(run.similarity, Cosine):
        _pick_vectors(run, run.similarity, merit)
    else:
        _pick_by_cholesky(run, merit)


def _pick_by_cholesky(run: Greedy, merit: Floats) -> None:
    run.limit_work(run.size * (1 + run.wanted // 100))
    similarity, diagonal = run.similarity, run.similarity.diagonal
    if not (diagonal.any() and diagonal.min() >= 0):
        # Links have no diagonal. Degrees in its place make a true kernel, but one whose entries
        # are about one over a degree, so the scores' weight is lowered to match.
        diagonal = run.graph.degrees
        best = best_first(run.scores[: run.problem.candidates], 10)
        merit = merit / max(run.graph.unweighted().degrees[best].mean(), 1) ** 2
    scales = ratio(1.0, np.sqrt(diagonal))
    gains, unexplained = merit.copy(), np.ones(run.size)
    factors = np.zeros((run.wanted + len(run.seen), run.size))
    for count, position in enumerate(run.picks(gains)):
        if unexplained[position] > EXPLAINED:
            column = similarity.column(position) * scales[position] * scales
            column -= factors[:count, position] @ factors[:count]
            most = np.sqrt(unexplained)  # Only a matrix that is no kernel goes past this.
            factors[count] = np.clip(column / most[position], -most, most)
            unexplained = np.maximum(unexplained - factors[count] ** 2, EXPLAINED)
            gains[:] = merit + np.log(unexplained)


def _pick_vectors(run: Greedy, cosine: Cosine, merit: Floats) -> None:
    """The picks span an orthonormal basis, which a vector meets only while it could come next."""
    vectors, scales = cosine.vectors, cosine.scales
    gains, unexplained, met = merit.copy(), np.ones(run.size), np.zeros(run.size, np.intp)
    dimensions = vectors.shape[1]
    basis = np.empty((min(run.wanted + len(run.seen), dimensions), dimensions), vectors.dtype)
    state, count = (vectors, scales, merit, gains, unexplained, met, run.is_open, basis), 0

    def refresh(positions: Positions) -> None:
        _catch_up(*state, count, positions)

    for position in run.picks(gains, refresh):
        if count < len(basis):
            count += _extend(basis, count, vectors[position], scales[position])


@compiled
def _extend(basis: Floats, count: int, vector: Floats, scale: float) -> bool:
    """Gram-Schmidt: put the vector's new direction, if it has one, in row `count`."""
    rest = basis[count]
    for axis in range(len(rest)):
        rest[axis] = vector[axis] * scale
    for row in range(count):
        along = dot(basis, row, basis, count)
        for axis in range(len(rest)):
            rest[axis] -= along * basis[row, axis]
    square = dot(basis, count, basis, count)
    if square <= EXPLAINED:
        return False
    length = np.sqrt(square)
    for axis in range(len(rest)):
        rest[axis] /= length
    return True


@compiled
def _catch_up(
    vectors: Floats,
    scales: Floats,
    merit: Floats,
    gains: Floats,
    unexplained: Floats,
    met: Positions,
    is_open: Mask,
    basis: Floats,
    count: int,
    positions: Positions,
) -> None:
    to_beat = -np.inf
    for i in front_first(positions, gains, is_open):
        while gains[i] >= to_beat and met[i] < count:
            along = dot(vectors, i, basis, met[i]) * scales[i]
            unexplained[i] = max(unexplained[i] - along * along, EXPLAINED)
            gains[i] = merit[i] + np.log(unexplained[i])
            met[i] += 1
        to_beat = max(to_beat, gains[i] - MARGIN)
