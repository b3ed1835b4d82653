"""divgraph for the async driver. Each method awaits its blocking namesake in a worker thread."""

from collections.abc import Callable, Coroutine
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from neo4j import AsyncDriver

from divgraph.client import Operations, Rankings
from divgraph.rank.snapshot import Snapshot
from divgraph.store.loop import LoopDatabase, in_thread
from divgraph.topics.client import Topics

THREADS = 32  # Further calls wait their turn.

P = ParamSpec("P")
R = TypeVar("R")
Blocking = TypeVar("Blocking")


class _Awaitable(Generic[Blocking]):
    def __init__(self, blocking: Blocking, threads: Executor) -> None:
        self._blocking = blocking
        self._threads = threads


def _awaited(
    method: Callable[Concatenate[Blocking, P], R],
) -> Callable[Concatenate[_Awaitable[Blocking], P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def call(self: _Awaitable[Blocking], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await in_thread(self._threads, partial(method, self._blocking, *args, **kwargs))

    return call


class AsyncRankings(_Awaitable[Rankings]):
    """The rankings that `write` has stored."""

    get = _awaited(Rankings.get)
    drop = _awaited(Rankings.drop)
    list = _awaited(Rankings.list)


class AsyncTopics(_Awaitable[Topics]):
    """The topic models of one database."""

    fit = _awaited(Topics.fit)
    predict = _awaited(Topics.predict)
    write = _awaited(Topics.write)
    evaluate = _awaited(Topics.evaluate)
    plot = _awaited(Topics.plot)
    drop = _awaited(Topics.drop)
    list = _awaited(Topics.list)


class AsyncSnapshot(_Awaitable[Snapshot]):
    """A network as it was when it was pulled."""

    rank = _awaited(Snapshot.rank)

    def __len__(self) -> int:
        return len(self._blocking)

    def __repr__(self) -> str:
        return repr(self._blocking)


def _awaited_snapshot(
    method: Callable[Concatenate[Operations, P], Snapshot],
) -> Callable[Concatenate[_Awaitable[Operations], P], Coroutine[Any, Any, AsyncSnapshot]]:
    @wraps(method)
    async def call(
        self: _Awaitable[Operations], /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncSnapshot:
        return AsyncSnapshot(await _awaited(method)(self, *args, **kwargs), self._threads)

    return call


class AsyncDivGraph(_Awaitable[Operations]):
    """All of `DivGraph`, awaited. Cancelling a call rolls it back.

    Args:
        driver: A `neo4j.AsyncDriver`, which stays the caller's to close.
        database: The name of the database. Default: the user's home database.

    Example:
        >>> async def best_papers(driver):
        ...     return await AsyncDivGraph(driver).rank(label="Paper", score="stars")
    """

    def __init__(self, driver: AsyncDriver, database: str | None = None) -> None:
        # The driver looks up addresses on the loop's own threads, so those must never wait for it.
        threads = ThreadPoolExecutor(THREADS, thread_name_prefix="divgraph")
        super().__init__(Operations(LoopDatabase(driver, database)), threads)
        self.driver = driver
        self.rankings = AsyncRankings(self._blocking.rankings, threads)
        self.topics = AsyncTopics(self._blocking.topics, threads)

    rank = _awaited(Operations.rank)
    rank_many = _awaited(Operations.rank_many)
    compare = _awaited(Operations.compare)
    embed = _awaited(Operations.embed)
    snapshot = _awaited_snapshot(Operations.snapshot)
