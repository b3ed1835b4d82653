"""`divgraph compare`."""

from typing import TYPE_CHECKING, Any

from divgraph.cli.app import app, messages, progress_bars, results, with_options
from divgraph.cli.output import Format, FormatFlag, print_rows
from divgraph.compare.options import CompareOptions
from divgraph.local.discovery import find_connection
from divgraph.results.tables import shown

if TYPE_CHECKING:
    import pandas as pd


@app.command()
@with_options(CompareOptions)
def compare(format: FormatFlag = Format.TABLE, **options: Any) -> None:
    """Print the methods side by side on one query: score kept, density, reach and time."""
    checked = CompareOptions.of(options)
    connection = find_connection()
    from divgraph.compare import operation

    with connection.open() as database, progress_bars() as progress:
        table = operation.compare(database, checked, progress)
    if format is Format.TABLE:
        _print_for_reading(table, checked.selection.k)
    else:
        print_rows(_rows(table), format)
    if checked.report is not None:
        messages.print(f"Wrote {shown(checked.report)}", soft_wrap=True)


def _print_for_reading(table: "pd.DataFrame", k: int) -> None:
    """Only the columns that say something, so that the table fits a terminal."""
    refusals = table.pop("refused").dropna()
    if (table["picks"] == k).all():
        del table["picks"]
    print_rows(_rows(table.dropna(axis="columns", how="all").round(4)), Format.TABLE)
    for method, reason in refusals.items():
        results.print(f"{method} refused: {shown(reason)}")


def _rows(table: "pd.DataFrame") -> list[dict[str, Any]]:
    cells = table.reset_index().astype(object)
    return list(cells.where(cells.notna(), None).to_dict("records"))
