"""The `divgraph` command. Each module here adds its commands to `divgraph.cli.app.app`."""

import logging
import pkgutil
import sys
from importlib import import_module

from divgraph.errors import DivGraphError
from divgraph.results.tables import shown


def main() -> None:
    from divgraph.cli.app import app, messages

    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    # On Windows a pipe has a code page that lacks most scripts, and would double CSV's line ends.
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    # Or Python would print each of the driver's retries ahead of the one message that counts.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    try:
        app(prog_name="divgraph")
    except (DivGraphError, OSError) as error:
        lines = map(shown, f"Error: {error}".split("\n"))
        messages.print(*lines, sep="\n", style="red", soft_wrap=True)
        raise SystemExit(1) from None
