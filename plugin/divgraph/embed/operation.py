"""`embed` from start to end: check, settle the model, write vectors in batches, and index them."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from divgraph.base.batching import batched
from divgraph.base.progress import Progress, silent
from divgraph.cluster import run_batches
from divgraph.embed import switching
from divgraph.embed.model import Model, load, load_same
from divgraph.embed.options import DEFAULT_MODEL, EmbedOptions
from divgraph.embed.settings import Prefixes
from divgraph.embed.survey import checked, survey, text_of
from divgraph.errors import DivGraphError, InputError
from divgraph.results.embedding import Embedding
from divgraph.store import embeddings, vectors
from divgraph.store.candidates import count_nodes
from divgraph.store.embeddings import Record
from divgraph.store.nodes import describe
from divgraph.store.runner import Database, Runner

THREADS = 2  # So that the model works while a batch is being stored.

log = logging.getLogger("divgraph")


class Outcome(NamedTuple):
    size: int
    embedded: int
    truncated: int


def embed(
    database: Database, options: EmbedOptions, client: Any = None, progress: Progress = silent
) -> Embedding:
    record, model = _wanted(database, options)
    name, fits = database.read(partial(_index, options, model.dimensions))
    found = survey(database, record, options.replace, progress)
    record = switching.claim(database, record, options.replace, bool(found.foreign) or not fits)
    try:
        if record.switching:
            record = switching.clear(database, record, model.dimensions, progress)
            found = survey(database, record, False, progress)
        embedded, truncated = _write(database, record, found.pending, options, client, progress)
        progress("Indexing", 0, 1)
        database.write(lambda runner: vectors.create_index(runner, record, name, model.dimensions))
        database.write(lambda runner: vectors.await_index(runner, name))
        progress("Indexing", 1, 1)
    except DivGraphError as error:  # No InputError, which promises that nothing was written.
        raise DivGraphError(
            f"{str(error).rstrip('.')}. The batches that had finished are stored."
        ) from error
    if skipped := len(found.without_text):
        log.warning(
            f"{skipped:,} of the {record.label!r} nodes have no text in "
            f"{' or '.join(map(repr, record.text))}, and so no vector. One is "
            f"{database.read(lambda runner: describe(runner, found.without_text[0]))}."
        )
    if truncated:
        log.warning(
            f"{truncated:,} of the texts are longer than the model's {model.settings.window:,} "
            "tokens, so only their start counts. Split them to have the rest found."
        )
    return Embedding(
        name, model.name, model.dimensions, embedded, found.unchanged, skipped, truncated
    )


def prefixes_of(record: Record) -> Prefixes | None:
    return Prefixes(*record.prefixes) if record.prefixes else None


def _wanted(database: Database, options: EmbedOptions) -> tuple[Record, Model]:
    """What the options ask for. Where they are silent, it is as last time."""
    label, property = options.label, options.property
    if not database.read(lambda runner: count_nodes(runner, label)):
        raise InputError(f"There are no {label!r} nodes.")
    last = database.read(lambda runner: embeddings.find(runner, label, property))
    name = str(options.model or (last.model if last else DEFAULT_MODEL))
    if last and not options.replace:
        switching.check_name(last, name)  # Before a download.
    prefixes = prefixes_of(last) if last and last.model == name else None
    if options.query_prefix is not None:
        prefixes = Prefixes(options.query_prefix, options.text_prefix or "")
    model = load(name, prefixes)
    text = list(options.text or (last.text if last else ["text"]))
    given = list(prefixes) if prefixes else None
    record = Record(label, property, text, name, given, model.fingerprint, uuid4().hex)
    if last and not options.replace:
        switching.check_same(last, record)
    return record, model


def _index(options: EmbedOptions, dimensions: int, runner: Runner) -> tuple[str, bool]:
    """The index's name, and False if there is one that must be made anew."""
    label, property, indexes = options.label, options.property, runner.indexes()
    fitting = {each.name: each for each in vectors.indexes_on(indexes, label, property)}
    name = options.index or min(fitting, default=f"{label.lower()}_{property}")
    held = fitting[name].dimensions if name in fitting else None
    fits = held in (None, dimensions)
    if name in fitting:
        if not fits and not options.replace:
            raise InputError(
                f"The index {name!r} is for vectors of {held} values, and the model gives "
                f"{dimensions}. Give another property, or replace to make the index anew."
            )
    elif fitting:
        raise InputError(
            f"{property!r} of the {label!r} nodes has the vector index {min(fitting)!r} already. "
            "Give that as index, or another property."
        )
    elif any(each.name == name for each in indexes):
        raise InputError(
            f"The index {name!r} exists, and is no vector index on just {property!r} of the "
            f"{label!r} nodes. Give another name as index."
        )
    return name, fits


def _write(
    database: Database,
    record: Record,
    ids: Sequence[int],
    options: EmbedOptions,
    client: Any,
    progress: Progress,
) -> tuple[int, int]:
    """How many texts were embedded, and how many of them were truncated."""
    done = embedded = truncated = 0
    task, batches = partial(_embed_batch, record), batched(ids, options.batch_size)
    for batch in run_batches(database, task, batches, client, THREADS, catch=DivGraphError):
        if isinstance(batch, DivGraphError):
            raise batch
        done += batch.size
        embedded, truncated = embedded + batch.embedded, truncated + batch.truncated
        progress("Embedding", done, len(ids))
    return embedded, truncated


def _embed_batch(record: Record, database: Database, ids: list[int]) -> Outcome:
    """The model runs between two transactions, so that no lock is held meanwhile."""
    model = load_same(record.model, prefixes_of(record), record.fingerprint)
    nodes = database.read(partial(checked, record, ids, True))
    texts = {text_of(node) for node in nodes} - {""}
    results = {text: model.embed_text(text) for text in texts}

    def store(runner: Runner) -> Outcome:
        embeddings.hold(runner, record)
        now = {node.id: text_of(node) for node in checked(record, ids, False, runner, lock=True)}
        # A text that has changed meanwhile is left to the next run.
        rows = [(id, text, results[text][0].tolist()) for id, text in now.items() if text in texts]
        vectors.write(runner, record, rows)
        vectors.remove(runner, record, [id for id, text in now.items() if not text])
        return Outcome(len(ids), len(rows), sum(results[text][1] for _, text, _ in rows))

    return database.write(store)
