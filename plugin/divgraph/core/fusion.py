"""One score from a full-text and a vector index, whose own scores have unrelated scales."""

import numpy as np

from divgraph.core.arrays import Floats
from divgraph.core.inputs import LEADING
from divgraph.core.relevance import LAST_LEADING


def fused(words: Floats, vectors: Floats) -> Floats:
    """From 0 to 1: the mean of each candidate's shares of the two best scores."""
    return (_shares(words) + _spread(_shares(vectors))) / 2


def _shares(scores: Floats) -> Floats:
    return scores / (scores.max(initial=0) or 1)


def _spread(shares: Floats) -> Floats:
    """Some models give all texts cosines near 0.8, which would leave the order to the words."""
    last = np.sort(shares)[-LEADING] if len(shares) >= LEADING else 0
    return shares ** (np.log(LAST_LEADING) / np.log(last)) if LAST_LEADING < last < 1 else shares
