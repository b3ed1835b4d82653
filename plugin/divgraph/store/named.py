"""What rankings and topic models share: a node of ours, stored under a unique name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from divgraph.errors import DivGraphError, InputError, unknown
from divgraph.store.ownership import own_node, own_relationship
from divgraph.store.runner import Row, Runner


@dataclass(frozen=True)
class NamedNodes:
    """The stored things of one kind. In statements, the one called $name is `stored`."""

    noun: str
    label: str
    format: int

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

    def properties(self, runner: Runner, name: str) -> dict[str, Any]:
        rows = runner.run(f"{self.match} RETURN properties(stored)", name=name)
        if not rows:
            raise unknown(self.noun, name, set(self.names(runner)) - {name})
        properties = dict(rows[0][0])
        self._check_format(name, properties["format"])
        return properties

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
            raise InputError(
                f"A {self.label} node that divgraph did not store has the name {name!r}. "
                "Choose another name."
            )
        [(stored_format, *rest)] = rows
        self._check_format(name, stored_format)
        return rest

    def lock(self, runner: Runner, name: str) -> bool:
        """Hold the node until the transaction ends. Returns whether there is one."""
        statement = f"{self.match} SET stored.name = stored.name RETURN count(*) > 0"
        return bool(runner.one(statement, name=name)[0])

    def delete(self, runner: Runner, name: str, nodes: str = "[stored]") -> None:
        """Delete a list of our nodes, given as Cypher, unless a user's relationship holds one."""
        each = f"{self.match} UNWIND {nodes} AS node"
        # Locked first, so that nobody adds a relationship between the check and the deletion.
        [foreign] = runner.one(
            f"""
            {each} SET node.deleted = true
            WITH node MATCH (node)-[link]-() WHERE NOT {own_relationship("link")}
            RETURN collect(DISTINCT type(link))
            """,
            name=name,
        )
        if foreign:
            raise InputError(
                f"The {self.noun} {name!r} has relationships that divgraph did not store: "
                f"{', '.join(map(repr, sorted(foreign)))}. Delete those first."
            )
        runner.run(f"{each} DETACH DELETE node", name=name)

    @property
    def _node(self) -> str:
        return f"(stored:{self.label} {{name: $name}})"

    @property
    def _is_ours(self) -> str:
        return own_node("stored", self.label)

    def _check_format(self, name: str, stored_format: int) -> None:
        if stored_format != self.format:
            raise DivGraphError(
                f"The {self.noun} {name!r} is stored in format {stored_format}, and this divgraph "
                f"knows only format {self.format}. Upgrade divgraph, or drop it."
            )
