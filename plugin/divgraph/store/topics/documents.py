"""Documents: which have topics, and which link to which. All is read in rows of bounded size."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from divgraph.base.batching import slices
from divgraph.base.spelling import unknown
from divgraph.errors import InputError
from divgraph.store.candidates import admitted, count_nodes
from divgraph.store.names import any_of, quoted, require
from divgraph.store.nodes import EACH_NODE
from divgraph.store.ownership import TYPES, own_node, own_relationship
from divgraph.store.query_text import check_spelling
from divgraph.store.runner import Runner
from divgraph.store.topics.options import Filter, ModelOptions
from divgraph.store.values import read_column
from divgraph.taxem.projection import Integers

MAX_EXAMPLES = 2_000_000
BATCH = 2000  # Documents in one statement.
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


def is_users_link(link: str, types: Sequence[str], node: str) -> str:
    """Cypher for whether a relationship of these types, and the node it reaches, are the user's."""
    shared = [type for type in types if type in TYPES]
    ours = [own_node(node), *([own_relationship(link, *shared)] if shared else [])]
    return f"NOT ({' OR '.join(ours)})"


def topic_pattern(options: ModelOptions) -> str:
    """The pattern from `node` to each `topic` that the user gave it. Give $taxonomy."""
    within = "" if options.taxonomy is None else " {taxonomy: $taxonomy}"
    type = options.topic_relationship
    return f"""
        (node)-[assigned:{quoted(type)}]-(topic:{quoted(options.topic_label)}{within})
        WHERE {is_users_link("assigned", [type], "topic")}"""


def check_schema(runner: Runner, options: ModelOptions) -> None:
    require(runner, "label", options.label, options.topic_label)
    require(runner, "property", *options.sources)
    links, label = options.relationship or (), quoted(options.label)
    require(runner, "relationship type", options.topic_relationship, *links)
    for type in links:
        joins = f"""
            (node:{label})-[link:{quoted(type)}]->(other:{label})
            WHERE NOT {own_node("node")} AND {is_users_link("link", [type], "other")}"""
        if not runner.one(f"RETURN EXISTS {{ {joins} }}")[0]:
            raise InputError(f"{type!r} never joins two {options.label!r} nodes.")


def topics_by_document(runner: Runner, options: ModelOptions, only: Filter) -> dict[int, list[int]]:
    """The topics of each document that has any."""
    pattern, taxonomy = topic_pattern(options), options.taxonomy
    with_topics = scan(runner, options.label, f"EXISTS {{ {pattern} }}", taxonomy=taxonomy)
    if not (ids := matching(runner, with_topics.tolist(), only)):
        check_spelling(runner, only.where or "")
    if len(ids) > MAX_EXAMPLES:
        raise InputError(
            f"{len(ids):,} documents have topics, and the limit is {MAX_EXAMPLES:,}. "
            "Learn from a sample, such as where: rand() < 0.1"
        )
    positions, topics = neighbours(runner, ids, f"MATCH {pattern}", "topic", taxonomy=taxonomy)
    found: dict[int, list[int]] = {}
    for position, topic in zip(positions.tolist(), topics.tolist(), strict=True):
        found.setdefault(ids[position], []).append(topic)
    return found


def taxonomies(runner: Runner, topic_label: str) -> list[str]:
    """The names of the taxonomies that the topics belong to."""
    clauses = f"""
        MATCH (topic:{quoted(topic_label)})
        WHERE topic.taxonomy IS :: STRING NOT NULL AND NOT {own_node("topic")}
        WITH DISTINCT topic.taxonomy AS taxonomy"""
    return sorted(read_column(runner, clauses, "taxonomy"))


def no_examples(runner: Runner, options: ModelOptions, where: str | None) -> InputError:
    taxonomy = options.taxonomy
    if taxonomy is not None and taxonomy not in (known := taxonomies(runner, options.topic_label)):
        return unknown("taxonomy", taxonomy, known)
    meeting = "" if where is None else f" and meets where: {where}"
    return InputError(
        f"There is nothing to learn from: no {options.label!r} node has a "
        f"{options.topic_relationship!r} relationship with a {options.topic_label!r} node{meeting}."
    )


def matching(runner: Runner, ids: Sequence[int], only: Filter) -> list[int]:
    """Those of the nodes that meet `where`, in their order. It is applied to each just once."""
    if only.where is None:
        return list(ids)
    kept = set(admitted(runner, ids, None, only.where, only.parameters or {}))
    return [id for id in ids if id in kept]


def links(runner: Runner, options: ModelOptions, ids: Sequence[int]) -> tuple[Integers, Integers]:
    """Pairs of a position in `ids` and the id of another document that it is linked with."""
    types = tuple(options.relationship or ())
    clauses = f"""
        MATCH (node)-[link:{any_of(types)}]-(other:{quoted(options.label)})
        WHERE other <> node AND {is_users_link("link", types, "other")}"""
    return neighbours(runner, ids, clauses, "other")
