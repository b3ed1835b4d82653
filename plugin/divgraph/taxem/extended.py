"""The extended taxem: a mix of linear scores, a softmax, and the nearest prototype."""

import numpy as np
from scipy import optimize

from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import (
    Floats,
    Integers,
    Projection,
    scaled_gram,
    scaled_prototypes,
    softmax,
)
from divgraph.taxem.scorers import branches_of, scorers
from divgraph.taxem.standardising import standardised

FOLDS = 3
VALIDATION_SCORES = 2_000_000  # Documents times topics: enough to settle a handful of numbers.
SHARPNESSES = (2.0, 1.7, 1.5, 1.4, 1.3, 1.2, 1.1, 1.0)
SURCHARGES = (4, 1, 0.5, 0.25, 0.1, 0)  # On every wrong answer, in units of the mean cost.


def fit_extended(examples: Examples, cost: Floats, min_accuracy: float) -> Projection:
    # With thousands of topics each step needs several large matrices, which it frees on return.
    unit = cost.mean() or 1.0
    branches = branches_of(cost / unit)
    examples, scaling = standardised(examples)
    mix, surcharge = _tuned(examples, branches, cost, unit, min_accuracy)
    weights, intercept = scaling.undone(_mixed_weights(examples, branches, mix))
    cost = cost + surcharge * unit * (1 - np.eye(len(cost)))
    return Projection(weights, intercept, scaled_prototypes(cost), cost)


def fit_flat(examples: Examples) -> Projection:
    """The classifier that the mix starts from, which knows nothing of the taxonomy."""
    examples, scaling = standardised(examples)
    identity = np.eye(examples.topic_count, dtype=np.float32)
    weights = next(scorers(examples, identity[:, :0])).weights
    return Projection(*scaling.undone(weights), identity)


def _tuned(
    examples: Examples, branches: Floats, cost: Floats, unit: float, min_accuracy: float
) -> tuple[Floats, float]:
    """The share of each scorer, and the surcharge, that do best in cross-fitting."""
    gram = scaled_gram(cost / unit).astype(np.float32)
    scores, held_out = _cross_fitted(examples, branches)
    mix = _best_mix(scores, held_out, gram)
    sharpness, surcharge = _best_decision(scores, mix, held_out, cost / unit, min_accuracy)
    return sharpness * mix, surcharge


def _mixed_weights(examples: Examples, branches: Floats, mix: Floats) -> Floats:
    width = examples.features.shape[1]
    weights = np.zeros((width, examples.topic_count), np.float32)
    of_branches = np.zeros((width, branches.shape[1]), np.float32)
    for share, scorer in zip(mix, scorers(examples, branches), strict=True):
        total = of_branches if scorer.of_branches else weights
        total += share * scorer.weights
    weights += of_branches @ branches.T
    return weights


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


def _best_mix(scores: Floats, held_out: Examples, gram: Floats) -> Floats:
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
