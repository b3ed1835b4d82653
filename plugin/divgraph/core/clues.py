"""What the method `evidence` knows of the passages around a search, and how it is worked out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from divgraph.core.arrays import Floats, Mask, Positions


@dataclass(frozen=True, eq=False)
class Clues:
    """A row for each position. Its relevance is its `meaning` plus the sum of its `words`."""

    meaning: Floats
    words: Floats  # What each word of the question adds. The last column is never discounted.
    links: Mapping[int, Floats]  # For some positions, the strength of their link to each.


class Bridge(NamedTuple):
    """The passages that one entity joins to a hit, or those that the hit is joined to directly."""

    hit: int
    members: list[tuple[int, float]]  # Each with the weight of its relationship.
    factor: float = 1  # The weight of its type, as a share of the largest.


def word_scores(matches: Mask, scores: Floats, candidates: int, ceiling: float) -> Floats:
    """Each full-text score, split among the words that the passage matches by how rare they are.

    A score that the index did not give is NaN. It is estimated from the same words, up to
    `ceiling`. The last column holds the scores that no word explains, as with a stemmer.
    """
    having = matches[:candidates].sum(axis=0)
    parts = matches * np.log1p((candidates - having + 0.5) / (having + 0.5))
    totals, is_known = parts.sum(axis=1), ~np.isnan(scores)
    rate = scores[is_known].sum() / (totals[is_known].sum() or np.inf)
    scores = np.where(is_known, scores, np.minimum(rate * totals, ceiling))
    parts *= (scores / np.where(totals > 0, totals, 1))[:, None]
    return np.column_stack([parts, np.where(totals > 0, 0, scores)])


def strengths(
    bridges: Iterable[Bridge], original: Mapping[int, int]
) -> dict[int, dict[int, float]]:
    """For each hit, the strength of its link to each passage, by the passages' originals.

    A bridge divides a strength of 1 among the passages that it leads to, and copies count as one.
    Passages that `original` lacks are taken to have as many copies as the others on the bridge.
    """
    links: dict[int, dict[int, float]] = {}
    for hit, members, factor in bridges:
        own = original.get(hit, hit)
        reached: dict[int, float] = {}
        total = known = 0.0
        for member, weight in members:
            if (first := original.get(member, member)) != own and weight > 0:
                reached[first] = max(reached.get(first, 0), weight)
                total += weight
                known += weight * (member in original)
        distinct = sum(weight for first, weight in reached.items() if first in original)
        total *= distinct / known if known else 1
        found = links.setdefault(own, {})
        for first, weight in reached.items():
            found[first] = min(found.get(first, 0) + factor * weight / total, 1)
    return links


def link_columns(
    links: Mapping[int, Mapping[int, float]], originals: Positions
) -> dict[int, Floats]:
    """`strengths` by position, given the original of each position."""
    firsts = originals.tolist()
    columns = {
        hit: np.array([linked.get(first, 0.0) for first in firsts]) for hit, linked in links.items()
    }
    return {position: columns[first] for position, first in enumerate(firsts) if first in columns}
