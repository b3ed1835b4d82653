"""Keeping a property to one model.

Each batch holds the record's lock, and checks that it is still its own. A switch marks the record,
deletes all the old vectors, and only then lets new ones be written.
"""

from functools import partial

from divgraph.base.batching import batched
from divgraph.base.progress import Progress, silent
from divgraph.embed.survey import BATCH, checked, is_foreign, survey
from divgraph.errors import InputError
from divgraph.store import embeddings, vectors
from divgraph.store.embeddings import Record
from divgraph.store.ownership import EMBEDDING
from divgraph.store.runner import Database, Runner

_ADVICE = "Give another property, or replace to delete its vectors and embed all anew."


def check_name(stored: Record, model: str) -> None:
    if stored.model != model:
        raise InputError(
            f"{_vectors(stored)} are by the model {stored.model!r}, not {model!r}. {_ADVICE}"
        )


def check_finished(stored: Record) -> None:
    if stored.switching:
        raise InputError(
            f"{_vectors(stored)} are being replaced by those of {stored.model!r}. "
            "If that run has stopped, embed again with replace."
        )


def check_same(stored: Record, wanted: Record) -> None:
    check_name(stored, wanted.model)
    check_finished(stored)
    if stored.fingerprint != wanted.fingerprint:
        raise InputError(
            f"{_vectors(stored)} are by {stored.model!r} with other files or prefixes than it "
            f"has now. {_ADVICE}"
        )


def _vectors(record: Record) -> str:
    return f"The vectors in {record.property!r} of the {record.label!r} nodes"


def claim(database: Database, wanted: Record, replace: bool, must_clear: bool) -> Record:
    """Record the model. The result says whether other vectors must be deleted first."""

    def work(runner: Runner) -> Record:
        stored = embeddings.create_or_lock(runner, wanted)
        if not replace:
            check_same(stored, wanted)
        if rival := embeddings.rival(runner, wanted):
            raise InputError(
                f"Some {wanted.label!r} nodes are also {rival[0]!r} nodes, whose "
                f"{wanted.property!r} is for the model {rival[1]!r}. Give another property."
            )
        if must_clear or stored.switching or stored.fingerprint != wanted.fingerprint:
            record = wanted._replace(switching=True)
        else:
            record = wanted._replace(run=stored.run)
        embeddings.store(runner, record)
        return record

    return database.write(work, EMBEDDING)


def clear(database: Database, record: Record, dimensions: int, progress: Progress) -> Record:
    """Delete the vectors that the record's model did not write, and an index of another size."""

    def delete(ids: list[int], runner: Runner) -> None:
        embeddings.hold(runner, record)
        nodes = checked(record, ids, True, runner, lock=True)
        vectors.remove(runner, record, [node.id for node in nodes if is_foreign(node, record)])

    def finish(runner: Runner) -> Record:
        embeddings.hold(runner, record)
        embeddings.store(runner, finished := record._replace(switching=False))
        return finished

    # Look again, as other runs could write until the claim.
    foreign, done = survey(database, record, True, silent).foreign, 0
    for ids in batched(foreign, BATCH):
        database.write(partial(delete, ids))
        progress("Deleting old vectors", done := done + len(ids), len(foreign))
    indexes = database.read(lambda runner: runner.indexes())
    for index in vectors.indexes_on(indexes, record.label, record.property):
        if index.dimensions not in (None, dimensions):
            database.write(partial(vectors.drop_index, name=index.name))
    return database.write(finish)
