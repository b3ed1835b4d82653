"""Requests: many maps of options, which are all checked first and then run in batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from divgraph.base.batching import batched
from divgraph.base.kinds import MAP, brief, is_list
from divgraph.cluster import run_batches
from divgraph.errors import DivGraphError, InputError
from divgraph.store.runner import Database, NodeRef

BATCH = 20
THREADS = 3

Request = Mapping[str, Any]
Batch = list[tuple[int, Request]]  # Each request with its number, from 1.
Result = TypeVar("Result")


def checked(requests: Iterable[Request], check: Callable[[Request], None]) -> list[Request]:
    """All the requests, so that a bad option stops the run before it starts."""
    if not is_list(requests):
        raise InputError(f"requests must be a list of maps of options, not {brief(requests)}.")
    passed: list[Request] = []
    for number, request in enumerate(requests, start=1):
        with naming(number):
            passed.append(portable(MAP.check("A request", request)))
            check(passed[-1])
    return passed


def in_batches(
    database: Database,
    task: Callable[[Database, Batch], Result],
    requests: Sequence[Request],
    client: Any = None,
) -> Iterator[Result | DivGraphError]:
    """Each batch's result or error, in order. No batch is started after an error."""
    batches = batched(enumerate(requests, start=1), BATCH)
    return run_batches(database, task, batches, client, THREADS, catch=DivGraphError)


@contextmanager
def naming(number: int) -> Iterator[None]:
    try:
        yield
    except DivGraphError as error:
        raise type(error)(f"Request {number:,}: {error}") from error


def portable(value: Any) -> Any:
    """The value without nodes' properties or iterators, fit to be read twice and sent away."""
    if hasattr(value, "element_id"):
        return NodeRef(value.element_id)
    if isinstance(value, Mapping):
        return {portable(key): portable(each) for key, each in value.items()}
    if isinstance(value, list | Iterator):
        return [portable(each) for each in value]
    return value
