"""The body of `divgraph.version`."""

import platform
from collections.abc import Iterator

import divgraph
from divgraph.store.runner import Database


def version(database: Database) -> Iterator[dict[str, str]]:
    yield {"version": divgraph.__version__, "python": platform.python_version()}
