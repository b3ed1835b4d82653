"""The nearest topics of texts, vectors or nodes."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise

import numpy as np

from divgraph.errors import InputError
from divgraph.results.topics import Prediction
from divgraph.store import nodes
from divgraph.store.runner import Database, Runner
from divgraph.store.topics import models
from divgraph.store.topics.reading import in_batches
from divgraph.store.topics.taxonomy import Topic, read_topics
from divgraph.taxem.projection import Matrix
from divgraph.topics.features import read_features, with_links
from divgraph.topics.model import Model, load
from divgraph.topics.options import NamedNodes, PredictOptions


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
    if (ids := named_nodes(runner, stored, options)) is not None:
        for rows in in_batches(range(len(ids))):
            batch = [ids[row] for row in rows]
            element_ids = [each or None for each in nodes.element_ids_of(runner, batch)]
            yield rows, element_ids, read_features(runner, recipe, model.encoder, batch)
        return
    option = "texts" if recipe.embedding is None else "vectors"
    if (values := getattr(options, option)) is None:
        raise InputError(f"The model {stored.name!r} takes {option} or nodes.")
    own = model.encoder.encode(values, lambda position: f"{option}[{position}]")
    features = with_links(runner, recipe, model.encoder, None, own)
    for rows in in_batches(range(len(values))):
        yield rows, [None] * len(rows), features[rows[0] : rows[-1] + 1]


def named_nodes(runner: Runner, stored: models.Stored, options: NamedNodes) -> list[int] | None:
    if options.nodes is None:
        return None
    return nodes.resolve(runner, "nodes", list(options.nodes), stored.options.label, options.key)
