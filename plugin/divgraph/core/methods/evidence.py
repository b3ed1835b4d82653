"""Evidence: the passages that together answer a question. A link to a pick raises a gain.

With r the relevance, from 0 to 1, and L the strength of a link, from 0 to 1,

    gain_i = r_i, with each word of the question halved for each pick that has it
             + max over the picks p of r_p² · L_pi

That is at the default diversity, d = ½: a word keeps 1 − d, and the links count 2d times.
A search brings its `Clues`. Other candidates have only their scores and the links among them.
"""

import numpy as np

from divgraph.core.arrays import Floats, Positions, safely_scaled
from divgraph.core.inputs import Inputs
from divgraph.core.method import Fixed, Method
from divgraph.core.relevance import Relevance
from divgraph.core.similarity import Cosine, SharedNeighbours, Similarity
from divgraph.core.similarity.centred import SAME


def start(inputs: Inputs, *, diversity: float = 0.5) -> Method:
    if diversity == 0:
        return Fixed(inputs.scores)
    inputs.limit_work(max(inputs.size // 10, 1))
    return Evidence(inputs, diversity)


class Evidence(Method):
    _meaning: Floats
    _words: Floats

    def __init__(self, inputs: Inputs, diversity: float) -> None:
        self._diversity = diversity
        self._inputs, self._clues = inputs, inputs.problem.clues
        if self._clues is None:
            inputs.similarity.check_graph()
            self._meaning, self._words = Relevance(inputs).values, np.zeros((inputs.size, 1))
        else:
            self._meaning, self._words = self._clues.meaning, self._clues.words
        self._relevance = self._meaning + self._words.sum(axis=1)
        self._discounts = np.ones(self._words.shape[1])
        self._support = np.zeros(inputs.size)
        self._via = np.full(inputs.size, -1)
        self._is_copy = np.zeros(inputs.size, np.bool_)

    def gains(self, positions: Positions) -> Floats:
        own = self._meaning[positions] + self._words[positions] @ self._discounts
        # No gain is above 3, so copies come last.
        gains: Floats = own + self._support[positions] - 4 * self._is_copy[positions]
        return gains

    def add(self, position: int) -> None:
        self._discounts[:-1][self._words[position, :-1] > 0] *= 1 - self._diversity
        if self._clues is not None:
            links = self._clues.links.get(position, 0)
        else:
            links = self._links_among_candidates(position)
        support = 2 * self._diversity * self._relevance[position] ** 2 * links
        self._via[support > self._support] = position
        np.maximum(self._support, support, out=self._support)

    def via(self, position: int) -> int | None:
        return None if self._via[position] < 0 else self._via.item(position)

    def _links_among_candidates(self, position: int) -> Floats:
        links, sources = np.zeros(self._inputs.size), self._inputs.scaled.sources
        largest = max(weight for weight, _ in sources)
        for weight, source in sources:
            if isinstance(source, Cosine):
                self._is_copy |= source.column(position) >= SAME
            elif source.is_network:
                links += weight / largest * _shares(source, position)
        return np.minimum(links, 1)


def _shares(similarity: Similarity, position: int) -> Floats:
    """Each shared neighbour, or else the node itself, divides 1 among those that it leads to."""
    shares: Floats = np.zeros(similarity.size)
    if isinstance(similarity, SharedNeighbours):
        for neighbour in similarity.by_node.row(position)[0].tolist():
            members = similarity.by_neighbour.row(neighbour)[0]
            shares[members] += 1 / (len(members) - 1)
        return shares
    np.add.at(shares, *similarity.entries(position))
    shares = safely_scaled(shares)
    return shares / (shares.sum() or 1)
