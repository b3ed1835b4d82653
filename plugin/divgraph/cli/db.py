"""`divgraph db`: the local server."""

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from divgraph.cli.app import app, messages, progress_bars
from divgraph.errors import DivGraphError
from divgraph.local.disk import is_full
from divgraph.store.connection import Connection

if TYPE_CHECKING:
    from divgraph.local.server import LocalServer

db = typer.Typer(help="Run a private Neo4j on this machine.", no_args_is_help=True)
app.add_typer(db, name="db")


@db.command()
def start(
    heap: Annotated[
        str | None,
        typer.Option(help="Java's heap, such as 4g.", show_default="a quarter of the memory"),
    ] = None,
) -> None:
    """Start the local server, or recover a failed one. The first start downloads Neo4j."""
    server = _server(heap)
    if heap and server.status():
        raise DivGraphError("--heap needs a new start. First run: divgraph db stop")
    with progress_bars() as progress:
        connection = server.start(progress)
    _describe(server, connection)


@db.command()
def stop() -> None:
    """Stop the local server. Its data stays."""
    messages.print("Stopped." if _server().stop() else "The local server was not running.")


@db.command()
def status() -> None:
    """Say where the local server is. Exits with 1 if it is not running, or has failed."""
    server = _server()
    _describe(server, server.check())


@db.command()
def env() -> None:
    """Print the NEO4J_* lines of the local server, with its password."""
    for name, value in _server().check().environment().items():
        print(f"{name}={shlex.quote(value)}")


@db.command()
def reset_password() -> None:
    """Replace a lost password with a new random one, and restart the server. Its data stays."""
    server = _server()
    with progress_bars() as progress:
        connection = server.reset_password(progress)
    messages.print("The user neo4j has a new password. The old one no longer works.")
    _describe(server, connection)


def _server(heap: str | None = None) -> "LocalServer":
    from divgraph.local.server import LocalServer

    return LocalServer(heap=heap)


def _describe(server: "LocalServer", connection: Connection) -> None:
    print(f"Running   {connection.uri}")
    print(f"Browser   {connection.browser}")
    print(f"Log in    as {connection.username}; `divgraph db env` prints the password")
    print(f"Data      {server.home}")
    if is_full(server.home):
        messages.print("Its disk is full, so the next write may fail.", style="red")
