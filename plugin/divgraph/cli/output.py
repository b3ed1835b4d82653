"""Results on standard output, as a table, JSON or CSV."""

import csv
import json
import sys
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

from divgraph.cli.app import results
from divgraph.results.plain import plain
from divgraph.results.tables import shown, table


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


FormatFlag = Annotated[Format, typer.Option("--format", help="How to print the result.")]


def print_json(value: Any, indent: int | None = 2) -> None:
    # Escaped down to ASCII, no text can steer a terminal or fall foul of its encoding.
    print(json.dumps(plain(value), indent=indent))


def print_rows(rows: Sequence[Mapping[str, Any]], format: Format) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    values = [[row.get(name) for name in columns] for row in rows]
    match format:
        case Format.JSON:
            print_json(rows)
        case Format.CSV:
            writer = csv.writer(sys.stdout)
            writer.writerow(map(_cell, columns))
            writer.writerows(map(_cell, line) for line in values)
        case Format.TABLE:
            results.print(table(columns, values))


def _cell(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and sys.stdout.isatty():
        value = shown(value)
    # A spreadsheet would run such text as a formula.
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return value
