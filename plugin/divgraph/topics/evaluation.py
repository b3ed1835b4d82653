"""Judging a model's recipe on documents that it has not seen."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from divgraph.errors import InputError
from divgraph.results.topics import Confusion, Evaluation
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

Outcomes = Counter[tuple[Topic, Topic, float]]  # Of the true topic, the answer and the cost.


def evaluate(database: Database, name: str, options: EvaluateOptions) -> Evaluation:
    """Fit again on the model's examples less the held-out ones, and answer those."""

    def read(runner: Runner) -> tuple[ModelOptions, Training, LabelledDocuments, Matrix]:
        stored, model, _ = load(runner, name)
        recipe = stored.options
        filed = LabelledDocuments.read(runner, recipe, Filter())
        checksums = filed.checksums()
        seen = np.isin(checksums, model.seen)
        if not seen.any():
            raise InputError(f"The examples of {name!r} have changed or gone. Fit it again.")
        held_out = _held_out(runner, options, filed.ids, checksums, seen)
        if not (seen & ~held_out).any():
            raise InputError("Every example would be held out, which leaves none to learn from.")
        training = Training.prepare(runner, recipe, filed.only(seen & ~held_out))
        test = filed.only(held_out)
        own = training.encoder.encode(test.values, describer(runner, recipe, test.ids))
        return recipe, training, test, with_links(runner, recipe, training.encoder, test.ids, own)

    recipe, training, held_out, features = database.read(read)
    usable = row_lengths(features) > 0
    if not usable.any():
        raise InputError(f"None of the {len(usable):,} held-out documents can be labelled.")
    test, features = held_out.only(usable), features[usable]
    outcomes = _outcomes(training.learn(recipe), training.topics, test, features)
    flat = _outcomes(fit_flat(training.examples), training.topics, test, features)
    return Evaluation(
        name,
        len(training.seen),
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
    seen: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    if options.where is None:
        # Checksums are as good as random, the same in every run, and keep copies on one side.
        return seen & (checksums <= np.quantile(checksums[seen], options.holdout or HOLDOUT))
    if not (matching := documents.matching(runner, ids, options)):
        documents.check_names(runner, options)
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
