"""What a list covers, and how it compares with the plain top k."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions, safely_scaled
from divgraph.core.inputs import Inputs
from divgraph.core.similarity import Blend, Cosine, SharedNeighbours
from divgraph.results.ranking import Metrics

Column = Callable[[int], tuple[Positions, Floats | None]]  # Without values, each entry is 1.

NO_CANDIDATES = Metrics(0, None, None, None, None, None, None)


def measure(inputs: Inputs, picks: list[int], offset: int) -> Metrics:
    """The metrics of the picks from `offset` on, beside the same page of the plain order."""
    candidates, similarity = inputs.candidates, inputs.problem.similarity
    page, seen = picks[offset:], set(inputs.seen)
    top = [position for position in inputs.plain_order if position not in seen]
    top = top[offset : len(picks)]
    kept = _score_kept(*(list(map(inputs.scores.item, each)) for each in (page, top)))
    if similarity is None:
        return Metrics(candidates, None, kept, None, None, None, None)
    if isinstance(similarity, Cosine):
        density, top_density = (
            similarity.mean_among(each) if len(each) > 1 else None for each in (page, top)
        )
        return Metrics(candidates, None, kept, density, None, top_density, None)
    scores = safely_scaled(inputs.scores)
    total = float(scores.sum()) if scores.min() >= 0 else 0.0
    # Nearly all candidates may share some neighbour, so there it counts how alike they are.
    is_graded = isinstance(similarity, SharedNeighbours | Blend)
    column = inputs.scaled.entries if is_graded else lambda at: (similarity.neighbours(at), None)
    spreads = (_density_and_reach(column, each, scores, total) for each in (page, top))
    linked = similarity.linked(candidates) if similarity.has_links else None
    return Metrics(candidates, linked, kept, *next(spreads), *next(spreads))


def covered(inputs: Inputs, picks: Sequence[int]) -> Iterator[Positions | None]:
    """For each pick, the candidates that are linked to it and to no earlier pick or seen node."""
    similarity = inputs.problem.similarity
    if similarity is None or not similarity.has_links:
        yield from [None] * len(picks)
        return
    is_covered = np.zeros(inputs.size, np.bool_)
    is_covered[inputs.candidates :] = True
    for position in inputs.seen:
        is_covered[similarity.neighbours(position)] = True
    for position in picks:
        neighbours = similarity.neighbours(position)
        fresh = np.empty_like(neighbours)
        yield fresh[: _mark(neighbours, is_covered, fresh)]


def _score_kept(scores: list[float], top_scores: list[float]) -> float | None:
    best = max(top_scores, default=0)
    if best <= 0 or min(scores + top_scores) < 0:
        return None
    return sum(score / best for score in scores) / sum(score / best for score in top_scores)


def _density_and_reach(
    column: Column, listed: list[int], scores: Floats, total: float
) -> tuple[float | None, float | None]:
    is_listed = np.zeros(len(scores), np.bool_)
    is_listed[listed] = True
    closest, scratch = np.zeros((2, len(scores)))
    links, reached = 0.0, 0.0
    for position in listed:
        more = _link(position, *column(position), is_listed, closest, scratch, scores)
        links, reached = links + more[0], reached + more[1]
    pairs = len(listed) * (len(listed) - 1)
    return links / pairs if pairs else None, min(reached / total, 1.0) if total else None


@compiled
def _mark(positions: Positions, is_marked: Mask, fresh: Positions) -> int:
    """Mark the positions. Those not marked before go into `fresh`; returns how many."""
    count = 0
    for position in positions:
        if not is_marked[position]:
            is_marked[position] = True
            fresh[count] = position
            count += 1
    return count


@compiled
def _link(
    pick: int,
    rows: Positions,
    values: Floats | None,
    is_listed: Mask,
    closest: Floats,
    sums: Floats,
    scores: Floats,
) -> tuple[float, float]:
    """The pick's similarity to the list, and the score that it newly reaches.

    `closest` holds each node's highest similarity to a pick so far. `sums` is left all zeros.
    """
    links, reached = 0.0, scores[pick] * (1 - closest[pick])
    closest[pick] = 1
    for entry in range(len(rows)):
        sums[rows[entry]] += 1.0 if values is None else values[entry]
    for row in rows:
        similarity, sums[row] = min(sums[row], 1.0), 0.0
        links += is_listed[row] * similarity
        reached += scores[row] * max(similarity - closest[row], 0.0)
        closest[row] = max(closest[row], similarity)
    return links, reached
