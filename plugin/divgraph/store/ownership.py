"""Which nodes and relationships are divgraph's own, as Cypher predicates.

A label or a type proves nothing, since users may have the same. A thing is ours only if it also
has the values that divgraph stores on it, which every stored format must therefore keep. Only our
own things are locked, changed or deleted, and they are never ranked, walked or compared.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

RANKING, MODEL, PROTOTYPE, PART, LOAD, EMBEDDING = (
    "DiverseRanking",
    "TopicModel",
    "TopicPrototype",
    "TopicModelPart",
    "DivGraphLoad",
    "DivGraphEmbedding",
)
LABELED_AS = "LABELED_AS"
STAMP_PREFIX = "divgraph_"  # Before the name of a vector property, for the stamp beside it.

_UUID = "=~ '[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}'"
_INTEGER, _FLOAT, _STRING = (f"IS :: {type} NOT NULL" for type in ("INTEGER", "FLOAT", "STRING"))

# What the properties of each kind of node must meet.
_NODES = {
    RANKING: {"format": _INTEGER, "checksum": _INTEGER, "options": """STARTS WITH '{"k": '"""},
    MODEL: {"format": _INTEGER, "fitId": _UUID, "options": """STARTS WITH '{"label": '"""},
    PROTOTYPE: {"fitId": _UUID, "position": _INTEGER},
    PART: {"fitId": _UUID, "position": _INTEGER},
    LOAD: {"run": _UUID, "fingerprint": _STRING},
    EMBEDDING: {"run": _UUID, "fingerprint": _STRING},
}
# For each type, the nodes of ours that it must join, and the same for its properties.
_RELATIONSHIPS: dict[str, tuple[dict[str, str], dict[str, str]]] = {
    "RANKED": ({"startNode": RANKING}, {"rank": _INTEGER, "gain": _FLOAT}),
    "RANKED_FOR": ({"startNode": RANKING}, {}),
    "HAS_PROTOTYPE": ({"startNode": MODEL, "endNode": PROTOTYPE}, {}),
    "HAS_PART": ({"startNode": MODEL, "endNode": PART}, {}),
    "PROTOTYPE_OF": ({"startNode": PROTOTYPE}, {}),
    LABELED_AS: ({}, {"fitId": _UUID, "model": _STRING, "distance": _FLOAT, "margin": _FLOAT}),
}
LABELS, TYPES = tuple(_NODES), tuple(_RELATIONSHIPS)
# Each node of ours has one of these. An EMBEDDING is also a LOAD, which spares every read a test.
MAIN_LABELS = RANKING, MODEL, PROTOTYPE, PART, LOAD


def own_node(node: str, *labels: str) -> str:
    """Whether the node is ours: of any kind, or of those with these labels. Never null."""
    kinds = {f"{node}:{label}": _tests(node, _NODES[label]) for label in labels or MAIN_LABELS}
    return _any_kind(kinds)


def own_relationship(relationship: str, *types: str) -> str:
    """Whether the relationship is ours: of any type, or of these. Never null."""
    kinds = {}
    for type in types or TYPES:
        ends, properties = _RELATIONSHIPS[type]
        tests = _tests(relationship, properties)
        tests += (own_node(f"{end}({relationship})", label) for end, label in ends.items())
        kinds[f"{relationship}:{type}"] = tests
    return _any_kind(kinds)


def is_stamp(value: object) -> bool:
    """Whether the value of a property whose name has the STAMP_PREFIX is ours."""
    return isinstance(value, str) and bool(re.fullmatch("-".join(["[0-9a-f]{16}"] * 3), value))


def without_stamps(properties: Iterable[Sequence[Any]]) -> dict[str, Any]:
    """The user's own among a node's pairs of name and value."""
    return {
        name: value
        for name, value in properties
        if not (name.startswith(STAMP_PREFIX) and is_stamp(value))
    }


def _tests(variable: str, properties: dict[str, str]) -> list[str]:
    return [f"{variable}.{name} {test}" for name, test in properties.items()]


def _any_kind(kinds: dict[str, list[str]]) -> str:
    # Within a function the planner leaves the order alone, so the cheap label test goes first.
    alternatives = (f"({' AND '.join([kind, *tests])})" for kind, tests in kinds.items())
    return f"coalesce({' OR '.join(alternatives)}, false)"
