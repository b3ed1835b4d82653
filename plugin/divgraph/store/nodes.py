"""Finding the nodes that users name: by node, by element id, or by the value of a key."""

import reprlib
from collections.abc import Sequence
from typing import Any

from divgraph.errors import InputError
from divgraph.store.names import quoted, require
from divgraph.store.runner import Runner


def resolve(
    runner: Runner, option: str, references: Sequence[Any], label: str | None, key: str | None
) -> list[int]:
    """The id of each node, in order. Ids hold only while the transaction is open."""
    if not references:
        return []
    element_ids: dict[int, str] = {}
    values: dict[int, Any] = {}
    for position, reference in enumerate(references):
        if hasattr(reference, "element_id"):
            element_ids[position] = reference.element_id
        elif label is not None and key is not None and isinstance(reference, str | int):
            values[position] = reference
        elif isinstance(reference, str):
            element_ids[position] = reference
        else:
            raise InputError(
                f"{option} takes nodes, element ids or, given label and key, values of that key; "
                f"not {reprlib.repr(reference)}."
            )
    ids = {}
    if element_ids:
        found = _by_element_id(runner, option, list(element_ids.values()))
        ids.update(zip(element_ids, found, strict=True))
    if values and label is not None and key is not None:
        found = _by_key(runner, option, list(values.values()), label, key)
        ids.update(zip(values, found, strict=True))
    return [ids[position] for position in range(len(references))]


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
