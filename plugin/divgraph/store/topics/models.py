"""Stored models:

(:TopicModel)-[:HAS_PROTOTYPE]->(:TopicPrototype {fitId, position, vector})-[:PROTOTYPE_OF]->(topic)
(:TopicModel)-[:HAS_PART]->(:TopicModelPart {fitId, position, data})
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from divgraph.base.batching import batched, slices
from divgraph.errors import DivGraphError, InputError
from divgraph.results.topics import Fit
from divgraph.store.named import NamedStore
from divgraph.store.names import quoted
from divgraph.store.ownership import LABELED_AS, MODEL, PART, PROTOTYPE, own_node
from divgraph.store.runner import LANGUAGE, Runner, T
from divgraph.store.topics.options import ModelOptions
from divgraph.store.topics.taxonomy import Topic, key_of
from divgraph.taxem.projection import Floats, Integers

PART_BYTES = 1 << 20
PROTOTYPES_AT_ONCE = 200

Contents = tuple[bytes, Floats]  # The parts joined, and the prototypes.

_CHILDREN = f"""[
    (stored)-[:HAS_PROTOTYPE|HAS_PART]->(each) WHERE {own_node("each", PROTOTYPE, PART)} | each
]"""
_MODELS = NamedStore("topic model", MODEL, format=1, children=_CHILDREN)
names, drop = _MODELS.names, _MODELS.drop  # A drop leaves the model's labels.
check_replaceable, check_droppable = _MODELS.check_replaceable, _MODELS.check_droppable


class ChangedError(DivGraphError):
    """A model was dropped or fitted anew while it was in use."""


@dataclass(frozen=True)
class Stored:
    """A TopicModel node, with its counts of prototypes and of parts."""

    name: str
    fit_id: str
    options: ModelOptions
    topics: int
    parts: int


def write(
    runner: Runner, fit: Fit, options: ModelOptions, topics: Sequence[Topic], contents: Contents
) -> None:
    """Replace the named model."""
    data, prototypes = contents
    parts = slices(len(data), PART_BYTES)
    _MODELS.replace(
        runner,
        fit.name,
        {
            "fitId": fit.fit_id,
            "options": json.dumps(options.remembered(), ensure_ascii=False),
            "documents": fit.documents,
            "topics": fit.topics,
            "features": fit.features,
            "parts": len(parts),
        },
    )
    _MODELS.delete_children(runner, fit.name)
    for position, part in enumerate(parts):
        runner.run(
            f"{_MODELS.match} CREATE (stored)-[:HAS_PART]->"
            f"(:{PART} {{fitId: stored.fitId, position: $position, data: $data}})",
            name=fit.name,
            position=position,
            data=data[part],
        )
    _write_prototypes(runner, fit.name, options, topics, prototypes)


def _write_prototypes(
    runner: Runner, name: str, options: ModelOptions, topics: Sequence[Topic], prototypes: Floats
) -> None:
    # The topics were read in an earlier transaction, and Neo4j reuses ids, so check each key too.
    statement = f"""
        {_MODELS.match}
        UNWIND $rows AS row
        MATCH (topic) WHERE id(topic) = row.node
        WITH stored, row, topic SKIP 0
        WHERE topic:{quoted(options.topic_label)} AND {key_of(options)} = row.key
          AND NOT {own_node("topic")}
        CREATE (prototype:{PROTOTYPE} {{
                   fitId: stored.fitId, position: row.position, vector: row.vector
               }}),
               (stored)-[:HAS_PROTOTYPE]->(prototype)-[:PROTOTYPE_OF]->(topic)
        RETURN collect(row.position)
        """
    for batch in batched(range(len(topics)), PROTOTYPES_AT_ONCE):
        rows = [
            {
                "position": position,
                "node": topics[position].node,
                "key": topics[position].key,
                # An array, since the driver holds on to parameters and lists are far larger.
                "vector": prototypes[position],
            }
            for position in batch
        ]
        if gone := set(batch) - set(runner.one(statement, name=name, rows=rows)[0]):
            raise InputError(f"The topic {topics[min(gone)]} was deleted during the fit.")


def read(runner: Runner, name: str, in_use: bool = False) -> Stored:
    """With `in_use`, the caller has read the model before, so that a missing one was dropped."""
    if (model := _MODELS.find(runner, name)) is None:
        raise _dropped(name) if in_use else _MODELS.unknown(runner, name)
    options = ModelOptions.of(json.loads(model["options"]))
    return Stored(name, model["fitId"], options, model["topics"], model["parts"])


def contents(runner: Runner, model: Stored) -> Contents | None:
    """The model's bytes and prototypes, or None if some are missing."""

    def values(type: str, property: str, convert: Callable[[Any], T]) -> dict[int, T]:
        rows = runner.stream(
            f"{LANGUAGE} {_MODELS.match} MATCH (stored)-[:{type}]->(each {{fitId: $fitId}}) "
            f"RETURN each.position, each.{property}",
            {"name": model.name, "fitId": model.fit_id},
        )
        return {position: convert(value) for position, value in rows if value is not None}

    parts = values("HAS_PART", "data", bytes)
    prototypes = values("HAS_PROTOTYPE", "vector", np.array)
    try:
        data = b"".join(parts[position] for position in range(model.parts))
        return data, np.array([prototypes[position] for position in range(model.topics)])
    except KeyError:
        return None


def topics(runner: Runner, model: Stored) -> Integers:
    """The id of each prototype's topic, for the prototypes that have exactly one."""
    [pairs] = runner.one(
        f"""
        {_MODELS.match}
        MATCH (stored)-[:HAS_PROTOTYPE]->(prototype {{fitId: $fitId}})-[:PROTOTYPE_OF]->(topic)
        RETURN collect([prototype.position, id(topic)])
        """,
        name=model.name,
        fitId=model.fit_id,
    )
    counts = Counter(position for position, _ in pairs)
    node_at = {position: node for position, node in pairs if counts[position] == 1}
    return np.array([node_at[at] for at in range(model.topics) if at in node_at], np.int64)


def check_unchanged(model: Stored, current: Stored) -> None:
    if current.fit_id != model.fit_id:
        raise ChangedError(f"{model.name!r} was fitted anew meanwhile. Label again.")


def lock_against_drop(runner: Runner, model: Stored) -> None:
    """Make a drop wait until this transaction ends, or raise if the model has gone or changed."""
    # A new relationship takes a lock against the deletion of its nodes, and the lock outlasts it.
    # Unlike the lock of a SET it is shared, so batches do not wait for each other.
    [kept] = runner.one(
        f"""
        {_MODELS.match} AND stored.fitId = $fitId
        CREATE (stored)-[lock:{LABELED_AS}]->(stored)
        DELETE lock
        RETURN count(*)
        """,
        name=model.name,
        fitId=model.fit_id,
    )
    if not kept:
        check_unchanged(model, read(runner, model.name, in_use=True))
        raise _dropped(model.name)


def _dropped(name: str) -> ChangedError:
    return ChangedError(f"The topic model {name!r} was dropped meanwhile.")
