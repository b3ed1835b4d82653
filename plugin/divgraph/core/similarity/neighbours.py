"""Links on the common scale: the cosine of two nodes' sets of neighbours."""

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Positions, ratio
from divgraph.core.similarity.base import RunningSum, Similarity, without_own
from divgraph.core.similarity.sparse import SparseRows


class NeighbourCosine(Similarity):
    """S = U Uᵀ, never formed. Row i of U has length 1, and is in proportion to B_ie / m_e^¼.

    B_ie is node i's link to neighbour e, and m_e nodes have that neighbour. So a shared neighbour
    counts 1/√m: one that many share says little.
    """

    def __init__(
        self,
        links: Similarity,
        by_node: SparseRows,
        by_neighbour: SparseRows,
        unshared: Positions | int,
    ) -> None:
        """From B, its transpose, and the count of each node's neighbours that B leaves out."""
        self.size, self._links = links.size, links
        self._by_node, self._by_neighbour = by_node, by_neighbour
        self._discounts = by_neighbour.sizes**-0.5
        shared = _sum_squares(*by_node, self._discounts)
        self._scales = ratio(1.0, np.sqrt(shared + unshared))
        self._own = shared * self._scales**2
        self.diagonal = np.ones(self.size)

    def times(self, vector: Floats) -> Floats:
        halfway = self._by_neighbour.times(self._scales * vector) * self._discounts
        return without_own(self._scales * self._by_node.times(halfway), self._own * vector)

    def entries(self, position: int) -> tuple[Positions, Floats]:
        rows, values = self._by_neighbour.listed(*self.first_step(position), position)
        return rows, values * self._scales[rows]

    def first_step(self, position: int) -> tuple[Positions, Floats]:
        """Half of a column: the node's neighbours, and what each passes on."""
        neighbours, weights = self._by_node.row(position)
        return neighbours, weights * self._discounts[neighbours] * self._scales[position]

    def second_step(self, halfway: Floats, positions: Positions) -> Floats:
        return self._by_node.at(positions).times(halfway) * self._scales[positions]

    def running_sum(self) -> RunningSum:
        return _HalfwaySum(self, len(self._discounts))

    def scaled(self, best: Positions | None) -> Similarity:
        return self

    def unweighted(self) -> Similarity:
        return self._links.unweighted()


class _HalfwaySum(RunningSum):
    """It takes the second step only to the positions asked about: a hub's reaches most nodes."""

    def __init__(self, cosine: NeighbourCosine, neighbours: int) -> None:
        self._cosine, self._halfway = cosine, np.zeros(neighbours)

    def add(self, position: int, amount: float) -> None:
        neighbours, values = self._cosine.first_step(position)
        self._halfway[neighbours] += amount * values

    def at(self, positions: Positions) -> Floats:
        return self._cosine.second_step(self._halfway, positions)


@compiled
def _sum_squares(
    starts: Positions, ends: Positions, others: Positions, weights: Floats | None, vector: Floats
) -> Floats:
    """A product with the squares of the weights, which would take much memory to form."""
    sums = np.zeros(len(starts))
    for row in range(len(starts)):
        for entry in range(starts[row], ends[row]):
            weight = 1.0 if weights is None else np.float64(weights[entry])
            sums[row] += weight * weight * vector[others[entry]]
    return sums
