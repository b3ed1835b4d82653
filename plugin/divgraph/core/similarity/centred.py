"""Vectors on the common scale: their cosine, once what the best have in common is taken out.

Plain cosines are all high among the results of one query, so they tell little apart.
"""

from typing import TYPE_CHECKING

import numpy as np

from divgraph.base.jit import compiled_in_any_order
from divgraph.core.arrays import Floats, Positions
from divgraph.core.similarity.base import Similarity

if TYPE_CHECKING:
    from divgraph.core.similarity.cosine import Cosine

# The centred cosines that count as 0 and as 1. Chance alone gives up to the first, and the second
# marks a near copy. They were chosen on half of the searches of benchmarks/judged.
UNRELATED, COPY = 0.2, 0.8
SAME = 0.95  # A plain cosine that marks a near copy, even where all the candidates are copies.


class CentredCosine(Similarity):
    is_network = has_links = False

    def __init__(self, cosine: "Cosine", best: Positions) -> None:
        self.size, self._cosine, self.diagonal = cosine.size, cosine, np.ones(cosine.size)
        vectors, scales = cosine.vectors, cosine.scales
        # As if there were two more vectors of zeros: else two candidates would be opposites.
        mean = (scales[best] / (len(best) + 2)).astype(vectors.dtype) @ vectors[best]
        # The centred vectors are never formed: (x − m)·(y − m) = x·y − shift(x) − shift(y).
        self._shifts = (vectors @ mean) * scales - float(mean @ mean) / 2
        squares = np.maximum(1 - 2 * self._shifts, 1e-12)
        self._centred_scales = np.sign(scales) / np.sqrt(squares)
        self._known: dict[int, Floats] = {}
        self._latest: tuple[int, Floats] = -1, self.diagonal

    def columns(self, positions: Positions) -> Floats:
        columns = self._computed(positions)
        self._known = dict(zip(positions.tolist(), columns.T, strict=True))
        return columns

    def column(self, position: int) -> Floats:
        column = self._known.get(position)
        if column is None:  # A pick's column is asked for twice in a row.
            if self._latest[0] != position:
                self._latest = position, self._computed(np.array([position]))[:, 0]
            column = self._latest[1]
        return column.astype(np.float64)

    def entries(self, position: int) -> tuple[Positions, Floats]:
        column = self.column(position)
        column[position] = 0
        rows = np.flatnonzero(column).astype(np.uint32)
        return rows, column[rows]

    def times(self, vector: Floats) -> Floats:
        raise NotImplementedError("Walks go along the links of Cosine.graph().")

    def scaled(self, best: Positions | None) -> Similarity:
        return self._cosine.scaled(best)

    def unweighted(self) -> Similarity:
        return self._cosine.unweighted()

    def _computed(self, positions: Positions) -> Floats:
        vectors, scales = self._cosine.vectors, self._cosine.scales
        products: Floats = vectors @ vectors[positions].T
        per_row = scales, self._shifts, self._centred_scales
        _centre(products, *per_row, *(each[positions] for each in per_row))
        return products


@compiled_in_any_order
def _centre(
    products: Floats,
    scales: Floats,
    shifts: Floats,
    centred_scales: Floats,
    column_scales: Floats,
    column_shifts: Floats,
    column_centred_scales: Floats,
) -> None:
    """Turn dot products into similarities, in place."""
    for i in range(len(products)):
        scale, shift, centred_scale = scales[i], shifts[i], centred_scales[i]
        for j in range(products.shape[1]):
            cosine = products[i, j] * scale * column_scales[j]
            centred = (cosine - shift - column_shifts[j]) * centred_scale * column_centred_scales[j]
            similarity = min(max((centred - UNRELATED) * (1 / (COPY - UNRELATED)), 0.0), 1.0)
            products[i, j] = 1.0 if cosine >= SAME else similarity
