"""Many rankings at once, in batches of one transaction each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from divgraph.base.batching import batched
from divgraph.base.kinds import MAP, brief, is_list
from divgraph.base.progress import Progress, silent
from divgraph.cluster import run_batches
from divgraph.errors import DivGraphError, InputError
from divgraph.rank.operation import rank_in
from divgraph.rank.options import RankOptions
from divgraph.results.ranking import Ranking
from divgraph.store import rankings
from divgraph.store.ownership import RANKING
from divgraph.store.runner import Database, NodeRef, Runner

BATCH = 20
THREADS = 3

Request = Mapping[str, Any]


def rank_many(
    database: Database,
    requests: Iterable[Request],
    common: Request,
    *,
    client: Any = None,
    skip_stored: bool = False,
    progress: Progress = silent,
) -> Iterator[Ranking | None]:
    """A ranking for each request in turn, or None for one that is skipped."""
    common = _portable(common)
    checked = _checked(requests, common)
    task = partial(_rank_batch, common, skip_stored)
    batches = batched(enumerate(checked, start=1), BATCH)
    failure: DivGraphError | None = None
    done: list[list[int]] = []  # The first and the last request of each stretch that succeeded.
    has_stored = False
    for outcome in run_batches(database, task, batches, client, THREADS, catch=DivGraphError):
        if isinstance(outcome, DivGraphError):
            failure = failure or outcome
            continue
        has_stored |= outcome.has_stored
        if done and done[-1][1] + 1 == outcome.first:
            done[-1][1] = outcome.last
        else:
            done.append([outcome.first, outcome.last])
        if failure is None:
            progress("Ranking", outcome.last, len(checked))
            yield from outcome.rankings
    if failure is None:
        return
    if not has_stored:
        raise failure
    # No InputError, which promises that nothing has been written.
    stretches = " and ".join(f"{first:,} to {last:,}" for first, last in done)
    raise DivGraphError(
        f"{failure}\nThe lists of requests {stretches} are stored. "
        "To go on from there, run again with skip_stored."
    ) from failure


class _Outcome(NamedTuple):
    """What became of the requests from `first` to `last`."""

    first: int
    last: int
    rankings: Sequence[Ranking | None]
    has_stored: bool


def _checked(requests: Iterable[Request], common: Request) -> list[Request]:
    """All the requests, so that a bad option stops the run before anything is written."""
    if not is_list(requests):
        raise InputError(f"requests must be a list of maps of options, not {brief(requests)}.")
    checked: list[Request] = []
    names = set()
    for number, request in enumerate(requests, start=1):
        with _naming(number):
            checked.append(_portable(MAP.check("A request", request)))
            name = RankOptions.of(common, checked[-1]).storage.write
            if name is not None and name in names:
                raise InputError(f"An earlier request writes {name!r} too.")
            names.add(name)
    return checked


def _rank_batch(
    common: Request, skip_stored: bool, database: Database, batch: list[tuple[int, Request]]
) -> _Outcome:
    requests = {number: RankOptions.of(common, request) for number, request in batch}
    names = [
        options.storage.write for options in requests.values() if options.storage.write is not None
    ]

    def work(runner: Runner) -> list[Ranking | None]:
        skipped = rankings.names(runner, names) if skip_stored else []
        results = []
        for number, options in requests.items():
            with _naming(number):
                results.append(
                    None if options.storage.write in skipped else rank_in(runner, options)
                )
        return results

    results = database.write(work, RANKING) if names else database.read(work)
    has_stored = any(
        options.storage.write is not None and result is not None
        for options, result in zip(requests.values(), results, strict=True)
    )
    return _Outcome(batch[0][0], batch[-1][0], results, has_stored)


@contextmanager
def _naming(number: int) -> Iterator[None]:
    try:
        yield
    except DivGraphError as error:
        raise type(error)(f"Request {number:,}: {error}") from error


def _portable(value: Any) -> Any:
    """The value without nodes' properties or iterators, fit to be read twice and sent away."""
    if hasattr(value, "element_id"):
        return NodeRef(value.element_id)
    if isinstance(value, Mapping):
        return {_portable(key): _portable(each) for key, each in value.items()}
    if isinstance(value, list | Iterator):
        return [_portable(each) for each in value]
    return value
