"""The greedy mode of a determinantal point process (Chen, Zhang and Zhou, 2018).

The kernel is L = diag(q) K diag(q), with K the similarity scaled to a diagonal of ones and
q = exp((1 − d) z) for the scores' z-scores. A gain is what a pick adds to log det L: its log q²,
plus the log of the share of it that the earlier picks leave unexplained.
"""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions, best_first, ratio, safely_scaled
from divgraph.core.greedy import MARGIN, best_in_front
from divgraph.core.inputs import Inputs
from divgraph.core.method import Eager, Fixed, Method
from divgraph.core.similarity import Cosine
from divgraph.core.similarity.cosine import dot

EXPLAINED = 1e-5  # A smaller share is rounding noise. Such candidates go by their scores.


def start(inputs: Inputs, *, diversity: float = 0.5) -> Method:
    scores = safely_scaled(inputs.scores)
    candidates = inputs.candidates
    centred = scores - scores.sum() / candidates
    deviation = (np.square(centred[:candidates]).sum() / candidates) ** 0.5
    merit = centred * (2 * (1 - diversity) / (deviation or 1))
    inputs.similarity.check_symmetric()
    if diversity == 0:
        return Fixed(merit)
    if isinstance(inputs.similarity, Cosine):
        return _OnVectors(inputs, inputs.similarity, merit)
    return _OnColumns(inputs, merit)


class _OnColumns(Eager):
    """Each pick adds a row to the kernel's Cholesky factor."""

    def __init__(self, inputs: Inputs, merit: Floats) -> None:
        inputs.limit_work(inputs.size * (1 + inputs.wanted // 100))
        self._similarity, diagonal = inputs.similarity, inputs.similarity.diagonal
        if not (diagonal.any() and diagonal.min() >= 0):
            # Links have no diagonal. Degrees in its place make a true kernel, but one whose
            # entries are about one over a degree, so the scores' weight is lowered to match.
            diagonal = inputs.graph.degrees
            best = best_first(inputs.scores[: inputs.candidates], 10)
            merit = merit / max(inputs.graph.unweighted().degrees[best].mean(), 1) ** 2
        super().__init__(merit)
        self._merit, self._scales = merit, ratio(1.0, np.sqrt(diagonal))
        self._unexplained = np.ones(inputs.size)
        self._factors, self._count = np.zeros((inputs.wanted + len(inputs.seen), inputs.size)), 0

    def add(self, position: int) -> None:
        if self._unexplained[position] <= EXPLAINED:
            return
        earlier, factor = self._factors[: self._count], self._factors[self._count]
        column = self._similarity.column(position) * self._scales[position] * self._scales
        column -= earlier[:, position] @ earlier
        most = np.sqrt(self._unexplained)  # Only a matrix that is no kernel goes past this.
        factor[:] = np.clip(column / most[position], -most, most)
        self._count += 1
        self._unexplained = np.maximum(self._unexplained - factor**2, EXPLAINED)
        self.current = self._merit + np.log(self._unexplained)


class _OnVectors(Method):
    """The picks span an orthonormal basis. A vector is projected only while it could come next."""

    def __init__(self, inputs: Inputs, cosine: Cosine, merit: Floats) -> None:
        self.ceilings, self._cosine = merit, cosine
        vectors, dimensions = cosine.vectors, cosine.vectors.shape[1]
        rows = min(inputs.wanted + len(inputs.seen), dimensions)
        self._basis, self._count = np.empty((rows, dimensions), vectors.dtype), 0
        compared = np.zeros(inputs.size, np.intp)  # With how many rows of the basis each has been.
        self._state = vectors, cosine.scales, merit, merit.copy(), np.ones(inputs.size), compared

    def gains(self, positions: Positions) -> Floats:
        return _catch_up(*self._state, self._basis, self._count, positions)

    def add(self, position: int) -> None:
        if self._count < len(self._basis):
            vector, scale = self._cosine.vectors[position], self._cosine.scales[position]
            self._count += _extend(self._basis, self._count, vector, scale)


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
    compared: Positions,
    basis: Floats,
    count: int,
    positions: Positions,
) -> Floats:
    to_beat = -np.inf
    for i in best_in_front(positions, gains):
        while gains[i] >= to_beat and compared[i] < count:
            along = dot(vectors, i, basis, compared[i]) * scales[i]
            unexplained[i] = max(unexplained[i] - along * along, EXPLAINED)
            gains[i] = merit[i] + np.log(unexplained[i])
            compared[i] += 1
        to_beat = max(to_beat, gains[i] - MARGIN)
    return gains[positions]
