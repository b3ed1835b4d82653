"""Taxem on arrays: python -m benchmarks.taxem [quality] [speed] [margin] [scaling]

No setting is chosen on test documents: each classifier tunes itself on its training documents.
"""

import csv
import gzip
import json
import sys
import time
import warnings
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.svm import LinearSVC

from benchmarks.harness import DATA, peak_bytes, print_header, print_row, side_by_side
from divgraph import Taxem, Taxonomy
from divgraph.taxem.examples import Examples
from divgraph.taxem.margin import MarginProblem

CORPORA = "medline_diseases", "medline_mesh", "clinc150", "cora_titles"
TRAINING = 8000
SPLITS = 3
FOLDS = KFold(3, shuffle=True, random_state=0)


@cache
def corpus(name):
    folder = DATA / "topics" / name
    with gzip.open(folder / "documents.jsonl.gz") as file:
        documents = [json.loads(line) for line in file]
    with (folder / "taxonomy.csv").open(encoding="utf-8") as file:
        taxonomy = Taxonomy.from_parents(
            (row["topic"], row["parent"]) for row in csv.DictReader(file)
        )
    texts = np.array([document["text"] for document in documents], object)
    return texts, np.array([document["topic"] for document in documents]), taxonomy


def tf_idf():
    return TfidfVectorizer(sublinear_tf=True)


def split(name, seed):
    """Features and labels of a random 8,000 documents, and of all the others."""
    texts, labels, _ = corpus(name)
    training, test = np.split(np.random.default_rng(seed).permutation(len(texts)), [TRAINING])
    words = tf_idf()
    features = words.fit_transform(texts[training])
    return features, labels[training], words.transform(texts[test]), labels[test]


def tuned_svm(features, labels):
    search = GridSearchCV(LinearSVC(random_state=0), {"C": [0.1, 0.3, 1, 3, 10]}, cv=FOLDS)
    return search.fit(features, labels).best_estimator_


def cost_aware_answers(svm, features, labels, tests, taxonomy):
    """The least expected cost under a softmax of the scores, scaled for least cross-fitted loss."""
    cost = taxonomy.cost(svm.classes_).to_numpy()

    def answers(scores, scale):
        return svm.classes_[(softmax(scale * scores, axis=1) @ cost).argmin(axis=1)]

    scores = cross_val_predict(clone(svm), features, labels, cv=FOLDS, method="decision_function")
    scores = np.maximum(scores, -100)  # A topic that a fold lacks has the least possible score.
    scale = min(
        np.geomspace(2, 64, 21), key=lambda each: taxonomy.loss(labels, answers(scores, each))
    )
    return answers(svm.decision_function(tests), scale)


def all_answers(features, labels, tests, taxonomy):
    svm = tuned_svm(features, labels)
    yield "LinearSVC", svm.predict(tests)
    yield "Cost-aware SVM", cost_aware_answers(svm, features, labels, tests, taxonomy)
    for variant in ("identity", "mds", "margin", "extended"):
        yield f"`{variant}`", Taxem(taxonomy, variant=variant).fit(features, labels).predict(tests)


def quality():
    results = {}
    for name in CORPORA:
        taxonomy = corpus(name)[2]
        for seed in range(SPLITS):
            features, labels, tests, true = split(name, seed)
            for classifier, answers in all_answers(features, labels, tests, taxonomy):
                scores = taxonomy.loss(true, answers), np.mean(answers == true)
                results.setdefault(classifier, {}).setdefault(name, []).append(scores)
                print(name, seed, classifier, *np.round(scores, 3), file=sys.stderr)
    print_header("Loss / accuracy", *CORPORA)
    for classifier, by_corpus in results.items():
        means = (np.mean(scores, axis=0) for scores in by_corpus.values())
        print_row(classifier, *(f"{loss:.3f} / {accuracy:.1%}" for loss, accuracy in means))


def speed():
    print_header("8,000 documents", "Topics", "LinearSVC search", "Taxem", "Ratio")
    for name in CORPORA:
        features, labels, _, _ = split(name, 0)
        model = Taxem(corpus(name)[2])
        model.fit(features[:100], labels[:100])  # Loads the compiled loop.
        peer, own = side_by_side(
            lambda features=features, labels=labels: tuned_svm(features, labels),
            lambda model=model, features=features, labels=labels: model.fit(features, labels),
            rounds=1,
            warm_up=0,
        )
        print_row(name, len(model.classes_), f"{peer:.1f} s", f"{own:.2f} s", f"{peer / own:.1f}×")


def margin():
    print_header("30 topics, 1,000 documents", "cvxpy", "L-BFGS", "Ratio", "Objective over cvxpy's")
    for name in ("medline_diseases", "cora_titles"):
        texts, labels, taxonomy = corpus(name)
        classes, counts = np.unique(labels, return_counts=True)
        classes = np.sort(classes[np.argsort(-counts, kind="stable")[:30]])
        rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(labels, classes)))[:1000]
        examples = Examples(
            tf_idf().fit_transform(texts[rows]),
            classes.searchsorted(labels[rows]),
            np.ones(1000),
            30,
        )
        ridge = Taxem(variant="identity").fit(examples.features, examples.topics)
        shares = replace(examples, features=ridge.embed(examples.features))
        problem = MarginProblem(shares, taxonomy.cost(classes).to_numpy(), mu=0.1)
        (slow, exact), (fast, found) = timed(problem.solve_exactly), timed(problem.solve)
        excess = problem.objective(found @ found.T) / problem.objective(exact @ exact.T) - 1
        print_row(name, f"{slow:.1f} s", f"{fast:.2f} s", f"{slow / fast:.0f}×", f"{excess:+.2%}")


def scaling():
    """Each document here joins half the words of two abstracts of one topic."""
    texts, labels, taxonomy = corpus("medline_diseases")
    random = np.random.default_rng(0)
    first = random.integers(len(texts), size=100_000)
    second = [random.choice(np.flatnonzero(labels == label)) for label in labels[first]]
    halves = [tf_idf().fit_transform(texts)[rows] for rows in (first, second)]
    for half in halves:
        half.data *= random.random(half.nnz) < 0.5
    features, labels = sum(halves), labels[first]
    Taxem(taxonomy).fit(features[:1000], labels[:1000])
    print_header("Documents, 166 topics", "Fit", "Peak memory")
    for count in (10_000, 30_000, 100_000):
        fit = partial(Taxem(taxonomy).fit, features[:count], labels[:count])
        seconds, peak = timed(peak_bytes, fit)
        print_row(f"{count:,}", f"{seconds:.1f} s", f"{peak / 1e6:.0f} MB")


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")  # It remarks on each rare topic.
    parts = {part.__name__: part for part in (quality, speed, margin, scaling)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
