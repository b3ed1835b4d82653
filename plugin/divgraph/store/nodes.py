"""Finding the nodes that users name, and reading what they hold."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from divgraph.base.batching import batched
from divgraph.base.kinds import brief, is_number
from divgraph.errors import InputError
from divgraph.store.names import existing, quoted, require
from divgraph.store.ownership import own_node, without_stamps
from divgraph.store.runner import NodeRef, Runner
from divgraph.store.values import collected, is_missing, is_vector

Details = dict[int, tuple[str, dict[str, Any]]]

BATCH = 20_000
SHORT_TEXT, SHORT_LIST = 4000, 500  # A few thousand values up to these sizes fit in one row.
NO_NODE = -2  # In position of an id, for a node that does not count.
# The id of `node`, or NO_NODE if it is divgraph's own.
USERS_ID = f"CASE WHEN {own_node('node')} THEN {NO_NODE} ELSE id(node) END"
# What `carried` takes: the labels of `node`, and as pairs its properties in $only or not $omitted.
PROPERTIES = """labels(node), [key IN keys(node)
    WHERE CASE WHEN $only IS NULL THEN NOT key IN $omitted ELSE key IN $only END
    | [key, node[key]]]"""
# Binds `node` to each of $ids. SKIP 0 keeps the planner from starting at a later pattern.
EACH_NODE = """
    UNWIND range(0, size($ids) - 1) AS position
    MATCH (node) WHERE id(node) = $ids[position]
    WITH position, node SKIP 0"""
_ELEMENT_ID = re.compile(r"\d+:[0-9a-f-]{36}:\d+")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


def is_element_id(text: str) -> bool:
    return _ELEMENT_ID.fullmatch(text) is not None


def element_id_of(option: str, reference: Any, keyed: bool) -> str | None:
    """The element id that a reference to a node holds, or None if it is a value of the key."""
    if isinstance(reference, str):
        return None if keyed and not is_element_id(reference) else reference
    if isinstance(element_id := getattr(reference, "element_id", None), str):
        return element_id
    if keyed and is_number(reference):
        return None
    raise InputError(
        f"{option} takes nodes, element ids or, given label and key, values of that key; "
        f"not {brief(reference)}."
    )


def key_values(value: Any) -> list[Any]:
    """The stored values that match a given one: itself, and 7 too if it is "7".

    A command-line flag can give only text, as can the key of a map in Cypher or JSON.
    """
    is_integer = (
        isinstance(value, str) and _INTEGER.fullmatch(value) and -(2**63) <= int(value) < 2**63
    )
    return [value, int(value)] if is_integer else [value]


def find(
    runner: Runner, option: str, references: Sequence[Any], label: str | None, key: str | None
) -> list[int]:
    """The id of each node, in order, or NO_NODE for one of divgraph's own.

    Ids hold only while the transaction is open.
    """
    known = [each.id for each in references if type(each) is NodeRef and each.id is not None]
    if len(known) == len(references):
        return users_ids(runner, known)
    keyed = label is not None and key is not None
    named = [element_id_of(option, each, keyed) for each in references]
    element_ids = [each for each in named if each is not None]
    by_element_id = ids_of(runner, element_ids)
    if None in by_element_id:
        raise InputError(
            f"{option}: no node has the element id {element_ids[by_element_id.index(None)]!r}. "
            "To name nodes by a property, give label and key."
        )
    if len(element_ids) == len(references) or label is None or key is None:
        return by_element_id
    values = [value for value, each in zip(references, named, strict=True) if each is None]
    ids, keyed_ids = iter(by_element_id), iter(_by_key(runner, option, values, label, key))
    return [next(keyed_ids if each is None else ids) for each in named]


def resolve(
    runner: Runner, option: str, references: Sequence[Any], label: str | None, key: str | None
) -> list[int]:
    """Like `find`, for an option that needs each of its nodes."""
    ids = find(runner, option, references, label, key)
    if NO_NODE in ids:
        raise not_users(option, ids.index(NO_NODE))
    return ids


def not_users(option: str, position: int) -> InputError:
    return InputError(
        f"{option}: the node at position {position} is one that divgraph has stored, "
        "which never counts."
    )


def users_ids(runner: Runner, ids: list[int]) -> list[int]:
    """The ids, with NO_NODE for those of divgraph's own nodes."""
    statement = f"MATCH (node) WHERE id(node) IN $ids AND {own_node('node')} RETURN id(node)"
    own = {id for batch in batched(ids, 10 * BATCH) for (id,) in runner.run(statement, ids=batch)}
    return [NO_NODE if id in own else id for id in ids] if own else ids


def ids_of(runner: Runner, element_ids: Sequence[str]) -> list[Any]:
    """Each node's id: NO_NODE for one of divgraph's own, and None for one that is not there."""
    return _each(runner, element_ids, USERS_ID, "elementId", missing=lambda: None)


def _by_key(runner: Runner, option: str, values: list[Any], label: str, key: str) -> list[int]:
    statement = f"""
        MATCH (node:{quoted(label)})
        WHERE node.{quoted(key)} IN $values AND NOT {own_node("node")}
        {collected(f"node.{quoted(key)}", "id(node)")}
        """
    ids_by_value: dict[Any, set[int]] = {}
    for batch in batched(values, 10 * BATCH):
        sought = [each for value in batch for each in key_values(value)]
        for value, id in zip(*runner.one(statement, values=sought), strict=True):
            ids_by_value.setdefault(value, set()).add(id)
    ids: list[int] = []
    for value in values:
        found = next(filter(None, map(ids_by_value.get, key_values(value))), None)
        if found is None:
            require(runner, "label", label)
            require(runner, "property", key)
            raise InputError(f"{option}: no {label!r} node has the {key} {value!r}.")
        if len(found) > 1:
            raise InputError(f"{option}: several {label!r} nodes have the {key} {value!r}.")
        ids += found
    return ids


def other_labels_with(runner: Runner, label: str, key: str, value: Any) -> list[str]:
    """The labels of nodes that have this value of the key, though not the label."""
    others = sorted(set(existing(runner, "label")) - {label})
    # Label by label, so that each one's index can serve.
    tests = (
        f"""EXISTS {{
            MATCH (node:{quoted(other)}) WHERE node.{quoted(key)} IN $values
            AND NOT node:{quoted(label)} AND NOT {own_node("node")}
        }}"""
        for other in others
    )
    [found] = runner.one(f"RETURN [{', '.join(tests)}]", values=key_values(value))
    return [other for other, has in zip(others, found, strict=True) if has]


def values_of(runner: Runner, ids: Sequence[int], name: str) -> list[Any]:
    """Each node's value of a property, with an empty list for none."""
    return _each(runner, ids, f"coalesce(node.{quoted(name)}, [])")


def long_values_of(runner: Runner, ids: Sequence[int], name: str) -> list[Any]:
    """Each node's value of a property, or None. Long texts and lists get a row each."""
    # No property holds a map, so an empty one can stand in for a long value.
    unless_long = f"""[value IN [node.{quoted(name)}] | CASE WHEN CASE
        WHEN value IS NULL THEN true
        WHEN value IS :: STRING THEN size(value) <= {SHORT_TEXT}
        WHEN value IS :: LIST<ANY> THEN size(value) <= {SHORT_LIST}
    END THEN value ELSE {{}} END][0]"""
    values = _each(runner, ids, unless_long, missing=lambda: None)
    if long := [position for position, value in enumerate(values) if value == {}]:
        statement = f"{EACH_NODE} RETURN position, node.{quoted(name)}"
        found = {long[at]: each for at, each in runner.run(statement, ids=[ids[at] for at in long])}
        return [found.get(at) if each == {} else each for at, each in enumerate(values)]
    return values


def element_ids_of(runner: Runner, ids: Sequence[int]) -> list[Any]:
    """Each node's element id, with an empty list for one that has been deleted."""
    return _each(runner, ids, "elementId(node)")


def counts_of(runner: Runner, ids: Sequence[int], pattern: str) -> list[int]:
    """For each node, how many matches a pattern from `node` has."""
    return _each(runner, ids, f"COUNT {{ {pattern} }}", missing=int)


def _each(
    runner: Runner,
    ids: Sequence[Any],
    expression: str,
    function: str = "id",
    missing: Callable[[], Any] = list,
) -> list[Any]:
    """The value of an expression on each `node`, in the order of the ids."""
    each_node = EACH_NODE.replace("id(node)", f"{function}(node)")
    statement = f"{each_node} {collected('position', expression)}"

    def read(runner: Runner, batch: list[Any]) -> list[Any]:
        positions, values = runner.one(statement, ids=batch)
        if positions == list(range(len(batch))):
            return list(values)
        found = dict(zip(positions, values, strict=True))
        return [
            found[position] if position in found else missing() for position in range(len(batch))
        ]

    return [value for values in runner.map(read, [*batched(ids, BATCH)]) for value in values]


def replaced(runner: Runner, keys: Mapping[str, Any], label: str, key: str) -> list[str]:
    """Of element ids and their keys, those that no longer lead to a node with that key."""
    statement = f"""
        UNWIND keys($keys) AS element_id
        OPTIONAL MATCH (node) WHERE elementId(node) = element_id
        WITH element_id, node:{quoted(label)} AND node.{quoted(key)} = $keys[element_id] AS same
        WHERE NOT coalesce(same, false)
        RETURN collect(element_id)
        """
    return list(runner.one(statement, keys=keys)[0])


def details_of(
    runner: Runner, ids: Sequence[int], only: Sequence[str] | None, omitted: Sequence[str]
) -> Details:
    """The element id and the properties of each node that is still there."""
    is_bare = only is not None and not only
    statement = f"""
        UNWIND $ids AS id
        MATCH (node) WHERE id(node) = id
        RETURN collect([id, elementId(node), {"[], []" if is_bare else PROPERTIES}])
        """
    # Properties can be large, so fewer nodes go at a time with them.
    rows = [
        row
        for batch in batched(ids, BATCH if is_bare else 1_000)
        for row in runner.one(statement, ids=batch, only=only, omitted=omitted)[0]
    ]
    maps = carried(runner, [row[2:] for row in rows], only)
    return {row[0]: (row[1], properties) for row, properties in zip(rows, maps, strict=True)}


def carried(
    runner: Runner, rows: Sequence[Sequence[Any]], only: Sequence[str] | None
) -> list[dict[str, Any]]:
    """Each node's properties from its PROPERTIES: those in `only`, else all but indexed vectors.

    The stamps of `embed` go with the vectors.
    """
    if only is not None:
        maps = [dict(pairs) for _, pairs in rows]
        return [{name: each[name] for name in only if name in each} for each in maps]
    maps = [without_stamps(pairs) for _, pairs in rows]
    # Listing the indexes takes a round trip, which most nodes give no reason for.
    if any(is_vector(value) for each in maps for value in each.values()):
        for index in runner.indexes():
            for (labels, _), each in zip(rows, maps, strict=True):
                if index.kind == "VECTOR" and set(labels).intersection(index.labels or ()):
                    each.pop(index.properties[0], None)
    return maps


def checked_values(runner: Runner, ids: Sequence[int], name: str) -> list[Any]:
    """Like `values_of`, but an error if no node at all has the property."""
    values = values_of(runner, ids, name)
    if all(map(is_missing, values)):
        require(runner, "property", name)
    return values


def describe(runner: Runner, id: int) -> str | None:
    """A node as a message names it, or None if another client has deleted it."""
    [found] = _each(runner, [id], "[elementId(node), coalesce(node.name, node.title, node.id)]")
    if not found:
        return None
    element_id, name = found
    return f"node {element_id}" + ("" if name is None else f" ({brief(name)})")
