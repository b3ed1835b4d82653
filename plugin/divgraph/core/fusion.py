"""One score from a full-text and a vector index, whose own scores have unrelated scales."""

import numpy as np

from divgraph.core.arrays import Floats, Mask

# The cosine at this rank counts for at most this share of the best one.
RANK, SHARE = 20, 0.3


def fused(words: Floats, vectors: Floats) -> Floats:
    """From 0 to 1: the mean of each candidate's shares of the two best scores."""
    return (shares(words) + spread_shares(vectors)) / 2


def shares(scores: Floats) -> Floats:
    return scores / (scores.max(initial=0) or 1)


def spread_shares(scores: Floats, counted: Mask | None = None) -> Floats:
    """Shares of the best, raised to a power: some models give all texts cosines near 0.8."""
    values = shares(scores)
    ranked = np.sort(values if counted is None else values[counted])
    last = ranked[-RANK] if len(ranked) >= RANK else 0
    return values ** spreading_power(last)


def spreading_power(share: float) -> float:
    """The power that brings a share of the best cosine down to SHARE, or 1 if none is needed."""
    return float(np.log(SHARE) / np.log(share)) if SHARE < share < 1 else 1.0
