"""The loop that all methods share: it takes the best gain, and minds ties, `seen` and groups."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from divgraph.core.arrays import Floats, Mask, best_first, safely_scaled
from divgraph.core.groups import Caps
from divgraph.core.leaders import Leaders, Refresh
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.similarity import Links, Similarity
from divgraph.core.walks import distribution, pagerank
from divgraph.errors import InputError

MAX_WORK = 10**8  # Picks times nodes, for the methods that go over every node for every pick.


class Greedy:
    """One run of a method: what the method reads, and the picks that it makes.

    Arrays cover the similarity's positions. Those past the candidates score 0.
    """

    def __init__(self, problem: Problem, options: SelectOptions) -> None:
        self.problem = problem
        self.similarity = problem.similarity or _no_links(problem)
        self.size = self.similarity.size
        self.is_open = np.zeros(self.size, np.bool_)
        self.is_open[: problem.candidates] = True
        self.scores = self._scores(options.direction or "both")
        self.seen = sorted(set(map(int, problem.seen)))
        self._caps = Caps.of(problem.groups, options.max_per_group)
        for position in self.seen:
            self._close(position)
        self.wanted = min(options.k + options.offset, problem.candidates) if options.k else 0
        self.picked: list[int] = []
        self.gains: list[float] = []

    @cached_property
    def relevance(self) -> Floats:
        """The scores, for a method that cannot take negative ones."""
        if self.scores.min() < 0:
            position = int(np.argmax(self.scores < 0))
            raise InputError(
                f"The score of {self.problem.describe(position)} is negative: "
                f"{self.scores[position]:g}. Only top, mmr and dpp take negative scores."
            )
        return safely_scaled(self.scores)

    @cached_property
    def prior(self) -> Floats:
        """Where walks restart: by the given scores, or else at any candidate."""
        candidates = self.problem.candidates
        given = None if self.problem.scores is None else self.relevance[:candidates]
        return self._padded(distribution(given, candidates))

    @property
    def graph(self) -> Similarity:
        """The similarity, for a method that needs it symmetric and free of negative values."""
        return self.similarity.graph()

    @cached_property
    def plain_order(self) -> list[int]:
        """The best-scored candidates, seen or not: enough of them to fill the list."""
        scores = self.scores[: self.problem.candidates]
        order: list[int] = best_first(scores, self.wanted + len(self.seen)).tolist()
        return order

    def picks(
        self, gains: Floats, refresh: Refresh | None = None, floors: Iterator[float] | None = None
    ) -> Iterator[int]:
        """Yield the seen positions, then each best one, for the method to lower `gains` in place.

        A lazy method leaves gains too high, and corrects them when `refresh` names positions.
        `floors` gives the lowest score that each pick may have.
        """
        leaders = Leaders(gains, self.scores, self.is_open, refresh)
        yield from self.seen
        for left in reversed(range(self.wanted)):
            position = leaders.best(next(floors, -np.inf) if floors else -np.inf)
            if position < 0:
                return
            self._pick(position, gains)
            if left:
                yield position

    def take(self, gains: Floats) -> None:
        """Pick by gains that never change."""
        for _ in self.picks(gains):
            pass

    def take_each(self, gains_after: Callable[[Mask], Floats]) -> None:
        """Pick by gains that are worked out afresh each time, from a mask of the picks so far."""
        self.limit_work()
        is_picked = np.zeros(self.size, np.bool_)
        is_picked[self.seen] = True
        while len(self.picked) < self.wanted and self.is_open.any():
            gains = gains_after(is_picked)
            position = Leaders(gains, self.scores, self.is_open).best()
            self._pick(position, gains)
            is_picked[position] = True

    def limit_work(self, each: int | None = None) -> None:
        """Refuse a list too long for a method that handles `each` values, or all nodes, a pick."""
        picks, most = self.wanted + len(self.seen), MAX_WORK // (each or self.size)
        if picks > most:
            raise InputError(
                f"On this input, this method makes at most {most:,} picks, counting offset and "
                f"seen, not {picks:,}. Lower k, rank fewer candidates or use gender."
            )

    def _pick(self, position: int, gains: Floats) -> None:
        self.picked.append(position)
        self.gains.append(gains.item(position))
        self._close(position)

    def _close(self, position: int) -> None:
        self.is_open[position] = False
        if self._caps:
            for members in self._caps.filled_by(position):
                self.is_open[members] = False

    def _scores(self, direction: str) -> Floats:
        if self.problem.scores is not None:
            return self._padded(self.problem.scores)
        return pagerank(self.similarity, self.prior, direction) * self.is_open

    def _padded(self, values: Floats) -> Floats:
        padded = np.zeros(self.size)
        padded[: len(values)] = values
        return padded


def _no_links(problem: Problem) -> Links:
    size = max(problem.candidates, max(problem.seen, default=-1) + 1)
    return Links.from_pairs(size, np.empty(0, np.int32), np.empty(0, np.int32))
