"""Learning from the documents that have topics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self, cast
from uuid import uuid4
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from divgraph.base.progress import Progress, silent
from divgraph.errors import InputError
from divgraph.results.topics import Fit
from divgraph.store.ownership import MODEL
from divgraph.store.runner import Database, Runner
from divgraph.store.topics import documents, models
from divgraph.store.topics.options import Filter, ModelOptions
from divgraph.store.topics.taxonomy import Topic, check_parents, read_taxonomy, taxonomy_of
from divgraph.store.values import as_vector
from divgraph.taxem.examples import Examples
from divgraph.taxem.extended import fit_extended
from divgraph.taxem.projection import Floats, Integers, Projection
from divgraph.taxem.settings import MIN_ACCURACY, Variant, check_margin_size, check_model_size
from divgraph.taxem.taxonomy import Hierarchy
from divgraph.topics.encoders import Encoder, Vectors, Words, row_lengths
from divgraph.topics.features import describer, read_values, with_links
from divgraph.topics.model import Model
from divgraph.topics.options import FitOptions

MAX_WORDS = 100_000
MAX_STORED_WEIGHTS = 50_000_000  # A model is written in one transaction.


@dataclass(frozen=True)
class LabelledDocuments:
    """Documents with their texts or vectors, and their topics."""

    ids: list[int]
    values: list[Any]
    topics: list[list[Topic]]
    hierarchy: Hierarchy

    @classmethod
    def read(cls, runner: Runner, options: ModelOptions, only: Filter) -> Self:
        assigned = documents.topics_by_document(runner, options, only)
        nodes = {node for own in assigned.values() for node in own}
        topic_at, hierarchy = read_taxonomy(runner, options, list(nodes))
        topics = [[topic_at[node] for node in own] for own in assigned.values()]
        return cls(list(assigned), read_values(runner, options, list(assigned)), topics, hierarchy)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        def of(items: Sequence[Any]) -> list[Any]:
            return list(compress(items, kept))

        return replace(self, ids=of(self.ids), values=of(self.values), topics=of(self.topics))

    def distinct_topics(self) -> list[Topic]:
        distinct = {topic for own in self.topics for topic in own}
        return sorted(distinct, key=lambda topic: (str(topic.key), topic.node))

    def checksums(self) -> Integers:
        return np.array([crc32(_as_bytes(value)) for value in self.values], np.uint32)


@dataclass(frozen=True)
class Training:
    """All that a fit needs from the database."""

    encoder: Encoder
    examples: Examples  # A document with n topics is n examples, each of weight 1/n.
    topics: list[Topic]
    cost: Floats
    checksums: Integers

    @classmethod
    def prepare(cls, runner: Runner, options: ModelOptions, labelled: LabelledDocuments) -> Self:
        topics = labelled.distinct_topics()
        check_model_size(topics, 0)
        if options.variant == "margin":
            check_margin_size(len(topics), sum(map(len, labelled.topics)))
        halves = 1 if options.relationship is None else 2  # Links double the features.
        max_features = MAX_STORED_WEIGHTS // (len(topics) * halves)
        describe = describer(runner, options, labelled.ids)
        encoder: Encoder
        if options.embedding is None:
            encoder, own = Words.fit(labelled.values, describe, min(max_features, MAX_WORDS))
        else:
            encoder, own = Vectors.fit(labelled.values, describe)
            if encoder.length > max_features:
                raise InputError(
                    f"With {len(topics):,} topics, the limit is vectors of {max_features:,} "
                    f"numbers; {options.embedding!r} has {encoder.length:,}."
                )
        features = with_links(runner, options, encoder, labelled.ids, own)
        usable = row_lengths(features) > 0
        if not usable.any():
            raise InputError(f"None of the documents with a topic has a {options.source} to use.")
        labelled = labelled.only(usable)
        topics = labelled.distinct_topics()
        check_model_size(topics, features.shape[1])
        position_of = {topic: position for position, topic in enumerate(topics)}
        counts = np.array(list(map(len, labelled.topics)))
        examples = Examples(
            features[np.flatnonzero(usable).repeat(counts)],
            np.array([position_of[topic] for own in labelled.topics for topic in own]),
            (1 / counts).repeat(counts),
            len(topics),
        )
        cost = labelled.hierarchy.cost(topics).to_numpy()
        return cls(encoder, examples, topics, cost, labelled.checksums())

    def learn(self, options: ModelOptions) -> Projection:
        examples = self.examples
        if options.variant == "extended":
            floor = MIN_ACCURACY if options.min_accuracy is None else options.min_accuracy
            return fit_extended(examples, self.cost, floor)
        from divgraph.taxem.classifier import Taxem  # Importing it takes longer than a small fit.

        taxem = Taxem(self.cost, variant=cast(Variant, options.variant))
        return taxem.fit(examples.features, examples.topics, examples.weights).projection_


def fit(database: Database, name: str, options: FitOptions, progress: Progress = silent) -> Fit:
    def read(runner: Runner) -> tuple[ModelOptions, Training, int]:
        models.check_replaceable(runner, name)
        documents.check_schema(runner, options)
        check_parents(runner, options)
        labelled = LabelledDocuments.read(runner, options, options)
        if not labelled.ids:
            raise documents.no_examples(runner, options, options.where)
        resolved = replace(options, taxonomy=taxonomy_of(labelled.distinct_topics()))
        return resolved, Training.prepare(runner, resolved, labelled), len(labelled.ids)

    step = "Reading, learning, storing"
    progress(step, 0, 3)
    resolved, training, found = database.read(read)
    progress(step, 1, 3)
    model = Model(training.encoder, training.learn(resolved), training.checksums)
    progress(step, 2, 3)
    used, (features, topics) = len(training.checksums), model.projection.weights.shape
    summary = Fit(name, uuid4().hex, used, found - used, topics, features)
    contents = model.to_bytes(), model.projection.prototypes
    database.write(
        lambda runner: models.write(runner, summary, resolved, training.topics, contents), MODEL
    )
    progress(step, 3, 3)
    return summary


def _as_bytes(value: Any) -> bytes:
    return value.encode() if isinstance(value, str) else as_vector(value).astype("<f8").tobytes()
