"""The linear scores that the extended variant mixes.

Each scorer judges either the topics or the taxonomy's branches, and a topic then gets the sum of
the scores of the branches that hold it. The last feature is always a constant.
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


class Scorer(NamedTuple):
    weights: Floats  # Features by topics, or by branches.
    of_branches: bool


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
    # Each edge cuts the topics in two. Whichever topic served as root, the smaller side is below.
    sides = members[is_branch].T
    sides = np.where(2 * sides.sum(axis=0) > count, 1 - sides, sides)
    return np.ascontiguousarray(np.unique(sides[:, sides.sum(axis=0) > 1], axis=1))


def scorers(examples: Examples, branches: Floats) -> Iterator[Scorer]:
    """One at a time, since each may be large. The first is a flat classifier, in log-odds."""
    yield Scorer(8 * hinge_weights(examples, np.eye(examples.topic_count, dtype=bool), 0.5), False)
    yield _prior(examples)
    totals, importance = examples.totals(), np.log(branches.sum(axis=0))
    branch_totals = totals @ branches
    totals = totals.toarray() if sparse.issparse(totals) else totals
    yield Scorer(_unit_columns(totals), False)
    yield Scorer(_unit_columns(branch_totals) * importance, True)
    variances = None
    if not sparse.issparse(examples.features):
        yield _discriminant(examples, totals)
    elif examples.features.min() >= 0:
        word_totals = totals.sum(axis=1)
        yield Scorer(_to_log_shares(totals, 0.01), False)  # Naive Bayes.
        variances = _word_variances(word_totals, branch_totals)
    del totals, branch_totals  # Each is as large as the model.
    yield Scorer(hinge_weights(examples, branches, 1.5, variances) * importance, True)


def _word_variances(word_totals: Floats, branch_totals: Floats) -> Floats:
    """A word may weigh the more for a branch, the more naive Bayes finds it telling."""
    others = word_totals[:, None] - branch_totals
    np.maximum(others, 0, out=others)
    variances = _to_log_shares(branch_totals, 0.1)
    variances -= _to_log_shares(others, 0.1)
    variances **= 2
    variances += 0.1
    return variances


def _discriminant(examples: Examples, totals: Floats) -> Scorer:
    """Fisher's, with shrinkage. Unlike a centroid, it allows for features that move together."""
    sizes = examples.sizes()
    means = totals / np.maximum(sizes, 1e-9)
    spread = examples.features - means.T[examples.topics]
    spread *= np.sqrt(examples.weights / sizes.sum(), dtype=np.float32)[:, None]
    covariance = spread.T @ spread + np.eye(len(means)) / len(means)
    weights = linalg.solve(covariance, means, assume_a="pos")
    weights[-1] -= (weights * means).sum(axis=0) / 2 / examples.features[0, -1]
    return Scorer(weights, False)


def _prior(examples: Examples) -> Scorer:
    weights = np.zeros((examples.features.shape[1], examples.topic_count), np.float32)
    weights[-1] = np.log(examples.sizes() + 0.5)
    return Scorer(weights, False)


def _unit_columns(totals: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->j", totals, totals))
    scaled: Floats = totals / np.maximum(lengths, 1e-9)
    return scaled


def _to_log_shares(totals: Floats, smoothing: float) -> Floats:
    """Overwrite each column with the logarithms of its smoothed shares."""
    totals += np.float32(smoothing)
    totals /= totals.sum(axis=0)
    np.log(totals, out=totals)
    return totals
