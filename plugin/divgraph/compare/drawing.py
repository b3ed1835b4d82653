"""The part of the graph that lies around some picks, laid out for the template to draw."""

from collections.abc import Sequence

import numpy as np

from divgraph.core.arrays import Floats, Mask, best_first
from divgraph.core.similarity import Cosine, Similarity

SIZE = np.array([520.0, 430.0])  # As in the template, like the radius.
PICK_RADIUS = 10
MARGIN = 18
BEST_SCORED = 130
LINKS_PER_NODE = 3

LAYOUT_STEPS = np.geomspace(3, 0.02, 250)  # How far a node may move in each round.
GRAVITY = 0.6  # The pull to the centre.


class Drawing:
    """The picks, their best neighbours and the best-scored candidates, each at a fixed place."""

    def __init__(self, similarity: Similarity, scores: Floats, picks: Sequence[int]) -> None:
        near = (each for pick in picks for each in _best_neighbours(similarity, scores, pick))
        best = best_first(scores, BEST_SCORED).tolist()
        self.nodes = list(dict.fromkeys([*picks, *near, *best]))
        weights = np.array([similarity.column(each)[self.nodes] for each in self.nodes])
        np.fill_diagonal(weights, 0)
        self._strongest = self._linked = _strongest_links(weights)
        if not isinstance(similarity, Cosine):
            self._linked = np.array(
                [np.isin(self.nodes, similarity.neighbours(each)) for each in self.nodes]
            )
            self._strongest &= self._linked
        self._points = _force_layout(self._strongest)
        _keep_apart(self._points[: len(set(picks))])
        self.places = dict(zip(self.nodes, self._points.tolist(), strict=True))

    def linked_to(self, picks: list[int]) -> set[int]:
        return set(np.compress(np.isin(self.nodes, picks) @ self._linked, self.nodes).tolist())

    def strongest_links(self) -> Floats:
        return self._ends(self._strongest)

    def links_among(self, picks: list[int]) -> Floats:
        picked = np.isin(self.nodes, picks)
        return self._ends(self._linked & np.outer(picked, picked))

    def _ends(self, links: Mask) -> Floats:
        """A row of x1, y1, x2, y2 for each link."""
        return self._points[np.argwhere(np.triu(links, 1))].reshape(-1, 4)


def _best_neighbours(similarity: Similarity, scores: Floats, pick: int) -> list[int]:
    """The candidates with the highest product of score and similarity to the pick."""
    pull = similarity.column(pick)[: len(scores)] * (np.abs(scores) / (np.abs(scores).max() or 1))
    pull[pick] = 0
    return [each for each in best_first(pull, LINKS_PER_NODE).tolist() if pull[each] > 0]


def _strongest_links(weights: Floats) -> Mask:
    """A few links for each node: a dense graph drawn in full is unreadable."""
    kept = np.zeros(weights.shape, np.bool_)
    strongest = np.argsort(-weights, kind="stable")[:, :LINKS_PER_NODE]
    np.put_along_axis(kept, strongest, True, axis=1)
    kept &= weights > 0
    either: Mask = kept | kept.T
    return either


def _force_layout(links: Mask) -> Floats:
    """Fruchterman and Reingold's layout: nodes repel, links pull, and gravity holds the parts."""
    count, degrees = len(links), links.sum(axis=0)
    # A place is a complex number, x + iy.
    places = np.random.default_rng(0).normal(scale=np.sqrt(count), size=(count, 2)) @ (1, 1j)
    pull = 2 * links / np.sqrt(np.outer(degrees, degrees) + 1)
    for limit in LAYOUT_STEPS:
        apart = places[:, None] - places
        distances = np.abs(apart) + 1e-3
        force = (apart * (distances**-2 - pull * distances)).sum(axis=1) - GRAVITY * places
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
