"""Storing a model's answers as LABELED_AS, and dropping them with the model."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from divgraph.base.batching import slices
from divgraph.base.progress import Progress, silent
from divgraph.cluster import run_batches
from divgraph.errors import DivGraphError, InputError
from divgraph.results.topics import Labelling
from divgraph.store.query_text import check_spelling
from divgraph.store.runner import Database, Runner
from divgraph.store.topics import documents, labels, models
from divgraph.taxem.projection import Integers
from divgraph.topics.features import read_features
from divgraph.topics.model import load
from divgraph.topics.options import WriteOptions
from divgraph.topics.predicting import named_nodes


class Outcome(NamedTuple):
    """How many documents a batch had, and how many it labelled, or skipped for lack of features."""

    size: int
    labelled: int = 0
    skipped: int = 0


def write(
    database: Database,
    name: str,
    options: WriteOptions,
    client: Any = None,
    progress: Progress = silent,
    threads: int = 1,
    *,
    atomic: bool = False,
) -> Labelling:
    """With `atomic`, all batches share one transaction, so that an error leaves none stored."""
    # Without `nodes`, which may be many and would travel to a Dask worker with each batch.
    batch_options = WriteOptions(
        where=options.where, parameters=options.parameters, relabel=options.relabel
    )

    def read(runner: Runner) -> tuple[models.Stored, Integers]:
        stored = models.read(runner, name)
        documents.matching(
            runner, [], batch_options
        )  # Refuses a bad predicate before any batch begins.
        among = named_nodes(runner, stored, options)
        return stored, labels.pending(runner, stored, options.relabel, among)

    stored, ids = database.read(read)
    refusal: InputError | None = None
    done = labelled = skipped = 0
    batches = (ids[rows] for rows in slices(len(ids), options.batch_size))
    task = partial(_label_batch, stored, batch_options)
    try:
        for batch in run_batches(database, task, batches, client, threads, catch=InputError):
            if isinstance(batch, InputError):
                refusal = refusal or batch
                continue
            done += batch.size
            labelled, skipped = labelled + batch.labelled, skipped + batch.skipped
            progress("Labelling", done, len(ids))
    except DivGraphError as error:
        if atomic or not labelled or isinstance(error, models.ChangedError):
            raise
        raise DivGraphError(
            f"{str(error).rstrip('.')}. At least {labelled:,} labels are stored. "
            "Label again to do the rest."
        ) from error
    if refusal is not None:
        if atomic or labelled + skipped == 0:
            raise refusal
        raise DivGraphError(
            f"{refusal} The labels of {labelled:,} documents in other batches are stored. "
            "Mend that and label again."
        ) from refusal
    if options.where is not None and done and labelled + skipped == 0:
        database.read(lambda runner: check_spelling(runner, options.where or ""))
    return Labelling(name, stored.fit_id, labelled, skipped)


def _label_batch(
    stored: models.Stored, options: WriteOptions, database: Database, batch: Integers
) -> Outcome:
    """Label in one transaction, with the same result if run twice."""

    def work(runner: Runner) -> Outcome:
        # Apply `where` in this transaction, as by now an id may stand for another node.
        if not (ids := documents.matching(runner, batch.tolist(), options)):
            return Outcome(len(batch))
        current, model, topics = load(runner, stored.name, in_use=True)
        models.check_unchanged(stored, current)
        ids = labels.claim(runner, stored, options.relabel, ids)
        features = read_features(runner, stored.options, model.encoder, ids)
        rows, nearest, distances = model.nearest(features, 1)
        margins = distances[:, 1] - distances[:, 0]
        labelled = np.array(ids, np.int64)[rows]
        answers = topics[nearest[:, 0]]
        labels.create(runner, stored, labelled, answers, distances[:, 0], margins)
        models.lock_against_drop(runner, stored)
        return Outcome(len(batch), len(rows), len(ids) - len(rows))

    return database.write(work)


def drop(database: Database, name: str) -> bool:
    """Delete a model's labels in batches, and with the last of them the model."""

    def some_labels(runner: Runner) -> int:
        models.check_droppable(runner, name)
        return labels.delete_some(runner, name)

    def the_rest(runner: Runner) -> bool:
        # Once the model is deleted no batch can commit a label, but some may have just before.
        found = models.drop(runner, name)
        while labels.delete_some(runner, name):
            found = True
        return found

    deleted = last = database.write(some_labels)
    try:
        while last == labels.DELETED_AT_ONCE:
            deleted += (last := database.write(some_labels))
        return database.write(the_rest) or deleted > 0
    except InputError as error:
        if not deleted:
            raise
        raise DivGraphError(f"{error} {deleted:,} of its labels are deleted already.") from error
