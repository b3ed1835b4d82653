"""The loop that all methods share: it takes the best gain that the rules allow, again and again."""

from collections.abc import Iterator

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions
from divgraph.core.inputs import Inputs
from divgraph.core.method import Method
from divgraph.core.rules import Rules

TIE = 1e-9  # Gains tie if they differ by less than this share of the best one,
NOISE = 1e-13  # or this share of the best at the start: so much is left when large terms cancel.
MARGIN = 1e-5  # A gain that is this far behind the best cannot tie with it.
FEW = 4_096  # Up to this many candidates, a shortlist saves nothing.
SHORTLIST = 64  # Its first length. Each time that it proves too short, it grows fourfold.


def greedy(method: Method, inputs: Inputs) -> Iterator[tuple[int, float]]:
    """Each pick's position and gain. Ties go to the higher score, then to the earlier position."""
    rules = Rules(inputs.problem)
    shortlist = _Shortlist(method, inputs.scores, rules.is_open)
    for position in inputs.seen:
        method.add(position)
    for left in reversed(range(inputs.wanted)):
        position, gain = shortlist.best(method.floor())
        if position < 0 and rules.is_open.any():  # All are below the floor: take the nearest.
            position, gain = shortlist.best(inputs.scores[rules.is_open].max())
        if position < 0:
            return
        yield position, gain
        if left:
            rules.add(position)
            method.add(position)


class _Shortlist:
    """Lazy evaluation: the positions with the highest ceilings, and a bar that no other is above.

    So if the best gain on the shortlist is above the bar, it is the best of all.
    """

    def __init__(self, method: Method, scores: Floats, is_open: Mask) -> None:
        self._method, self._scores, self._is_open = method, scores, is_open
        ceilings = method.ceilings
        self._ceilings = np.zeros(len(scores)) if ceilings is None else ceilings.copy()
        self._noise = NOISE * abs(self._ceilings.item(self._ceilings.argmax()))
        self._positions = np.arange(len(scores))
        self._bar = -np.inf
        # Candidates that score less than this were not considered for the shortlist.
        self._floor = -np.inf if ceilings is None or len(scores) <= FEW else np.inf

    def best(self, floor: float) -> tuple[int, float]:
        """The best open position that scores `floor` or more, or -1; and its gain."""
        length = min(len(self._positions), 4 * SHORTLIST)
        if floor < self._floor:
            self._rebuild(length := SHORTLIST, floor)
        while True:
            positions = _eligible(self._positions, self._is_open, self._scores, floor)
            best, gain, least_tie = -1, 0.0, -np.inf
            if len(positions):
                gains = self._method.gains(positions)
                at, least_tie = best_of(positions, gains, self._scores, self._noise)
                best, gain = positions.item(at), gains.item(at)
                if self._bar > -np.inf:
                    self._ceilings[positions] = gains
            if self._bar == -np.inf or least_tie > self._bar:
                return best, gain
            self._rebuild(length := 4 * length, floor)

    def _rebuild(self, length: int, floor: float) -> None:
        # Later picks have lower floors. Include their candidates now, to rebuild less often.
        self._floor = floor - abs(floor) / 2
        positions = np.flatnonzero(self._is_open & (self._scores >= self._floor))
        ceilings = self._ceilings[positions]
        lowest = np.partition(ceilings, -length)[-length] if length < len(ceilings) else -np.inf
        self._positions = positions[ceilings >= lowest]
        self._bar = ceilings.max(where=ceilings < lowest, initial=-np.inf)


@compiled
def _eligible(positions: Positions, is_open: Mask, scores: Floats, floor: float) -> Positions:
    kept, count = np.empty_like(positions), 0
    for position in positions:
        kept[count] = position
        count += is_open[position] and scores[position] >= floor
    return kept[:count]


@compiled
def best_of(positions: Positions, gains: Floats, scores: Floats, noise: float) -> tuple[int, float]:
    """The place in `positions` of the one to pick, and the least gain that ties with the best."""
    most = -np.inf
    for gain in gains:
        if gain > most:
            most = gain
    least_tie = most - TIE * abs(most) - noise
    best, best_score = 0, -np.inf
    for at in range(len(positions)):
        if gains[at] >= least_tie and scores[positions[at]] > best_score:
            best, best_score = at, scores[positions[at]]
    return best, least_tie


@compiled
def best_in_front(positions: Positions, gains: Floats) -> Positions:
    """The positions, led by the one whose gain was highest when it was last worked out.

    A lazy method brings that one up to date first, and then only those that could beat it.
    """
    ordered, best = positions.copy(), 0
    for at in range(len(positions)):
        if gains[positions[at]] > gains[positions[best]]:
            best = at
    ordered[0], ordered[best] = positions[best], positions[0]
    return ordered
