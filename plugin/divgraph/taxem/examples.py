"""Labelled documents, as the solvers take them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from divgraph.taxem.projection import Floats, Integers, Matrix


@dataclass(frozen=True)
class Examples:
    features: Matrix
    topics: Integers
    weights: Floats
    topic_count: int

    def __len__(self) -> int:
        return len(self.topics)

    def __getitem__(self, rows: NDArray[Any]) -> "Examples":
        return Examples(
            self.features[rows], self.topics[rows], self.weights[rows], self.topic_count
        )

    def sizes(self) -> Floats:
        """The weight of each topic's documents."""
        return np.bincount(self.topics, self.weights, self.topic_count).astype(np.float32)

    def totals(self) -> Matrix:
        """Features by topics: the weighted sum of each topic's documents."""
        filed = sparse.csr_array(
            (self.weights.astype(np.float32), (np.arange(len(self)), self.topics)),
            shape=(len(self), self.topic_count),
        )
        return self.features.T @ filed

    def merged(self) -> "Examples":
        """Each distinct example once, with its copies' weight, in an order of their own.

        So the order of the input makes no difference, and a weight of 2 equals a second copy.
        """
        _, first, copy_of = np.unique(
            self.topics + 1j * self._fingerprints(), return_index=True, return_inverse=True
        )
        weights = np.bincount(copy_of, self.weights)
        return replace(self[first], weights=weights / weights.mean())

    def folds(self, count: int) -> Integers:
        """A fold for each of the merged examples, which splits every topic evenly.

        A document that is filed under several topics lies in one fold, so it never tests itself.
        """
        _, first, copy_of = np.unique(self._fingerprints(), return_index=True, return_inverse=True)
        folds: Integers = first.argsort().argsort()[copy_of] % count
        return folds

    def _fingerprints(self) -> Floats:
        probe = np.random.default_rng(0).standard_normal(self.features.shape[1])
        if sparse.issparse(self.features):
            return np.asarray(self.features @ probe)
        # Unlike a matrix product, this adds up every row in the same order.
        return np.asarray(np.einsum("ij,j->i", self.features, probe))
