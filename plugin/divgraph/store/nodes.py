"""Finding the nodes that users name, and reading what they hold."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from divgraph.errors import InputError
from divgraph.options import is_number
from divgraph.store.names import quoted, require
from divgraph.store.runner import NodeRef, Runner
from divgraph.store.values import collected

Details = dict[int, tuple[str, dict[str, Any]]]

BATCH = 20_000
# The properties of `node` as pairs, without those named in $omitted.
PROPERTIES = "[key IN keys(node) WHERE NOT key IN $omitted | [key, node[key]]]"
_ELEMENT_ID = re.compile(r"\d+:[0-9a-f-]{36}:\d+")


def element_id_of(option: str, reference: Any, keyed: bool) -> str | None:
    """The element id that a reference to a node holds, or None if it is a value of the key."""
    if isinstance(reference, str):
        return None if keyed and not _ELEMENT_ID.fullmatch(reference) else reference
    if isinstance(element_id := getattr(reference, "element_id", None), str):
        return element_id
    if keyed and is_number(reference):
        return None
    raise InputError(
        f"{option} takes nodes, element ids or, given label and key, values of that key; "
        f"not {reprlib.repr(reference)}."
    )


def resolve(
    runner: Runner, option: str, references: Sequence[Any], label: str | None, key: str | None
) -> list[int]:
    """The id of each node, in order. Ids hold only while the transaction is open."""
    known = [each.id for each in references if type(each) is NodeRef and each.id is not None]
    if len(known) == len(references):
        return known
    named = [element_id_of(option, each, key is not None) for each in references]
    element_ids = [each for each in named if each is not None]
    by_element_id = _by_element_id(runner, option, element_ids) if element_ids else []
    if len(element_ids) == len(references) or label is None or key is None:
        return by_element_id
    values = [value for value, each in zip(references, named, strict=True) if each is None]
    ids, keyed_ids = iter(by_element_id), iter(_by_key(runner, option, values, label, key))
    return [next(keyed_ids if each is None else ids) for each in named]


def _by_element_id(runner: Runner, option: str, element_ids: list[str]) -> list[int]:
    ids: list[int] = runner.one(
        """
        UNWIND $element_ids AS element_id
        OPTIONAL MATCH (node) WHERE elementId(node) = element_id
        RETURN collect(coalesce(id(node), -1))
        """,
        element_ids=element_ids,
    )[0]
    if -1 in ids:
        raise InputError(
            f"{option}: no node has the element id {element_ids[ids.index(-1)]!r}. "
            "To name nodes by a property, give label and key."
        )
    return ids


def _by_key(runner: Runner, option: str, values: list[Any], label: str, key: str) -> list[int]:
    found, ids = runner.one(
        f"""
        MATCH (node:{quoted(label)}) WHERE node.{quoted(key)} IN $values
        RETURN collect(node.{quoted(key)}), collect(id(node))
        """,
        values=values,
    )
    id_of: dict[Any, int] = {}
    for value, node in zip(found, ids, strict=True):
        if id_of.setdefault(value, node) != node:
            raise InputError(f"{option}: several {label!r} nodes have the {key} {value!r}.")
    for value in values:
        if value not in id_of:
            require(runner, "label", label)
            require(runner, "property", key)
            raise InputError(f"{option}: no {label!r} node has the {key} {value!r}.")
    return [id_of[value] for value in values]


def values_of(runner: Runner, ids: Sequence[int], name: str) -> list[Any]:
    """Each node's value of a property, with an empty list for none."""
    return _each(runner, ids, f"node.{quoted(name)}")


def element_ids_of(runner: Runner, ids: Sequence[int]) -> list[Any]:
    """Each node's element id, with an empty list for one that has been deleted."""
    return _each(runner, ids, "elementId(node)")


def _each(runner: Runner, ids: Sequence[int], expression: str) -> list[Any]:
    statement = f"""
        UNWIND $ids AS id
        OPTIONAL MATCH (node) WHERE id(node) = id
        RETURN {collected(expression)}
        """
    batches = [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]
    rows = runner.map(lambda runner, batch: runner.one(statement, ids=batch), batches)
    return [value for (values,) in rows for value in values]


def replaced(runner: Runner, keys: Mapping[str, Any], label: str, key: str) -> list[str]:
    """Of element ids and their keys, those that no longer lead to a node with that key."""
    element_ids: list[str] = runner.one(
        f"""
        UNWIND keys($keys) AS element_id
        OPTIONAL MATCH (node) WHERE elementId(node) = element_id
        WITH element_id, node:{quoted(label)} AND node.{quoted(key)} = $keys[element_id] AS same
        WHERE NOT coalesce(same, false)
        RETURN collect(element_id)
        """,
        keys=keys,
    )[0]
    return element_ids


def details_of(runner: Runner, ids: Sequence[int], omitted: Sequence[str] | None) -> Details:
    """The element id of each node that is still there and, given `omitted`, its properties."""
    found, element_ids, properties = runner.one(
        f"""
        UNWIND $ids AS id
        MATCH (node) WHERE id(node) = id
        RETURN collect(id), collect(elementId(node)),
               collect({"[]" if omitted is None else PROPERTIES})
        """,
        ids=ids,
        omitted=omitted,
    )
    return dict(zip(found, zip(element_ids, map(dict, properties), strict=True), strict=True))


def describe(runner: Runner, id: int) -> str | None:
    """A node as a message names it, or None if another client has deleted it."""
    rows = runner.run(
        """
        MATCH (node) WHERE id(node) = $id
        RETURN elementId(node), coalesce(node.name, node.title, node.id)
        """,
        id=id,
    )
    for element_id, name in rows:
        return f"node {element_id}" + ("" if name is None else f" ({reprlib.repr(name)})")
    return None
