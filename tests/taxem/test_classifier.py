import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.harness import peak_bytes
from divgraph import InputError, Taxem, Taxonomy
from divgraph.taxem.examples import Examples
from divgraph.taxem.projection import squared_distances

every_variant = pytest.mark.parametrize("variant", ["extended", "identity", "mds", "margin"])


@pytest.mark.parametrize("variant", ["extended", "mds"])
def test_the_conventions_of_scikit_learn(variant):
    check_estimator(Taxem(variant=variant), on_skip=None)


@every_variant
def test_inner_topics_and_shallow_leaves_are_answered_and_empty_ones_are_not(
    corpus, taxonomy, variant
):
    model = Taxem(taxonomy.cost(), variant=variant).fit(*corpus(350))
    features, labels = corpus(140, seed=1)
    answers = model.predict(features)
    assert "whale" not in model.classes_
    for topic in ("mammal", "rock", "cat", "dog"):
        assert np.mean(answers[labels == topic] == topic) > 0.6


@every_variant
def test_the_answer_is_the_nearest_prototype(corpus, taxonomy, variant):
    model = Taxem(taxonomy, variant=variant).fit(*corpus(140, noise=100))
    features, _ = corpus(100, seed=1, noise=100)
    nearest = squared_distances(model.embed(features), model.prototypes_).argmin(axis=1)
    assert model.predict(features).tolist() == model.classes_[nearest].tolist()


@every_variant
@pytest.mark.parametrize("dense", [False, True])
def test_a_document_alone_gets_what_it_gets_in_a_batch(corpus, taxonomy, variant, dense):
    features, labels = corpus(70)
    if dense:
        features = (features @ np.random.default_rng(0).normal(size=(400, 40))).astype("f")
    model = Taxem(taxonomy, variant=variant).fit(features, labels)
    alone = np.vstack([model.distances(features[[row]]) for row in range(70)])
    np.testing.assert_array_equal(alone, model.distances(features))


@every_variant
def test_sample_weight_settles_a_dispute(variant):
    features, labels = np.repeat(np.eye(3), [2, 1, 1], axis=0), ["a", "b", "a", "b"]
    for weights, winner in (([9, 1, 1, 1], "a"), ([1, 9, 1, 1], "b")):
        model = Taxem(variant=variant).fit(features, labels, sample_weight=weights)
        assert model.predict(features[:1]) == [winner]


def test_storage_order_and_units_make_no_difference(corpus, taxonomy):
    features, labels = corpus(140, noise=30)
    tests, _ = corpus(50, seed=1, noise=30)
    cost = taxonomy.cost()
    expected = Taxem(cost).fit(features, labels).predict_proba(tests)
    for found in (
        Taxem(cost).fit(features.toarray(), labels).predict_proba(tests.toarray()),
        Taxem(cost).fit(features[::-1], labels[::-1]).predict_proba(tests),
        Taxem(cost).fit(features * 1024, labels).predict_proba(tests * 1024),
        Taxem(cost / 1024).fit(features, labels, np.full(140, 1e-6)).predict_proba(tests),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("dense", [False, True])
def test_mistakes_cost_less_than_a_flat_classifiers(corpus, taxonomy, dense):
    features, labels = corpus(2400, noise=300)
    if not dense:
        features = features.multiply(np.random.default_rng(0).random(features.shape) < 0.3).tocsr()
    train, test = slice(700), slice(700, None)
    losses = [
        taxonomy.loss(
            labels[test], model.fit(features[train], labels[train]).predict(features[test])
        )
        for model in (Taxem(taxonomy), LinearSVC(C=0.3))
    ]
    assert losses[0] < 0.95 * losses[1]


def test_a_lopsided_cost_moves_the_boundary():
    random = np.random.default_rng(0)
    ill = random.random(600) < 0.5
    features, labels = random.normal(ill, 1)[:, None], np.where(ill, "ill", "well")
    cost = pd.DataFrame([[0, 10], [1, 0]], index=["ill", "well"], columns=["ill", "well"])
    assert Taxem(cost).fit(features, labels).predict([[0.2]]) == ["ill"]
    assert Taxem(cost.T).fit(features, labels).predict([[0.8]]) == ["well"]


def test_min_accuracy_trades_loss_for_accuracy():
    taxonomy = Taxonomy.from_parents(dict.fromkeys("abcdef", "top"))
    random = np.random.default_rng(0)
    topics = random.choice(7, 3000, p=[0.16] * 6 + [0.04])
    features = np.eye(7)[topics] + random.normal(size=(3000, 7))
    labels = np.array([*"abcdef", "top"])[topics]
    cautious, bold = (
        Taxem(taxonomy, min_accuracy=share).fit(features, labels).predict(features)
        for share in (0, 0.9)
    )
    assert taxonomy.loss(labels, cautious) < taxonomy.loss(labels, bold)
    assert np.mean(cautious == labels) < 0.25 < 0.33 < np.mean(bold == labels)


@pytest.mark.parametrize("each", [1, 2, 3, 5])
@pytest.mark.parametrize("dense", [False, True])
def test_a_few_examples_of_each_topic_suffice(corpus, taxonomy, each, dense):
    for seed in range(5):
        features, labels = corpus(7 * each, seed=seed)
        if dense:
            features = features @ np.random.default_rng(0).normal(size=(400, 100))
        assert Taxem(taxonomy).fit(features, labels).score(features, labels) == 1


@pytest.mark.parametrize("vectorizer", [TfidfVectorizer(), HashingVectorizer(n_features=2**16)])
def test_in_a_pipeline_and_a_search(taxonomy, vectorizer):
    labels = ["cat", "dog", "oak"] * 6
    texts = [f"the {label} number{number}" for number, label in enumerate(labels)]
    search = GridSearchCV(
        make_pipeline(vectorizer, Taxem(taxonomy)),
        {"taxem__variant": ["extended", "mds"]},
        scoring=make_scorer(taxonomy.loss, greater_is_better=False),
        cv=2,
        error_score="raise",
    ).fit(texts, labels)
    assert search.best_score_ == 0
    assert search.predict(["an oak"]) == ["oak"]


@pytest.mark.parametrize("variant", ["extended", "mds"])
def test_no_square_matrix_of_documents_or_words(variant):
    features = sparse.random_array((20_000, 20_000), density=3e-4, format="csr", rng=0)
    Taxem().fit(sparse.eye_array(9, format="csr"), np.arange(9) % 3)
    labels = np.arange(20_000) % 3
    assert peak_bytes(lambda: Taxem(variant=variant).fit(features, labels)) < 40e6


@pytest.mark.parametrize(
    ("settings", "features", "labels", "message"),
    [
        ({}, np.eye(2), ["cat", "cat"], "two topics or more; there is one class, 'cat'"),
        ({}, np.eye(2), ["cat", "dgo"], "no topic 'dgo'. The nearest is 'dog'"),
        ({}, np.eye(2), ["cat", None], "label at position 1 is missing"),
        ({}, np.eye(2), [["cat", "oak"], ["dog", "oak"]], "1d array"),
        ({}, [[1, np.nan], [0, 1]], ["cat", "dog"], "NaN"),
        ({}, [[1, 0], [1]], ["cat", "dog"], "inhomogeneous"),
        ({"variant": "svm"}, np.eye(2), ["cat", "dog"], "variant must be one of"),
        ({"solver": "cvxpy"}, np.eye(2), ["cat", "dog"], "'extended' would ignore solver"),
        ({"cost": np.ones((3, 3))}, np.eye(2), ["cat", "dog"], r"2 labels, not .* \(3, 3\)"),
        ({"cost": None}, np.ones((12_000, 1)), np.arange(12_000) // 2, "at most 5,000 topics"),
        ({"cost": None}, sparse.csr_array((2, 2**30)), [0, 1], "at most 500,000,000 weights"),
    ],
)
def test_bad_input(taxonomy, settings, features, labels, message):
    with pytest.raises(InputError, match=message):
        Taxem(**{"cost": taxonomy} | settings).fit(features, labels)


@pytest.mark.parametrize("features", [np.zeros((6, 3)), np.ones((6, 3)), sparse.csr_array((6, 3))])
def test_features_that_say_nothing_give_the_commonest_topic(features):
    assert set(Taxem().fit(features, [*"abbbbc"]).predict(features)) == {"b"}


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("dense", [False, True])
def test_a_huge_constant_column_changes_nothing(corpus, taxonomy, storage, dense):
    features, labels = corpus(140)
    features = features @ (
        np.random.default_rng(0).normal(size=(400, 40)) if dense else np.eye(400)
    )
    zero, huge = (storage(np.column_stack([features, [each] * 140])) for each in (0, 1.7e18))
    expected = Taxem(taxonomy).fit(zero, labels).distances(zero)
    np.testing.assert_allclose(Taxem(taxonomy).fit(huge, labels).distances(huge), expected, 1e-5)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_only_equal_rows_are_merged(storage):
    rows = [[1.7e18, 0], [1.7e18, 1], [1.7e18, 2], [1.7e18, 1], [1.7e18, -0.0], [3, 1], [3, 1]]
    merged = Examples(storage(rows), np.array([0] * 6 + [1]), np.ones(7), 2).merged()
    assert sorted(merged.weights / merged.weights.min()) == [1, 1, 1, 2, 2]
    assert len(set(merged.folds(5))) == 4


@pytest.mark.parametrize("variant", ["extended", "mds"])
def test_solving_a_few_topics_at_a_time_changes_nothing(corpus, taxonomy, variant, monkeypatch):
    features, labels = corpus(140)
    expected = Taxem(taxonomy, variant=variant).fit(features, labels).distances(features)
    monkeypatch.setattr("divgraph.taxem.examples.BLOCK_VALUES", 3 * 140)
    found = Taxem(taxonomy, variant=variant).fit(features, labels).distances(features)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_the_margin_solver_refuses_what_it_cannot_hold():
    with pytest.raises(InputError, match="'margin' takes at most 2,000 topics"):
        Taxem(variant="margin").fit(np.ones((15_000, 1)), np.arange(15_000) // 3)


def test_the_labels_may_be_true_and_false():
    model = Taxem().fit([[0, 1], [1, 0]], [True, False])
    assert model.predict([[0, 1], [1, 0]]).tolist() == [True, False]
