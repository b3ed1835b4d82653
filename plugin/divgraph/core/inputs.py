"""What a method reads: a problem's arrays, checked and in the forms that methods want."""

from functools import cached_property

import numpy as np

from divgraph.core.arrays import Floats, Positions, best_first, safely_scaled
from divgraph.core.problem import Problem
from divgraph.core.similarity import Blend, Links, Similarity
from divgraph.core.walks import distribution, pagerank
from divgraph.errors import InputError

MAX_WORK = 10**8  # Picks times nodes, for the methods that go over every node for every pick.
# The best so many candidates say what a query is about. With more, a pool's weak tail has a vote.
LEADING = 100


class Inputs:
    """Each array has `size` values, one for each position. Methods must not change them.

    The positions past the candidates are seen nodes, and score 0.
    """

    def __init__(self, problem: Problem, wanted: int) -> None:
        self.problem = problem
        self.candidates = problem.candidates
        self.size = problem.size
        self.wanted = min(wanted, problem.candidates)  # The most picks that will be made.
        self.seen = sorted(set(map(int, problem.seen)))
        scores = problem.scores
        if scores is None:
            scores = pagerank(self.similarity, self.prior, problem.direction or "both")
        self.scores = self._padded(scores[: self.candidates])

    @cached_property
    def similarity(self) -> Similarity:
        return self.problem.similarity or _no_links(self.size)

    @cached_property
    def nonnegative_scores(self) -> Floats:
        """The scores, for a method that cannot take negative ones."""
        if self.scores.min() < 0:
            position = int(np.argmax(self.scores < 0))
            raise InputError(
                f"The score of {self.problem.describe(position)} is negative: "
                f"{self.scores[position]:g}. "
                "Only top, facility, mmr, dpp and evidence take negative scores."
            )
        return safely_scaled(self.scores)

    @cached_property
    def prior(self) -> Floats:
        """Where walks restart: in proportion to the given scores, or else at any candidate."""
        given = None if self.problem.scores is None else self.nonnegative_scores[: self.candidates]
        return self._padded(distribution(given, self.candidates))

    @property
    def graph(self) -> Similarity:
        """The similarity, for a method that needs it symmetric and free of negative values."""
        return self.similarity.graph()

    @cached_property
    def scaled(self) -> Blend:
        """The similarity on the common scale, from 0 for unrelated to 1 for the same."""
        blend = self.problem.blend or self.similarity
        blend = blend if isinstance(blend, Blend) else Blend([(1, blend)])
        if blend.is_network:
            return blend
        lowest = self.scores[self.leading[-1]]
        return blend.scaled(np.flatnonzero(self.scores[: self.candidates] >= lowest))

    @cached_property
    def leading(self) -> Positions:
        return best_first(self.scores[: self.candidates], LEADING)

    @cached_property
    def plain_order(self) -> list[int]:
        """The best-scored candidates, seen or not: enough of them to fill the list."""
        count = self.wanted + len(self.seen)
        order: list[int] = best_first(self.scores[: self.candidates], count).tolist()
        return order

    def limit_work(self, each: int | None = None) -> None:
        """Refuse a list too long for a method that handles `each` values, or all nodes, a pick."""
        picks, most = self.wanted + len(self.seen), MAX_WORK // (each or self.size)
        if picks > most:
            raise InputError(
                f"On this input, this method makes at most {most:,} picks, counting offset and "
                f"seen, not {picks:,}. Lower k, rank fewer candidates or use gender."
            )

    def _padded(self, values: Floats) -> Floats:
        padded = np.zeros(self.size)
        padded[: len(values)] = values
        return padded


def _no_links(size: int) -> Links:
    return Links.from_pairs(size, np.empty(0, np.int32), np.empty(0, np.int32))
