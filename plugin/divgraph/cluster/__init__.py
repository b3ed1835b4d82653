"""Running batches of work on threads here, or on the workers of a Dask cluster."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache, partial
from typing import Any, TypeVar

from divgraph.errors import DivGraphError, needs_extra
from divgraph.local.discovery import find_connection
from divgraph.store.bolt import BoltDatabase, DriverDatabase
from divgraph.store.runner import Database, Runner

Batch = TypeVar("Batch")
Result = TypeVar("Result")


def spread(
    database: Database,
    task: Callable[[Database, Batch], Result],
    batches: Iterable[Batch],
    client: Any = None,
    threads: int = 1,
) -> Iterator[Result]:
    """`task(database, batch)` for each batch, in order. If a worker dies, a task runs again."""
    if client is not None:
        assert isinstance(database, DriverDatabase)
        # Bookmarks go both ways, so that on any member each side sees what the other has written.
        on_worker = partial(_on_worker, *database.read(_identity), database.share_bookmarks(), task)
        submit = partial(client.submit, on_worker, pure=False)
        for result, bookmarks in _in_order(
            submit, batches, lambda: 2 * sum(client.nthreads().values())
        ):
            database.share_bookmarks(bookmarks)
            yield result
    elif threads > 1:
        with ThreadPoolExecutor(threads) as pool:
            # An async caller's context holds its event loop and its cancellation.
            yield from _in_order(
                lambda batch: pool.submit(copy_context().run, task, database, batch),
                batches,
                lambda: 2 * threads,
            )
    else:
        yield from (task(database, batch) for batch in batches)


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


def _in_order(
    submit: Callable[[Batch], Any], batches: Iterable[Batch], ahead: Callable[[], int]
) -> Iterator[Any]:
    """Results in order, with only so many batches under way, however many there are in all."""
    running: deque[Any] = deque()
    try:
        for batch in batches:
            running.append(submit(batch))
            while len(running) > ahead():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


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
