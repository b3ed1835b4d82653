"""Many rankings at once, in batches of one transaction each."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from divgraph.cluster import spread
from divgraph.core.ranking import Ranking
from divgraph.errors import InputError
from divgraph.options import MAP
from divgraph.progress import Progress, silent
from divgraph.rank.operation import rank_in
from divgraph.rank.options import RankOptions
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
    numbered = list(enumerate(checked, start=1))
    batches = (numbered[start : start + BATCH] for start in range(0, len(numbered), BATCH))
    done = 0
    task = partial(_rank_batch, common, skip_stored)
    for results in spread(database, task, batches, client, THREADS):
        done += len(results)
        progress("Ranking", done, len(numbered))
        yield from results


def _checked(requests: Iterable[Request], common: Request) -> list[Request]:
    """All the requests, so that a bad option stops the run before anything is written."""
    checked: list[Request] = []
    names = set()
    for number, request in enumerate(requests, start=1):
        with _naming(number):
            checked.append(_portable(MAP.check("A request", request)))
            name = RankOptions.of({**common, **checked[-1]}).write
            if name is not None and name in names:
                raise InputError(f"An earlier request writes {name!r} too.")
            names.add(name)
    return checked


def _rank_batch(
    common: Request, skip_stored: bool, database: Database, batch: list[tuple[int, Request]]
) -> list[Ranking | None]:
    requests = {number: RankOptions.of({**common, **request}) for number, request in batch}
    names = [options.write for options in requests.values() if options.write is not None]

    def work(runner: Runner) -> list[Ranking | None]:
        skipped = rankings.names(runner, names) if skip_stored else []
        results = []
        for number, options in requests.items():
            with _naming(number):
                results.append(None if options.write in skipped else rank_in(runner, options))
        return results

    return database.write(work, RANKING) if names else database.read(work)


@contextmanager
def _naming(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Request {number:,}: {error}") from error


def _portable(value: Any) -> Any:
    """The value without nodes' properties or iterators, fit to be read twice and sent away."""
    if hasattr(value, "element_id"):
        return NodeRef(value.element_id)
    if isinstance(value, Mapping):
        return {_portable(key): _portable(each) for key, each in value.items()}
    if isinstance(value, list | Iterator):
        return [_portable(each) for each in value]
    return value
