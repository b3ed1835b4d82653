"""Pull a network once, and rank it from memory."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from divgraph.base.options import is_number, takes
from divgraph.core.groups import identity
from divgraph.errors import InputError
from divgraph.rank.candidates import unpack
from divgraph.rank.live import LiveGraph, similarity_of
from divgraph.rank.network import Network, NetworkGraph
from divgraph.rank.operation import answer
from divgraph.rank.options import RankOptions
from divgraph.rank.owner import owner_of
from divgraph.results.ranking import Ranking
from divgraph.store import candidates, nodes, rankings
from divgraph.store.nodes import NO_NODE
from divgraph.store.ownership import RANKING
from divgraph.store.runner import Database, Runner
from divgraph.store.values import brief_or_missing, is_missing

_FIXED = (
    *("label", "key", "where", "parameters", "relationship", "weight", "through"),
    *("query", "search", "vector", "index", "walk", "embedding", "topics"),
)


class Snapshot:
    """A network as it was when it was pulled. It never changes, so threads can share it."""

    def __init__(
        self, database: Database, definition: Mapping[str, Any], properties: Sequence[str]
    ) -> None:
        options = RankOptions.of(definition)
        if not options.given("relationship", "through"):
            raise InputError("A snapshot needs relationship or through.")
        self._database = database
        self._definition = definition
        self._network = database.read(lambda runner: _pull(runner, options, properties))

    def __len__(self) -> int:
        return len(self._network)

    def __repr__(self) -> str:
        relationships = len(self._network.relationships.near)
        return f"<Snapshot of {len(self):,} nodes and {relationships:,} relationships>"

    @takes(RankOptions)
    def rank(self, **given: Any) -> Ranking:
        """Like `DivGraph.rank`, on all the nodes, on `candidates` or near `seeds`."""
        given = {name: value for name, value in given.items() if value is not None}
        for name in _FIXED:
            if name in given:
                raise InputError(f"{name} is no option of a snapshot's rank.")
        options = RankOptions.of({**self._definition, "score": None, **given})
        if options.score is None and not _brings_scores(options):
            options = replace(options, score=self._definition["score"])
        if options.write is not None and options.key is None:
            raise InputError("write needs a snapshot with a key, to be sure of each node.")
        ranking = answer(NetworkGraph(self._network, options), options, properties=True)
        if options.write is not None:
            self._database.write(lambda runner: _write(runner, ranking, options), RANKING)
        return ranking


def _brings_scores(options: RankOptions) -> bool:
    [_, scores, _] = unpack("candidates", options.candidates, "score", "group")
    return scores is not None or options.seeds is not None


def _pull(runner: Runner, options: RankOptions, properties: Sequence[str]) -> Network:
    graph = LiveGraph(runner, options)
    ids = np.array(graph.scan().ids, np.int64)
    names = dict.fromkeys(filter(None, (options.key, options.score, *properties)))
    held = {name: graph.values(ids, name) for name in names}
    element_ids = nodes.element_ids_of(runner, ids.tolist())
    if not all(element_ids):  # Deleted meanwhile.
        kept = np.flatnonzero(list(map(bool, element_ids)))
        ids, element_ids = ids[kept], [element_ids[each] for each in kept]
        held = {name: [values[each] for each in kept] for name, values in held.items()}
    keys = None if options.key is None else _keys(options.key, held[options.key], element_ids)
    if keys is not None and options.where is not None:
        keys = dict.fromkeys(_all_keys(runner, options), NO_NODE) | keys
    relationships, pairs = graph.network(ids)
    ends = (each.max(initial=-1) + 1 for each in (relationships.near, relationships.far))
    size = int(max(len(ids), *ends))
    similarity = similarity_of(options, np.arange(len(ids)), pairs)
    index = pd.Index(element_ids, dtype=object)
    return Network(index, keys, held, size, relationships, pairs, similarity)


def _all_keys(runner: Runner, options: RankOptions) -> Iterator[Hashable]:
    """The keys of the whole label, by which a node that `where` refused is told from a mistake."""
    label = str(options.label)
    if candidates.count_nodes(runner, label) <= candidates.MAX_CANDIDATES:
        values = candidates.with_label(runner, label, options.key, None, {}).scores
        yield from (each for each in values or () if isinstance(each, str) or is_number(each))


def _keys(key: str, values: list[Any], element_ids: list[str]) -> dict[Hashable, int]:
    positions: dict[Hashable, int] = {}
    for position, value in enumerate(values):
        if is_missing(value) or isinstance(value, list):
            raise InputError(
                f"key: the {key} of node {element_ids[position]} is {brief_or_missing(value)}."
            )
        if positions.setdefault(identity(value), position) != position:
            raise InputError(f"key: several nodes have the {key} {value!r}.")
    return positions


def _write(runner: Runner, ranking: Ranking, options: RankOptions) -> None:
    """Store the list, unless a pick's element id has passed to another node or to none."""
    label, key = str(options.label), str(options.key)
    keys = {str(pick.element_id): (pick.properties or {})[key] for pick in ranking}
    for element_id in nodes.replaced(runner, keys, label, key):
        raise InputError(
            f"The {label!r} node with the {key} {keys[element_id]!r} has been deleted or replaced "
            "since the snapshot was taken. Nothing was written: take a new one."
        )
    owner = owner_of(runner, options)
    rankings.write(runner, str(options.write), ranking, owner, options.stored(), ())
