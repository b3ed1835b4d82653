"""Pull a network once, and rank it from memory."""

from collections.abc import Hashable, Iterator
from typing import Any, Unpack

import numpy as np
import pandas as pd

from divgraph.base.kinds import is_number
from divgraph.base.signatures import takes
from divgraph.core.groups import identity
from divgraph.errors import InputError
from divgraph.keywords import SnapshotRankKeywords
from divgraph.rank.candidates import unpack
from divgraph.rank.live import LiveGraph
from divgraph.rank.network import Network, NetworkGraph
from divgraph.rank.operation import rank_on
from divgraph.rank.options import ProblemOptions, RankOptions, SnapshotOptions, SnapshotRankOptions
from divgraph.rank.owner import owner_of
from divgraph.rank.similarity import assemble
from divgraph.results.ranking import Ranking
from divgraph.store import candidates, nodes, rankings
from divgraph.store.nodes import NO_NODE
from divgraph.store.ownership import RANKING
from divgraph.store.runner import Database, Runner
from divgraph.store.values import brief_or_missing, is_missing


class Snapshot:
    """A network as it was when it was pulled. It never changes, so threads can share it."""

    def __init__(self, database: Database, options: SnapshotOptions) -> None:
        self._database = database
        self._definition = options.filter.given() | options.links.given()
        self._score = options.source.score
        self._network = database.read(lambda runner: _pull(runner, options))

    def __len__(self) -> int:
        return len(self._network)

    def __repr__(self) -> str:
        relationships = len(self._network.relationships.near)
        return f"<Snapshot of {len(self):,} nodes and {relationships:,} relationships>"

    @takes(SnapshotRankOptions)
    def rank(self, /, **options: Unpack[SnapshotRankKeywords]) -> Ranking:
        """Like `DivGraph.rank`, but from memory: on all the nodes, `candidates` or near `seeds`.

        Args:
            **options

        Returns:
            The picks, with the properties that the snapshot holds, and the metrics.

        Raises:
            InputError: An option is wrong or names a node or property that the snapshot lacks; or
                a pick to be stored has been deleted or replaced since the snapshot was taken.

        Example:
            >>> papers = dg.snapshot(label="Paper", key="id", relationship="CITES")
            >>> [pick.properties["id"] for pick in papers.rank(seeds=["e"])]
            ['d']
        """
        named = {name: value for name, value in options.items() if value is not None}
        given = SnapshotRankOptions.checked(named)
        [_, scores, _] = unpack("candidates", given.get("candidates"), "score", "group")
        default = {"score": self._score} if scores is None and "seeds" not in given else {}
        checked = RankOptions.of(self._definition, default, given)
        if checked.storage.write is not None and checked.filter.key is None:
            raise InputError("write needs a snapshot with a key, to be sure of each node.")
        ranking = rank_on(NetworkGraph(self._network, checked), checked)
        if checked.storage.write is not None:
            self._database.write(
                lambda runner: _write(runner, self._network, ranking, checked), RANKING
            )
        return ranking


def _pull(runner: Runner, options: SnapshotOptions) -> Network:
    source, filter, links = options.source, options.filter, options.links
    graph = LiveGraph(runner, ProblemOptions(source=source, filter=filter, links=links))
    ids = np.array(graph.scan().ids, np.int64)
    names = dict.fromkeys((filter.key, source.score, *(options.properties or ())))
    held = {name: graph.values(ids, name) for name in names if name is not None}
    element_ids = nodes.element_ids_of(runner, ids.tolist())
    if not all(element_ids):  # Deleted meanwhile.
        kept = np.flatnonzero(list(map(bool, element_ids)))
        ids, element_ids = ids[kept], [element_ids[each] for each in kept]
        held = {name: [values[each] for each in kept] for name, values in held.items()}
    keys = None
    if filter.key is not None:
        keys = _keys(filter.key, held[filter.key], element_ids)
        if filter.where is not None:
            keys = dict.fromkeys(_all_keys(runner, str(filter.label), filter.key), NO_NODE) | keys
    relationships, pairs = graph.reader.network(ids)
    ends = (each.max(initial=-1) + 1 for each in (relationships.near, relationships.far))
    size = int(max(len(ids), *ends))
    similarities = assemble(links, np.arange(len(ids)), pairs)
    index = pd.Index(element_ids, dtype=object)
    return Network(index, keys, held, size, relationships, pairs, similarities)


def _all_keys(runner: Runner, label: str, key: str) -> Iterator[Hashable]:
    """The keys of the whole label, by which a node that `where` refused is told from a mistake."""
    if candidates.count_nodes(runner, label) <= candidates.MAX_CANDIDATES:
        values = candidates.with_label(runner, label, key, None, {}).scores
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


def _write(runner: Runner, network: Network, ranking: Ranking, options: RankOptions) -> None:
    """Store the list, unless a pick's element id has passed to another node or to none."""
    label, key = str(options.filter.label), str(options.filter.key)
    picked = [str(pick.element_id) for pick in ranking]
    keys = {each: network.properties[key][network.element_ids.get_loc(each)] for each in picked}
    for element_id in nodes.replaced(runner, keys, label, key):
        raise InputError(
            f"The {label!r} node with the {key} {keys[element_id]!r} has been deleted or replaced "
            "since the snapshot was taken. Nothing was written: take a new one."
        )
    owner = owner_of(runner, options)
    rankings.write(runner, str(options.storage.write), ranking, owner, options.stored(), ())
