"""`divgraph plugin`: the procedures, in a user's own server."""

from pathlib import Path
from typing import Annotated

import typer

from divgraph.cli.app import app, progress_bars
from divgraph.store.schema import schema_statements

plugin = typer.Typer(help="Add the Cypher procedures to your own Neo4j.", no_args_is_help=True)
app.add_typer(plugin, name="plugin")

Home = Annotated[
    Path,
    typer.Option(help="The server's folder. For Debian and RPM: /var/lib/neo4j.", metavar="DIR"),
]


@plugin.command()
def install(
    neo4j_home: Home,
    user: Annotated[
        str | None,
        typer.Option(help="Who runs the server.", show_default="the owner of its data folder"),
    ] = None,
) -> None:
    """Install the procedures in Neo4j 5.26 or later. They will run on this Python."""
    from divgraph.jar.install import install

    with progress_bars() as progress:
        written = install(neo4j_home, user, progress)
    for path in written:
        print(f"Wrote {path}")
    print("\nRestart Neo4j, then check with: CALL divgraph.version()")
    print("Before a procedure stores anything, run this once in each database:\n")
    for statement in schema_statements():
        print(f"{statement};")


@plugin.command()
def uninstall(neo4j_home: Home) -> None:
    """Remove what install wrote. Stored rankings and models stay."""
    from divgraph.jar.install import uninstall

    removed = uninstall(neo4j_home)
    for path in removed:
        print(f"Removed {path}")
    print("Restart Neo4j to unload the procedures." if removed else "The plugin is not installed.")
