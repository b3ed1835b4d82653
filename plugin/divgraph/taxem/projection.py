"""A fitted taxem: where it puts documents among the prototypes. Needs nothing but NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Matrix = Any  # A row for each document: a NumPy array, or a SciPy array in CSR form.


@dataclass(frozen=True)
class Projection:
    weights: Floats  # Features by topics: the paper's A, transposed.
    intercept: Floats
    prototypes: Floats  # A row for each topic: the paper's P, transposed.
    cost: Floats | None = None  # Only the extended variant has one, and with it a softmax.

    def shares(self, features: Matrix) -> Floats:
        """How much of each topic's prototype goes into each document's point: the paper's x'."""
        if isinstance(features, np.ndarray):
            features = features.astype(np.float64)
        scores = features @ self.weights + self.intercept.astype(np.float64)
        return scores if self.cost is None else softmax(scores)

    def points(self, features: Matrix) -> Floats:
        return self.shares(features) @ self.prototypes

    def distances(self, features: Matrix) -> Floats:
        """Documents by topics. The least in a row is the answer."""
        if self.cost is None:
            distances = squared_distances(self.points(features), self.prototypes)
        else:
            # In a tree this is the squared distance to each prototype plus a constant for the row.
            # Unlike that distance, it is also right for costs that no prototypes can match.
            distances = self.shares(features) @ self.cost
        # The last bits of a dense product depend on how many documents share the batch, so
        # products run in double precision and the result is rounded to single.
        return distances.astype(np.float32)

    def answers(self, features: Matrix) -> Integers:
        return in_slices(lambda rows: self.distances(rows).argmin(axis=1), features)


def in_slices(compute: Callable[[Matrix], NDArray[Any]], features: Matrix) -> NDArray[Any]:
    """Compute a few thousand rows at a time, so that nothing large lies in between."""
    starts = range(0, max(features.shape[0], 1), 4096)
    return np.concatenate([compute(features[start : start + 4096]) for start in starts])


def softmax(scores: Floats) -> Floats:
    # The floor keeps clear of subnormal numbers, on which products run many times slower.
    shares: Floats = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def squared_distances(points: Floats, prototypes: Floats) -> Floats:
    lengths = np.square(points).sum(axis=1, keepdims=True) + np.square(prototypes).sum(axis=1)
    distances: Floats = np.maximum(lengths - 2 * points @ prototypes.T, 0)
    return distances


def scaled_prototypes(cost: Floats) -> Floats:
    """Classical multidimensional scaling: points whose squared distances best match the costs."""
    return square_root(_centred(cost))


def scaled_gram(cost: Floats) -> Floats:
    """The inner products of the scaled prototypes."""
    gram = _centred(cost)
    try:  # Points can match a tree's costs exactly, which is far quicker to test than to find them.
        np.linalg.cholesky(gram + 1e-9 * gram.max() * np.eye(len(gram)))
    except np.linalg.LinAlgError:
        prototypes = square_root(gram)
        return prototypes @ prototypes.T
    return gram


def _centred(cost: Floats) -> Floats:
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
