"""The extended taxem: a mix of linear scores, a softmax, and the topic of least expected cost.

Three things are tuned by cross-validation on the training data: the mix (a weight for each scorer
of `scorers.py`), the softmax's sharpness (its inverse temperature), and a surcharge on the cost
of every wrong answer, which trades loss for accuracy.

The constants here and in `scorers.py` are empirical. They were chosen on the corpora of
benchmarks/taxem.py, on another split than the one that it reports.
"""

import numpy as np
from scipy import optimize

from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import (
    Floats,
    Integers,
    Projection,
    mds_gram,
    mds_prototypes,
    softmax,
)
from divgraph.taxem.scorers import branches_of, scorers
from divgraph.taxem.standardising import standardised

FOLDS = 3
VALIDATION_SCORES = 2_000_000  # Documents times topics: enough to settle a handful of numbers.
MIN_VALIDATION_DOCUMENTS = 1000
SHARPNESSES = (2.0, 1.7, 1.5, 1.4, 1.3, 1.2, 1.1, 1.0)
SURCHARGES = (4, 1, 0.5, 0.25, 0.1, 0)  # On every wrong answer, in units of the mean cost.
# The mix is held near the flat classifier by a ridge penalty of a / n + b / n² for n held-out
# documents. The second term keeps a handful of documents from swinging it.
MIX_PENALTY_A, MIX_PENALTY_B = 0.1, 300


def fit_extended(examples: Examples, cost: Floats, min_accuracy: float) -> Projection:
    # Each step is a function, so that its large matrices are freed before the next begins.
    mean_cost = cost.mean() or 1.0
    branches = branches_of(cost / mean_cost)
    examples, scaling = standardised(examples)
    mix, surcharge = _tuned(examples, branches, cost, mean_cost, min_accuracy)
    weights, intercept = scaling.unscale(_mixed_weights(examples, branches, mix))
    cost = cost + surcharge * mean_cost * (1 - np.eye(len(cost)))
    return Projection(weights, intercept, mds_prototypes(cost), cost)


def fit_flat(examples: Examples) -> Projection:
    """The classifier that the mix starts from, which knows nothing of the taxonomy."""
    examples, scaling = standardised(examples)
    identity = np.eye(examples.topic_count, dtype=np.float32)
    weights = next(scorers(examples, identity[:, :0])).weights
    return Projection(*scaling.unscale(weights), identity)


def _tuned(
    examples: Examples, branches: Floats, cost: Floats, mean_cost: float, min_accuracy: float
) -> tuple[Floats, float]:
    """The weight of each scorer, and the surcharge, that do best in cross-validation."""
    gram = mds_gram(cost / mean_cost).astype(np.float32)
    scores, held_out = _held_out_scores(examples, branches)
    mix = _best_mix(scores, held_out, gram)
    sharpness, surcharge = _best_decision(scores, mix, held_out, cost / mean_cost, min_accuracy)
    return sharpness * mix, surcharge


def _mixed_weights(examples: Examples, branches: Floats, mix: Floats) -> Floats:
    width = examples.features.shape[1]
    weights = np.zeros((width, examples.topic_count), np.float32)
    of_branches = np.zeros((width, branches.shape[1]), np.float32)
    for factor, scorer in zip(mix, scorers(examples, branches), strict=True):
        total = of_branches if scorer.of_branches else weights
        total += factor * scorer.weights
    weights += of_branches @ branches.T
    return weights


def _held_out_scores(examples: Examples, branches: Floats) -> tuple[Floats, Examples]:
    """Scorers by documents by topics, each document scored by a fit that has not seen it."""
    folds = examples.folds(FOLDS)
    wanted = max(VALIDATION_SCORES // examples.topic_count, MIN_VALIDATION_DOCUMENTS)
    random = np.random.default_rng(0)
    scores: list[Floats] = []
    scored: list[Integers] = []
    for fold in range(FOLDS):
        training = examples[folds != fold]
        if wanted <= 0 or len(training) == 0:
            continue
        # Leave out topics with no example in the other folds. The final fit will know them.
        usable = (folds == fold) & (training.topic_weights()[examples.topics] > 0)
        rows = random.permutation(np.flatnonzero(usable))[:wanted]
        features = examples.features[rows]
        layers = [
            features @ weights @ branches.T if of_branches else features @ weights
            for weights, of_branches in scorers(training, branches)
        ]
        scores.append(np.stack(layers, dtype=np.float32))
        scored.append(rows)
        wanted -= len(rows)
    return np.concatenate(scores, axis=1), examples[np.concatenate(scored)]


def _best_mix(scores: Floats, held_out: Examples, gram: Floats) -> Floats:
    """The weight of each scorer that brings documents nearest to their true topic's prototype."""
    start: Floats = np.eye(len(scores), dtype=np.float32)[0]
    if len(held_out) == 0:
        return start
    scores -= scores.mean(axis=2, keepdims=True)
    layers = scores.reshape(len(scores), -1)
    # The search runs in whitened coordinates, since the scorers differ in scale and overlap.
    covariance = (layers @ layers.T).astype(np.float64) / layers.shape[1]
    covariance += np.diag(1e-3 * covariance.diagonal() + 1e-9)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T
    true = np.arange(len(held_out)), held_out.topics
    weights = (held_out.weights / held_out.weights.sum()).astype(np.float32)[:, None]
    penalty = MIX_PENALTY_A / len(held_out) + MIX_PENALTY_B / len(held_out) ** 2

    def objective(step: Floats) -> tuple[float, Floats]:
        mix = (start + whiten @ step).astype(np.float32)
        probabilities = softmax((mix @ layers).reshape(len(held_out), -1))
        errors = probabilities.copy()
        errors[true] -= 1
        slopes = errors @ gram * weights
        loss = np.einsum("ij,ij->i", slopes, errors).sum(dtype=np.float64)
        slopes -= np.einsum("ij,ij->i", slopes, probabilities)[:, None]
        gradient = whiten.T @ (layers @ (slopes * probabilities).ravel())
        return loss + penalty * step @ step, 2 * (gradient + penalty * step)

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
    # The first scorer is the flat classifier.
    floor = min_accuracy * (weights @ (scores[0].argmax(axis=1) == true))
    mixed = np.tensordot(mix, scores, 1)
    outcomes = {}
    for sharpness in SHARPNESSES:
        probabilities = softmax(sharpness * mixed)
        expected = probabilities @ cost.astype(np.float32)
        for surcharge in SURCHARGES:
            answers = (expected - surcharge * probabilities).argmin(axis=1)
            shortfall = max(floor - weights @ (answers == true), 0)
            outcomes[sharpness, surcharge] = shortfall, weights @ cost[true, answers]
    return min(outcomes, key=outcomes.__getitem__)
