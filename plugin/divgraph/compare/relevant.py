"""How well a list finds the nodes that the user knows to be relevant."""

import math
from collections.abc import Iterable, Sequence

TRUTH_MEASURES = ("ndcg", "recall", "complete")


def against_truth(listed: Sequence[int], relevant: frozenset[int], k: int) -> dict[str, float]:
    """The measures of a list of node ids that had room for k. Some node must be relevant."""
    hits = [place for place, id in enumerate(listed) if id in relevant]
    ideal = range(min(k, len(relevant)))
    return {
        "ndcg": _dcg(hits) / _dcg(ideal) if hits else 0.0,
        "recall": len(hits) / len(relevant),
        "complete": float(len(hits) == len(relevant)),
    }


def _dcg(places: Iterable[int]) -> float:
    """The discounted cumulative gain of relevant nodes at these places, from 0."""
    return sum(1 / math.log2(place + 2) for place in places)
