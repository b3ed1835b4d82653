"""`divgraph demo`."""

import os
import webbrowser
from importlib import import_module
from typing import Annotated

import typer

from divgraph.cli.app import app, progress_bars, results
from divgraph.cli.browser import query_link
from divgraph.errors import needs_extra

_NEXT = """\
Log in as neo4j and press the blue arrow. For the password, run: divgraph db env

Try next:
  divgraph rank --search star --index movie_text --through ACTED_IN
  divgraph compare --label Actor --through ACTED_IN --report actors.html
  the recipes in cypher/, pasted into Browser

Neo4j goes on running. To stop it: divgraph db stop"""


@app.command()
def demo(
    no_browser: Annotated[
        bool,
        typer.Option("--no-browser", help="Print the link to Neo4j Browser, but do not open it."),
    ] = False,
) -> None:
    """Load 17,000 films into the local server, and show a diverse top 10 beside the plain one."""
    with needs_extra("demo"):  # Before Neo4j is downloaded for nothing.
        import_module("bokeh_sampledata")
    import divgraph_loaders
    from divgraph.cli.demo.question import DIVERSE, GENRE, PICTURE, TOP, cast, side_by_side
    from divgraph.client import DivGraph
    from divgraph.local.server import LocalServer

    with progress_bars() as progress:
        connection = LocalServer().start(progress)
        with connection.driver() as driver:
            if not divgraph_loaders.is_loaded(driver, "films"):
                divgraph_loaders.load(driver, "films", progress=progress)
            dg = DivGraph(driver)
            progress("Ranking", 0, 1)
            table = side_by_side(cast(dg, TOP, "top"), cast(dg, DIVERSE, "gender"))
            progress("Ranking", 1, 1)

    results.print(f"\nWhich ten actors stand for {GENRE.lower()} films?", style="bold")
    results.print("An actor scores a point a film. A film is new if no actor above is in it.\n")
    results.print(table)
    link = query_link(connection, PICTURE)
    results.print("\nBoth lists are stored as RANKED relationships. Neo4j Browser draws them:")
    results.print(link, style="dim", soft_wrap=True)
    results.print(_NEXT, soft_wrap=True)
    if os.environ.get("NEO4J_URI") not in (None, "", connection.uri):
        results.print(
            "NEO4J_URI names another server. Unset it to try those commands on the films."
        )
    if not no_browser:
        webbrowser.open(link)
