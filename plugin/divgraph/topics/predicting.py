"""The nearest topics of texts, vectors or nodes."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise

import numpy as np

from divgraph.base.batching import slices
from divgraph.errors import InputError
from divgraph.results.topics import Prediction
from divgraph.store import nodes
from divgraph.store.runner import Database, Runner
from divgraph.store.topics import models
from divgraph.store.topics.documents import BATCH
from divgraph.store.topics.taxonomy import Topic, read_topics
from divgraph.taxem.projection import Matrix
from divgraph.topics.features import read_features, with_links
from divgraph.topics.model import Model, load
from divgraph.topics.options import NamedNodes, PredictOptions


def predict(database: Database, name: str, options: PredictOptions) -> list[Prediction]:
    def read(runner: Runner) -> list[Prediction]:
        stored, model, topics = load(runner, name)
        predictions: list[Prediction] = []
        for start, element_ids, features in _inputs(runner, stored, model, options):
            rows, nearest, distances = model.nearest(features, options.k)
            answers = topics[nearest[:, : options.k]]
            topic_at = read_topics(runner, stored.options, np.unique(answers).tolist())
            found = {
                row: ([topic_at[id] for id in ids], each)
                for row, ids, each in zip(rows, answers.tolist(), distances.tolist(), strict=True)
            }
            for row, element_id in enumerate(element_ids):
                predictions += _predictions(start + row, element_id, *found.get(row, ([], [])))
        return predictions

    return database.read(read)


def _predictions(
    index: int, element_id: str | None, topics: Sequence[Topic], distances: Sequence[float]
) -> list[Prediction]:
    """A prediction for each topic, or one empty prediction for a document with no features."""
    margins = [*(further - nearer for nearer, further in pairwise(distances)), None]
    return [
        Prediction(
            index, rank, topic.key, topic.name, distance, margin, element_id, topic.element_id
        )
        for rank, topic, distance, margin in zip(count(1), topics, distances, margins)
    ] or [Prediction(index, element_id=element_id)]


def _inputs(
    runner: Runner, stored: models.Stored, model: Model, options: PredictOptions
) -> Iterator[tuple[int, Sequence[str | None], Matrix]]:
    """Batches of documents: the position of the first, their element ids and their features."""
    if (ids := named_nodes(runner, stored, options)) is not None:
        for rows in slices(len(ids), BATCH):
            element_ids = [each or None for each in nodes.element_ids_of(runner, ids[rows])]
            yield (
                rows.start,
                element_ids,
                read_features(runner, stored.options, model.encoder, ids[rows]),
            )
        return
    option = "texts" if stored.options.embedding is None else "vectors"
    if (values := getattr(options, option)) is None:
        raise InputError(f"The model {stored.name!r} takes {option} or nodes.")
    own = model.encoder.encode(values, lambda position: f"{option}[{position}]")
    features = with_links(runner, stored.options, model.encoder, None, own)
    for rows in slices(len(values), BATCH):
        yield rows.start, [None] * (rows.stop - rows.start), features[rows]


def named_nodes(runner: Runner, stored: models.Stored, options: NamedNodes) -> list[int] | None:
    if options.nodes is None:
        return None
    return nodes.resolve(runner, "nodes", list(options.nodes), stored.options.label, options.key)
