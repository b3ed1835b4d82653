"""Which model fills a vector property: a `DivGraphEmbedding` node for each label and property."""

import json
from typing import NamedTuple

from divgraph.errors import DivGraphError, InputError
from divgraph.store.named import NamedStore
from divgraph.store.names import quoted
from divgraph.store.ownership import EMBEDDING, LOAD, own_node
from divgraph.store.runner import Runner

_RECORDS = NamedStore("embedding", EMBEDDING, format=1)


class Record(NamedTuple):
    label: str
    property: str
    text: list[str]
    model: str
    prefixes: list[str] | None  # For questions and for texts, if the user gave them.
    fingerprint: str
    run: str  # New at each switch of models, which stops the runs from before it.
    switching: bool = False  # Vectors of another model may remain, so none may be written.


def find(runner: Runner, label: str, property: str) -> Record | None:
    if (stored := _RECORDS.find(runner, _name(label, property))) is None:
        return None
    return Record._make(map(stored.get, Record._fields))


def create_or_lock(runner: Runner, record: Record) -> Record:
    """The stored record, which is the given one if there was none."""
    name = _name(record.label, record.property)
    runner.run(
        f"""
        MERGE (stored:{EMBEDDING} {{name: $name}})
        ON CREATE SET stored:{LOAD}, stored += $values
        """,
        name=name,
        values={"format": _RECORDS.format, **record._asdict()},
    )
    if (stored := _locked(runner, record)) is None:
        raise InputError(f"A {EMBEDDING} node that divgraph did not store has the name {name!r}.")
    return stored


def store(runner: Runner, record: Record) -> None:
    _RECORDS.replace(runner, _name(record.label, record.property), record._asdict())


def hold(runner: Runner, record: Record) -> None:
    """Keep the model from being switched until this transaction ends, or raise if it has been."""
    if (stored := _locked(runner, record)) is None or stored.run != record.run:
        raise DivGraphError(
            f"Another run has meanwhile replaced the vectors in {record.property!r} of the "
            f"{record.label!r} nodes, so this one has stopped."
        )


def rival(runner: Runner, record: Record) -> tuple[str, str] | None:
    """Another label that some of these nodes have, and its other model for the same property."""
    rows = runner.run(
        f"""
        MATCH (stored:{EMBEDDING} {{property: $property}})
        WHERE {own_node("stored", EMBEDDING)}
          AND stored.label <> $label AND stored.fingerprint <> $fingerprint
        RETURN stored.label, stored.model
        """,
        **record._asdict(),
    )
    for label, model in rows:
        if runner.one(f"RETURN EXISTS {{ (:{quoted(label)}:{quoted(record.label)}) }}")[0]:
            return label, model
    return None


def _locked(runner: Runner, record: Record) -> Record | None:
    name = _name(record.label, record.property)
    runner.run(f"{_RECORDS.match} SET stored.name = stored.name", name=name)
    return find(runner, record.label, record.property)


def _name(label: str, property: str) -> str:
    return json.dumps([label, property], ensure_ascii=False)
