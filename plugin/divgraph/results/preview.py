"""A ranking as a table, for a terminal or a notebook."""

import html
import io
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Console, Group
from rich.text import Text

from divgraph.results.ranking import EXPLAINED, Ranking, field_columns, property_columns
from divgraph.results.tables import shown, table

SHOWN_PICKS = 50
SHOWN_PROPERTIES = 4
SHOWN_CHARACTERS = 40


def as_rich(ranking: Ranking) -> Group:
    return Group(table(*_columns_and_rows(ranking)), Text(_summary(ranking), style="dim"))


def as_text(ranking: Ranking) -> str:
    text = io.StringIO()
    Console(file=text, width=120, color_system=None, force_jupyter=False).print(as_rich(ranking))
    return "\n".join(map(str.rstrip, text.getvalue().splitlines()))


def as_html(ranking: Ranking) -> str:
    def row(tag: str, cells: Sequence[Any]) -> str:
        escaped = (f"<{tag}>{html.escape(shown(cell))}</{tag}>" for cell in cells)
        return f"<tr>{''.join(escaped)}</tr>"

    names, rows = _columns_and_rows(ranking)
    body = "".join(row("td", cells) for cells in rows)
    return (
        f"<table><thead>{row('th', names)}</thead><tbody>{body}</tbody></table>"
        f"<p>{_summary(ranking)}</p>"
    )


def _columns_and_rows(ranking: Ranking) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The first picks, with the properties that best tell a reader which node each is."""
    picks = ranking[:SHOWN_PICKS]
    columns, properties = field_columns(picks), property_columns(picks)
    columns = {name: values for name, values in columns.items() if name not in EXPLAINED}
    if properties:
        columns.pop("element_id", None)
    keys = sorted(properties, key=lambda key: key not in ("name", "title"))
    columns |= {key: properties[key] for key in keys[:SHOWN_PROPERTIES]}
    cells = ([_brief(value) for value in column] for column in columns.values())
    return list(columns), list(zip(*cells, strict=True))


def _summary(ranking: Ranking) -> str:
    cut = f" (the first {SHOWN_PICKS} are shown)" if len(ranking) > SHOWN_PICKS else ""
    metrics = asdict(ranking.metrics).items()
    known = (
        f"{name}{':' * (name == 'short')} {shown(value)}"
        for name, value in metrics
        if value is not None
    )
    return f"picks {len(ranking):,}{cut}, {', '.join(known)}"


def _brief(value: Any) -> Any:
    text = shown(value)
    return value if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 1] + "…"
