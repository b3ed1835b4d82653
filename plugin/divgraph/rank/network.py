"""A network held in memory, as the graph of a ranking. A node's id is its position."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from divgraph.base.spelling import unknown
from divgraph.errors import InputError
from divgraph.rank.options import Part, ProblemOptions
from divgraph.rank.similarity import Similarities, assemble
from divgraph.store.candidates import Columns
from divgraph.store.nodes import NO_NODE, Details, element_id_of, is_element_id, key_values
from divgraph.store.relationships import Ids, Pairs
from divgraph.store.values import is_missing


class Rows:
    """Pairs grouped by their near node. Parallel relationships stay apart, as in the database."""

    def __init__(self, pairs: Pairs, size: int) -> None:
        order = np.argsort(pairs.near, kind="stable")
        self.degrees = np.bincount(pairs.near, minlength=size)
        self._starts = self.degrees.cumsum() - self.degrees
        self._far = pairs.far[order]
        self._weights = None if pairs.weights is None else pairs.weights[order]

    def of(self, ids: Ids) -> Pairs:
        """From positions in `ids` to the ids of their neighbours."""
        counts = self.degrees[ids]
        near = np.repeat(np.arange(len(ids)), counts)
        entries = np.arange(len(near)) + (self._starts[ids] - counts.cumsum() + counts)[near]
        weights = None if self._weights is None else self._weights[entries]
        return Pairs(near, self._far[entries], weights)


@dataclass(frozen=True, eq=False)
class Network:
    """With `through`, neighbours that are not in the network have the positions past its nodes."""

    element_ids: pd.Index
    keys: dict[Hashable, int] | None  # NO_NODE for a node that `where` has refused.
    properties: dict[str, list[Any]]
    size: int  # The number of positions.
    relationships: Pairs  # Each once, from its start to its end.
    pairs: dict[Part, Pairs]  # Those that each similarity reads, from a node of the network.
    similarities: Similarities

    def __len__(self) -> int:
        return len(self.element_ids)

    @cached_property
    def compared(self) -> dict[Part, Rows]:
        return {part: Rows(pairs, self.size) for part, pairs in self.pairs.items()}

    @cached_property
    def outgoing(self) -> Rows:
        return Rows(self.relationships, self.size)

    @cached_property
    def undirected(self) -> Rows:
        links = self.relationships
        return Rows(Pairs.join([links, links.keep(links.near != links.far).reversed()]), self.size)


class NetworkGraph:
    def __init__(self, network: Network, options: ProblemOptions) -> None:
        self._network = network
        self._source, self._filter, self._links = options.source, options.filter, options.links

    def find(self, option: str, references: Iterable[Any] | None) -> Ids:
        return np.array([self._find(option, each) for each in references or ()], np.int64)

    def scan(self) -> Columns:
        score = self._source.score
        return Columns(np.arange(len(self._network)), None if score is None else self._held(score))

    def matches(self, count: int) -> Columns:
        raise InputError("A snapshot holds no index: use search and vector on the database.")

    def words(self, ids: Ids) -> None:
        return None

    def scores_by_cosine(self) -> bool:
        return False

    def admitted(self, ids: Ids) -> Ids:
        return ids[ids < len(self._network)]

    def check_filter(self) -> None:
        """It was checked when the snapshot was taken."""

    def count(self) -> int:
        return len(self._network)

    def degrees(self, ids: Ids) -> Ids:
        return self._walked.degrees[ids]

    def steps(self, ids: Ids, degrees: Ids) -> Pairs:
        return self._walked.of(ids)

    def similarities(self, ids: Ids) -> Similarities:
        network = self._network
        if len(ids) == len(network) and (np.diff(ids) > 0).all():
            return network.similarities
        read = {part: rows.of(ids) for part, rows in network.compared.items()}
        for part, pairs in read.items():
            if part.option == "relationship":
                far = pd.Index(ids).get_indexer(pairs.far)
                read[part] = pairs._replace(far=far).keep(far >= 0)
        return assemble(self._links, ids, read)

    def values(self, ids: Ids, name: str) -> list[Any]:
        values = self._held(name)
        return [values[id] for id in ids.tolist()]

    def details(self, ids: Sequence[int], properties: Sequence[str] | None) -> Details:
        names = self._network.properties if properties is None else properties
        held = [(name, self._held(name)) for name in names]
        return {
            id: (
                self._network.element_ids[id],
                {name: values[id] for name, values in held if not is_missing(values[id])},
            )
            for id in ids
        }

    def describe(self, id: int) -> str:
        key = self._filter.key
        name = "" if key is None else f" ({self._held(key)[id]!r})"
        return f"node {self._network.element_ids[id]}{name}"

    @property
    def _walked(self) -> Rows:
        network = self._network
        return network.outgoing if self._links.direction == "out" else network.undirected

    def _find(self, option: str, reference: Any) -> int:
        keys, element_ids = self._network.keys, self._network.element_ids
        if (name := element_id_of(option, reference, keys is not None)) is None:
            assert keys is not None
            name = reference
            id = next((keys[each] for each in key_values(name) if each in keys), None)
            if id is None:
                raise InputError(
                    f"{option}: no {self._filter.label!r} node has the {self._filter.key} "
                    f"{name!r} in the snapshot."
                )
        elif name in element_ids:
            id = int(element_ids.get_loc(name))
        else:
            id = NO_NODE if is_element_id(name) else None
        # As in the database, these two options may name nodes that `label` or `where` refuses.
        if id is None or (id == NO_NODE and option not in ("candidates", "exclude")):
            raise InputError(f"{option}: the snapshot has no node {name!r}.")
        return id

    def _held(self, name: str) -> list[Any]:
        if name not in self._network.properties:
            error = unknown("property", name, self._network.properties)
            raise InputError(
                f"{error} A snapshot holds only the properties named when it was taken."
            )
        return self._network.properties[name]
