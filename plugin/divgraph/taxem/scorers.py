"""The linear scores that the extended variant mixes.

Each scorer judges either the topics or the taxonomy's branches, and a topic then gets the sum of
the scores of the branches that hold it. The last feature is always a constant.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from divgraph.taxem.examples import Examples
from divgraph.taxem.hinge import hinge_weights
from divgraph.taxem.projection import Floats


class Scorer(NamedTuple):
    weights: Floats  # Features by topics, or by branches.
    of_branches: bool


# The first that it yields is a flat classifier, in units of log-odds.
Scorers = Callable[[Examples, Floats], Iterator[Scorer]]


def branches_of(cost: Floats) -> Floats:
    """Topics by branches, 1 where the branch holds the topic, recovered from the costs alone."""
    distance = (cost + cost.T) / 2
    depth = distance[distance.sum(axis=0).argmin()]
    shared_depth = (depth[:, None] + depth - distance) / 2  # In a tree, of the common ancestor.
    apart = squareform(shared_depth.max() - shared_depth, checks=False)
    merges = hierarchy.linkage(apart, "average")
    count = len(cost)
    members = np.eye(2 * count - 1, count, dtype=np.float32)
    heights = np.concatenate([np.zeros(count), merges[:, 2]])
    is_branch = np.zeros(len(members), bool)
    for merged, pair in enumerate(merges[:, :2].astype(int), count):
        members[merged] = members[pair].sum(axis=0)
        is_branch[pair] = (pair >= count) & (heights[pair] < heights[merged] - 1e-6)
    return np.ascontiguousarray(members[is_branch].T)


def sparse_scorers(examples: Examples, branches: Floats) -> Iterator[Scorer]:
    """Support vector machines, centroids and, unless a feature is negative, naive Bayes."""
    topics = np.eye(examples.topic_count, dtype=np.float32)
    yield Scorer(8 * hinge_weights(examples, topics, penalty=0.5), False)
    yield _prior(examples)
    totals = sparse.csr_array(examples.totals())
    topic_totals, branch_totals = totals.toarray(), totals @ branches
    yield Scorer(_unit_columns(topic_totals), False)
    yield Scorer(_unit_columns(branch_totals), True)
    if examples.features.min() < 0:
        yield Scorer(hinge_weights(examples, branches, penalty=0.5), True)
        return
    yield Scorer(_log_shares(topic_totals, 0.01), False)
    others = np.maximum(totals.sum(axis=1)[:, None] - branch_totals, 0)
    ratios = _log_shares(branch_totals, 0.1) - _log_shares(others, 0.1)
    yield Scorer(ratios, True)
    # A word may weigh the more for a branch, the more naive Bayes finds it telling.
    yield Scorer(hinge_weights(examples, branches, penalty=1.5, variances=0.1 + ratios**2), True)


def dense_scorers(examples: Examples, branches: Floats) -> Iterator[Scorer]:
    """Linear discriminants, with light and heavy shrinkage, and least squares."""
    features, totals, sizes = examples.features, examples.totals(), examples.sizes()
    rooted = features * np.sqrt(examples.weights, dtype=np.float32)[:, None]
    moments = (rooted.T @ rooted).astype(np.float64) / sizes.sum()
    means = totals / np.maximum(sizes, 1e-9)
    within = moments - means @ totals.T / sizes.sum()
    identity = np.eye(len(moments)) / len(moments)
    both = np.hstack([means, totals @ branches / np.maximum(sizes @ branches, 1e-9)])
    for shrinkage in (0.1, 3):
        weights = linalg.solve(within + shrinkage * identity, both, assume_a="pos")
        weights[-1] -= (weights * both).sum(axis=0) / 2 / features[0, -1]
        yield Scorer(weights[:, : len(sizes)], False)
        yield Scorer(weights[:, len(sizes) :], True)
    weights = linalg.solve(moments + 0.3 * identity, totals / sizes.sum(), assume_a="pos")
    yield Scorer(weights, False)
    yield Scorer(weights @ branches, True)
    yield _prior(examples)


def _prior(examples: Examples) -> Scorer:
    weights = np.zeros((examples.features.shape[1], examples.topic_count), np.float32)
    weights[-1] = np.log(examples.sizes() + 0.5)
    return Scorer(weights, False)


def _unit_columns(totals: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->j", totals, totals))
    scaled: Floats = totals / np.maximum(lengths, 1e-9)
    return scaled


def _log_shares(totals: Floats, smoothing: float) -> Floats:
    shares = totals + np.float32(smoothing)
    shares /= shares.sum(axis=0)
    return np.log(shares, out=shares)
