"""Judging a model: its options are fitted again without some documents, and tested on those."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from divgraph.errors import InputError
from divgraph.results.topics import Confusion, Evaluation
from divgraph.store.query_text import check_spelling
from divgraph.store.runner import Database, Runner
from divgraph.store.topics import documents
from divgraph.store.topics.options import Filter, ModelOptions
from divgraph.store.topics.taxonomy import Topic
from divgraph.taxem.extended import fit_flat
from divgraph.taxem.projection import Integers, Matrix, Projection
from divgraph.topics.encoders import row_lengths
from divgraph.topics.features import describer, with_links
from divgraph.topics.model import load
from divgraph.topics.options import EvaluateOptions
from divgraph.topics.training import LabelledDocuments, Training

HOLDOUT = 0.2

Outcomes = Counter[tuple[Topic, Topic, float]]  # Documents by true topic, answer and cost.


def evaluate(database: Database, name: str, options: EvaluateOptions) -> Evaluation:
    """Fit again on the model's examples less the held-out ones, and answer those."""

    def read(runner: Runner) -> tuple[ModelOptions, Training, LabelledDocuments, Matrix]:
        stored, model, _ = load(runner, name)
        fitted_with = stored.options
        labelled = LabelledDocuments.read(runner, fitted_with, Filter())
        checksums = labelled.checksums()
        trained_on = np.isin(checksums, model.checksums)
        if not trained_on.any():
            raise InputError(f"The examples of {name!r} have changed or gone. Fit it again.")
        held_out = _held_out(runner, options, labelled.ids, checksums, trained_on)
        if not (trained_on & ~held_out).any():
            raise InputError("Every example would be held out, which leaves none to learn from.")
        training = Training.prepare(runner, fitted_with, labelled.only(trained_on & ~held_out))
        test = labelled.only(held_out)
        own = training.encoder.encode(test.values, describer(runner, fitted_with, test.ids))
        return (
            fitted_with,
            training,
            test,
            with_links(runner, fitted_with, training.encoder, test.ids, own),
        )

    fitted_with, training, held_out, features = database.read(read)
    usable = row_lengths(features) > 0
    if not usable.any():
        raise InputError(f"None of the {len(usable):,} held-out documents can be labelled.")
    test, features = held_out.only(usable), features[usable]
    outcomes = _outcomes(training.learn(fitted_with), training.topics, test, features)
    flat = _outcomes(fit_flat(training.examples), training.topics, test, features)
    return Evaluation(
        name,
        len(training.checksums),
        len(test.ids),
        len(held_out.ids) - len(test.ids),
        *_loss_and_accuracy(outcomes),
        *_loss_and_accuracy(flat),
        _confusions(outcomes)[: options.confusions],
    )


def _held_out(
    runner: Runner,
    options: EvaluateOptions,
    ids: list[int],
    checksums: Integers,
    trained_on: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    if options.where is None:
        # Checksums are as good as random, the same in every run, and keep copies on one side.
        return trained_on & (
            checksums <= np.quantile(checksums[trained_on], options.holdout or HOLDOUT)
        )
    if not (matching := documents.matching(runner, ids, options)):
        check_spelling(runner, options.where)
        raise InputError(f"No document with a topic meets where: {options.where}")
    return np.isin(ids, matching)


def _outcomes(
    projection: Projection, topics: Sequence[Topic], test: LabelledDocuments, features: Matrix
) -> Outcomes:
    """A document with several topics is judged by the one that is nearest to the answer."""
    table = test.hierarchy.cost([*topics, *test.distinct_topics()])
    cost, row_of = table.to_numpy(), {topic: row for row, topic in enumerate(table.index)}
    outcomes: Outcomes = Counter()
    for own, answer in zip(test.topics, projection.predict(features), strict=True):
        costs = {topic: float(cost[row_of[topic], answer]) for topic in own}
        true = min(costs, key=costs.__getitem__)
        outcomes[true, topics[answer], costs[true]] += 1
    return outcomes


def _loss_and_accuracy(outcomes: Outcomes) -> tuple[float, float]:
    loss = sum(cost * count for (_, _, cost), count in outcomes.items())
    right = sum(count for (true, answer, _), count in outcomes.items() if true == answer)
    return loss / outcomes.total(), right / outcomes.total()


def _confusions(outcomes: Outcomes) -> tuple[Confusion, ...]:
    confusions = (
        Confusion(true.key, true.name, answer.key, answer.name, count, cost)
        for (true, answer, cost), count in outcomes.items()
        if true != answer
    )
    return tuple(sorted(confusions, key=lambda each: -each.documents * each.cost))
