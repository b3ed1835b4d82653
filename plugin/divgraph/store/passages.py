"""The passages around a search's hits: the links that lead to them, and what they say."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from divgraph.base.batching import batched
from divgraph.store.candidates import Columns, filtered, users_nodes
from divgraph.store.indexes import lucene_queries, similarity
from divgraph.store.names import any_of, quoted
from divgraph.store.ownership import LABELED_AS, own_node, own_relationship, without_stamps
from divgraph.store.relationships import Pattern
from divgraph.store.runner import Index, Parameters, Runner
from divgraph.store.values import is_vector

BATCH = 500
LONGEST_TEXT = 4_000  # So many characters of a property are read.
LONGEST_LIST = 32
LONGEST_NAME = 64  # A string without a space is an id or a name, unless it is longer.
MOST_ENTITIES = 1_000  # A hit with more is a hub itself.
# The share of a bridge that goes to the passage at `place`. Bad weights are refused afterwards.
_SHARE = """CASE WHEN bridge[3] IS NULL THEN 1.0 / size(bridge[2])
    WHEN all(weight IN bridge[3] WHERE weight IS :: INTEGER | FLOAT)
    THEN bridge[3][place] / reduce(sum = 1e-300, weight IN bridge[3] | sum + weight) END"""


class Passage(NamedTuple):
    text: str
    vector_score: float | None  # Only for one that the vector index did not return.
    element_id: str
    properties: dict[str, Any] | None  # All but the omitted; None if any was too long to read.


class Reading(NamedTuple):
    """What is read of a passage: its properties, and its score for a vector."""

    text_index: Index | None
    vector_index: Index | None
    vector: Sequence[float] | None
    omitted: Sequence[str]

    def of_node(self, is_unscored: str = "true") -> str:
        """Cypher for an entry that `passages` takes."""
        score = "null"
        if self.vector_index is not None:
            score = similarity(self.vector_index, "$divgraph_vector")
        # No property holds a map, so one can stand in for a long value.
        return f"""[id(node), elementId(node), [key IN keys(node)
            WHERE NOT key IN $divgraph_omitted | [value IN [node[key]] | [key, CASE
                WHEN value IS :: STRING THEN CASE WHEN size(value) <= {LONGEST_TEXT} THEN value
                    ELSE {{start: left(value, {LONGEST_TEXT})}} END
                WHEN value IS :: LIST<ANY> THEN CASE WHEN size(value) <= {LONGEST_LIST} THEN value
                    ELSE {{}} END
                WHEN valueType(value) STARTS WITH 'VECTOR' THEN {{}}
                ELSE value END]][0]], CASE WHEN {is_unscored} THEN {score} END]"""

    def passages(self, entries: Iterable[Any]) -> dict[int, Passage]:
        indexed, found = self.text_index.properties if self.text_index else (), {}
        for id, element_id, pairs, score in entries:
            texts, is_whole = [], True
            for key, value in pairs:
                if type(value) is dict:
                    value, is_whole = value.get("start"), False
                if type(value) is str:
                    is_prose = " " in value or len(value) > LONGEST_NAME
                    if key in indexed if indexed else is_prose:
                        texts.append(value)
                elif is_vector(value):  # An index may hold it, and then picks do not carry it.
                    is_whole = False
            found[id] = Passage(
                " ".join(texts), score, element_id, without_stamps(pairs) if is_whole else None
            )
        return found

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "divgraph_omitted": self.omitted,
            "divgraph_vector": self.vector,
        }


class Route(NamedTuple):
    """One way from a hit to other passages: directly, or through an entity."""

    pattern: Pattern
    is_direct: bool
    factor: float


class Admission(NamedTuple):
    """What a node must be to count as a passage."""

    index_labels: tuple[str, ...]  # It has one of these,
    index_properties: tuple[str, ...]  # and one of these.
    label: str | None
    where: str | None
    parameters: Parameters


def search(
    runner: Runner, reading: Reading, text: str | None, count: int
) -> tuple[dict[str, Columns], dict[int, Passage]]:
    """In one statement, the best `count` matches of each kind of index, and their passages.

    This is the usual case of store/indexes.py. An index that needs more care is left out.
    """
    text_index, vector_index, vector, _ = reading
    queries = lucene_queries(text_index, text or "") if text_index else []
    calls, values = {}, dict(reading.parameters)
    if text_index is not None and len(queries) == 1:
        calls["FULLTEXT"] = "db.index.fulltext.queryNodes($text_index, $words, {limit: $count})"
        values |= {"text_index": text_index.name, "words": queries[0]}
    if vector_index is not None and vector_index.dimensions == len(vector or ()):
        calls["VECTOR"] = "db.index.vector.queryNodes($vector_index, $count, $divgraph_vector)"
        values["vector_index"] = vector_index.name
    if not calls:
        return {}, {}
    searches = (
        f"CALL {call} YIELD node, score RETURN node, ['{kind}', score] AS hit"
        for kind, call in calls.items()
    )
    [rows] = runner.one(
        f"""
        CALL () {{ {" UNION ALL ".join(searches)} }}
        WITH node, collect(hit) AS hits WHERE NOT {own_node("node")}
        RETURN collect([hits, {reading.of_node("none(hit IN hits WHERE hit[0] = 'VECTOR')")}])
        """,
        count=count,
        **values,
    )
    found: dict[str, dict[int, float]] = {kind: {} for kind in calls}
    for hits, entry in rows:
        for kind, score in hits:
            found[kind][entry[0]] = score
    # Neo4j drops deleted and forbidden nodes after the limit, so a short answer proves nothing.
    full = {
        kind: Columns([*scores], [*scores.values()])
        for kind, scores in found.items()
        if len(scores) == count
    }
    has_scores = "VECTOR" in full or "VECTOR" not in calls
    return full, reading.passages(entry for _, entry in rows) if has_scores else {}


def read(
    runner: Runner, reading: Reading, ids: Sequence[int], unscored: Sequence[int]
) -> dict[int, Passage]:
    """The passages that are still there. The `unscored` get their vector score."""
    statement = f"""
        UNWIND $ids AS id
        MATCH (node) WHERE id(node) = id
        RETURN collect({reading.of_node("id IN $unscored")})
        """
    return reading.passages(
        entry
        for batch in batched(ids, BATCH)
        for entry in runner.one(statement, ids=batch, unscored=unscored, **reading.parameters)[0]
    )


def expand(
    runner: Runner,
    reading: Reading,
    hits: Mapping[int, float],
    routes: Sequence[Route],
    admission: Admission,
    hub: int,
    known: Sequence[int],
    count: int,
) -> tuple[list[Any], dict[int, Passage]]:
    """The bridges from weighted hits, and the `count` unknown passages that they lead to most.

    A bridge holds the hit, its route's place, and the ids and weights of the passages on it. A node
    with more than `hub` relationships is known by its stored degree, and never expanded.
    """
    through = [route.pattern for route in routes if not route.is_direct]
    parts = (
        _direct(place, route.pattern, admission)
        if route.is_direct
        else _through(place, route.pattern, through, admission)
        for place, route in enumerate(routes)
    )
    # SKIP 0 keeps the planner from scanning a whole type in place of expanding these nodes.
    statement = f"""
        UNWIND $divgraph_hits AS divgraph_id
        MATCH (divgraph_hit) WHERE id(divgraph_hit) = divgraph_id
        WITH divgraph_hit SKIP 0
        CALL (divgraph_hit) {{ {" UNION ALL ".join(parts)} }}
        WITH collect(divgraph_bridge) AS bridges
        CALL (bridges) {{
            UNWIND bridges AS bridge
            WITH bridge, $divgraph_weights[toString(bridge[0])] * $divgraph_factors[bridge[1]]
                AS whole
            UNWIND range(0, size(bridge[2]) - 1) AS place
            WITH bridge[2][place] AS id, whole * {_SHARE} AS support
            WHERE support > 0 AND NOT id IN $divgraph_known
            WITH id, round(sum(support), 9) AS support ORDER BY support DESC, id
            LIMIT $divgraph_count
            MATCH (node) WHERE id(node) = id
            RETURN collect({reading.of_node()}) AS passages
        }}
        RETURN bridges, passages
        """
    parameters = {
        **admission.parameters,
        **reading.parameters,
        "divgraph_hits": list(hits),
        "divgraph_weights": {str(id): weight for id, weight in hits.items()},
        "divgraph_factors": [route.factor for route in routes],
        "divgraph_hub": hub,
        "divgraph_known": known,
        "divgraph_count": count,
    }
    bridges, entries = filtered(runner, statement, admission.where, parameters)
    return bridges, reading.passages(entries)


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
        WITH divgraph_hit, divgraph_entity,
             COUNT {{ (divgraph_entity){_arrow(back)}() }} AS divgraph_degree
        WHERE 1 < divgraph_degree <= $divgraph_hub
        WITH divgraph_hit, divgraph_entity SKIP 0 WHERE NOT {own_node("divgraph_entity")}
        MATCH (divgraph_entity){_arrow(back, "divgraph_link")}(node)
        WITH divgraph_hit, divgraph_entity, divgraph_link, node SKIP 0 {_admitted(back, admission)}
        WITH divgraph_hit, divgraph_entity, collect(DISTINCT id(node)) AS divgraph_ids
        RETURN [id(divgraph_hit), {place}, divgraph_ids, null] AS divgraph_bridge
        """


def _admitted(pattern: Pattern, admission: Admission) -> str:
    tests = ["node <> divgraph_hit", f"node:{any_of(admission.index_labels)}", _is_users(pattern)]
    # One that no index could hold is no passage, though it has the label.
    held = (f"node.{quoted(name)} IS NOT NULL" for name in admission.index_properties)
    tests.append(f"({' OR '.join(held)})")
    if admission.label is not None:
        tests.append(f"node:{quoted(admission.label)}")
    # The predicate meets only passages, as it may fail on the properties of other nodes.
    return f"WHERE {' AND '.join(tests)} WITH * SKIP 0 {users_nodes(admission.where)}"


def _is_users(pattern: Pattern) -> str:
    is_ours = LABELED_AS in pattern.types
    return f"NOT {own_relationship('divgraph_link', LABELED_AS)}" if is_ours else "true"


def _arrow(pattern: Pattern, variable: str = "") -> str:
    return str(pattern).replace("[r:", f"[{variable}:", 1)
