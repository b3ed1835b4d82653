"""What a ranking returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Pick:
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
    candidates: int
    linked: int | None
    score_kept: float | None
    density: float | None
    reach: float | None
    top_density: float | None
    top_reach: float | None


@dataclass(frozen=True)
class Ranking(Sequence[Pick]):
    picks: tuple[Pick, ...]
    metrics: Metrics
