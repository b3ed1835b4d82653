"""What there is to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from divgraph.core.arrays import Describe, Floats, by_position
from divgraph.core.similarity import Similarity


@dataclass(frozen=True, eq=False)
class Problem:
    """The candidates are the positions from 0 up to `candidates`.

    The similarity may be larger: its further positions are `seen` nodes that are not candidates.
    `groups` has None, a value or a list of values for each candidate, and may go on to cover
    those further positions. `describe` names a position in messages.
    """

    candidates: int
    scores: Floats | None
    similarity: Similarity | None
    seen: Sequence[int] = ()
    groups: Sequence[Any] | None = None
    describe: Describe = by_position
