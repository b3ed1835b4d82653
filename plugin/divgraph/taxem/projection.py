"""A fitted taxem, which needs nothing but NumPy.

Each topic has a prototype: a point whose squared distances to the others follow the costs of
mistaking those topics. A document is mapped to a weighted sum of the prototypes, and gets the
topic of the nearest one. The paper is Weinberger and Chapelle, NIPS 2008.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from divgraph.base.batching import slices

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Matrix = Any  # A row for each document: a NumPy array, or a SciPy array in CSR form.

ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Projection:
    weights: Floats  # Features by topics: the paper's A, transposed.
    intercept: Floats
    prototypes: Floats  # A row for each topic: the paper's P, transposed.
    cost: Floats | None = None  # Only the extended variant has one, and with it a softmax.

    def coefficients(self, features: Matrix) -> Floats:
        """Documents by topics: each prototype's weight in the document's point (the paper's x')."""
        if isinstance(features, np.ndarray):
            features = features.astype(np.float64)
        scores = features @ self.weights + self.intercept.astype(np.float64)
        return scores if self.cost is None else softmax(scores)

    def points(self, features: Matrix) -> Floats:
        return self.coefficients(features) @ self.prototypes

    def distances(self, features: Matrix) -> Floats:
        """Documents by topics. The least in a row is the answer."""
        if self.cost is None:
            distances = squared_distances(self.points(features), self.prototypes)
        else:
            # In a tree this is the squared distance to each prototype plus a constant for the row.
            # Unlike that distance, it is also right for costs that no prototypes can match.
            distances = self.coefficients(features) @ self.cost
        # The last bits of a dense product depend on how many documents share the batch, so
        # products run in double precision and the result is rounded to single.
        return distances.astype(np.float32)

    def predict(self, features: Matrix) -> Integers:
        return map_rows(lambda rows: self.distances(rows).argmin(axis=1), features)


def map_rows(compute: Callable[[Matrix], NDArray[Any]], features: Matrix) -> NDArray[Any]:
    """`compute(features)`, a batch of rows at a time, so that intermediate arrays stay small."""
    batches = slices(features.shape[0], ROWS_AT_ONCE) or [slice(0)]
    return np.concatenate([compute(features[rows]) for rows in batches])


def softmax(scores: Floats) -> Floats:
    # The floor keeps clear of subnormal numbers, on which products run many times slower.
    powers: Floats = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def squared_distances(points: Floats, prototypes: Floats) -> Floats:
    lengths = np.square(points).sum(axis=1, keepdims=True) + np.square(prototypes).sum(axis=1)
    distances: Floats = np.maximum(lengths - 2 * points @ prototypes.T, 0)
    return distances


def mds_prototypes(cost: Floats) -> Floats:
    """Classical multidimensional scaling: points whose squared distances best match the costs."""
    return square_root(_double_centred(cost))


def mds_gram(cost: Floats) -> Floats:
    """The Gram matrix (the inner products) of `mds_prototypes`."""
    gram = _double_centred(cost)
    try:  # A tree's matrix is positive semidefinite already, which Cholesky tests quickly.
        np.linalg.cholesky(gram + 1e-9 * gram.max() * np.eye(len(gram)))
    except np.linalg.LinAlgError:
        prototypes = square_root(gram)
        return prototypes @ prototypes.T
    return gram


def _double_centred(cost: Floats) -> Floats:
    """The symmetric part of the costs, double-centred and times −½."""
    centred = cost + cost.T
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= -4
    return centred


def square_root(gram: Floats) -> Floats:
    """Points whose inner products are the positive part of `gram`, widest direction first."""
    values, vectors = np.linalg.eigh(gram)
    vectors *= np.sqrt(np.maximum(values, 0))
    return np.ascontiguousarray(vectors[:, ::-1])
