"""Documents: which have topics, and which link to which."""

from collections.abc import Iterator, Sequence

import numpy as np

from divgraph.errors import InputError, unknown
from divgraph.store.candidates import admitted, with_label
from divgraph.store.names import any_of, quoted, require
from divgraph.store.runner import Runner
from divgraph.taxem.projection import Integers
from divgraph.topics.options import Filter, ModelOptions

BATCH = 2000
MAX_EXAMPLES = 2_000_000

# Binds `node` to each of $ids. SKIP 0 keeps the planner from starting at a later pattern.
EACH_NODE = "UNWIND $ids AS id MATCH (node) WHERE id(node) = id WITH node SKIP 0"


def in_batches(ids: Sequence[int], size: int = BATCH) -> Iterator[Sequence[int]]:
    return (ids[start : start + size] for start in range(0, len(ids), size))


def own_topic(options: ModelOptions) -> str:
    """The pattern from `node` to each `topic` that it is filed under. Give $divgraph_taxonomy."""
    within = "" if options.taxonomy is None else " {taxonomy: $divgraph_taxonomy}"
    topic = f"(topic:{quoted(options.topic_label)}{within})"
    return f"(node)-[:{quoted(options.topic_relationship)}]-{topic}"


def check_schema(runner: Runner, options: ModelOptions) -> None:
    require(runner, "label", options.label, options.topic_label)
    require(runner, "property", *options.sources)
    links, label = options.relationship or (), quoted(options.label)
    require(runner, "relationship type", options.topic_relationship, *links)
    for type in links:
        if not runner.one(f"RETURN EXISTS {{ (:{label})-[:{quoted(type)}]->(:{label}) }}")[0]:
            raise InputError(f"{type!r} never joins two {options.label!r} nodes.")


def filed(runner: Runner, options: ModelOptions, only: Filter) -> dict[int, list[int]]:
    """The topics of each document that has any."""
    own, within = own_topic(options), {"divgraph_taxonomy": options.taxonomy}
    predicate = f"EXISTS {{ {own} }} AND ({only.where or 'true'}\n)"
    ids = with_label(
        runner, options.label, None, predicate, {**(only.parameters or {}), **within}
    ).ids
    if len(ids) > MAX_EXAMPLES:
        raise InputError(
            f"{len(ids):,} documents have topics, and the limit is {MAX_EXAMPLES:,}. "
            "Learn from a sample, such as where: rand() < 0.1"
        )
    statement = f"{EACH_NODE} MATCH {own} RETURN collect(id(node)), collect(id(topic))"
    found: dict[int, list[int]] = {}
    for batch in in_batches(sorted(ids), 100_000):
        nodes, topics = runner.one(statement, ids=batch, **within)
        for node, topic in sorted(set(zip(nodes, topics, strict=True))):
            found.setdefault(node, []).append(topic)
    return found


def no_examples(runner: Runner, options: ModelOptions, where: str | None) -> InputError:
    if options.taxonomy is not None:
        known = runner.one(
            f"MATCH (topic:{quoted(options.topic_label)}) "
            "RETURN collect(DISTINCT toStringOrNull(topic.taxonomy))"
        )[0]
        if options.taxonomy not in known:
            return unknown("taxonomy", options.taxonomy, known)
    meeting = "" if where is None else f" and meets where: {where}"
    return InputError(
        f"There is nothing to learn from: no {options.label!r} node has a "
        f"{options.topic_relationship!r} relationship with a {options.topic_label!r} node{meeting}."
    )


def matching(runner: Runner, ids: Sequence[int], only: Filter) -> list[int]:
    if only.where is None:
        return list(ids)
    return [
        node
        for batch in in_batches(ids, 100_000)
        for node in admitted(runner, batch, None, only.where, only.parameters or {})
    ]


def links(runner: Runner, options: ModelOptions, ids: Sequence[int]) -> tuple[Integers, Integers]:
    """Pairs of a position in `ids` and the id of another document that it is linked with."""
    statement = f"""
        UNWIND range(0, size($ids) - 1) AS position
        MATCH (node) WHERE id(node) = $ids[position]
        WITH position, node SKIP 0
        MATCH (node)-[:{any_of(tuple(options.relationship or ()))}]-(other:{quoted(options.label)})
        WHERE other <> node
        WITH DISTINCT position, other
        RETURN collect($start + position), collect(id(other))
        """
    pairs = [np.empty((2, 0), np.int64)]
    for number, batch in enumerate(in_batches(ids)):
        found = runner.one(statement, ids=batch, start=number * BATCH)
        pairs.append(np.array(list(found), np.int64))
    positions, linked = np.hstack(pairs)
    return positions, linked
