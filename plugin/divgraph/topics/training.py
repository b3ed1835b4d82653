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
        filed = documents.filed(runner, options, only)
        nodes = {node for own in filed.values() for node in own}
        topic_at, hierarchy = read_taxonomy(runner, options, list(nodes))
        topics = [[topic_at[node] for node in own] for own in filed.values()]
        return cls(list(filed), read_values(runner, options, list(filed)), topics, hierarchy)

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
    encoder: Encoder
    examples: Examples  # A document with n topics is n examples, each of weight 1/n.
    topics: list[Topic]
    cost: Floats
    seen: Integers

    @classmethod
    def prepare(cls, runner: Runner, options: ModelOptions, filed: LabelledDocuments) -> Self:
        topics = filed.distinct_topics()
        check_model_size(topics, 0)
        if options.variant == "margin":
            check_margin_size(len(topics), sum(map(len, filed.topics)))
        halves = 1 if options.relationship is None else 2
        room = MAX_STORED_WEIGHTS // (len(topics) * halves)
        describe = describer(runner, options, filed.ids)
        encoder: Encoder
        if options.embedding is None:
            encoder, own = Words.fit(filed.values, describe, min(room, MAX_WORDS))
        else:
            encoder, own = Vectors.fit(filed.values, describe)
            if encoder.length > room:
                raise InputError(
                    f"With {len(topics):,} topics, the limit is vectors of {room:,} numbers; "
                    f"{options.embedding!r} has {encoder.length:,}."
                )
        features = with_links(runner, options, encoder, filed.ids, own)
        usable = row_lengths(features) > 0
        if not usable.any():
            raise InputError(f"None of the documents with a topic has a {options.source} to use.")
        filed = filed.only(usable)
        topics = filed.distinct_topics()
        check_model_size(topics, features.shape[1])
        position_of = {topic: position for position, topic in enumerate(topics)}
        counts = np.array(list(map(len, filed.topics)))
        examples = Examples(
            features[np.flatnonzero(usable).repeat(counts)],
            np.array([position_of[topic] for own in filed.topics for topic in own]),
            (1 / counts).repeat(counts),
            len(topics),
        )
        cost = filed.hierarchy.cost(topics).to_numpy()
        return cls(encoder, examples, topics, cost, filed.checksums())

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
        filed = LabelledDocuments.read(runner, options, options)
        if not filed.ids:
            raise documents.no_examples(runner, options, options.where)
        settled = replace(options, taxonomy=taxonomy_of(filed.distinct_topics()))
        return settled, Training.prepare(runner, settled, filed), len(filed.ids)

    progress("Reading, learning, storing", 0, 3)
    settled, training, found = database.read(read)
    progress("Reading, learning, storing", 1, 3)
    model = Model(training.encoder, training.learn(settled), training.seen)
    progress("Reading, learning, storing", 2, 3)
    used, (features, topics) = len(training.seen), model.projection.weights.shape
    summary = Fit(name, uuid4().hex, used, found - used, topics, features)
    contents = model.to_bytes(), model.projection.prototypes
    database.write(
        lambda runner: models.write(runner, summary, settled, training.topics, contents), MODEL
    )
    progress("Reading, learning, storing", 3, 3)
    return summary


def _as_bytes(value: Any) -> bytes:
    return value.encode() if isinstance(value, str) else as_vector(value).astype("<f8").tobytes()
