"""A comparison from start to end: read the problem once, and run each method on it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from divgraph.base.progress import Progress, silent
from divgraph.compare import report
from divgraph.compare.markup import Html
from divgraph.compare.options import CompareOptions
from divgraph.compare.table import table_of
from divgraph.compare.trials import Bench, tracked
from divgraph.rank.graph import Graph
from divgraph.rank.live import LiveGraph
from divgraph.store.runner import Database


def compare(
    database: Database, options: CompareOptions, progress: Progress = silent
) -> pd.DataFrame:
    """A row for each method. One that cannot take the input says why in `refused`."""
    table, page = database.read(
        lambda runner: _compare_on(LiveGraph(runner, options), options, progress)
    )
    if options.report is not None:
        report.save(page, options.report)
    return table


def _compare_on(
    graph: Graph, options: CompareOptions, progress: Progress
) -> tuple[pd.DataFrame, Html]:
    bench = Bench(graph, options)
    variants = tracked(options.variants(), "Running methods", progress)
    trials = {variant: bench.trial(variant) for variant in variants}
    rows = {variant: bench.row(trial) for variant, trial in trials.items()}
    table = table_of(rows, options, judged=options.relevant is not None, averaged=False)
    if options.report is None:
        return table, Html()

    def properties(positions: list[int]) -> list[Mapping[str, Any]]:
        ids = bench.ids[positions].tolist()
        details = graph.details(ids, None)
        return [details[id][1] if id in details else {} for id in ids]

    return table, report.page(bench, trials, properties, progress)
