"""Evidence: the candidates that together answer a question. A link to a pick raises a gain."""

import numpy as np

from divgraph.core.arrays import Floats, Positions
from divgraph.core.inputs import Inputs
from divgraph.core.method import Method
from divgraph.core.relevance import Relevance


def start(inputs: Inputs) -> Method:
    return Evidence(inputs)


class Evidence(Method):
    def __init__(self, inputs: Inputs) -> None:
        self._inputs, self._relevance = inputs, Relevance(inputs).values
        self._support = np.zeros(inputs.size)

    def gains(self, positions: Positions) -> Floats:
        return self._relevance[positions] + self._support[positions]

    def add(self, position: int) -> None:
        if self._inputs.similarity.has_links:
            links = self._inputs.scaled.column(position)
            np.maximum(self._support, self._relevance[position] ** 2 * links, out=self._support)
