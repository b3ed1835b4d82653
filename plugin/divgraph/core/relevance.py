"""What keeps the default methods on the subject. docs/methods.md gives the rules and the case."""

import numpy as np

from divgraph.core.arrays import Floats, Positions, best_first, safely_scaled
from divgraph.core.fusion import spreading_power
from divgraph.core.inputs import LEADING, Inputs
from divgraph.core.method import Method
from divgraph.core.similarity.centred import CentredCosine


class Relevance:
    """`values` are the scores on a scale from 0 to 1. Negative ones count from the lowest."""

    def __init__(self, inputs: Inputs) -> None:
        scores = safely_scaled(inputs.scores[: inputs.candidates])
        self._zero = min(inputs.scores.min(), 0)
        above = scores - min(scores.min(), 0)
        self.values = values = np.zeros(inputs.size)
        values[: inputs.candidates] = above / above.max() if above.any() else 1
        self._power = 1.0
        if inputs.problem.scores_are_cosines and inputs.candidates >= LEADING:
            # Some models give all texts cosines near 0.8, which would make all seem relevant.
            self._power = spreading_power(values[inputs.leading[-1]])
            values **= self._power

    def score_at(self, share: float, score: float) -> float:
        """The score that has this share of another's relevance."""
        share **= 1 / self._power
        return float(share * score + (1 - share) * self._zero)


class OnSubject(Method):
    """A method, held to three rules that depend only on what has been shown so far.

    The best-scored comes first. A later pick is nearly as relevant as the plain list's at its
    rank, once near copies are struck from that. And in a search it has the words that it can have.
    """

    def __init__(
        self, method: Method, inputs: Inputs, relevance: Relevance, floor: float, diversity: float
    ) -> None:
        """`floor` is the share of relevance that a pick must keep at the default diversity."""
        self._method, self._inputs, self._relevance = method, inputs, relevance
        self._share = floor * (1 - diversity) / (floor * (1 - diversity) + (1 - floor) * diversity)
        self._vectors = [part for _, part in inputs.scaled.parts if isinstance(part, CentredCosine)]
        self._shown: list[int] = []
        self._rank = 0  # How many candidates are shown.
        self._is_copy = np.zeros(inputs.size, np.bool_)  # Of a shown node, and not shown itself.
        self._plain = inputs.scores[inputs.plain_order]
        self._words = inputs.problem.words() if inputs.problem.words else None
        # The rule on words holds a candidate back for a while, so its gain can rise again.
        self.ceilings = method.ceilings if self._words is None else None

    def floor(self) -> float:
        plain = self._plain.item(self._rank) if self._rank < len(self._plain) else -np.inf
        if not self._shown or plain == -np.inf:
            return plain
        lowest = min(self._relevance.score_at(self._share, plain), plain)
        return lowest - 1e-12 * abs(lowest)  # Rounding must not decide for a score on the floor.

    def gains(self, positions: Positions) -> Floats:
        gains = self._method.gains(positions)
        if self._words is None or not len(rivals := positions[~self._is_copy[positions]]):
            return gains
        words = self._words[rivals]
        every = np.bitwise_or.reduce(words)
        needed = every if every in words else words[self._inputs.scores[rivals].argmax()]
        return np.where(self._words[positions] & needed == needed, gains, -np.inf)

    def add(self, position: int) -> None:
        inputs, is_copy = self._inputs, self._is_copy
        self._method.add(position)
        self._shown.append(position)
        self._rank += position < inputs.candidates
        if self._vectors:
            had_copies = is_copy.any()
            for vectors in self._vectors:
                is_copy |= vectors.column(position) == 1
            is_copy[self._shown] = False
            if had_copies or is_copy.any():
                scores = np.where(is_copy, -np.inf, inputs.scores)[: inputs.candidates]
                self._plain = scores[best_first(scores, len(self._plain))]
