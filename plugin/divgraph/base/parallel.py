"""Running work side by side, with the results in the order of the items."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: float = math.inf
) -> Iterator[Result]:
    """Like `map`, on several threads. See `in_order` for `ahead`."""
    if threads < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        # An async caller's context holds its event loop and its cancellation.
        yield from in_order(
            lambda item: pool.submit(copy_context().run, work, item), items, lambda: ahead
        )


def in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], ahead: Callable[[], float]
) -> Iterator[Result]:
    """Submit each item, and yield the results. An error cancels the items that have not started.

    At most `ahead()` items are submitted beyond the one whose result is next, which bounds the
    memory that a long stream needs.
    """
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(submit(item))
            while len(running) > ahead():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
