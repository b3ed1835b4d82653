"""A model's answers: (document)-[:LABELED_AS {model, fitId, distance, margin}]->(topic)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from divgraph.errors import InputError
from divgraph.store.candidates import admitted, count_nodes
from divgraph.store.names import quoted
from divgraph.store.nodes import describe
from divgraph.store.runner import Runner
from divgraph.store.topics import models
from divgraph.store.topics.documents import EACH_NODE, matching, own_topic
from divgraph.store.topics.taxonomy import read_taxonomy
from divgraph.taxem.projection import Floats, Integers
from divgraph.topics.options import WriteOptions

IDS_PER_SCAN = 2_000_000


def pending(
    runner: Runner, model: models.Stored, options: WriteOptions, among: Sequence[int] | None
) -> Integers:
    """The documents that need a label: all, or those among the given."""
    label = model.options.label
    if among and (strangers := set(among) - set(admitted(runner, among, label, None, {}))):
        raise InputError(f"nodes: {describe(runner, min(strangers))} is no {label!r} node.")
    current = "EXISTS { (node)-[:LABELED_AS {model: $model, fitId: $fitId}]->() }"
    needy = "true" if options.relabel else f"NOT {current} AND {_eligible(model)}"
    statement = f"""
        {f"MATCH (node:{quoted(label)})" if among is None else EACH_NODE}
        WHERE id(node) % $scans = $scan AND {needy}
        RETURN collect(id(node))
        """
    # Several scans keep each list small enough for the server's heap.
    scans = 1 + (count_nodes(runner, label) // IDS_PER_SCAN if among is None else 0)
    found = []
    for scan in range(scans):
        [ids] = runner.one(statement, ids=among, scans=scans, scan=scan, **_parameters(model))
        found.append(np.array(matching(runner, ids, options), np.int64))
    return np.unique(np.concatenate(found))


def claim(
    runner: Runner, model: models.Stored, options: WriteOptions, ids: Sequence[int]
) -> list[int]:
    """Lock these documents and delete their old labels. Returns those that still qualify.

    The ids are from an earlier transaction, so by now each may stand for any node, or for none.
    """
    # Removing a label that the node lacks changes nothing, but takes the node's lock. The DELETE
    # then sees the label of any writer that held the lock before.
    claimed: list[int] = runner.one(
        f"""
        {EACH_NODE}
        WHERE node:{quoted(model.options.label)}
          AND {"true" if options.relabel else _eligible(model)}
        REMOVE node:TopicModel
        WITH node
        CALL (node) {{ MATCH (node)-[old:LABELED_AS {{model: $model}}]->() DELETE old }}
        RETURN collect(id(node))
        """,
        ids=matching(runner, ids, options),
        **_parameters(model),
    )[0]
    return claimed


def create(
    runner: Runner,
    model: models.Stored,
    documents: Integers,
    topics: Integers,
    distances: Floats,
    margins: Floats,
) -> None:
    runner.run(
        """
        UNWIND range(0, size($documents) - 1) AS row
        MATCH (node) WHERE id(node) = $documents[row]
        MATCH (topic) WHERE id(topic) = $topics[row]
        CREATE (node)-[:LABELED_AS {
            model: $model, fitId: $fitId, distance: $distances[row], margin: $margins[row]
        }]->(topic)
        """,
        documents=documents.tolist(),
        topics=topics.tolist(),
        distances=distances.tolist(),
        margins=margins.tolist(),
        **_parameters(model),
    )


def delete_some(runner: Runner, model: str) -> int:
    deleted: int = runner.one(
        """
        MATCH ()-[label:LABELED_AS {model: $model}]->()
        WITH label LIMIT 50000
        DELETE label
        RETURN count(*)
        """,
        model=model,
    )[0]
    return deleted


def topics_of(
    runner: Runner, model_name: str, ids: list[int]
) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
    """Pairs of a position in `ids` and a topic's, and the costs among those topics.

    A node's topics are its own or, if it has none, the one that the model gave it.
    """
    model = models.read(runner, model_name)
    members, nodes = runner.one(
        f"""
        UNWIND range(0, size($ids) - 1) AS position
        MATCH (node) WHERE id(node) = $ids[position]
        WITH position, node, [{own_topic(model.options)} | id(topic)] AS own
        UNWIND CASE WHEN size(own) > 0 THEN own
            ELSE [(node)-[:LABELED_AS {{model: $model}}]->(answer) | id(answer)] END AS found
        RETURN collect(position), collect(found)
        """,
        ids=ids,
        **_parameters(model),
    )
    distinct, topics = np.unique(np.array(nodes, np.int64), return_inverse=True)
    topic_at, hierarchy = read_taxonomy(runner, model.options, distinct.tolist())
    cost = hierarchy.cost(topic_at[node] for node in distinct.tolist()).to_numpy()
    return np.array(members, np.int32), topics.astype(np.int32), cost


def _eligible(model: models.Stored) -> str:
    """Whether `node` lacks a topic of its own, or has a label to keep up to date."""
    labelled = "EXISTS { (node)-[:LABELED_AS {model: $model}]->() }"
    return f"(NOT EXISTS {{ {own_topic(model.options)} }} OR {labelled})"


def _parameters(model: models.Stored) -> dict[str, str | None]:
    return {"model": model.name, "fitId": model.fit_id, "divgraph_taxonomy": model.options.taxonomy}
