"""What every similarity can do."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from divgraph.core.arrays import Floats, Positions


class Similarity(ABC):
    """A matrix S = W + diag(S) that need not be formed. Threads can share one."""

    size: int
    is_network = True  # Whether it is made of links, and not of a measure such as the cosine.
    has_links = True  # Whether it says which pairs are linked, without a search for the nearest.

    @abstractmethod
    def times(self, vector: Floats) -> Floats:
        """W x, as a new array."""

    @abstractmethod
    def entries(self, position: int) -> tuple[Positions, Floats]:
        """One column of W: its rows and their values. The values of a repeated row add up."""

    @abstractmethod
    def unweighted(self) -> "Similarity":
        """The pairs that count as linked, each with a weight of 1 or more."""

    @abstractmethod
    def scaled(self, best: Positions | None) -> "Similarity":
        """This similarity on the common scale, from 0 for unrelated to 1 for the same.

        `best` are the best-scored positions, if known: what they all share is no likeness.
        """

    def times_at(self, positions: Positions, vector: Floats) -> Floats:
        """W x at some positions, which are in order."""
        return self.times(vector)[positions]

    @cached_property
    def diagonal(self) -> Floats:
        return np.zeros(self.size)

    @cached_property
    def degrees(self) -> Floats:
        """The row sums of W."""
        return self.times(np.ones(self.size))

    def column(self, position: int) -> Floats:
        """One column of S, in full."""
        column = np.zeros(self.size)
        np.add.at(column, *self.entries(position))
        column[position] = self.diagonal[position]
        return column

    def columns(self, positions: Positions) -> Floats:
        """Several columns of S, side by side."""
        columns = np.empty((self.size, len(positions)))
        for place, position in enumerate(positions.tolist()):
            columns[:, place] = self.column(position)
        return columns

    def running_sum(self) -> "RunningSum":
        return RunningSum(self)

    def neighbours(self, position: int) -> Positions:
        """The positions that count as linked to this one, perhaps with repeats."""
        return self.entries(position)[0]

    def linked(self, candidates: int) -> int:
        """How many of the first `candidates` positions are linked to another of them."""
        links = self.unweighted()
        if candidates == self.size:
            return int(np.count_nonzero(links.degrees))
        inside = (np.arange(self.size) < candidates).astype(np.float64)
        return int(np.count_nonzero(links.times(inside)[:candidates]))

    def outward(self, vector: Floats) -> Floats:
        """A x, where A holds each link in its own direction. Without directions, A = W."""
        return self.times(vector)

    def inward(self, vector: Floats) -> Floats:
        """Aᵀ x."""
        return self.times(vector)

    def check_symmetric(self) -> None:  # noqa: B027
        """Only a caller's own matrix can fail this."""

    def check_graph(self) -> None:  # noqa: B027
        """Raise unless it is symmetric and free of negative values."""

    def graph(self) -> "Similarity":
        """This similarity for the methods that need it symmetric and free of negative values."""
        self.check_graph()
        return self


class RunningSum:
    """W x, for an x that starts at zero and is raised at one position after another."""

    def __init__(self, similarity: Similarity) -> None:
        self._similarity, self._sum = similarity, np.zeros(similarity.size)

    def add(self, position: int, amount: float) -> None:
        rows, values = self._similarity.entries(position)
        np.add.at(self._sum, rows, amount * values)

    def at(self, positions: Positions) -> Floats:
        """Its values at some positions, which are in order and have not been raised."""
        return self._sum[positions]


def without_own(whole: Floats, own: Floats) -> Floats:
    """S x less its diagonal's part, and 0 where only rounding is left."""
    others = whole - own
    return np.where(np.abs(others) > 1e-12 * np.abs(whole), others, 0.0)
