"""Stored models:

(:TopicModel)-[:HAS_PROTOTYPE]->(:TopicPrototype {fitId, position, vector})-[:PROTOTYPE_OF]->(topic)
(:TopicModel)-[:HAS_PART]->(:TopicModelPart {fitId, position, data})
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from divgraph.errors import DivGraphError, InputError, unknown
from divgraph.store.names import quoted
from divgraph.store.runner import Runner
from divgraph.store.topics.documents import in_batches
from divgraph.store.topics.taxonomy import Topic, key_of
from divgraph.taxem.projection import Floats, Integers
from divgraph.topics.options import ModelOptions
from divgraph.topics.results import Fit

FORMAT = 1
PART_BYTES = 1 << 20

Contents = tuple[bytes, Floats]  # The parts joined, and the prototypes.

_MODEL = "(model:TopicModel {name: $name})"
_DELETE_CONTENTS = """
    CALL (model) {
        MATCH (model)-[:HAS_PROTOTYPE|HAS_PART]->(old:TopicPrototype|TopicModelPart)
        DETACH DELETE old
    }
    """


@dataclass(frozen=True)
class Stored:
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
    starts = range(0, len(data), PART_BYTES)
    # The first SET takes the model's lock, so the DELETE sees all that the last writer stored.
    [stored_format] = runner.one(
        f"""
        MERGE {_MODEL}
        SET model.createdAt = datetime()
        WITH model, model.format AS format
        SET model += $properties
        WITH model, format
        {_DELETE_CONTENTS}
        RETURN format
        """,
        name=fit.name,
        properties={
            "format": FORMAT,
            "fitId": fit.fit_id,
            "options": json.dumps(options.remembered(), ensure_ascii=False),
            "documents": fit.documents,
            "topics": fit.topics,
            "features": fit.features,
            "parts": len(starts),
        },
    )
    if stored_format is not None:
        _check_format(fit.name, stored_format)
    for position, start in enumerate(starts):
        runner.run(
            f"MATCH {_MODEL} CREATE (model)-[:HAS_PART]->"
            "(:TopicModelPart {fitId: model.fitId, position: $position, data: $data})",
            name=fit.name,
            position=position,
            data=data[start : start + PART_BYTES],
        )
    _write_prototypes(runner, fit.name, options, topics, prototypes)


def _write_prototypes(
    runner: Runner, name: str, options: ModelOptions, topics: Sequence[Topic], prototypes: Floats
) -> None:
    # The topics were read in an earlier transaction, so the key must vouch for each id.
    statement = f"""
        MATCH {_MODEL}
        UNWIND $rows AS row
        MATCH (topic) WHERE id(topic) = row.node
        WITH model, row, topic SKIP 0
        WHERE topic:{quoted(options.topic_label)} AND {key_of(options)} = row.key
        CREATE (prototype:TopicPrototype {{
                   fitId: model.fitId, position: row.position, vector: row.vector
               }}),
               (model)-[:HAS_PROTOTYPE]->(prototype)-[:PROTOTYPE_OF]->(topic)
        RETURN collect(row.position)
        """
    for batch in in_batches(range(len(topics)), 200):
        rows = [
            {
                "position": position,
                "node": topics[position].node,
                "key": topics[position].key,
                "vector": prototypes[position].tolist(),
            }
            for position in batch
        ]
        if gone := set(batch) - set(runner.one(statement, name=name, rows=rows)[0]):
            raise InputError(f"The topic {topics[min(gone)]} was deleted during the fit.")


def read(runner: Runner, name: str) -> Stored:
    rows = runner.run(f"MATCH {_MODEL} RETURN properties(model)", name=name)
    if not rows:
        raise unknown("topic model", name, names(runner))
    model = rows[0][0]
    _check_format(name, model.get("format"))
    options = ModelOptions.of(json.loads(model["options"]))
    return Stored(name, model["fitId"], options, model["topics"], model["parts"])


def contents(runner: Runner, model: Stored) -> Contents | None:
    """None if some of it is missing."""
    parts, prototypes = (
        runner.run(
            f"MATCH {_MODEL}-[:{type}]->(each {{fitId: $fitId}}) "
            f"RETURN each.position, each.{property}",
            name=model.name,
            fitId=model.fit_id,
        )
        for type, property in (("HAS_PART", "data"), ("HAS_PROTOTYPE", "vector"))
    )
    if (len(parts), len(prototypes)) != (model.parts, model.topics):
        return None
    return b"".join(_in_order(parts)), np.array(_in_order(prototypes))


def topics(runner: Runner, model: Stored) -> Integers:
    """The id of each prototype's topic, for the prototypes that have one."""
    positions, nodes = runner.one(
        f"""
        MATCH {_MODEL}-[:HAS_PROTOTYPE]->(prototype {{fitId: $fitId}})-[:PROTOTYPE_OF]->(topic)
        RETURN collect(prototype.position), collect(id(topic))
        """,
        name=model.name,
        fitId=model.fit_id,
    )
    return np.array(nodes, np.int64)[np.argsort(positions)]


def names(runner: Runner) -> list[str]:
    rows = runner.run("MATCH (model:TopicModel) RETURN model.name AS name ORDER BY name")
    return [name for (name,) in rows]


def drop(runner: Runner, name: str) -> bool:
    dropped: bool = runner.one(
        f"MATCH {_MODEL} {_DELETE_CONTENTS} DETACH DELETE model RETURN count(*) > 0", name=name
    )[0]
    return dropped


def _in_order(rows: Sequence[Sequence[Any]]) -> list[Any]:
    return [value for _, value in sorted(rows, key=lambda row: row[0])]


def _check_format(name: str, stored_format: Any) -> None:
    if stored_format != FORMAT:
        raise DivGraphError(
            f"The topic model {name!r} is stored in format {stored_format}, and this divgraph "
            f"knows only format {FORMAT}. Upgrade divgraph, or drop the model."
        )
