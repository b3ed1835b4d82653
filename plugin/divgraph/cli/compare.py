"""`divgraph compare`."""

import math
from typing import TYPE_CHECKING, Any

from divgraph.cli.app import app, messages, progress_bars, results, with_options
from divgraph.cli.output import Format, FormatFlag, print_rows
from divgraph.cli.requests import EachFlag, FileArgument, check_one_source, read_requests
from divgraph.compare.options import CompareOptions
from divgraph.compare.relevant import TRUTH_MEASURES
from divgraph.core.options import SelectOptions
from divgraph.local.discovery import find_connection
from divgraph.results.tables import shown

if TYPE_CHECKING:
    import pandas as pd

COLUMN_GAP = 3


@app.command()
@with_options(CompareOptions)
def compare(
    file: FileArgument = None,
    each: EachFlag = None,
    format: FormatFlag = Format.TABLE,
    **options: Any,
) -> None:
    """Print the methods side by side, on one query or averaged over many requests.

    A request's `relevant` nodes are hidden from the methods, and give ndcg, recall and complete.
    To choose a diversity, give several: --diversity 0.25,0.5,0.75.
    """
    one = CompareOptions.of(options) if file is None and each is None else None
    if one is None:
        check_one_source(file, each)
    connection = find_connection()
    from divgraph.compare import many, operation

    with connection.open() as database, progress_bars() as progress:
        if one is None:
            requests = read_requests(database, file, each)
            table = many.compare_many(database, requests, options, progress)
        else:
            table = operation.compare(database, one, progress)
    if format is Format.TABLE:
        _print_for_reading(table, options.get("k", SelectOptions().k))
    else:
        print_rows(_rows(table), format)
    if "report" in options:
        messages.print(f"Wrote {shown(options['report'])}", soft_wrap=True)


def _print_for_reading(table: "pd.DataFrame", k: int) -> None:
    """Only the columns that say something, so that the table fits a terminal."""
    refusals = table.pop("refused").dropna()
    if (table["picks"] == k).all():
        del table["picks"]
    judged = table.pop("judged").fillna(0).max() if "judged" in table else 0
    truth = table[[]].assign(
        **{name: _pop_interval(table, name) for name in TRUTH_MEASURES if judged}
    )
    _print_in_parts(table.dropna(axis="columns", how="all").round(4))
    if judged:
        results.print(f"\nRequests with relevant nodes: {judged:,}. Means, with 95% intervals:")
        _print_in_parts(truth)
    # Over several diversities, a method mostly has one reason.
    for method, reason in dict.fromkeys(
        zip(refusals.index.get_level_values("method"), refusals, strict=True)
    ):
        results.print(f"{method} refused: {shown(reason)}")


def _print_in_parts(table: "pd.DataFrame") -> None:
    """As many columns at a time as fit the terminal, so that no cell wraps."""
    rows = _rows(table)
    widths = {
        name: max(len(name), *(len(str(row[name])) for row in rows)) + COLUMN_GAP
        for name in rows[0]
    }
    room = results.width - sum(widths[str(name)] for name in table.index.names)
    parts: list[list[str]] = [[]]
    for name in table.columns:
        if parts[-1] and sum(widths[each] for each in (*parts[-1], name)) > room:
            parts.append([])
        parts[-1].append(name)
    for number, part in enumerate(parts):
        if number:
            results.print()
        print_rows(_rows(table[part]), Format.TABLE)


def _pop_interval(table: "pd.DataFrame", name: str) -> list[str | None]:
    """Take a measure's three columns out of the table, as one of text."""
    columns = (table.pop(name + end) for end in ("", "_low", "_high"))
    return [
        None if math.isnan(mean) else f"{mean:.3f} {low:.2f}-{high:.2f}"
        for mean, low, high in zip(*columns, strict=True)
    ]


def _rows(table: "pd.DataFrame") -> list[dict[str, Any]]:
    cells = table.reset_index().astype(object)
    return list(cells.where(cells.notna(), None).to_dict("records"))
