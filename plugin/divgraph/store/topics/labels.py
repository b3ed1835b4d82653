"""A model's answers: (document)-[:LABELED_AS {model, fitId, distance, margin}]->(topic)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from divgraph.errors import InputError
from divgraph.store.candidates import admitted
from divgraph.store.names import quoted
from divgraph.store.nodes import EACH_NODE, describe
from divgraph.store.ownership import LABELED_AS, own_node, own_relationship
from divgraph.store.runner import Runner
from divgraph.store.topics import models
from divgraph.store.topics.documents import neighbours, scan, topic_pattern
from divgraph.store.topics.taxonomy import read_taxonomy
from divgraph.store.values import read_column
from divgraph.taxem.projection import Floats, Integers

DELETED_AT_ONCE = 50_000

# A `label` of the model $model. Users may have the same type, and the same name in `model`.
_LABEL = f"[label:{LABELED_AS} {{model: $model}} WHERE {own_relationship('label', LABELED_AS)}]"


def pending(
    runner: Runner, model: models.Stored, relabel: bool, among: Sequence[int] | None
) -> Integers:
    """The sorted ids of the documents that need a label: all, or those among the given."""
    label = model.options.label
    current = f"EXISTS {{ (node)-{_LABEL}->() WHERE label.fitId = $fitId }}"
    needs_label = "true" if relabel else f"NOT {current} AND {_may_be_labelled(model)}"
    if among is None:
        return scan(runner, label, needs_label, **_parameters(model))
    if among and (others := set(among) - set(admitted(runner, among, label, None, {}))):
        raise InputError(f"nodes: {describe(runner, min(others))} is no {label!r} node.")
    ids = read_column(
        runner, f"{EACH_NODE} WHERE {needs_label}", "id(node)", ids=among, **_parameters(model)
    )
    return np.unique(np.array(ids, np.int64))


def claim(runner: Runner, model: models.Stored, relabel: bool, ids: Sequence[int]) -> list[int]:
    """Lock these documents and delete their old labels. Returns those that still qualify.

    The ids are from an earlier transaction, so by now each may stand for any node, or for none.
    """
    # Setting a property to itself changes nothing, whether the node has it or not, but takes the
    # node's lock. The DELETE then sees the label of any writer that held the lock before.
    [claimed] = runner.one(
        f"""
        {EACH_NODE}
        WHERE node:{quoted(model.options.label)} AND NOT {own_node("node")}
          AND {"true" if relabel else _may_be_labelled(model)}
        SET node.fitId = node.fitId
        WITH node
        CALL (node) {{ MATCH (node)-{_LABEL}->() DELETE label }}
        RETURN collect(id(node))
        """,
        ids=ids,
        **_parameters(model),
    )
    return sorted(claimed)


def create(
    runner: Runner,
    model: models.Stored,
    documents: Integers,
    topics: Integers,
    distances: Floats,
    margins: Floats,
) -> None:
    runner.run(
        f"""
        UNWIND range(0, size($documents) - 1) AS row
        MATCH (node) WHERE id(node) = $documents[row]
        MATCH (topic) WHERE id(topic) = $topics[row]
        CREATE (node)-[:{LABELED_AS} {{
            model: $model, fitId: $fitId, distance: $distances[row], margin: $margins[row]
        }}]->(topic)
        """,
        documents=documents.tolist(),
        topics=topics.tolist(),
        distances=distances.tolist(),
        margins=margins.tolist(),
        **_parameters(model),
    )


def delete_some(runner: Runner, model: str) -> int:
    """Fewer than DELETED_AT_ONCE means that they were the last."""
    statement = f"MATCH ()-{_LABEL}->() WITH label LIMIT $most DELETE label RETURN count(*)"
    return int(runner.one(statement, model=model, most=DELETED_AT_ONCE)[0])


def topics_of(
    runner: Runner, model_name: str, ids: list[int]
) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
    """Pairs of a position in `ids` and a topic's, and the costs among those topics.

    A node's topics are its own or, if it has none, the one that the model gave it.
    """
    model = models.read(runner, model_name)
    clauses = f"""
        WITH position, node, [{topic_pattern(model.options)} | topic] AS assigned
        UNWIND CASE WHEN size(assigned) > 0 THEN assigned ELSE [(node)-{_LABEL}->(answer) | answer]
            END AS other"""
    members, nodes = neighbours(runner, ids, clauses, "other", **_parameters(model))
    distinct, topics = np.unique(nodes, return_inverse=True)
    topic_at, hierarchy = read_taxonomy(runner, model.options, distinct.tolist())
    cost = hierarchy.cost(topic_at[node] for node in distinct.tolist()).to_numpy()
    return members.astype(np.int32), topics.astype(np.int32), cost


def _may_be_labelled(model: models.Stored) -> str:
    """Whether `node` lacks a topic of its own, or has a label to keep up to date."""
    return f"(NOT EXISTS {{ {topic_pattern(model.options)} }} OR EXISTS {{ (node)-{_LABEL}->() }})"


def _parameters(model: models.Stored) -> dict[str, str | None]:
    return {"model": model.name, "fitId": model.fit_id, "taxonomy": model.options.taxonomy}
