"""`divgraph db`: the local server."""

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from divgraph.cli.app import app, messages, progress_bars
from divgraph.connection import Connection
from divgraph.errors import DivGraphError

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
    """Start the local server. The first start downloads Neo4j."""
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
    """Say where the local server is. Exits with 1 if it is not running."""
    server = _server()
    _describe(server, _running(server))


@db.command()
def env() -> None:
    """Print the NEO4J_* lines of the local server, with its password."""
    for name, value in _running(_server()).environment().items():
        print(f"{name}={shlex.quote(value)}")


def _server(heap: str | None = None) -> "LocalServer":
    from divgraph.local.server import LocalServer

    return LocalServer(heap=heap)


def _running(server: "LocalServer") -> Connection:
    if connection := server.status():
        return connection
    raise DivGraphError("The local server is not running. Start it with: divgraph db start")


def _describe(server: "LocalServer", connection: Connection) -> None:
    print(f"Running   {connection.uri}")
    print(f"Browser   {connection.browser}")
    print(f"Log in    as {connection.username}; `divgraph db env` prints the password")
    print(f"Data      {server.home}")
