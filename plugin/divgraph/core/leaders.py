"""Finding the best gain without looking at every candidate."""

from collections.abc import Callable

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions

Refresh = Callable[[Positions], None]

TIE = 1e-9  # Gains tie if they differ by less than this share of the best one,
NOISE = 1e-13  # or this share of the best at the start: so much is left when large terms cancel.
MARGIN = 1e-5  # A lazy method may leave a gain stale if it is this far behind: it cannot tie.
FEW = 4_096  # Up to this many candidates, all of them lead.


class Leaders:
    """The open positions with the highest gains, and a bar that no other's gain is above.

    Gains only fall, so a leader that is still above the bar is the best of all.
    """

    def __init__(
        self, gains: Floats, scores: Floats, is_open: Mask, refresh: Refresh | None = None
    ) -> None:
        self._gains, self._scores, self._is_open, self._refresh = gains, scores, is_open, refresh
        self._noise = NOISE * abs(gains.item(gains.argmax()))
        self._positions = np.arange(len(gains))
        self._bar = -np.inf
        self._floor = -np.inf if len(gains) <= FEW else np.inf  # Scores below it were left out.

    def best(self, floor: float = -np.inf) -> int:
        """The open position with the best gain, then score, then the earliest; or -1.

        Scores below `floor` are passed over; if no others are open, the highest of them is taken.
        """
        count = min(len(self._positions), 256)
        if floor < self._floor:
            self._renew(count := 64, floor)
        while True:
            if self._refresh:
                self._refresh(self._positions)
            position, enough = best_among(
                self._positions, self._gains, self._scores, self._is_open, floor, self._noise
            )
            if self._bar == -np.inf or enough > self._bar:
                break
            self._renew(count := 4 * count, floor)
        if position < 0 and self._is_open.any():
            return self.best(self._scores[self._is_open].max())
        return position

    def _renew(self, count: int, floor: float) -> None:
        self._floor = floor - abs(floor) / 2  # Floors sink, so leave room for the next ones.
        positions = np.flatnonzero(self._is_open & (self._scores >= self._floor))
        gains = self._gains[positions]
        self._bar = np.partition(gains, -count)[-count] if count < len(gains) else -np.inf
        self._positions = positions[gains >= self._bar]
        self._bar = gains.max(where=gains < self._bar, initial=-np.inf)


@compiled
def best_among(
    positions: Positions, gains: Floats, scores: Floats, is_open: Mask, floor: float, noise: float
) -> tuple[int, float]:
    """The best of the positions or -1, and the least gain that ties with the best."""
    most = -np.inf
    for i in positions:
        if gains[i] > most and is_open[i] and scores[i] >= floor:
            most = gains[i]
    enough = most - TIE * abs(most) - noise
    best, best_score = -1, -np.inf
    for i in positions:
        if gains[i] >= enough and is_open[i] and scores[i] >= floor and scores[i] > best_score:
            best, best_score = i, scores[i]
    return best, enough


@compiled
def front_first(positions: Positions, gains: Floats, is_open: Mask) -> Positions:
    """The open positions, the best one first: a lazy method refreshes those that can beat it."""
    ordered, count = np.empty_like(positions), 0
    for i in positions:
        if is_open[i]:
            ordered[count] = i
            if gains[i] > gains[ordered[0]]:
                ordered[0], ordered[count] = i, ordered[0]
            count += 1
    return ordered[:count]
