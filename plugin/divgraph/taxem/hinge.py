"""Linear support vector machines for all topics at once, by dual coordinate descent."""

import numpy as np
from scipy import sparse

from divgraph.base.jit import compiled
from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import Floats, Integers

EPOCHS = 5  # Not run to convergence: further passes change the answers little.


def hinge_weights(
    examples: Examples, members: Floats, penalty: float, variances: Floats | None = None
) -> Floats:
    """Features by classifiers, of which each column of `members` marks one's positive topics.

    A classifier should score positive examples 1 or more, and the others 0 or less. It minimises
    the weighted squared hinge loss plus penalty × Σ weight² / variance.
    """
    features = sparse.csr_array(examples.features)

    def solve(columns: slice) -> Floats:
        positive = np.ascontiguousarray(members[:, columns], np.float32)
        targets = positive.shape[1]
        prior = np.ones((1, targets), np.float32) if variances is None else variances[:, columns]
        weights = np.zeros((features.shape[1], targets), np.float32)
        duals = np.zeros((len(examples), targets), np.float32)
        random = np.random.default_rng(0)
        for _ in range(EPOCHS):
            _epoch(
                (features.indptr, features.indices, features.data),
                examples.topics,
                positive,
                (penalty / examples.weights).astype(np.float32),
                np.ascontiguousarray(prior),
                random.permutation(len(examples)),
                weights,
                duals,
            )
        return weights

    return examples.in_blocks(solve, members.shape[1])


@compiled
def _epoch(
    features: tuple[Integers, Integers, Floats],
    topics: Integers,
    members: Floats,
    penalties: Floats,
    variances: Floats,  # A row for each feature, or one for all.
    order: Integers,
    weights: Floats,
    duals: Floats,
) -> None:
    starts, columns, values = features
    targets = weights.shape[1]
    scores = np.empty(targets, np.float32)
    curvatures = np.empty(targets, np.float32)
    steps = np.empty(targets, np.float32)
    zero = np.float32(0)
    for row in order:
        penalty = penalties[row]
        scores[:] = 0
        curvatures[:] = penalty
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            weight, variance = weights[column], variances[column % len(variances)]
            for target in range(targets):
                scores[target] += value * weight[target]
                curvatures[target] += value * value * variance[target]
        dual, positive = duals[row], members[topics[row]]
        for target in range(targets):
            shortfall = positive[target] - scores[target] - penalty * dual[target]
            unbounded = dual[target] + shortfall / curvatures[target]
            bounded = max(unbounded, zero) if positive[target] > 0 else min(unbounded, zero)
            steps[target] = bounded - dual[target]
            dual[target] = bounded
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            weight, variance = weights[column], variances[column % len(variances)]
            for target in range(targets):
                weight[target] += value * steps[target] * variance[target]
