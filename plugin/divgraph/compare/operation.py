"""A comparison from start to end: read the problem once, and run each method on it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from divgraph.base.progress import Progress, silent
from divgraph.compare import report
from divgraph.compare.markup import Html
from divgraph.compare.options import CompareOptions
from divgraph.compare.trials import Bench, tracked
from divgraph.errors import InputError
from divgraph.rank.candidates import Candidates
from divgraph.rank.graph import Graph
from divgraph.rank.live import LiveGraph
from divgraph.rank.pools import pools
from divgraph.rank.problem import problem_of
from divgraph.store.runner import Database


def compare(
    database: Database, options: CompareOptions, progress: Progress = silent
) -> pd.DataFrame:
    """A row for each method. One that cannot take the input says why in `refused`."""
    table, page = database.read(
        lambda runner: _compare_on(LiveGraph(runner, options), options, progress)
    )
    if options.report is not None:
        Path(options.report).expanduser().write_text(page, encoding="utf-8")
    return table


def _compare_on(
    graph: Graph, options: CompareOptions, progress: Progress
) -> tuple[pd.DataFrame, Html]:
    methods = options.compared()
    selections = [options.for_method(method) for method in methods]
    read = problem_of(graph, _only_pool(graph, options), options, selections)
    problem, ids, *_ = read.with_similarity(graph)
    values = None
    if options.coverage is not None:
        values = graph.values(ids[: problem.candidates], options.coverage)
    if not problem.candidates:
        table = _table({method: {"picks": 0} for method in methods}, options)
        return table, report.without_candidates(options)
    bench = Bench(problem, options, values)
    trials = [bench.trial(method) for method in tracked(methods, "Running methods", progress)]
    rows = {trial.method: bench.row(trial) for trial in trials}
    if options.report is None:
        return _table(rows, options), Html()

    def properties(positions: list[int]) -> list[Mapping[str, Any]]:
        details = graph.details(ids[positions].tolist(), None)
        return [details[id][1] if id in details else {} for id in ids[positions].tolist()]

    return _table(rows, options), report.page(bench, trials, properties, progress)


def _only_pool(graph: Graph, options: CompareOptions) -> Candidates:
    """All methods must pick from the same candidates, so the pool cannot grow with a list."""
    growing = pools(graph, options)
    pool, wanted = next(growing), options.selection.k + options.selection.offset
    if len(pool) < wanted and next(growing, None) is not None:
        raise InputError(
            f"k + offset is {wanted:,}, but the pool holds {len(pool):,} of the matches. "
            "Give a larger pool, or lower k."
        )
    return pool


def _table(rows: Mapping[str, Mapping[str, Any]], options: CompareOptions) -> pd.DataFrame:
    types = {"picks": "Int64", "score_kept": float, "density": float, "reach": float}
    if options.coverage is not None:
        types |= {"distinct": "Int64", "coverage": float}
    types |= {"seconds": float, "refused": "string"}
    index = pd.Index(list(rows), name="method")
    return pd.DataFrame(list(rows.values()), index, list(types)).astype(types)
