"""Reading passages for `evidence`, each once: their texts, vectors and links."""

from collections.abc import Callable, Container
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
from divgraph.store.adjacency import check_joins
from divgraph.store.candidates import Columns
from divgraph.store.names import require
from divgraph.store.relationships import Pattern
from divgraph.store.values import as_vector, brief_or_missing


class PassageReader:
    def __init__(self, graph: LiveGraph, options: RankOptions) -> None:
        self._graph, self._runner, self._search = graph, graph.runner, graph.search
        self._filter, self._links = options.filter, options.links
        self.passages: dict[int, passages.Passage] = {}  # Without those deleted meanwhile.
        self._vectors: dict[int, Floats] = {}
        self._first: dict[str, Columns] | None = None
        if self._links.embedding is not None:  # It is read only where words leave a doubt.
            require(self._runner, "property", self._links.embedding)
        self._reading = passages.Reading(
            self._search.text_index, self._search.vector_index, self._search.vector, graph.omitted
        )

    def matches(self, kind: str, count: int) -> Columns:
        """The best matches of one index. The first call asks all indexes, and reads their hits."""
        if self._first is None and count <= passages.BATCH:
            self._first, found = passages.search(
                self._runner, self._reading, self._search.text, count
            )
            self._keep(found)
        first = (self._first or {}).get(kind)
        if first is not None and len(first.ids) == count:
            return first
        return self._search.by_kind()[kind](count)

    def read(self, ids: list[int], scored: Container[int]) -> None:
        """Read those that are new, with a vector score unless they have one."""
        if new := [id for id in ids if id not in self.passages]:
            unscored = [id for id in new if id not in scored]
            self._keep(passages.read(self._runner, self._reading, new, unscored))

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

    def expand(
        self, hits: dict[int, float], hub: int, excluded: list[int], known: list[int], count: int
    ) -> tuple[list[Bridge], list[int]]:
        """The bridges from weighted hits to passages that count, and the best new passages."""
        if not (routes := self._routes()):
            return [], []
        filter = self._filter
        admission = passages.Admission(
            self._search.labels,
            self._search.properties,
            filter.label,
            filter.where,
            filter.parameters or {},
        )
        found, linked = passages.expand(
            self._runner, self._reading, hits, routes, admission, hub, known + excluded, count
        )
        self._keep(linked)
        proven = {place for _, place, _, _ in found}
        unproven = (each.pattern.types[0] for at, each in enumerate(routes) if at not in proven)
        require(self._runner, "relationship type", *unproven)
        for at, route in enumerate(routes):
            if route.is_direct and at not in proven and filter.label is not None:
                check_joins(self._runner, filter.label, route.pattern.types[0])
        left_out, bridges = set(excluded), []
        for hit, place, members, values in found:
            weights = [1] * len(members) if values is None else self._checked(hit, values)
            kept = [pair for pair in zip(members, weights, strict=True) if pair[0] not in left_out]
            bridges.append(Bridge(hit, sorted(kept), routes[place].factor))
        return sorted(bridges), sorted(linked)  # Sums must not depend on the planner's order.

    def _keep(self, found: dict[int, passages.Passage]) -> None:
        self.passages |= found
        self._graph.known_details |= {
            id: (each.element_id, each.properties)
            for id, each in found.items()
            if each.properties is not None
        }

    def _routes(self) -> list[passages.Route]:
        weights = self._links.parts()
        parts = [part for part in weights if part.option in ("relationship", "through")]
        routes = []
        for part in parts:
            way, type = way_and_type(part.name)
            is_direct = part.option == "relationship"
            pattern = Pattern((type,), way, self._links.weight if is_direct else None)
            factor = weights[part] / max(weights[each] for each in parts)
            routes.append(passages.Route(pattern, is_direct, factor))
        return routes

    def _checked(self, hit: int, weights: list[Any]) -> list[Any]:
        for value in weights:
            if not (is_number(value) and value >= 0):
                require(self._runner, "property", self._links.weight)
                raise InputError(
                    f"weight: {self._links.weight} must be a finite number of 0 or more, but is "
                    f"{brief_or_missing(value)} on a relationship of {self._graph.describe(hit)}."
                )
        return [value / (max(weights) or 1) for value in weights]
