"""Many rankings at once, in batches of one transaction each."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from divgraph.base.progress import Progress, silent
from divgraph.errors import DivGraphError, InputError
from divgraph.rank.operation import rank_in
from divgraph.rank.options import RankOptions
from divgraph.rank.requests import Batch, Request, checked, in_batches, naming, portable
from divgraph.results.ranking import Ranking
from divgraph.store import rankings
from divgraph.store.ownership import RANKING
from divgraph.store.runner import Database, Runner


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
    common = portable(common)
    requests = checked(requests, partial(_check, common, set()))
    task = partial(_rank_batch, common, skip_stored)
    failure: DivGraphError | None = None
    done: list[list[int]] = []  # The first and the last request of each stretch that succeeded.
    has_stored = False
    for outcome in in_batches(database, task, requests, client):
        if isinstance(outcome, DivGraphError):
            failure = failure or outcome
            continue
        has_stored |= outcome.has_stored
        if done and done[-1][1] + 1 == outcome.first:
            done[-1][1] = outcome.last
        else:
            done.append([outcome.first, outcome.last])
        if failure is None:
            progress("Ranking", outcome.last, len(requests))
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


def _check(common: Request, written: set[str], request: Request) -> None:
    name = RankOptions.of(common, request).storage.write
    if name in written:
        raise InputError(f"An earlier request writes {name!r} too.")
    if name is not None:
        written.add(name)


def _rank_batch(common: Request, skip_stored: bool, database: Database, batch: Batch) -> _Outcome:
    requests = {number: RankOptions.of(common, request) for number, request in batch}
    names = [
        options.storage.write for options in requests.values() if options.storage.write is not None
    ]

    def work(runner: Runner) -> list[Ranking | None]:
        skipped = rankings.names(runner, names) if skip_stored else []
        results = []
        for number, options in requests.items():
            with naming(number):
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
