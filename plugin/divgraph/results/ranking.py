"""What a ranking returns."""

import html
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, overload

from rich.console import Console, Group
from rich.text import Text

from divgraph.results.plain import plain
from divgraph.results.tables import shown, table

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_PICKS = 50
_SHOWN_PROPERTIES = 4
_SHOWN_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Pick:
    """`covers` counts the candidates that are linked to this pick and to no earlier one."""

    rank: int
    score: float
    gain: float
    covers: int | None
    covered: tuple[Any, ...] | None = None  # Positions from arrays, element ids from a database.
    index: int | None = None
    element_id: str | None = None
    properties: Mapping[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Metrics:
    """How a list compares with the plain top k. What does not apply is None."""

    candidates: int
    linked: int | None
    score_kept: float | None
    density: float | None
    reach: float | None
    top_density: float | None
    top_reach: float | None


@dataclass(frozen=True, repr=False)
class Ranking(Sequence[Pick]):
    """The picks, in the order in which they were made."""

    picks: tuple[Pick, ...]
    metrics: Metrics

    @overload
    def __getitem__(self, at: int) -> Pick: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[Pick, ...]: ...
    def __getitem__(self, at: int | slice) -> Pick | tuple[Pick, ...]:
        return self.picks[at]

    def __iter__(self) -> Iterator[Pick]:
        return iter(self.picks)

    def __len__(self) -> int:
        return len(self.picks)

    @property
    def indices(self) -> list[int]:
        """The positions of the picks in the caller's arrays."""
        return [pick.index for pick in self.picks if pick.index is not None]

    def to_dicts(self) -> list[dict[str, Any]]:
        """A row for each pick, fit for JSON. A property named like a field gets `node.` first."""
        columns = plain(self._fields() | self._properties())
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_pandas(self) -> "pd.DataFrame":
        """The same rows as a DataFrame, with the values as the driver gives them."""
        import pandas as pd

        return pd.DataFrame(self._fields() | self._properties())

    def __repr__(self) -> str:
        text = io.StringIO()
        console = Console(file=text, width=120, color_system=None, force_jupyter=False)
        console.print(self)
        return "\n".join(map(str.rstrip, text.getvalue().splitlines()))

    def __rich__(self) -> Group:
        return Group(table(*self._preview()), Text(self._summary(), style="dim"))

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[Any]) -> str:
            escaped = (f"<{tag}>{html.escape(shown(cell))}</{tag}>" for cell in cells)
            return f"<tr>{''.join(escaped)}</tr>"

        names, rows = self._preview()
        body = "".join(row("td", cells) for cells in rows)
        return (
            f"<table><thead>{row('th', names)}</thead><tbody>{body}</tbody></table>"
            f"<p>{self._summary()}</p>"
        )

    def _fields(self) -> dict[str, list[Any]]:
        stored = any(pick.element_id is not None for pick in self)
        names = ["rank", "element_id" if stored else "index", "score", "gain", "covers"]
        if any(pick.covered is not None for pick in self):
            names.append("covered")
        return {name: [getattr(pick, name) for pick in self] for name in names}

    def _properties(self) -> dict[str, list[Any]]:
        maps = [pick.properties or {} for pick in self]
        keys = dict.fromkeys(key for each in maps for key in each)
        return {
            f"node.{key}" if key in Pick.__slots__ else key: [each.get(key) for each in maps]
            for key in keys
        }

    def _preview(self) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The first picks, with the properties that best tell a reader which node each is."""
        head = Ranking(self.picks[:_SHOWN_PICKS], self.metrics)
        columns, properties = head._fields(), head._properties()
        if properties:
            columns.pop("element_id", None)
        keys = sorted(properties, key=lambda key: key not in ("name", "title"))
        columns |= {key: properties[key] for key in keys[:_SHOWN_PROPERTIES]}
        columns.pop("covered", None)
        cells = ([_brief(value) for value in column] for column in columns.values())
        return list(columns), list(zip(*cells, strict=True))

    def _summary(self) -> str:
        cut = f" (the first {_SHOWN_PICKS} are shown)" if len(self) > _SHOWN_PICKS else ""
        metrics = asdict(self.metrics).items()
        known = (f"{name} {shown(value)}" for name, value in metrics if value is not None)
        return f"picks {len(self):,}{cut}, {', '.join(known)}"


def _brief(value: Any) -> Any:
    text = shown(value)
    return value if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
