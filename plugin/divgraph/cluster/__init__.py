"""Running batches of work on threads here, or on the workers of a Dask cluster."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import takewhile
from typing import Any, TypeVar

from divgraph.base.parallel import in_order, in_threads
from divgraph.errors import DivGraphError, needs_extra
from divgraph.local.discovery import find_connection
from divgraph.store.bolt import BoltDatabase, DriverDatabase
from divgraph.store.runner import Database, Runner

Batch = TypeVar("Batch")
Result = TypeVar("Result")
Error = TypeVar("Error", bound=Exception)

AHEAD_PER_THREAD = 2  # One batch that runs and one that waits, so that no thread is idle.


def run_batches(
    database: Database,
    task: Callable[[Database, Batch], Result],
    batches: Iterable[Batch],
    client: Any,
    threads: int,
    catch: type[Error],
) -> Iterator[Result | Error]:
    """`task(database, batch)` for each batch in order, on a Dask client or else on threads.

    An error of the type `catch` is yielded in place of a result. No batch is submitted after it,
    but those under way finish and are yielded, so that the caller knows all that was stored.
    If a Dask worker dies, its tasks run again.
    """
    failed = False
    batches = takewhile(lambda _: not failed, batches)
    attempt = partial(_attempt, task, catch)
    if client is None:
        ahead = AHEAD_PER_THREAD * threads
        outcomes = in_threads(partial(attempt, database), batches, threads, ahead)
    else:
        outcomes = _on_cluster(client, database, attempt, batches)
    for outcome in outcomes:
        failed |= isinstance(outcome, catch)
        yield outcome


@contextmanager
def scheduler_client(address: str | None) -> Iterator[Any]:
    """A Dask client of the scheduler at this address, or None if there is no address."""
    if address is None:
        yield None
        return
    with needs_extra("dask"):
        from distributed import Client

    with Client(address, set_as_default=False) as client:  # type: ignore[no-untyped-call]
        yield client


def _attempt(
    task: Callable[[Database, Batch], Result], catch: type[Error], database: Database, batch: Batch
) -> Result | Error:
    try:
        return task(database, batch)
    except catch as error:
        return error


def _on_cluster(
    client: Any,
    database: Database,
    task: Callable[[Database, Batch], Result],
    batches: Iterable[Batch],
) -> Iterator[Result]:
    assert isinstance(database, DriverDatabase)
    # Bookmarks go both ways, so that on any member each side sees what the other has written.
    on_worker = partial(_on_worker, *database.read(_identity), database.share_bookmarks(), task)
    submit = partial(client.submit, on_worker, pure=False)
    for result, bookmarks in in_order(
        submit, batches, lambda: AHEAD_PER_THREAD * sum(client.nthreads().values())
    ):
        database.share_bookmarks(bookmarks)
        yield result


def _identity(runner: Runner) -> tuple[str, str]:
    name, id = runner.one("CALL db.info() YIELD name, id RETURN name, id")
    return name, id


def _on_worker(
    name: str,
    id: str,
    bookmarks: Collection[str],
    task: Callable[[Database, Batch], Result],
    batch: Batch,
) -> tuple[Result, Collection[str]]:
    database = _own_connection(name, id)
    database.share_bookmarks(bookmarks)
    return task(database, batch), database.share_bookmarks()


@cache
def _own_connection(name: str, id: str) -> BoltDatabase:
    """A worker logs in from its own environment, so that no password is ever sent to it."""
    advice = "Give each worker the NEO4J_* variables of the database that the client uses."
    try:
        database = BoltDatabase(find_connection().driver(), name)
        found = database.read(_identity)
    except DivGraphError as error:
        raise DivGraphError(f"A Dask worker could not connect. {error} {advice}") from None
    if found != (name, id):
        database.driver.close()
        raise DivGraphError(f"A Dask worker is connected to another database. {advice}")
    return database
