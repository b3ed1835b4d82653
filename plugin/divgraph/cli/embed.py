"""`divgraph embed`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from divgraph.cli.app import app, progress_bars, results, with_options
from divgraph.cli.output import Format, FormatFlag, print_json, print_rows
from divgraph.embed.options import EmbedOptions
from divgraph.local.discovery import find_connection
from divgraph.results.tables import shown


@app.command()
@with_options(EmbedOptions)
def embed(
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler whose workers embed.")
    ] = None,
    format: FormatFlag = Format.TABLE,
    **options: Any,
) -> None:
    """Write a vector for each node whose text is new or changed, and index them."""
    checked = EmbedOptions.of(options)
    connection = find_connection()
    from divgraph.cluster import scheduler_client
    from divgraph.embed import operation

    with (
        connection.open() as database,
        scheduler_client(scheduler) as client,
        progress_bars() as progress,
    ):
        summary = asdict(operation.embed(database, checked, client, progress))
    if format is Format.JSON:
        print_json(summary)
        return
    if format is Format.TABLE:  # In a narrow column, these names could not be copied.
        index, model = shown(summary.pop("index")), shown(summary.pop("model"))
        results.print(f"The index {index} has the vectors of {model}.", soft_wrap=True)
    print_rows([summary], format)
