"""The contract between a method and the greedy loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from divgraph.core.arrays import Floats, Mask, Positions
from divgraph.core.inputs import Inputs


class Method(ABC):
    """One run of a method, which says what each candidate would add to the list so far.

    The loop does all else: it takes the best gain, breaks ties and keeps to the rules.
    """

    ceilings: Floats | None = None
    """Set this if gains never rise: for each position, its first gain or more. The loop then asks
    only about those that could be best. Without it, it asks about all of them for every pick."""

    @abstractmethod
    def gains(self, positions: Positions) -> Floats:
        """The gains of these positions, which are in order, at least one, and free to be picked.

        To save work, a gain may be too high if even so it is `MARGIN` below the best of them.
        """

    @abstractmethod
    def add(self, position: int) -> None:
        """Take a position into the list: first each seen one, then each pick but the last."""

    def via(self, position: int) -> int | None:
        """For the pick that has just been made: the position in the list that led to it, if any."""
        return None

    def floor(self) -> float:
        """The lowest score that the next pick should have, unless no such candidate is left."""
        return -np.inf


class Eager(Method):
    """A method that keeps all its gains up to date: a subclass's `add` lowers `current`."""

    def __init__(self, gains: Floats) -> None:
        self.ceilings, self.current = gains, gains.copy()

    def gains(self, positions: Positions) -> Floats:
        return self.current[positions]


class Fixed(Eager):
    """Gains that picks do not change."""

    def add(self, position: int) -> None:
        pass


class FromScratch(Method):
    """A method that works out all gains anew for each pick, from a mask of the list so far."""

    def __init__(self, inputs: Inputs, gains_after: Callable[[Mask], Floats]) -> None:
        inputs.limit_work()
        self._gains_after = gains_after
        self._is_listed = np.zeros(inputs.size, np.bool_)

    def gains(self, positions: Positions) -> Floats:
        return self._gains_after(self._is_listed)[positions]

    def add(self, position: int) -> None:
        self._is_listed[position] = True
