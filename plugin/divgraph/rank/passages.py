"""Reading passages for `evidence`, each once: their texts, vectors and links."""

from collections.abc import Callable
from typing import Any

import numpy as np

from divgraph.base.kinds import is_number
from divgraph.core.arrays import Floats, Positions
from divgraph.core.clues import Bridge
from divgraph.errors import InputError
from divgraph.rank.live import LiveGraph
from divgraph.rank.options import RankOptions
from divgraph.rank.similarity import way_and_type
from divgraph.store import nodes, passages
from divgraph.store.names import require
from divgraph.store.relationships import Ids, Pattern
from divgraph.store.values import as_vector, brief_or_missing


class PassageReader:
    def __init__(self, graph: LiveGraph, options: RankOptions) -> None:
        self._graph, self._runner, self._search = graph, graph.runner, graph.search
        self._filter, self._links = options.filter, options.links
        self.passages: dict[int, passages.Passage] = {}  # Without those deleted meanwhile.
        self._vectors: dict[int, Floats] = {}

    def read(self, ids: list[int], unscored: list[int]) -> None:
        search = self._search
        indexes = search.text_index, search.vector_index
        self.passages |= passages.read(
            self._runner, ids, unscored, *indexes, search.vector, self._graph.omitted
        )

    def text(self, id: int) -> str:
        return self.passages[id].text if id in self.passages else ""

    def vector_score(self, id: int) -> float:
        return self.passages[id].vector_score or 0.0

    def vectors_among(self, ids: list[int]) -> Callable[[Positions], Floats] | None:
        """What reads the vectors at some positions, if the options name a vector property."""
        if not self._graph.omitted:
            return None
        name = self._graph.omitted[0]

        def vectors_of(positions: Positions) -> Floats:
            wanted = [ids[position] for position in positions.tolist()]
            if new := [id for id in wanted if id not in self._vectors]:
                values = nodes.checked_values(self._runner, new, name)
                self._vectors.update(zip(new, map(as_vector, values), strict=True))
            vectors = [self._vectors[id] for id in wanted]
            rows = np.zeros((len(vectors), max(map(len, vectors))))
            for row, vector in zip(rows, vectors, strict=True):
                if len(vector) == len(row) and (np.abs(vector) < 1e150).all():
                    row[:] = vector
            return rows

        return vectors_of

    def bridges(self, hits: list[int], hub: int, excluded: Ids) -> list[Bridge]:
        """What leads from the hits to passages that pass the filters, in a fixed order."""
        weights = self._links.parts()
        direct = [part for part in weights if part.option == "relationship"]
        through = [part for part in weights if part.option == "through"]
        if not (parts := direct + through):
            return []
        patterns = [
            Pattern((type,), way, self._links.weight if part in direct else None)
            for part in parts
            for way, type in [way_and_type(part.name)]
        ]
        indexes = self._search.text_index, self._search.vector_index
        labels = dict.fromkeys(label for each in indexes if each for label in each.labels or ())
        filter = self._filter
        admission = passages.Admission(
            tuple(labels), filter.label, filter.where, filter.parameters or {}
        )
        found = passages.bridges(
            self._runner, hits, patterns[: len(direct)], patterns[len(direct) :], admission, hub
        )
        proven = {place for _, place, _, _ in found}
        unproven = (each.types[0] for place, each in enumerate(patterns) if place not in proven)
        require(self._runner, "relationship type", *unproven)
        largest, left_out = max(weights[part] for part in parts), set(excluded.tolist())
        bridges = []
        for hit, place, members, values in found:
            values = [1] * len(members) if values is None else self._checked(hit, values)
            kept = sorted(
                pair for pair in zip(members, values, strict=True) if pair[0] not in left_out
            )
            factor = weights[parts[place]] / largest
            bridges.append(Bridge(hit, [id for id, _ in kept], [each for _, each in kept], factor))
        return sorted(bridges)

    def _checked(self, hit: int, weights: list[Any]) -> list[Any]:
        for value in weights:
            if not (is_number(value) and value >= 0):
                require(self._runner, "property", self._links.weight)
                raise InputError(
                    f"weight: {self._links.weight} must be a finite number of 0 or more, but is "
                    f"{brief_or_missing(value)} on a relationship of {self._graph.describe(hit)}."
                )
        return [value / (max(weights) or 1) for value in weights]
