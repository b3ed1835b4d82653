"""Reading many nodes' ids, neighbours and values, in rows of bounded size and in any order."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from divgraph.store.candidates import count_nodes
from divgraph.store.names import quoted
from divgraph.store.ownership import own_node
from divgraph.store.runner import Runner
from divgraph.store.values import ROW_VALUES
from divgraph.taxem.projection import Integers

BATCH = 2000
IDS_PER_SCAN = 1_000_000
# A batch of values up to these sizes fits in one row.
SHORT_TEXT, SHORT_LIST = 4000, 500

# Binds `node` to each of $ids. SKIP 0 keeps the planner from starting at a later pattern.
EACH_NODE = """
    UNWIND range(0, size($ids) - 1) AS position
    MATCH (node) WHERE id(node) = $ids[position]
    WITH position, node SKIP 0"""


def in_batches(ids: Sequence[int], size: int = BATCH) -> Iterator[Sequence[int]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))


def every(
    runner: Runner, clauses: str, value: str, most: int = ROW_VALUES, /, **parameters: Any
) -> list[Any]:
    """The value in each row of the clauses. Up to `most` travel as one list, which is faster."""
    [values] = runner.one(
        f"""
        {clauses}
        WITH {value} AS value LIMIT {most + 1}
        WITH collect(value) AS found
        RETURN CASE WHEN size(found) <= {most} THEN found END
        """,
        **parameters,
    )
    if values is None:
        return [each for (each,) in runner.run(f"{clauses} RETURN {value}", **parameters)]
    return list(values)


def scan(runner: Runner, label: str, condition: str, **parameters: Any) -> Integers:
    """The sorted ids of the user's nodes that have the label and meet a condition on `node`."""
    clauses = f"""
        MATCH (node:{quoted(label)})
        WHERE id(node) % $scans = $scan AND NOT {own_node("node")} AND {condition}"""
    scans = 1 + count_nodes(runner, label) // IDS_PER_SCAN
    found = (
        every(runner, clauses, "id(node)", scans=scans, scan=number, **parameters)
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
    for number, batch in enumerate(in_batches(ids)):
        # A pair travels as one integer.
        pair = f"id({other}) * {BATCH} + position"
        packed = every(runner, f"{EACH_NODE} {clauses}", pair, ids=batch, **parameters)
        others, positions = np.divmod(np.unique(np.array(packed, np.int64)), BATCH)
        order = np.argsort(positions, kind="stable")
        pairs.append(np.stack([positions[order] + number * BATCH, others[order]]))
    positions, others = np.hstack(pairs)
    return positions, others


def values(runner: Runner, ids: Sequence[int], name: str) -> list[Any]:
    """Each node's value of a property, or None. Long values travel in rows of their own."""
    each_value = f"{EACH_NODE} WITH position, node.{quoted(name)} AS value"
    short_values = f"""
        {each_value}
        WITH position, value, CASE
            WHEN value IS NULL THEN true
            WHEN value IS :: STRING THEN size(value) <= {SHORT_TEXT}
            WHEN value IS :: LIST<ANY> THEN size(value) <= {SHORT_LIST}
        END AS short
        RETURN collect(CASE WHEN short THEN [position, value] END),
               collect(CASE WHEN short THEN null ELSE position END)
        """

    def read(batch: Sequence[int]) -> list[Any]:
        short, long = runner.one(short_values, ids=batch)
        found = dict(short)
        if long:
            rows = runner.run(
                f"{each_value} RETURN position, value", ids=[batch[at] for at in long]
            )
            found |= {long[position]: value for position, value in rows}
        return [*map(found.get, range(len(batch)))]

    return [value for batch in in_batches(ids) for value in read(batch)]
