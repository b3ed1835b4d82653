"""One or several similarities on the common scale: their weighted mean."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from divgraph.core.arrays import Floats, Positions
from divgraph.core.similarity.base import Similarity


class _Sum(Similarity):
    """The sum of `parts`, each times its weight."""

    def __init__(self, parts: Sequence[tuple[float, Similarity]]) -> None:
        self.parts, self.size = parts, parts[0][1].size

    def times(self, vector: Floats) -> Floats:
        return sum(
            (weight * part.times(vector) for weight, part in self.parts), np.zeros(self.size)
        )

    def entries(self, position: int) -> tuple[Positions, Floats]:
        columns = [(weight, *part.entries(position)) for weight, part in self.parts]
        return (
            np.concatenate([rows for _, rows, _ in columns]),
            np.concatenate([weight * values for weight, _, values in columns]),
        )

    def unweighted(self) -> Similarity:
        return self

    def scaled(self, best: Positions | None) -> "Blend":
        return Blend(self.parts, best)


class Blend(_Sum):
    """Symmetric, from 0 to 1, and 1 on the diagonal. `parts` are the `sources`, each scaled."""

    def __init__(
        self, sources: Sequence[tuple[float, Similarity]], best: Positions | None = None
    ) -> None:
        largest = max(weight for weight, _ in sources)
        total = sum(weight / largest for weight, _ in sources)
        self.sources = [(weight / largest / total, source) for weight, source in sources]
        self.size, self._best = sources[0][1].size, best
        self.is_network = all(source.is_network for _, source in sources)
        self.has_links = any(source.has_links for _, source in sources)

    @cached_property
    def parts(self) -> Sequence[tuple[float, Similarity]]:  # type: ignore[override]
        return [(weight, source.scaled(self._best)) for weight, source in self.sources]

    @cached_property
    def diagonal(self) -> Floats:
        return np.ones(self.size)

    def column(self, position: int) -> Floats:
        column = sum(weight * part.column(position) for weight, part in self.parts)
        assert isinstance(column, np.ndarray)
        column[position] = 1
        return column

    def columns(self, positions: Positions) -> Floats:
        (weight, first), *others = self.parts
        columns = first.columns(positions)
        if others:
            columns = weight * columns
            for weight, part in others:
                columns += weight * part.columns(positions)
        columns[positions, np.arange(len(positions))] = 1
        return columns

    def scaled(self, best: Positions | None) -> "Blend":
        return Blend(self.sources, best)

    def neighbours(self, position: int) -> Positions:
        return self.unweighted().neighbours(position)

    def unweighted(self) -> Similarity:
        return self._links

    def graph(self) -> Similarity:
        return self._graph

    @cached_property
    def _links(self) -> Similarity:
        return _Sum([(1, source.unweighted()) for _, source in self.sources if source.has_links])

    @cached_property
    def _graph(self) -> Similarity:
        if all(source.has_links for _, source in self.sources):
            return self
        return Blend([(weight, source.graph()) for weight, source in self.sources])
