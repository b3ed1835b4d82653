"""What a ranking returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

from divgraph.results.plain import plain

if TYPE_CHECKING:
    import pandas as pd

EXPLAINED = ("covered", "via", "replaces")  # The fields that `explain` fills.


@dataclass(frozen=True, slots=True)
class Pick:
    """One entry of a ranking. What does not apply is None.

    Attributes:
        rank: Its place in the list, from 1.
        score: Its own score.
        gain: What the method gained by picking it.
        covers: How many candidates are linked to it and to no earlier pick.
        covered: With `explain`, those candidates: positions in arrays, or element ids.
        index: Its position in the arrays of `select`.
        element_id: Its node in the database.
        properties: That node's properties.
        via: With `explain`, the earlier pick whose link led `evidence` to it, or else the seed
            that gave it the most score: a position in arrays, or an element id.
        replaces: With `explain`, the candidates that outscore some pick, but were left out for
            being like this one.
    """

    rank: int
    score: float
    gain: float
    covers: int | None
    covered: tuple[Any, ...] | None = None
    index: int | None = None
    element_id: str | None = None
    properties: Mapping[str, Any] | Any = None  # `Any` spares callers a check for None.
    via: Any = None
    # It depends on where the list ends, so it has no part in whether two picks are equal.
    replaces: tuple[Any, ...] | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Metrics:
    """How a list compares with the plain top k. What does not apply is None.

    Attributes:
        candidates: How many there were.
        linked: How many of them have any link.
        score_kept: The list's total score over the plain top k's.
        density: How alike the picks are: the share of their pairs that are linked, or for
            `through`, blends and vectors their mean similarity.
        reach: The share of all score that is on or next to the list.
        top_density: The density of the plain top k.
        top_reach: The reach of the plain top k.
        short: Why the list has fewer than k picks.
    """

    candidates: int
    linked: int | None
    score_kept: float | None
    density: float | None
    reach: float | None
    top_density: float | None
    top_reach: float | None
    short: str | None = None


@dataclass(frozen=True, repr=False)
class Ranking(Sequence[Pick]):
    """An immutable sequence of picks, in the order in which they were made, with `metrics`.

    Example:
        >>> ranking = divgraph.select([3, 2, 1], k=2)
        >>> ranking[0].score, ranking.metrics.candidates, ranking.to_dicts()[1]["rank"]
        (3.0, 3, 2)
    """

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
        columns = plain(field_columns(self) | property_columns(self))
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_pandas(self) -> "pd.DataFrame":
        """The same rows as a DataFrame, with the values as the driver gives them."""
        import pandas as pd

        return pd.DataFrame(field_columns(self) | property_columns(self))

    # The drawing library is imported only when something is drawn.

    def __repr__(self) -> str:
        from divgraph.results.preview import as_text

        return as_text(self)

    def __rich__(self) -> Any:
        from divgraph.results.preview import as_rich

        return as_rich(self)

    def _repr_html_(self) -> str:
        from divgraph.results.preview import as_html

        return as_html(self)


def field_columns(picks: Sequence[Pick]) -> dict[str, list[Any]]:
    stored = any(pick.element_id is not None for pick in picks)
    names = ["rank", "element_id" if stored else "index", "score", "gain", "covers"]
    names += [name for name in EXPLAINED if any(getattr(pick, name) is not None for pick in picks)]
    return {name: [getattr(pick, name) for pick in picks] for name in names}


def property_columns(picks: Sequence[Pick]) -> dict[str, list[Any]]:
    maps = [pick.properties or {} for pick in picks]
    keys = dict.fromkeys(key for each in maps for key in each)
    taken = {*Pick.__slots__} - {"via", "replaces"} | {*field_columns(picks)}
    return {
        f"node.{key}" if key in taken else key: [each.get(key) for each in maps] for key in keys
    }
