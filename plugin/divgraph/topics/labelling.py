"""Giving topics to documents: returned, or stored as LABELED_AS."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from typing import Any

import numpy as np

from divgraph.cluster import spread
from divgraph.errors import DivGraphError, InputError
from divgraph.progress import Progress, silent
from divgraph.store import nodes
from divgraph.store.runner import Database, Runner
from divgraph.store.topics import documents, labels, models
from divgraph.store.topics.taxonomy import Topic, read_topics
from divgraph.taxem.projection import Integers, Matrix
from divgraph.topics.features import read_features, with_links
from divgraph.topics.model import Model, load
from divgraph.topics.options import NamedNodes, PredictOptions, WriteOptions
from divgraph.topics.results import Labelling, Prediction


def predict(database: Database, name: str, options: PredictOptions) -> list[Prediction]:
    def read(runner: Runner) -> list[Prediction]:
        stored, model, topics = load(runner, name)
        predictions: list[Prediction] = []
        for indices, element_ids, features in _inputs(runner, stored, model, options):
            rows, nearest, distances = model.nearest(features, options.k)
            answers = topics[nearest[:, : options.k]]
            topic_at = read_topics(runner, stored.options, np.unique(answers).tolist())
            found = {
                row: ([topic_at[id] for id in ids], away)
                for row, ids, away in zip(rows, answers.tolist(), distances.tolist(), strict=True)
            }
            for row, document in enumerate(zip(indices, element_ids, strict=True)):
                predictions += _predictions(*document, *found.get(row, ([], [])))
        return predictions

    return database.read(read)


def _predictions(
    index: int, element_id: str | None, topics: Sequence[Topic], distances: Sequence[float]
) -> list[Prediction]:
    margins = [*(further - nearer for nearer, further in pairwise(distances)), None]
    return [
        Prediction(index, rank, topic.key, topic.name, away, margin, element_id, topic.element_id)
        for rank, topic, away, margin in zip(count(1), topics, distances, margins)
    ] or [Prediction(index, element_id=element_id)]


def _inputs(
    runner: Runner, stored: models.Stored, model: Model, options: PredictOptions
) -> Iterator[tuple[Sequence[int], Sequence[str | None], Matrix]]:
    """Batches of documents: their positions, element ids (of nodes) and features."""
    recipe = stored.options
    if (ids := _named(runner, stored, options)) is not None:
        for rows in documents.in_batches(range(len(ids))):
            batch = [ids[row] for row in rows]
            element_ids = [each or None for each in nodes.element_ids_of(runner, batch)]
            yield rows, element_ids, read_features(runner, recipe, model.encoder, batch)
        return
    option = "texts" if recipe.embedding is None else "vectors"
    if (values := getattr(options, option)) is None:
        raise InputError(f"The model {stored.name!r} takes {option} or nodes.")
    own = model.encoder.encode(values, lambda position: f"{option}[{position}]")
    features = with_links(runner, recipe, model.encoder, None, own)
    for rows in documents.in_batches(range(len(values))):
        yield rows, [None] * len(rows), features[rows[0] : rows[-1] + 1]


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
        answers = topics[nearest[:, 0]]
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
