"""Linear support vector machines for all topics at once, by dual coordinate descent."""

import numpy as np
from scipy import sparse

from divgraph.base.jit import compiled
from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import Floats, Integers

# Stopping this early is part of the method: further passes change the answers little.
EPOCHS = 5


def hinge_weights(
    examples: Examples, members: Floats, penalty: float, variances: Floats | None = None
) -> Floats:
    """For each column of `members`, weights that score its topics 1 or more and others 0 or less.

    They approach the least weighted sum of squared shortfalls plus penalty × Σ weight² / variance.
    """
    features = sparse.csr_array(examples.features)

    def solve(columns: slice) -> Floats:
        wanted = np.ascontiguousarray(members[:, columns], np.float32)
        targets = wanted.shape[1]
        spread = np.ones((1, targets), np.float32) if variances is None else variances[:, columns]
        weights = np.zeros((features.shape[1], targets), np.float32)
        duals = np.zeros((len(examples), targets), np.float32)
        random = np.random.default_rng(0)
        for _ in range(EPOCHS):
            _descend(
                (features.indptr, features.indices, features.data),
                examples.topics,
                wanted,
                (penalty / examples.weights).astype(np.float32),
                np.ascontiguousarray(spread),
                random.permutation(len(examples)),
                weights,
                duals,
            )
        return weights

    return examples.in_blocks(solve, members.shape[1])


@compiled
def _descend(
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
        dual, wanted = duals[row], members[topics[row]]
        for target in range(targets):
            shortfall = wanted[target] - scores[target] - penalty * dual[target]
            free = dual[target] + shortfall / curvatures[target]
            bounded = max(free, zero) if wanted[target] > 0 else min(free, zero)
            steps[target] = bounded - dual[target]
            dual[target] = bounded
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            weight, variance = weights[column], variances[column % len(variances)]
            for target in range(targets):
                weight[target] += value * steps[target] * variance[target]
