"""Giving topics to documents: returned, or stored as LABELED_AS."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from divgraph.cluster import spread
from divgraph.errors import DivGraphError, InputError
from divgraph.progress import Progress, silent
from divgraph.store import nodes
from divgraph.store.runner import Database, Runner
from divgraph.store.topics import documents, labels, models
from divgraph.taxem.projection import Integers, Matrix
from divgraph.topics.features import read_features, with_links
from divgraph.topics.model import Model, load
from divgraph.topics.options import NamedNodes, PredictOptions, WriteOptions
from divgraph.topics.results import Labelling, Prediction


def predict(database: Database, name: str, options: PredictOptions) -> list[Prediction]:
    def read(runner: Runner) -> list[Prediction]:
        stored, model, topics = load(runner, name)
        predictions: list[Prediction] = []
        start = 0
        for element_ids, features in _inputs(runner, stored, model, options):
            rows, nearest, distances = (
                each.tolist() for each in model.nearest(features, options.k)
            )
            found = dict(zip(rows, zip(nearest, distances, strict=True), strict=True))
            for row, element_id in enumerate(element_ids):
                make = partial(Prediction, start + row, element_id=element_id)
                if row not in found:
                    predictions.append(make())
                    continue
                positions, away = found[row]
                for rank, position in enumerate(positions[: options.k], 1):
                    topic, distance = topics[position], away[rank - 1]
                    margin = away[rank] - distance if rank < len(away) else None
                    answer = rank, topic.key, topic.name, distance, margin
                    predictions.append(make(*answer, topic_element_id=topic.element_id))
            start += len(element_ids)
        return predictions

    return database.read(read)


def _inputs(
    runner: Runner, stored: models.Stored, model: Model, options: PredictOptions
) -> Iterator[tuple[Sequence[str | None], Matrix]]:
    """Batches of documents: their element ids, if they are nodes, and their features."""
    recipe = stored.options
    if (ids := _named(runner, stored, options)) is not None:
        for batch in documents.in_batches(ids):
            element_ids = [each or None for each in nodes.element_ids_of(runner, batch)]
            yield element_ids, read_features(runner, recipe, model.encoder, batch)
        return
    option = "texts" if recipe.embedding is None else "vectors"
    if (values := getattr(options, option)) is None:
        raise InputError(f"The model {stored.name!r} takes {option} or nodes.")
    own = model.encoder.encode(values, lambda position: f"{option}[{position}]")
    features = with_links(runner, recipe, model.encoder, None, own)
    for rows in documents.in_batches(range(len(values))):
        yield [None] * len(rows), features[rows[0] : rows[-1] + 1]


def write(
    database: Database,
    name: str,
    options: WriteOptions,
    client: Any = None,
    progress: Progress = silent,
    threads: int = 1,
) -> Labelling:
    def read(runner: Runner) -> tuple[models.Stored, Integers]:
        stored = models.read(runner, name)
        return stored, labels.pending(runner, stored, options, _named(runner, stored, options))

    stored, ids = database.read(read)
    rules = WriteOptions(
        where=options.where, parameters=options.parameters, relabel=options.relabel
    )
    task = partial(_label_batch, stored, rules)
    batches = [ids[at : at + options.batch_size] for at in range(0, len(ids), options.batch_size)]
    labelled = skipped = 0
    for done, passed in spread(database, task, batches, client, threads):
        labelled, skipped = labelled + done, skipped + passed
        progress("Labelling", labelled + skipped, len(ids))
    return Labelling(name, stored.fit_id, labelled, skipped)


def _label_batch(
    stored: models.Stored, options: WriteOptions, database: Database, batch: Integers
) -> tuple[int, int]:
    """Label in one transaction, with the same result if run twice. Returns (labelled, skipped)."""

    def work(runner: Runner) -> tuple[int, int]:
        current, model, topics = load(runner, stored.name)
        if current.fit_id != stored.fit_id:
            raise DivGraphError(f"{stored.name!r} was fitted anew meanwhile. Label again.")
        ids = labels.claim(runner, stored, options, batch.tolist())
        features = read_features(runner, stored.options, model.encoder, ids)
        rows, nearest, distances = model.nearest(features, 1)
        margins = distances[:, 1] - distances[:, 0]
        labelled = np.array(ids, np.int64)[rows]
        answers = np.array([topic.node for topic in topics])[nearest[:, 0]]
        labels.create(runner, stored, labelled, answers, distances[:, 0], margins)
        return len(rows), len(ids) - len(rows)

    return database.write(work)


def _named(runner: Runner, stored: models.Stored, options: NamedNodes) -> list[int] | None:
    if options.nodes is None:
        return None
    return nodes.resolve(runner, "nodes", list(options.nodes), stored.options.label, options.key)


def drop(database: Database, name: str) -> bool:
    """Delete a model's labels, in batches, and then the model."""
    while database.write(lambda runner: labels.delete_some(runner, name)):
        pass
    return database.write(lambda runner: models.drop(runner, name))
