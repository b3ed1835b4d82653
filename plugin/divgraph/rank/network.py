"""A network held in memory, as the graph of a ranking. A node's id is its position."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from divgraph.core.arrays import Floats
from divgraph.core.similarity import Similarity
from divgraph.errors import InputError, unknown
from divgraph.rank.live import similarity_of
from divgraph.rank.options import RankOptions
from divgraph.store.candidates import Columns
from divgraph.store.nodes import Details, element_id_of
from divgraph.store.relationships import Ids, Pairs
from divgraph.store.values import is_missing


@dataclass(frozen=True, eq=False)
class Network:
    """With `through`, neighbours that are not in the network have the positions past its nodes."""

    element_ids: pd.Index
    keys: pd.Index | None
    properties: dict[str, list[Any]]
    pairs: Pairs
    similarity: Similarity

    def __len__(self) -> int:
        return len(self.element_ids)

    @cached_property
    def outgoing(self) -> csr_array:
        near, far, weights = self.pairs
        size = max(len(self), far.max(initial=0) + 1)
        values = np.ones(len(near), np.float32) if weights is None else weights
        return csr_array((values, (near, far)), shape=(size, size))

    @cached_property
    def undirected(self) -> csr_array:
        return self.outgoing + self.outgoing.T


class NetworkGraph:
    def __init__(self, network: Network, options: RankOptions) -> None:
        self._network = network
        self._options = options

    def find(self, option: str, references: Iterable[Any] | None) -> Ids:
        keys, ids = self._network.keys, []
        for reference in references or ():
            element_id = element_id_of(option, reference, keys is not None)
            by_key = element_id is None and keys is not None
            index, name = (keys, reference) if by_key else (self._network.element_ids, element_id)
            if index is None or name not in index:
                raise InputError(f"{option}: the snapshot has no node {name!r}.")
            ids.append(index.get_loc(name))
        return np.array(ids, np.int64)

    def scan(self) -> Columns:
        score = self._options.score
        return Columns(np.arange(len(self._network)), None if score is None else self._held(score))

    def matches(self, count: int) -> Columns:
        raise InputError("A snapshot holds no index: use search and vector on the database.")

    def relevance(self, scores: Floats) -> Floats:
        return scores

    def admitted(self, ids: Ids) -> Ids:
        return ids[ids < len(self._network)]

    def count(self) -> int:
        return len(self._network)

    def degrees(self, ids: Ids) -> Ids:
        starts = self._walked.indptr
        degrees: Ids = starts[ids + 1] - starts[ids]
        return degrees

    def steps(self, ids: Ids, degrees: Ids, most: int) -> Pairs:
        counts = np.minimum(degrees, most)
        near = np.repeat(np.arange(len(ids)), counts)
        entries = np.arange(len(near)) + (self._walked.indptr[ids] - counts.cumsum() + counts)[near]
        return Pairs(near, self._walked.indices[entries], self._walked.data[entries].astype(float))

    def similarity(self, ids: Ids) -> Similarity:
        network = self._network
        if len(ids) == len(network) and (np.diff(ids) > 0).all():
            return network.similarity
        rows = network.outgoing[ids]
        entries = (rows if self._options.relationship is None else rows[:, ids]).tocoo()
        return similarity_of(self._options, len(ids), Pairs(entries.row, entries.col, entries.data))

    def values(self, ids: Ids, name: str) -> list[Any]:
        values = self._held(name)
        return [values[id] for id in ids.tolist()]

    def details(self, ids: Sequence[int], properties: bool) -> Details:
        held = self._network.properties.items() if properties else ()
        return {
            id: (
                self._network.element_ids[id],
                {name: values[id] for name, values in held if not is_missing(values[id])},
            )
            for id in ids
        }

    def describe(self, id: int) -> str:
        keys = self._network.keys
        return f"node {self._network.element_ids[id]}" + (
            "" if keys is None else f" ({keys[id]!r})"
        )

    @property
    def _walked(self) -> csr_array:
        network = self._network
        return network.outgoing if self._options.direction == "out" else network.undirected

    def _held(self, name: str) -> list[Any]:
        if name not in self._network.properties:
            error = unknown("property", name, self._network.properties)
            raise InputError(
                f"{error} A snapshot holds only the properties named when it was taken."
            )
        return self._network.properties[name]
