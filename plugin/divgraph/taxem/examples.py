"""Labelled documents, as the solvers take them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from divgraph.base.batching import slices
from divgraph.taxem.projection import Floats, Integers, Matrix, map_rows

BLOCK_VALUES = 25_000_000  # Examples times targets that a solver holds at once.


@dataclass(frozen=True)
class Examples:
    """A row of features, a topic (from 0 to `topic_count` − 1) and a weight for each example."""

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

    def topic_weights(self) -> Floats:
        """The total weight of each topic's documents."""
        return np.bincount(self.topics, self.weights, self.topic_count).astype(np.float32)

    def topic_sums(self) -> Matrix:
        """Features by topics: the weighted sum of each topic's documents."""
        indicator = sparse.csr_array(
            (self.weights.astype(np.float32), (np.arange(len(self)), self.topics)),
            shape=(len(self), self.topic_count),
        )
        return self.features.T @ indicator

    def in_blocks(self, solve: Callable[[slice], Floats], targets: int) -> Floats:
        """Features by targets, solved for a few targets at a time if there are many examples."""
        blocks = slices(targets, max(BLOCK_VALUES // len(self), 1))
        return np.hstack(list(map(solve, blocks))) if len(blocks) > 1 else solve(slice(None))

    def merged(self) -> "Examples":
        """Each distinct example once, with the summed weight of its copies, sorted by content.

        So the order of the input makes no difference, and a weight of 2 equals a second copy.
        """
        _, first, copy_of = np.unique(
            self.topics * len(self) + self._row_numbers(), return_index=True, return_inverse=True
        )
        weights = np.bincount(copy_of, self.weights)
        return replace(self[first], weights=weights / weights.mean())

    def folds(self, count: int) -> Integers:
        """A fold for each of the merged examples, which splits every topic evenly.

        The examples of a document with several topics share a fold, so none is tested on itself.
        """
        _, first, copy_of = np.unique(self._row_numbers(), return_index=True, return_inverse=True)
        folds: Integers = first.argsort().argsort()[copy_of] % count
        return folds

    def _row_numbers(self) -> Integers:
        """A number for each row of features: the same for equal rows only, wherever they stand."""
        _, groups, sizes = np.unique(self._fingerprints(), return_inverse=True, return_counts=True)
        # Rounding can give different rows one fingerprint, so their exact values tell them apart.
        alike = np.flatnonzero(sizes[groups] > 1)
        within_group = np.zeros(len(self), np.int64)
        digests = map_rows(lambda rows: _digests(self.features[rows]), alike)
        within_group[alike] = np.unique(digests, return_inverse=True)[1]
        return np.unique(groups * len(self) + within_group, return_inverse=True)[1]

    def _fingerprints(self) -> Floats:
        """A random projection of each row to one number."""
        probe = np.random.default_rng(0).standard_normal(self.features.shape[1])
        if sparse.issparse(self.features):
            return np.asarray(self.features @ probe)
        # Unlike a matrix product, this adds up every row in the same order.
        return np.asarray(np.einsum("ij,j->i", self.features, probe))


def _digests(features: Matrix) -> NDArray[np.bytes_]:
    """A hash of each row's columns and values, whether it is stored sparse or dense."""
    rows = sparse.csr_array(features)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    entries = np.column_stack([rows.indices, rows.data])
    spans = pairwise(rows.indptr.tolist())
    return np.array([sha256(entries[start:end].tobytes()).digest() for start, end in spans])
