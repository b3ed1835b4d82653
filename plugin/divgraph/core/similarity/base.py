"""What every similarity can do."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from divgraph.core.arrays import Floats, Positions


class Similarity(ABC):
    """A matrix S = W + diag(S) that need not be formed. Threads can share one."""

    size: int

    @abstractmethod
    def times(self, vector: Floats) -> Floats:
        """W x, as a new array."""

    @abstractmethod
    def entries(self, position: int) -> tuple[Positions, Floats]:
        """One column of W: its rows and their values. The values of a repeated row add up."""

    @abstractmethod
    def unweighted(self) -> "Similarity":
        """The pairs that count as linked, each with a weight of 1 or more."""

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

    def graph(self) -> "Similarity":
        """This similarity for the methods that need it symmetric and free of negative values."""
        return self

    def discounted(self) -> "Similarity":
        """This similarity with less weight on links that say little."""
        return self
