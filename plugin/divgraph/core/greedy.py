"""The loop that all methods share: it takes the best gain, and minds ties, `seen` and groups."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from divgraph.core.arrays import Floats, Mask, tamed
from divgraph.core.groups import Caps
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.similarity import Links, Similarity
from divgraph.core.walks import distribution, pagerank
from divgraph.errors import InputError
from divgraph.jit import compiled

# Gains tie if they differ by less than this share of the best one, or by a ten-thousandth of
# this share of the first pick's: that much is left over when large terms cancel.
TIE = 1e-9


class Greedy:
    """One run of a method: what the method reads, and the picks that it makes.

    Arrays cover the similarity's positions. Those past the candidates score 0.
    """

    def __init__(self, problem: Problem, options: SelectOptions) -> None:
        self.problem = problem
        self.similarity = problem.similarity or _no_links(problem.candidates)
        self.size = self.similarity.size
        self.is_open = np.zeros(self.size, np.bool_)
        self.is_open[: problem.candidates] = True
        self.scores = self._scores(options.direction or "both")
        self.seen = sorted(set(map(int, problem.seen)))
        self.caps = Caps(problem.groups, options.max_per_group)
        for position in self.seen:
            self._close(position)
        self.wanted = options.k + options.offset if options.k else 0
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
        return tamed(self.scores)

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

    def picks(self, gains: Floats, refresh: Callable[[], None] | None = None) -> Iterator[int]:
        """Yield the seen positions, then each best one, for the method to update `gains` in place.

        A lazy method updates them in `refresh`, which is called before each pick.
        """
        noise = 1e-4 * TIE * abs(gains.max())
        yield from self.seen
        while len(self.picked) < self.wanted:
            if refresh:
                refresh()
            position = _best(gains, self.scores, self.is_open, noise)
            if position < 0:
                return
            self.picked.append(position)
            self.gains.append(gains.item(position))
            self._close(position)
            if len(self.picked) < self.wanted:
                yield position

    def take(self, gains: Floats) -> None:
        """Pick by gains that never change."""
        for _ in self.picks(gains):
            pass

    def _close(self, position: int) -> None:
        self.is_open[position] = False
        for members in self.caps.filled_by(position):
            self.is_open[members] = False

    def _scores(self, direction: str) -> Floats:
        if self.problem.scores is not None:
            return self._padded(self.problem.scores)
        return pagerank(self.similarity, self.prior, direction) * self.is_open

    def _padded(self, values: Floats) -> Floats:
        padded = np.zeros(self.size)
        padded[: len(values)] = values
        return padded


def _no_links(size: int) -> Links:
    return Links.from_pairs(size, np.empty(0, np.int32), np.empty(0, np.int32))


@compiled
def _best(gains: Floats, scores: Floats, is_open: Mask, noise: float) -> int:
    """The open position with the best gain, then score, then the earliest; or -1."""
    most = -np.inf
    for i in range(len(gains)):
        if gains[i] > most and is_open[i]:
            most = gains[i]
    enough = most - TIE * abs(most) - noise
    best = -1
    for i in range(len(gains)):
        if gains[i] >= enough and is_open[i] and (best < 0 or scores[i] > scores[best]):
            best = i
    return best
