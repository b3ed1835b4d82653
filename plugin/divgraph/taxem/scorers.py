"""The linear scores that the extended variant mixes.

A branch is the set of topics below an inner node of the taxonomy. A scorer has a column of weights
for each topic or for each branch, and a topic then gets the sum of the scores of the branches that
hold it. The last feature is always a constant. `extended.py` says where the constants came from.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from divgraph.taxem.examples import Examples
from divgraph.taxem.hinge import hinge_weights
from divgraph.taxem.projection import Floats

TOPIC_PENALTY, BRANCH_PENALTY = 0.5, 1.5  # The L2 penalties of the support vector machines.
LOG_ODDS_PER_MARGIN = 8  # Scales the flat classifier's scores to suit a softmax.
TOPIC_SMOOTHING, BRANCH_SMOOTHING = 0.01, 0.1  # Naive Bayes's additive smoothing.
MIN_WORD_VARIANCE = 0.1


class Scorer(NamedTuple):
    weights: Floats  # Features by topics, or by branches.
    of_branches: bool


def branches_of(cost: Floats) -> Floats:
    """Topics by branches, 1 where the branch holds the topic, recovered from the costs alone."""
    distance = (cost + cost.T) / 2
    depth = distance[distance.sum(axis=0).argmin()]  # With the most central topic as the root.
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
    # Each edge cuts the topics in two. Whichever topic served as root, the smaller side is below.
    sides = members[is_branch].T
    sides = np.where(2 * sides.sum(axis=0) > count, 1 - sides, sides)
    return np.ascontiguousarray(np.unique(sides[:, sides.sum(axis=0) > 1], axis=1))


def scorers(examples: Examples, branches: Floats) -> Iterator[Scorer]:
    """One at a time, since each may be large. The first is a flat classifier, in log-odds."""
    topics = np.eye(examples.topic_count, dtype=bool)
    yield Scorer(LOG_ODDS_PER_MARGIN * hinge_weights(examples, topics, TOPIC_PENALTY), False)
    yield _prior(examples)
    totals, log_sizes = examples.topic_sums(), np.log(branches.sum(axis=0))
    branch_totals = totals @ branches
    totals = totals.toarray() if sparse.issparse(totals) else totals
    yield Scorer(_centroids(totals), False)
    yield Scorer(_centroids(branch_totals) * log_sizes, True)
    variances = None
    if not sparse.issparse(examples.features):
        yield _discriminant(examples, totals)
    elif examples.features.min() >= 0:
        word_totals = totals.sum(axis=1)
        yield Scorer(_to_log_probabilities(totals, TOPIC_SMOOTHING), False)  # Naive Bayes.
        variances = _word_variances(word_totals, branch_totals)
    del topics, totals, branch_totals  # Each may be as large as the model.
    yield Scorer(hinge_weights(examples, branches, BRANCH_PENALTY, variances) * log_sizes, True)


def _word_variances(word_totals: Floats, branch_totals: Floats) -> Floats:
    """Words by branches: the prior variance of each weight, from naive Bayes's log-odds."""
    others = word_totals[:, None] - branch_totals
    np.maximum(others, 0, out=others)
    variances = _to_log_probabilities(branch_totals, BRANCH_SMOOTHING)
    variances -= _to_log_probabilities(others, BRANCH_SMOOTHING)
    variances **= 2
    variances += MIN_WORD_VARIANCE
    return variances


def _discriminant(examples: Examples, totals: Floats) -> Scorer:
    """Linear discriminant analysis with shrinkage, which allows for correlated features."""
    sizes = examples.topic_weights()
    means = totals / np.maximum(sizes, 1e-9)
    residuals = examples.features - means.T[examples.topics]
    residuals *= np.sqrt(examples.weights / sizes.sum(), dtype=np.float32)[:, None]
    covariance = residuals.T @ residuals + np.eye(len(means)) / len(means)
    weights = linalg.solve(covariance, means, assume_a="pos")
    weights[-1] -= (weights * means).sum(axis=0) / 2 / examples.features[0, -1]
    return Scorer(weights, False)


def _prior(examples: Examples) -> Scorer:
    """The logarithm of each topic's smoothed size, as the weight of the constant feature."""
    weights = np.zeros((examples.features.shape[1], examples.topic_count), np.float32)
    weights[-1] = np.log(examples.topic_weights() + 0.5)
    return Scorer(weights, False)


def _centroids(totals: Floats) -> Floats:
    """Each column scaled to length 1."""
    lengths = np.sqrt(np.einsum("ij,ij->j", totals, totals))
    scaled: Floats = totals / np.maximum(lengths, 1e-9)
    return scaled


def _to_log_probabilities(totals: Floats, smoothing: float) -> Floats:
    """Overwrite each column with the logarithms of its smoothed relative frequencies."""
    totals += np.float32(smoothing)
    totals /= totals.sum(axis=0)
    np.log(totals, out=totals)
    return totals
