"""Reading many nodes' ids and neighbours, in rows of bounded size and in any order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from divgraph.base.batching import slices
from divgraph.store.candidates import count_nodes
from divgraph.store.names import quoted
from divgraph.store.nodes import EACH_NODE
from divgraph.store.ownership import own_node
from divgraph.store.runner import Runner
from divgraph.store.values import read_column
from divgraph.taxem.projection import Integers

BATCH = 2000
IDS_PER_SCAN = 1_000_000


def scan(runner: Runner, label: str, condition: str, **parameters: Any) -> Integers:
    """The sorted ids of the user's nodes that have the label and meet a condition on `node`."""
    clauses = f"""
        MATCH (node:{quoted(label)})
        WHERE id(node) % $scans = $scan AND NOT {own_node("node")} AND {condition}"""
    scans = 1 + count_nodes(runner, label) // IDS_PER_SCAN
    found = (
        read_column(runner, clauses, "id(node)", scans=scans, scan=number, **parameters)
        for number in range(scans)
    )
    return np.sort(np.concatenate([np.array(ids, np.int64) for ids in found]))


def neighbours(
    runner: Runner, ids: Sequence[int], clauses: str, other: str, **parameters: Any
) -> tuple[Integers, Integers]:
    """Distinct pairs of a position in `ids` and the id of an `other` node, sorted.

    The clauses lead from `node` to the other nodes, and keep `position`.
    """
    pairs = [np.empty((2, 0), np.int64)]
    for rows in slices(len(ids), BATCH):
        # A pair travels as one integer.
        pair = f"id({other}) * {BATCH} + position"
        packed = read_column(runner, f"{EACH_NODE} {clauses}", pair, ids=ids[rows], **parameters)
        others, positions = np.divmod(np.unique(np.array(packed, np.int64)), BATCH)
        order = np.argsort(positions, kind="stable")
        pairs.append(np.stack([positions[order] + rows.start, others[order]]))
    positions, others = np.hstack(pairs)
    return positions, others
