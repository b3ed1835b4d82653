"""The passages around a search's hits: the links that lead to them, and what they say."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from divgraph.base.batching import batched
from divgraph.store.candidates import filtered, users_nodes
from divgraph.store.indexes import similarity
from divgraph.store.names import any_of, quoted
from divgraph.store.ownership import LABELED_AS, own_node, own_relationship
from divgraph.store.relationships import Pattern
from divgraph.store.runner import Index, Parameters, Runner

BATCH = 500
LONGEST_TEXT = 4_000  # So many characters of a property are read.
LONGEST_NAME = 64  # A string without a space is an id or a name, unless it is longer.
MOST_ENTITIES = 1_000  # A hit with more is a hub itself.


class Passage(NamedTuple):
    text: str
    vector_score: float | None


class Admission(NamedTuple):
    """What a node must be to count as a passage."""

    index_labels: tuple[str, ...]  # It has one of these.
    label: str | None
    where: str | None
    parameters: Parameters


def read(
    runner: Runner,
    ids: Sequence[int],
    unscored: Sequence[int],
    text_index: Index | None,
    vector_index: Index | None,
    vector: Sequence[float] | None,
    omitted: Sequence[str],
) -> dict[int, Passage]:
    """Each node's indexed text and other prose. The `unscored` also get their vector score."""
    score = "null"
    if vector_index is not None:
        score = f"CASE WHEN id IN $unscored THEN {similarity(vector_index)} END"
    statement = f"""
        UNWIND $ids AS id
        MATCH (node) WHERE id(node) = id
        RETURN collect([id, [key IN keys(node) WHERE NOT key IN $omitted |
            [value IN [node[key]] WHERE CASE WHEN value IS :: STRING THEN
                key IN $indexed OR value CONTAINS ' ' OR size(value) > {LONGEST_NAME} END
             | left(value, {LONGEST_TEXT})][0]], {score}])
        """
    values = {
        "indexed": text_index.properties if text_index else [],
        "omitted": omitted,
        "unscored": unscored,
        "vector": vector if unscored else None,
    }
    return {
        id: Passage(" ".join(filter(None, texts)), score)
        for batch in batched(ids, BATCH)
        for id, texts, score in runner.one(statement, ids=batch, **values)[0]
    }


def bridges(
    runner: Runner,
    hits: Sequence[int],
    direct: Sequence[Pattern],
    through: Sequence[Pattern],
    admission: Admission,
    hub: int,
) -> list[Any]:
    """For each entity of a hit, and each direct pattern: the passages that it leads to.

    An entry holds the hit, the pattern's place among all, the passages' ids and their weights.
    A node with more than `hub` such relationships is known by its stored degree, and not expanded.
    """
    parts = [_direct(place, each, admission) for place, each in enumerate(direct)]
    parts += [
        _through(place, each, through, admission) for place, each in enumerate(through, len(direct))
    ]
    # SKIP 0 keeps the planner from scanning a whole type in place of expanding these nodes.
    statement = f"""
        UNWIND $divgraph_hits AS divgraph_id
        MATCH (divgraph_hit) WHERE id(divgraph_hit) = divgraph_id
        WITH divgraph_hit SKIP 0
        CALL (divgraph_hit) {{ {" UNION ALL ".join(parts)} }}
        RETURN collect(divgraph_bridge)
        """
    parameters = {**admission.parameters, "divgraph_hits": hits, "divgraph_hub": hub}
    return list(filtered(runner, statement, admission.where, parameters)[0])


def _direct(place: int, pattern: Pattern, admission: Admission) -> str:
    weight = "null"
    if pattern.weight is not None:
        weight = f"collect(coalesce(divgraph_link.{quoted(pattern.weight)}, []))"
    return f"""
        WITH divgraph_hit WHERE COUNT {{ (divgraph_hit){_arrow(pattern)}() }} <= $divgraph_hub
        WITH divgraph_hit SKIP 0
        MATCH (divgraph_hit){_arrow(pattern, "divgraph_link")}(node)
        WITH divgraph_hit, divgraph_link, node SKIP 0 {_admitted(pattern, admission)}
        WITH divgraph_hit, collect(id(node)) AS divgraph_ids, {weight} AS divgraph_weights
        RETURN [id(divgraph_hit), {place}, divgraph_ids, divgraph_weights] AS divgraph_bridge
        """


def _through(place: int, pattern: Pattern, all: Sequence[Pattern], admission: Admission) -> str:
    # An entity leads back by any of the types, as a passage may mention what another is about.
    ways = {way for each in all for way in each.ways}
    types = tuple(dict.fromkeys(type for each in all for type in each.types))
    back = Pattern(types, "both" if len(ways) > 1 else "in" if "out" in ways else "out")
    return f"""
        WITH divgraph_hit WHERE COUNT {{ (divgraph_hit){_arrow(pattern)}() }} <= {MOST_ENTITIES}
        WITH divgraph_hit SKIP 0
        MATCH (divgraph_hit){_arrow(pattern, "divgraph_link")}(divgraph_entity)
        WHERE {_is_users(pattern)}
        WITH DISTINCT divgraph_hit, divgraph_entity
        WHERE 1 < COUNT {{ (divgraph_entity){_arrow(back)}() }} <= $divgraph_hub
        WITH divgraph_hit, divgraph_entity SKIP 0 WHERE NOT {own_node("divgraph_entity")}
        MATCH (divgraph_entity){_arrow(back, "divgraph_link")}(node)
        WITH divgraph_hit, divgraph_entity, divgraph_link, node SKIP 0 {_admitted(back, admission)}
        WITH divgraph_hit, divgraph_entity, collect(DISTINCT id(node)) AS divgraph_ids
        RETURN [id(divgraph_hit), {place}, divgraph_ids, null] AS divgraph_bridge
        """


def _admitted(pattern: Pattern, admission: Admission) -> str:
    tests = [f"node:{any_of(admission.index_labels)}", _is_users(pattern)]
    if admission.label is not None:
        tests.append(f"node:{quoted(admission.label)}")
    # The predicate meets only passages, as it may fail on the properties of other nodes.
    return f"WHERE {' AND '.join(tests)} WITH * SKIP 0 {users_nodes(admission.where)}"


def _is_users(pattern: Pattern) -> str:
    is_ours = LABELED_AS in pattern.types
    return f"NOT {own_relationship('divgraph_link', LABELED_AS)}" if is_ours else "true"


def _arrow(pattern: Pattern, variable: str = "") -> str:
    return str(pattern).replace("[r:", f"[{variable}:", 1)
