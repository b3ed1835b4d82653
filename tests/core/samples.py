"""Random similarities, each beside the dense matrix that it stands for."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.core.similarity import (
    Blend,
    Cosine,
    Links,
    SharedNeighbours,
    Similarity,
    TopicCloseness,
    from_matrix,
)

randoms = st.integers(0, 2**32).map(np.random.default_rng)


class Sample(NamedTuple):
    similarity: Similarity
    S: np.ndarray
    directed: np.ndarray | None = None
    neighbours: np.ndarray | None = None  # For `through`: a row for each node.
    vectors: np.ndarray | None = None
    linked: np.ndarray | None = None
    parts: list | None = None

    @property
    def W(self):
        return hollow(self.S)

    @property
    def is_linked(self):
        return hollow(self.S if self.linked is None else self.linked) != 0

    def adjacency(self, direction):
        return self.W if direction == "both" or self.directed is None else self.directed


def hollow(matrix):
    return matrix - np.diag(np.diag(matrix))


def links(random, size, weighted=False):
    """With parallel, mutual and self relationships, dead ends and perhaps isolated nodes."""
    sources, targets = random.integers(size, size=(2, 2 * size), dtype=np.int32)
    weights = random.random(2 * size) * (random.random(2 * size) < 0.9) if weighted else None
    A = np.zeros((size, size))
    np.add.at(A, (sources, targets), 1 if weights is None else weights)
    A = hollow(A)
    return Sample(Links.from_pairs(size, sources, targets, weights), A + A.T, directed=A)


def weighted_links(random, size):
    return links(random, size, weighted=True)


def shared(random, size):
    members, neighbours = random.integers(size, size=(2, 2 * size))
    B = np.zeros((size, size))
    B[members, neighbours] = 1
    similarity = SharedNeighbours.from_pairs(size, members, (neighbours - 3) * 2**50)
    return Sample(similarity, hollow(B @ B.T), neighbours=B)


def topics(random, size):
    members, own = random.integers(size, size=2 * size), random.integers(7, size=2 * size)
    cost = 3.0 * np.abs(np.arange(8)[:, None] - np.arange(8))
    B = np.zeros((size, 8))
    B[members, own] = 1
    M = B / np.maximum(B.sum(axis=1, keepdims=True), 1)
    similarity = TopicCloseness.from_topics(size, members, own, cost)
    return Sample(similarity, M @ 0.5 ** (cost / 3) @ M.T, linked=B @ B.T)


def dense(random, size):
    X = random.random((size, size)) * (random.random((size, size)) < 0.15)
    return Sample(from_matrix(X @ X.T), X @ X.T)


def compressed(random, size):
    S = dense(random, size).S
    return Sample(from_matrix(sparse.coo_matrix(S)), S)


def cosine(random, size):
    vectors = random.normal(size=(size, 6)) * random.uniform(0.1, 10, (size, 1))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return Sample(Cosine(vectors), units @ units.T, vectors=vectors)


def kernel(random, size):
    """A caller's matrix with a full diagonal."""
    X = random.random((size, 4)) ** 4 + 0.01
    return Sample(from_matrix(X @ X.T), X @ X.T)


def clustered(random, size):
    """Vectors that have much in common, with near copies and one of zeros among them."""
    vectors = 1 + random.normal(size=(4, 8))[random.integers(4, size=size)]
    vectors += random.normal(size=(size, 8)) * random.choice([0.01, 0.7], (size, 1))
    vectors[random.integers(size)] = 0
    return Sample(Cosine(vectors), None, vectors=vectors)


def blended(random, size):
    parts = [
        (2, weighted_links(random, size)),
        (1, shared(random, size)),
        (1, cosine(random, size)),
    ]
    return Sample(Blend([(weight, part.similarity) for weight, part in parts]), None, parts=parts)


GRAPHS = [links, weighted_links, shared, topics, dense, compressed]
KINDS = [*GRAPHS, cosine]
ALL_KINDS = [*KINDS, kernel, clustered, blended]


def rank(
    scores,
    similarity,
    *,
    seen=(),
    words=None,
    groups=None,
    max_per_group=None,
    direction=None,
    **options,
):
    candidates = similarity.size if scores is None else len(scores)
    problem = Problem(candidates, scores, similarity, seen, groups, max_per_group, direction)
    if words is not None:
        problem = replace(problem, words=lambda: words)
    return choose(problem, SelectOptions.of(options))


def undirected(size, pairs):
    W = np.zeros((size, size))
    for i, j in pairs:
        W[i, j] = W[j, i] = 1
    return W
