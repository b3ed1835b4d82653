"""The database of an async driver, for worker threads: they hand each statement to its loop."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextvars import ContextVar, copy_context
from queue import SimpleQueue
from threading import Lock
from typing import Any

from neo4j import READ_ACCESS, AsyncDriver, AsyncManagedTransaction, AsyncResult, ResultSummary

from divgraph.errors import InputError
from divgraph.store.bolt import DriverDatabase, DriverRunner, session_config
from divgraph.store.runner import Parameters, Row, T

ROWS_PER_FETCH = 1_000


class _Call:
    """One awaited call: the tasks that its threads start on the loop, which end when it does."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._running: set[Future[Any]] = set()
        self._ended = False
        self._lock = Lock()

    def start(self, job: Callable[[], Awaitable[T]]) -> Future[T]:
        async def task() -> T:
            return await job()

        with self._lock:
            if self._ended:
                raise CancelledError
            future = asyncio.run_coroutine_threadsafe(task(), self._loop)
            self._running.add(future)
        future.add_done_callback(self._running.discard)
        return future

    def end(self) -> None:
        with self._lock:
            self._ended = True
        # The driver closes the connection of a cancelled task, and Neo4j then rolls back.
        for future in self._running.copy():
            future.cancel()


_call: ContextVar[_Call] = ContextVar("divgraph_call")


async def in_thread(threads: Executor, work: Callable[[], T]) -> T:
    """Await work that uses a `LoopDatabase`. If cancelled, it stops at its next statement."""
    call, context = _Call(), copy_context()
    context.run(_call.set, call)
    try:
        return await asyncio.get_running_loop().run_in_executor(threads, context.run, work)
    finally:
        call.end()


def _wait(job: Callable[[], Awaitable[T]]) -> T:
    return _call.get().start(job).result()


class LoopRunner(DriverRunner):
    def __init__(self, database: DriverDatabase, transaction: AsyncManagedTransaction) -> None:
        super().__init__(database)
        self._transaction = transaction

    def rows(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        async def begin() -> tuple[AsyncResult, list[Any]]:
            result = await self._transaction.run(statement, dict(parameters))
            return result, await result.fetch(ROWS_PER_FETCH)

        result, fetched = _wait(begin)
        yield from fetched
        while len(fetched) == ROWS_PER_FETCH:
            yield from (fetched := _wait(lambda: result.fetch(ROWS_PER_FETCH)))

    def summarise(self, statement: str, parameters: Parameters) -> tuple[Row, ResultSummary]:
        async def consume() -> tuple[Row, ResultSummary]:
            result = await self._transaction.run(statement, dict(parameters))
            return result.keys(), await result.consume()

        return _wait(consume)


class LoopDatabase(DriverDatabase):
    def __init__(self, driver: AsyncDriver, name: str | None = None) -> None:
        if not isinstance(driver, AsyncDriver):
            raise InputError(
                f"AsyncDivGraph takes a neo4j.AsyncDriver, not a {type(driver).__name__}."
            )
        super().__init__(driver)
        self._driver = driver
        self._name = name

    def execute(self, access_mode: str, work: Callable[[DriverRunner], T]) -> T:
        # The driver opens, retries and commits on the loop. Each attempt comes back to this thread.
        attempts: SimpleQueue[tuple[DriverRunner, Future[T]] | None] = SimpleQueue()

        async def attempt(transaction: AsyncManagedTransaction) -> T:
            outcome: Future[T] = Future()
            outcome.set_running_or_notify_cancel()
            attempts.put((LoopRunner(self, transaction), outcome))
            return await asyncio.wrap_future(outcome)

        async def manage() -> T:
            async with self._driver.session(**session_config(self._driver, self._name)) as session:
                reads = access_mode == READ_ACCESS
                return await (session.execute_read if reads else session.execute_write)(attempt)

        managed = _call.get().start(manage)
        managed.add_done_callback(lambda _: attempts.put(None))
        for runner, outcome in iter(attempts.get, None):
            try:
                outcome.set_result(work(runner))
            except Exception as error:
                outcome.set_exception(error)
        return managed.result()

    def share_bookmarks(self, bookmarks: Collection[str] = ()) -> Collection[str]:
        async def share() -> Collection[str]:
            manager = self._driver.execute_query_bookmark_manager
            if bookmarks:
                await manager.update_bookmarks((), bookmarks)
            return await manager.get_bookmarks()

        return _wait(share)
