"""Rows of values as a terminal table, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def shown(value: Any) -> str:
    """A value as a reader wants it, with no character that could steer a terminal."""
    match value:
        case None:
            return ""
        case bool():
            return str(value)
        case int():
            return f"{value:,}" if abs(value) >= 10_000 else str(value)  # Years stay as they are.
        case float():
            return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"
        case list():
            return ", ".join(map(shown, value))
        case tuple() if type(value) is tuple:  # The driver's points and durations are one value.
            return shown(list(value))
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(value))


def table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> Table:
    rows = list(rows)
    heading = Text(shown(title), style="bold") if title else None
    drawn = Table(title=heading, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False)
    for position, name in enumerate(columns):
        numeric = all(isinstance(row[position], int | float | None) for row in rows)
        drawn.add_column(Text(shown(name)), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(shown(value)) for value in row))
    return drawn
