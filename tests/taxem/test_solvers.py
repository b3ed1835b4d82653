"""The solvers, beside the paper's formulas and general-purpose optimisers."""

import numpy as np
import pytest
from scipy import optimize, sparse

from divgraph import Taxem
from divgraph.taxem import hinge
from divgraph.taxem.examples import Examples


def scaled_gram(cost):
    centring = np.eye(len(cost)) - 1 / len(cost)
    values, vectors = np.linalg.eigh(-centring @ (cost + cost.T) @ centring / 4)
    return vectors @ np.diag(values.clip(0)) @ vectors.T


def paper_shares(features, labels, ridge=1.0):
    """The paper's x' = A x, with documents as columns."""
    X = features.toarray().T
    J = np.equal.outer(np.unique(labels), labels)
    return J @ X.T @ np.linalg.inv(X @ X.T + ridge * np.eye(len(X))) @ X


def paper_objective(gram, shares, topics, cost, mu):
    def distance(topic, point):
        away = np.eye(len(cost))[topic] - point
        return away @ gram @ away

    slack = sum(
        max(0, distance(own, point) + cost[own, other] - distance(other, point))
        for own, point in zip(topics, shares.T, strict=True)
        for other in range(len(cost))
    )
    return (1 - mu) * slack + mu * np.square(gram - scaled_gram(cost)).sum()


@pytest.mark.parametrize("variant", ["identity", "mds"])
def test_the_published_distances(corpus, taxonomy, variant):
    features, labels = corpus(70)
    model = Taxem(taxonomy, variant=variant, ridge=0.5).fit(features, labels)
    cost = taxonomy.cost(model.classes_).to_numpy()
    gram = np.eye(len(cost)) if variant == "identity" else scaled_gram(cost)
    expected = [
        [(corner - point) @ gram @ (corner - point) for corner in np.eye(len(cost))]
        for point in paper_shares(features, labels, 0.5).T
    ]
    np.testing.assert_allclose(model.distances(features), expected, atol=1e-4)


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("mu", "lopsided"), [(0.01, False), (0.1, True), (0.9, False), (1, False)])
def test_the_margin_solver_is_within_a_hundredth_of_the_exact_one(corpus, taxonomy, mu, lopsided):
    pytest.importorskip("cvxpy")
    features, labels = corpus(70, noise=20)
    classes, topics = np.unique(labels, return_inverse=True)
    cost = taxonomy.cost(classes).to_numpy()
    cost = cost + lopsided * np.triu(cost)
    shares = paper_shares(features, labels)
    reached = {}
    for solver in ("lbfgs", "cvxpy"):
        points = (
            Taxem(cost, variant="margin", mu=mu, solver=solver).fit(features, labels).prototypes_
        )
        reached[solver] = paper_objective(points @ points.T, shares, topics, cost, mu)
    assert reached["lbfgs"] == pytest.approx(reached["cvxpy"], rel=0.01, abs=1e-5)


@pytest.mark.parametrize("varied", [False, True])
def test_the_hinge_descent_reaches_the_optimum(monkeypatch, varied):
    monkeypatch.setattr(hinge, "EPOCHS", 300)
    random = np.random.default_rng(0)
    features = sparse.random_array((30, 8), density=0.4, format="csr", dtype="f", rng=random)
    examples = Examples(features, random.integers(3, size=30), random.uniform(0.5, 2, 30), 3)
    members = np.array([[1, 0], [1, 1], [0, 1]], np.float32)
    variances = random.uniform(0.5, 2, (8, 2)).astype("f") if varied else None

    def objective(flat):
        weights = flat.reshape(8, 2)
        scores = features @ weights
        shortfalls = np.where(members[examples.topics] > 0, 1 - scores, scores).clip(0)
        size = np.square(weights) / (variances if varied else 1)
        return examples.weights @ np.square(shortfalls).sum(axis=1) + 0.7 * size.sum()

    expected = optimize.minimize(objective, np.zeros(16)).x.reshape(8, 2)
    found = hinge.hinge_weights(examples, members, 0.7, variances)
    np.testing.assert_allclose(found, expected, atol=1e-3)
