"""How much score the default may give up for diversity."""

import math

from divgraph.core.inputs import Inputs

KEPT_BY_DEFAULT = 0.85


def share_kept(diversity: float) -> float:
    """All of the score at diversity 0, 85% at 0.5, and none of it at 1."""
    kept = KEPT_BY_DEFAULT * (1 - diversity)
    return kept / (kept + (1 - KEPT_BY_DEFAULT) * diversity)


class Budget:
    """Floors under the picks' scores, so that a list of any length keeps its share of the plain's.

    The first pick is the best-scored. No later one scores far below the plain list's at its rank.
    """

    def __init__(self, inputs: Inputs, diversity: float) -> None:
        self._diversity, self._share = diversity, share_kept(diversity)
        self._score = score = inputs.scores.item
        self._seen = set(inputs.seen)
        shown = [position for position in inputs.seen if position < inputs.candidates]
        plain = [score(position) for position in inputs.plain_order]
        # The score that the list holds beyond its share.
        self._slack = sum(map(score, shown)) - self._share * sum(plain[: len(shown)])
        if shown and self._slack >= 0:  # They could be an earlier page, which this list continues.
            plain = plain[len(shown) :]
        else:
            plain = [score(each) for each in inputs.plain_order if each not in self._seen]
            # Seen nodes stand in for the best-scored, which brings the first slack.
            self._slack = (1 - self._share) * max(plain, default=0) if self._seen else 0
        self._plain = [0.0, *reversed(plain)]  # The plain list's scores to come, the next one last.
        self._is_empty = not self._seen

    def floor(self) -> float:
        plain = self._plain[-1]
        if self._is_empty or self._share == 1:
            return plain
        lowest = max(self._share * plain - self._slack, (1 - self._diversity) ** 2 * plain)
        # Rounding must not decide for a score that lies on the floor, and zero comes last.
        return max(min(plain, lowest) * (1 - 1e-12), math.ulp(0))

    def spend(self, position: int) -> None:
        if position not in self._seen:
            self._slack += self._score(position) - self._share * self._plain.pop()
            self._is_empty = False
