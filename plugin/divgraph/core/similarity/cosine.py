"""Similarity from embeddings: the cosine of two vectors."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from divgraph.base.batching import slices
from divgraph.base.jit import compiled, compiled_in_any_order
from divgraph.core.arrays import Floats, Positions, finite, numbers, ratio
from divgraph.core.similarity.base import Similarity
from divgraph.core.similarity.centred import CentredCosine
from divgraph.core.similarity.links import Links
from divgraph.errors import InputError

NEAREST = 10
MAX_GRAPH_VECTORS = 50_000


def check_linkable(vectors: int) -> None:
    if vectors > MAX_GRAPH_VECTORS:
        raise InputError(
            f"Linking {vectors:,} embeddings to their nearest is past the limit of "
            f"{MAX_GRAPH_VECTORS:,}. Give scores and use the default, or rank fewer candidates."
        )


class Cosine(Similarity):
    """The vectors are neither copied nor changed. One of all zeros is similar to nothing."""

    is_network = has_links = False

    def __init__(self, vectors: ArrayLike) -> None:
        vectors = numbers("embeddings", vectors, 2)
        self.size, self.vectors, self.scales = len(vectors), vectors, np.empty(len(vectors))
        # One pass finds the lengths and any NaN. Only odd lengths need a closer look.
        if _invert_lengths(vectors, self.scales) and vectors[self.scales == 0].any():
            vectors = finite("embeddings", vectors, 2)
            self.vectors = ratio(vectors, np.abs(vectors).max(axis=1, keepdims=True))
            _invert_lengths(self.vectors, self.scales)

    def times(self, vector: Floats) -> Floats:
        along = self.vectors @ ((vector * self.scales) @ self.vectors)
        return along * self.scales - self.diagonal * vector

    def entries(self, position: int) -> tuple[Positions, Floats]:
        rows = np.delete(np.arange(self.size), position)
        return rows, self.column(position)[rows]

    def column(self, position: int) -> Floats:
        column: Floats = (self.vectors @ self.vectors[position]) * self.scales
        column *= self.scales[position]
        return column

    @cached_property
    def diagonal(self) -> Floats:
        return np.sign(self.scales)

    def unweighted(self) -> Similarity:
        return self._nearest.unweighted()

    def scaled(self, best: Positions | None) -> Similarity:
        return CentredCosine(self, np.arange(self.size) if best is None else best)

    def mean_among(self, positions: list[int]) -> float:
        """The mean cosine over the pairs of two or more positions."""
        pairs = len(positions) * (len(positions) - 1)
        return _sum_of_cosines(self.vectors, self.scales, np.array(positions)) / pairs

    def graph(self) -> Similarity:
        return self._nearest

    @cached_property
    def _nearest(self) -> Links:
        """Links from each vector to its nearest, weighted by their cosine if that is positive."""
        check_linkable(self.size)
        count = min(NEAREST, self.size)
        units = (self.vectors * self.scales[:, None]).astype(self.vectors.dtype)
        targets, weights = np.empty((self.size, count), np.int32), np.empty((self.size, count))
        for block in slices(self.size, 256):
            cosines = units[block] @ units.T
            np.fill_diagonal(cosines[:, block], 0)
            targets[block] = np.argpartition(cosines, -count)[:, -count:]
            weights[block] = np.take_along_axis(cosines, targets[block], axis=1)
        weights[weights < 1e-6] = 0  # Orthogonal, but for rounding.
        sources = np.repeat(np.arange(self.size), count)
        return Links.from_pairs(self.size, sources, targets.ravel(), weights.ravel())


@compiled_in_any_order
def dot(left: Floats, i: int, right: Floats, j: int) -> float:
    """Row i of one matrix times row j of another, summed in the order that the CPU likes best."""
    total: float = left.dtype.type(0)  # type: ignore[assignment]
    for axis in range(left.shape[1]):
        total += left[i, axis] * right[j, axis]
    return total


@compiled
def _invert_lengths(vectors: Floats, scales: Floats) -> bool:
    """One over each length. Where that is unsafe it is 0; returns whether there is such a one."""
    any_odd = False
    for i in range(len(vectors)):
        square = np.float64(dot(vectors, i, vectors, i))
        is_safe = 1e-20 < square < 1e20
        scales[i] = 1 / np.sqrt(square) if is_safe else 0
        any_odd |= not is_safe
    return any_odd


@compiled
def _sum_of_cosines(vectors: Floats, scales: Floats, positions: Positions) -> float:
    """Over all ordered pairs: the square of the unit vectors' sum, less their own squares."""
    total, cosines = np.zeros(vectors.shape[1]), 0.0
    for position in positions:
        cosines -= scales[position] > 0
        for axis in range(len(total)):
            total[axis] += scales[position] * vectors[position, axis]
    for value in total:
        cosines += value * value
    return cosines
