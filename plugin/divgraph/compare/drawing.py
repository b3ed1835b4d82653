"""Lists drawn on the part of the graph that lies around them, as SVG."""

from collections.abc import Iterator, Sequence

import numpy as np

from divgraph.compare.markup import Html, tag
from divgraph.core.arrays import Floats, Mask, best_first
from divgraph.core.similarity import Cosine, Similarity

SIZE = np.array([520.0, 430.0])
MARGIN = 18
PICK_RADIUS = 10
BEST_SCORED = 130
STRONGEST = 3


class Scene:
    """The picks, their best neighbours and the best-scored candidates, each at a fixed place."""

    def __init__(self, similarity: Similarity, scores: Floats, picks: Sequence[int]) -> None:
        near = (each for pick in picks for each in _best_neighbours(similarity, scores, pick))
        best = best_first(scores, BEST_SCORED).tolist()
        self.positions = list(dict.fromkeys([*picks, *near, *best]))
        weights = np.array([similarity.column(each)[self.positions] for each in self.positions])
        np.fill_diagonal(weights, 0)
        self._backbone = _strongest(weights)
        self._linked = self._backbone
        if not isinstance(similarity, Cosine):
            self._linked = np.array(
                [np.isin(self.positions, similarity.neighbours(each)) for each in self.positions]
            )
            self._backbone &= self._linked
        self._places = _laid_out(self._backbone)
        _keep_apart(self._places[: len(set(picks))])

    def drawn(self, ranks: dict[int, int], names: dict[int, str]) -> Html:
        """The scene with one list in it, which maps each pick's position to its rank."""
        picked = np.isin(self.positions, list(ranks))
        reached = picked @ self._linked
        dots = (
            tag("circle.reached" if near else "circle", tag("title", names[node]), cx=x, cy=y, r=4)
            for node, (x, y), near in zip(self.positions, self._places, reached, strict=True)
            if node not in ranks
        )
        picks = (
            tag(
                "g.pick",
                tag("title", names[node]),
                tag("circle", cx=x, cy=y, r=PICK_RADIUS),
                tag("text", str(ranks[node]), x=x, y=y),
            )
            for node, (x, y) in zip(self.positions, self._places, strict=True)
            if node in ranks
        )
        return tag(
            "svg.graph",
            tag("path.links", d="".join(self._segments(self._backbone))),
            dots,
            tag("path.among", d="".join(self._segments(self._linked & np.outer(picked, picked)))),
            picks,
            viewBox=f"0 0 {SIZE[0]:g} {SIZE[1]:g}",
            role="img",
            aria_label="The picks among the other candidates",
        )

    def _segments(self, links: Mask) -> Iterator[str]:
        for one, other in np.argwhere(np.triu(links, 1)):
            yield "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*self._places[one], *self._places[other])


def _best_neighbours(similarity: Similarity, scores: Floats, pick: int) -> list[int]:
    pull = similarity.column(pick)[: len(scores)] * (np.abs(scores) / (np.abs(scores).max() or 1))
    pull[pick] = 0
    return [each for each in best_first(pull, STRONGEST).tolist() if pull[each] > 0]


def _strongest(weights: Floats) -> Mask:
    """A few links for each node: all the links of a dense graph would only make a blot."""
    kept = np.zeros(weights.shape, np.bool_)
    np.put_along_axis(kept, np.argsort(-weights, kind="stable")[:, :STRONGEST], True, axis=1)
    kept &= weights > 0
    either: Mask = kept | kept.T
    return either


def _laid_out(links: Mask) -> Floats:
    """Fruchterman and Reingold's layout: nodes repel, links pull, and gravity holds the parts."""
    count, degrees = len(links), links.sum(axis=0)
    places = np.random.default_rng(0).normal(scale=np.sqrt(count), size=(count, 2)) @ (1, 1j)
    pull = 2 * links / np.sqrt(np.outer(degrees, degrees) + 1)
    for limit in np.geomspace(3, 0.02, 250):
        apart = places[:, None] - places
        distances = np.abs(apart) + 1e-3
        force = (apart * (distances**-2 - pull * distances)).sum(axis=1) - 0.6 * places
        places += force * np.minimum(0.1, limit / (np.abs(force) + 1e-9))
    # Unlinked nodes drift far out, and would leave little room for the rest.
    places /= np.maximum(1, np.abs(places) / (1.15 * np.quantile(np.abs(places), 0.9) + 1))
    points = np.column_stack((places.real, places.imag))
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    fitted: Floats = SIZE / 2 + points * (SIZE - 2 * MARGIN) / np.ptp(points, axis=0).clip(12)
    return fitted


def _keep_apart(points: Floats) -> None:
    """Nudge the picks, in place, until none hides another's number."""
    for _ in range(50):
        apart = points[:, None] - points
        distances = np.linalg.norm(apart, axis=2, keepdims=True) + 1e-9
        points += (apart / distances * (2.4 * PICK_RADIUS - distances).clip(0)).sum(axis=1) / 3
