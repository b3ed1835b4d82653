"""The extended taxem: a mix of linear scores, a softmax, and the nearest prototype."""

from dataclasses import replace

import numpy as np
from scipy import optimize, sparse

from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import (
    Floats,
    Integers,
    Matrix,
    Projection,
    scaled_prototypes,
    softmax,
)
from divgraph.taxem.scorers import branches_of, scorers

FOLDS = 3
CONSTANT = 0.3  # The feature that stands for the intercept, beside rows of length 1.
MAX_DENSE_FEATURES = 4096  # Wider input is treated as sparse, which needs no covariance matrix.
VALIDATION_SCORES = 2_000_000  # Documents times topics: enough to settle a handful of numbers.
SHARPNESSES = (2.0, 1.7, 1.5, 1.4, 1.3, 1.2, 1.1, 1.0)
SURCHARGES = (4, 1, 0.5, 0.25, 0.1, 0)  # On every wrong answer, in units of the mean cost.


def fit_extended(examples: Examples, cost: Floats, min_accuracy: float) -> Projection:
    unit = cost.mean() or 1.0
    branches = branches_of(cost / unit)
    examples, scaling, offset = _standardised(examples.merged())

    scores, held_out = _cross_fitted(examples, branches)
    mix = _best_mix(scores, held_out, scaled_prototypes(cost / unit))
    sharpness, surcharge = _best_decision(scores, mix, held_out, cost / unit, min_accuracy)

    width = examples.features.shape[1]
    weights = np.zeros((width, examples.topic_count), np.float32)
    of_branches = np.zeros((width, branches.shape[1]), np.float32)
    for share, scorer in zip(sharpness * mix, scorers(examples, branches), strict=True):
        total = of_branches if scorer.of_branches else weights
        total += share * scorer.weights
    weights += of_branches @ branches.T
    cost = cost + surcharge * unit * (1 - np.eye(len(cost)))
    return Projection(scaling @ weights, offset @ weights, scaled_prototypes(cost), cost)


def fit_flat(examples: Examples) -> Projection:
    """The classifier that the mix starts from, which knows nothing of the taxonomy."""
    examples, scaling, offset = _standardised(examples.merged())
    identity = np.eye(examples.topic_count, dtype=np.float32)
    weights = next(scorers(examples, identity[:, :0])).weights
    return Projection(scaling @ weights, offset @ weights, identity)


def _standardised(examples: Examples) -> tuple[Examples, Matrix, Floats]:
    """The examples as x @ scaling + offset: of mean square length 1, and with a constant.

    How the features were stored makes no difference: mostly zeros become sparse, others dense.
    """
    features, shares = examples.features, examples.weights / examples.weights.sum()
    rows, width = features.shape
    filled = features.count_nonzero() if sparse.issparse(features) else np.count_nonzero(features)
    if filled > rows * width / 4 and width <= MAX_DENSE_FEATURES:
        features = features.toarray() if sparse.issparse(features) else features
        used = np.flatnonzero(np.ptp(features, axis=0))
        features = features[:, used]
        centre = np.einsum("i,ij->j", shares, features)
        features -= centre.astype(features.dtype)
        variances = np.einsum("i,ij,ij->j", shares, features, features)
        # Some embeddings have dead dimensions, whose rounding noise must not be blown up.
        scale = 1 / np.sqrt(variances * len(used) + 1e-8 * variances.sum())
        features *= scale.astype(features.dtype)
        features = np.hstack([features, np.full((rows, 1), CONSTANT)], dtype=np.float32)
    else:
        features = sparse.csr_array(features)
        used = np.flatnonzero(np.bincount(features.indices, features.data != 0))
        centre = np.zeros(len(used))
        length = np.sqrt(shares @ features.power(2, dtype=float).sum(axis=1)) or 1
        scale = np.full(len(used), 1 / length)
        columns = [features[:, used] / length, sparse.csr_array(np.full((rows, 1), CONSTANT))]
        features = sparse.hstack(columns, format="csr", dtype=np.float32)
    scaling = sparse.csr_array(
        (scale.astype(np.float32), (used, np.arange(len(used)))), shape=(width, len(used) + 1)
    )
    return replace(examples, features=features), scaling, np.append(-centre * scale, CONSTANT)


def _cross_fitted(examples: Examples, branches: Floats) -> tuple[Floats, Examples]:
    """Scorers by documents by topics, each document scored by a fit that has not seen it."""
    folds = examples.folds(FOLDS)
    wanted = max(VALIDATION_SCORES // examples.topic_count, 1000)
    random = np.random.default_rng(0)
    scores: list[Floats] = []
    scored: list[Integers] = []
    for fold in range(FOLDS):
        training = examples[folds != fold]
        if wanted <= 0 or len(training) == 0:
            continue
        # A topic that the fold has taken whole could not be answered, unlike in the final fit.
        usable = (folds == fold) & (training.sizes()[examples.topics] > 0)
        rows = random.permutation(np.flatnonzero(usable))[:wanted]
        features = examples.features[rows]
        layers = [
            features @ scorer.weights @ branches.T
            if scorer.of_branches
            else features @ scorer.weights
            for scorer in scorers(training, branches)
        ]
        scores.append(np.stack(layers, dtype=np.float32))
        scored.append(rows)
        wanted -= len(rows)
    return np.concatenate(scores, axis=1), examples[np.concatenate(scored)]


def _best_mix(scores: Floats, held_out: Examples, prototypes: Floats) -> Floats:
    """The share of each scorer that brings documents nearest to their own topic's prototype."""
    start: Floats = np.eye(len(scores), dtype=np.float32)[0]
    if len(held_out) == 0:
        return start
    scores -= scores.mean(axis=2, keepdims=True)
    layers = scores.reshape(len(scores), -1)
    # The search runs in whitened coordinates, since the scorers differ in scale and overlap.
    covariance = (layers @ layers.T).astype(np.float64) / layers.shape[1]
    covariance += np.diag(1e-3 * covariance.diagonal() + 1e-9)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T
    gram = (prototypes @ prototypes.T).astype(np.float32)
    own = np.arange(len(held_out)), held_out.topics
    weights = (held_out.weights / held_out.weights.sum()).astype(np.float32)[:, None]
    # A few documents must not move the mix far from the flat classifier.
    caution = 0.1 / len(held_out) + 300 / len(held_out) ** 2

    def objective(move: Floats) -> tuple[float, Floats]:
        mix = (start + whiten @ move).astype(np.float32)
        shares = softmax((mix @ layers).reshape(len(held_out), -1))
        errors = shares.copy()
        errors[own] -= 1
        slopes = errors @ gram * weights
        loss = np.einsum("ij,ij->i", slopes, errors).sum(dtype=np.float64)
        slopes -= np.einsum("ij,ij->i", slopes, shares)[:, None]
        gradient = whiten.T @ (layers @ (slopes * shares).ravel())
        return loss + caution * move @ move, 2 * (gradient + caution * move)

    found = optimize.minimize(
        objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}
    )
    mix: Floats = (start + whiten @ found.x).astype(np.float32)
    return mix


def _best_decision(
    scores: Floats, mix: Floats, held_out: Examples, cost: Floats, min_accuracy: float
) -> tuple[float, float]:
    """The sharpness and surcharge of least loss among those that keep enough accuracy."""
    true, weights = held_out.topics, held_out.weights
    floor = min_accuracy * (weights @ (scores[0].argmax(axis=1) == true))
    mixed = np.tensordot(mix, scores, 1)
    outcomes = {}
    for sharpness in SHARPNESSES:
        shares = softmax(sharpness * mixed)
        expected = shares @ cost.astype(np.float32)
        for surcharge in SURCHARGES:
            answers = (expected - surcharge * shares).argmin(axis=1)
            shortfall = max(floor - weights @ (answers == true), 0)
            outcomes[sharpness, surcharge] = shortfall, weights @ cost[true, answers]
    return min(outcomes, key=outcomes.__getitem__)
