"""What there is to choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from divgraph.core.arrays import Describe, Floats, Positions, by_position
from divgraph.core.clues import Clues
from divgraph.core.similarity import Blend, Similarity


@dataclass(frozen=True, eq=False)
class Problem:
    """The candidates are the positions from 0 up to `candidates`.

    Seen nodes that are no candidates have the positions after them.
    """

    candidates: int
    scores: Floats | None  # Without them, PageRank stands in.
    similarity: Similarity | None
    seen: Sequence[int] = ()
    groups: Sequence[Any] | None = None  # None, a value or a list of values for each position.
    max_per_group: int | None = None
    direction: str | None = None  # "out" for walks that follow links only forwards.
    describe: Describe = by_position  # Names a position in messages.
    # For several types of link, which `similarity` adds up: the same, each scaled by itself.
    blend: Blend | None = None
    scores_are_cosines: bool = False
    # For a search of a few words: reads, for each candidate, a bit for each word that it has.
    words: Callable[[], Positions | None] | None = None
    clues: Clues | None = None
    # For each position, the first of its copies. A list holds at most one of them.
    originals: Positions | None = None

    @property
    def size(self) -> int:
        """The number of positions."""
        if self.similarity is not None:
            return self.similarity.size
        return max(self.candidates, max(self.seen, default=-1) + 1)
