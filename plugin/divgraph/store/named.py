"""Storing, locking, replacing and dropping rankings and topic models.

Each is a node of divgraph's with a unique name, and perhaps further nodes that belong to it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from divgraph.base.spelling import unknown
from divgraph.errors import DivGraphError, InputError
from divgraph.store.ownership import own_node, own_relationship
from divgraph.store.runner import Row, Runner


@dataclass(frozen=True)
class NamedStore:
    """The stored things of one kind. In statements, the one called $name is `stored`."""

    noun: str
    label: str
    format: int
    children: str = "[]"  # Cypher for the list of further nodes that belong to `stored`.

    @property
    def match(self) -> str:
        return f"MATCH {self._node} WHERE {self._is_ours}"

    def names(self, runner: Runner, among: Sequence[str] | None = None) -> list[str]:
        """The names, sorted: all, or those among the given."""
        condition = "IS NOT NULL" if among is None else "IN $among"
        rows = runner.run(
            f"""
            MATCH (stored:{self.label}) WHERE stored.name {condition} AND {self._is_ours}
            RETURN stored.name AS name ORDER BY name
            """,
            among=among,
        )
        return [name for (name,) in rows]

    def find(self, runner: Runner, name: str) -> dict[str, Any] | None:
        """The node's properties, if there is one."""
        rows = runner.run(f"{self.match} RETURN properties(stored)", name=name)
        # A node that another transaction deletes just then may come without its properties.
        if not rows or "format" not in (properties := dict(rows[0][0])):
            return None
        self._check_format(name, properties["format"])
        return properties

    def unknown(self, runner: Runner, name: str) -> InputError:
        return unknown(self.noun, name, set(self.names(runner)) - {name})

    def check_replaceable(self, runner: Runner, name: str) -> None:
        """Raise now what `replace` and `delete_children` would raise later."""
        taken = f"RETURN EXISTS {{ MATCH {self._node} WHERE NOT {self._is_ours} }}"
        if runner.one(taken, name=name)[0]:
            raise self._taken(name)
        self.find(runner, name)  # Checks the format.
        self._check_deletable(runner, name, self.children)

    def replace(
        self,
        runner: Runner,
        name: str,
        properties: Mapping[str, Any],
        then: str = "RETURN format",
        **parameters: Any,
    ) -> Row:
        """Create or lock the node, set its properties, and go on with the clauses in `then`.

        They must return one row that starts with `format`. The rest of that row is returned.
        """
        # The first SET takes the node's lock, so `then` sees all that the last writer stored.
        rows = runner.run(
            f"""
            MERGE {self._node} ON CREATE SET stored += $properties
            WITH stored WHERE {self._is_ours}
            SET stored.createdAt = datetime()
            WITH stored, stored.format AS format
            SET stored += $properties
            WITH stored, format
            {then}
            """,
            name=name,
            properties={"format": self.format, **properties},
            **parameters,
        )
        if not rows:
            raise self._taken(name)
        [(stored_format, *rest)] = rows
        self._check_format(name, stored_format)
        return rest

    def delete_children(self, runner: Runner, name: str) -> None:
        self._delete(runner, name, self.children)

    def check_droppable(self, runner: Runner, name: str) -> None:
        self._check_deletable(runner, name, f"[stored] + {self.children}")

    def drop(self, runner: Runner, name: str) -> bool:
        """Lock the node, and delete it with its children. Returns whether there was one."""
        runner.run(f"{self.match} SET stored.name = stored.name", name=name)
        # The transaction that held the lock before may have deleted it.
        if found := bool(self.names(runner, [name])):
            self._delete(runner, name, f"[stored] + {self.children}")
        return found

    def _check_deletable(self, runner: Runner, name: str, nodes: str) -> None:
        """Raise if one of the nodes, a list in Cypher, has a relationship of the user's."""
        [foreign] = runner.one(
            f"""
            {self.match} UNWIND {nodes} AS node
            MATCH (node)-[link]-() WHERE NOT {own_relationship("link")}
            RETURN collect(DISTINCT type(link))
            """,
            name=name,
        )
        if foreign:
            raise InputError(
                f"The {self.noun} {name!r} has relationships that divgraph did not store: "
                f"{', '.join(map(repr, sorted(foreign)))}. Delete those first."
            )

    def _delete(self, runner: Runner, name: str, nodes: str) -> None:
        self._check_deletable(runner, name, nodes)
        # Not DETACH: if a user has added a relationship since the check, the commit must fail.
        runner.run(
            f"""
            {self.match} WITH {nodes} AS nodes
            WITH nodes, COLLECT {{
                UNWIND nodes AS node MATCH (node)-[link]-() WHERE {own_relationship("link")}
                RETURN DISTINCT link
            }} AS links
            FOREACH (link IN links | DELETE link)
            FOREACH (node IN nodes | DELETE node)
            """,
            name=name,
        )

    @property
    def _node(self) -> str:
        return f"(stored:{self.label} {{name: $name}})"

    @property
    def _is_ours(self) -> str:
        return own_node("stored", self.label)

    def _taken(self, name: str) -> InputError:
        return InputError(
            f"A {self.label} node that divgraph did not store has the name {name!r}. "
            "Choose another name."
        )

    def _check_format(self, name: str, stored_format: int) -> None:
        if stored_format != self.format:
            raise DivGraphError(
                f"The {self.noun} {name!r} is stored in format {stored_format}, and this divgraph "
                f"knows only format {self.format}. Upgrade divgraph, or drop it."
            )
