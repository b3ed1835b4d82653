"""The requests of a command: from a JSON Lines file, or from the rows of a query."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from divgraph.errors import InputError

if TYPE_CHECKING:
    from divgraph.store.runner import Database

FileArgument = Annotated[
    Path | None, typer.Argument(help="JSON Lines: a map of options for each request.")
]
EachFlag = Annotated[
    str | None, typer.Option(help="In place of a file: Cypher whose columns are options.")
]


def check_one_source(file: Path | None, each: str | None) -> None:
    if (file is None) == (each is None):
        raise InputError("Give either a file of requests or --each.")


def read_requests(database: "Database", file: Path | None, each: str | None) -> list[Any]:
    from divgraph.store.query_text import rows_as_maps

    if file is None:
        return database.read(lambda runner: rows_as_maps(runner, "--each", str(each)))
    requests = []
    for number, line in enumerate(file.read_bytes().splitlines(), start=1):
        try:
            if line.strip():
                requests.append(json.loads(line.decode("utf-8-sig")))
        except ValueError as error:
            raise InputError(f"{file}, line {number}, is not JSON in UTF-8: {error}.") from None
    return requests
