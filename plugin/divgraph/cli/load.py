"""`divgraph load`: a command for each format of `divgraph_loaders`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from divgraph.cli.app import Command, app, progress_bars, results, with_options
from divgraph.local.discovery import find_connection
from divgraph.results.tables import shown, table

Paths = Annotated[list[Path] | None, typer.Argument(help="Files, compressed or not.")]


# The formats' commands are made only when they are wanted, to keep `divgraph --help` quick.
@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def load(context: typer.Context) -> None:
    """Load films, papers, an edge list, a taxonomy or documents."""
    from divgraph_loaders import formats

    commands = typer.Typer(
        help=load.__doc__,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in formats.names():
        reader = formats.find(name)
        command = with_options(reader.Options, without=("topics",))(_command(name))
        commands.command(name, help=reader.__doc__)(command)
    commands(context.args, prog_name="divgraph load")


def _command(format: Any) -> Command:
    def run(paths: Paths = None, **options: Any) -> None:
        import divgraph_loaders

        connection = find_connection()
        with connection.driver() as driver, progress_bars() as progress:
            summary = divgraph_loaders.load(
                driver,
                format,
                *(paths or ()),
                database=connection.database,
                progress=progress,
                **options,
            )
        stored = summary.nodes | summary.relationships
        results.print(table(["Stored", "Count"], stored.items()))
        if summary.skipped:
            results.print(table(["Skipped", "Count"], summary.skipped.items()))
        if not summary.new:
            results.print("All of these were in the database already.")
        if summary.example:
            results.print(f"Try: {shown(summary.example)}", soft_wrap=True)

    return run
