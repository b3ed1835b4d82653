"""A comparison over many requests: each is read once for all methods, and the rows are averaged."""

from collections.abc import Iterable, Sequence
from functools import partial
from time import thread_time

import pandas as pd

from divgraph.base.progress import Progress, silent
from divgraph.compare import report
from divgraph.compare.averages import Averages, Row
from divgraph.compare.options import CompareOptions, Variant
from divgraph.compare.table import table_of
from divgraph.compare.trials import Bench
from divgraph.errors import DivGraphError, InputError
from divgraph.rank.live import LiveGraph
from divgraph.rank.requests import Batch, Request, checked, in_batches, naming, portable
from divgraph.store.runner import Database, Runner

STEP = "Comparing"

Outcome = tuple[int, Variant, Row, list[int]]  # A request's number, and a list's row and node ids.


def compare_many(
    database: Database, requests: Iterable[Request], common: Request, progress: Progress = silent
) -> pd.DataFrame:
    """A row of means for each method. One that refuses any request has none, and says why."""
    common = CompareOptions.checked(portable(common))
    requests = checked(requests, partial(_check, common))
    if not requests:
        raise InputError("There are no requests, so there is nothing to average.")
    # The options that shape the table are the same for all requests.
    options = CompareOptions.of(common, requests[0])
    in_table = options.variants()
    charted = [] if options.report is None else report.charted_variants(options)
    averages = {variant: Averages() for variant in (*in_table, *charted)}

    progress(STEP, 0, len(requests))
    failure = None
    for outcomes in in_batches(database, partial(_run_batch, common, [*averages]), requests):
        if isinstance(outcomes, DivGraphError):
            failure = failure or outcomes
        elif failure is None:
            for number, variant, row, listed in outcomes:
                averages[variant].add(number, row, listed)
            progress(STEP, number, len(requests))
    if failure is not None:
        raise failure

    rows = {variant: each.row() for variant, each in averages.items()}
    if options.report is not None:
        report.save(report.page_of_means(options, common, len(requests), rows), options.report)
    judged = any(each.get("relevant") is not None for each in (common, *requests))
    return table_of({each: rows[each] for each in in_table}, options, judged=judged, averaged=True)


def _check(common: Request, request: Request) -> None:
    options = CompareOptions.of(common, request)
    shaping = ["methods", "coverage", "report"]
    if options.diversities or isinstance(common.get("diversity"), tuple):
        shaping.append("diversity")
    for name in shaping:
        if name in request:
            what = "A list of diversities" if name == "diversity" else name
            raise InputError(f"{what} is for the whole comparison, so no request may set it.")


def _run_batch(
    common: Request, variants: Sequence[Variant], database: Database, batch: Batch
) -> list[Outcome]:
    def work(runner: Runner) -> list[Outcome]:
        outcomes = []
        for number, request in batch:
            with naming(number):
                options = CompareOptions.of(common, request)
                # The time on the wall would count the work of the other threads.
                bench = Bench(LiveGraph(runner, options), options, clock=thread_time)
                for variant in variants:
                    trial = bench.trial(variant)
                    # The ids outlive the transaction, but only to be counted.
                    outcomes.append((number, variant, bench.row(trial), bench.listed(trial)))
        return outcomes

    return database.read(work)
