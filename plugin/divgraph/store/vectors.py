"""The vectors that `embed` writes on the user's nodes, their stamps, and their index.

A stamp lies beside its vector, and holds hashes of the model, the text and the vector's start.
So it tells whether the text has changed, and whether someone else has overwritten the vector.
"""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from divgraph.store.embeddings import Record
from divgraph.store.names import quoted
from divgraph.store.nodes import EACH_NODE
from divgraph.store.ownership import STAMP_PREFIX, is_stamp, own_node
from divgraph.store.runner import Index, Runner

START = 4  # Values of a vector that its stamp covers. Reading all would be slow.
SAMPLE = 20
_INDEX_SECONDS = 86_400  # To wait for an index, which takes as long as its label is large.


class Node(NamedTuple):
    """What a node holds in the properties of a record."""

    id: int
    texts: list[Any]
    has_value: bool
    has_vector: bool
    start: list[float] | None
    stamp: Any

    def is_by(self, fingerprint: str) -> bool:
        """Whether this model wrote the vector."""
        if not is_stamp(self.stamp):
            return False
        model, _, start = self.stamp.split("-")
        return bool(model == fingerprint and start == _hash(repr(self.start)))

    def is_current(self, fingerprint: str, text: str) -> bool:
        return bool(self.start and self.stamp == stamp(fingerprint, text, self.start))


def stamp(fingerprint: str, text: str, vector: list[float]) -> str:
    return f"{fingerprint}-{_hash(text)}-{_hash(repr(vector[:START]))}"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def read(runner: Runner, record: Record, ids: Sequence[int], lock: bool = False) -> list[Node]:
    """Those of the nodes that still have the label. By now an id may stand for another node."""
    nodes = f"{EACH_NODE} WHERE node:{quoted(record.label)} AND NOT {own_node('node')}"
    if lock:
        stamp = _stamp(record)
        runner.run(f"{nodes} SET {stamp} = {stamp}", ids=ids)
    return _read(runner, record, nodes, ids=ids)


def sample(runner: Runner, record: Record) -> list[Node]:
    """A few of the label's nodes, without their texts."""
    nodes = f"MATCH (node:{quoted(record.label)}) WITH node LIMIT {SAMPLE}"
    return _read(runner, record._replace(text=[]), nodes)


def _read(runner: Runner, record: Record, nodes: str, **parameters: Any) -> list[Node]:
    texts = ", ".join(f"node.{quoted(name)}" for name in record.text)
    statement = f"""
        {nodes}
        WITH node, node.{quoted(record.property)} AS value
        WITH node, value, value IS :: LIST<FLOAT> NOT NULL AS is_floats
        RETURN id(node), [{texts}], value IS NOT NULL,
               is_floats OR value IS :: LIST<INTEGER> NOT NULL
                   OR valueType(value) STARTS WITH 'VECTOR',
               CASE WHEN is_floats THEN value[..{START}] END, {_stamp(record)}
        """
    return [Node(*row) for row in runner.run(statement, **parameters)]


def write(runner: Runner, record: Record, rows: Sequence[tuple[int, str, list[float]]]) -> None:
    """Store the vector of each id and text. Its values must be exact in single precision."""
    runner.run(
        f"""
        UNWIND $rows AS row
        MATCH (node) WHERE id(node) = row[0]
        SET {_stamp(record)} = row[1]
        WITH node, row CALL db.create.setNodeVectorProperty(node, $property, row[2])
        """,
        rows=[[id, stamp(record.fingerprint, text, vector), vector] for id, text, vector in rows],
        property=record.property,
    )


def remove(runner: Runner, record: Record, ids: Sequence[int]) -> None:
    if ids:
        runner.run(f"{EACH_NODE} REMOVE node.{quoted(record.property)}, {_stamp(record)}", ids=ids)


def _stamp(record: Record) -> str:
    return f"node.{quoted(STAMP_PREFIX + record.property)}"


def indexes_on(indexes: Sequence[Index], label: str, property: str) -> list[Index]:
    wanted = "VECTOR", [label], [property]
    return [each for each in indexes if (each.kind, each.labels, each.properties[:1]) == wanted]


def create_index(runner: Runner, record: Record, name: str, dimensions: int) -> None:
    runner.run(
        f"""
        CREATE VECTOR INDEX {quoted(name)} IF NOT EXISTS
        FOR (node:{quoted(record.label)}) ON node.{quoted(record.property)}
        OPTIONS {{indexConfig: {{
            `vector.dimensions`: {dimensions}, `vector.similarity_function`: 'cosine'
        }}}}
        """
    )


def drop_index(runner: Runner, name: str) -> None:
    runner.run(f"DROP INDEX {quoted(name)} IF EXISTS")


def await_index(runner: Runner, name: str) -> None:
    runner.run(f"CALL db.awaitIndex($name, {_INDEX_SECONDS})", name=name)
