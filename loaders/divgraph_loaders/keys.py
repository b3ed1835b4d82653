"""How an id of the input finds its node: as text or, in a user's graph, as the number it spells."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple, Self

from divgraph.errors import InputError
from divgraph.store.names import quoted
from divgraph.store.ownership import own_node
from divgraph.store.runner import Runner

_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_DECIMAL = re.compile(r"[-+]?[0-9]+\.[0-9]+")


class StoredNode(NamedTuple):
    """A node that an id of the input may stand for."""

    id: Any
    properties: list[str]
    is_own: bool


def number_in(text: str) -> int | float | None:
    """The number that a text spells, if Neo4j can hold it."""
    if _INTEGER.fullmatch(text):
        return int(text) if -(2**63) <= int(text) < 2**63 else None
    return float(text) if _DECIMAL.fullmatch(text) and math.isfinite(float(text)) else None


def as_text(id: Any) -> str:
    """A stored id as a file would spell it."""
    return str(int(id) if isinstance(id, float) and id.is_integer() else id)


@dataclass(frozen=True)
class Key:
    """The ids of one label. Nodes are always found by them, since Neo4j reuses its own ids."""

    label: str
    prefix: str
    taxonomy: str | None  # Topics' ids are unique only within their taxonomy.
    numbers: bool = False  # Some stored ids are numbers.
    new_as_numbers: bool = False  # All of them are, so new nodes get numbers too.

    @property
    def scope(self) -> dict[str, str]:
        return {} if self.taxonomy is None else {"taxonomy": self.taxonomy}

    @property
    def properties(self) -> list[str]:
        return [*self.scope, "id"]

    def adapted(self, merge: bool, runner: Runner) -> Self:
        """This key, adapted to whether the label's stored ids are text or numbers."""

        def an_id(test: str) -> Any:
            statement = f"MATCH ({self._node()}) WHERE node.id {test} RETURN node.id LIMIT 1"
            return next((id for (id,) in runner.run(statement, **self.scope)), None)

        # Only numbers compare with Infinity, and only text starts with "". An index serves both.
        numbers = an_id("< Infinity") is not None
        if not merge or an_id("STARTS WITH ''") is not None:
            return replace(self, numbers=numbers)
        if not numbers and (other := an_id("IS NOT NULL")) is not None:
            raise InputError(
                f"--merge compares ids as text or numbers, but those of the stored {self.label} "
                f"nodes are neither, such as {other!r}."
            )
        return replace(self, numbers=numbers, new_as_numbers=numbers)

    def new(self, id: str) -> dict[str, Any]:
        """The key's properties on a new node."""
        text = self.prefix + id
        number = number_in(text) if self.new_as_numbers else None
        return {**self.scope, "id": text if number is None or as_text(number) != text else number}

    def match(self, indexed: bool) -> str:
        """Cypher that finds the `node` whose stored id is `id`. Give $taxonomy."""
        # Without the hint, a plan made while the label was empty would scan it for each id.
        hint = f"USING INDEX SEEK node:{quoted(self.label)}({', '.join(self.properties)})"
        return f"MATCH ({self._node('id: id')}) {hint if indexed else ''}"

    def stored_forms(self, id: str) -> list[Any]:
        """The values that the id may be stored as."""
        text = self.prefix + id
        number = number_in(text) if self.numbers else None
        return [text] if number is None else [text, number]

    def find(
        self, ids: Sequence[str], indexed: bool, runner: Runner
    ) -> dict[str, list[StoredNode]]:
        """The nodes that each id may stand for, if any: first those whose id is text."""
        forms = {id: self.stored_forms(id) for id in ids}
        # With no index, one scan serves all the ids.
        scan = f"MATCH ({self._node()}) WHERE node.id IN $ids"
        [rows] = runner.one(
            f"""
            {f"UNWIND $ids AS id {self.match(indexed)}" if indexed else scan}
            RETURN collect([node.id, keys(node), {own_node("node")}])
            """,
            ids=list(dict.fromkeys(chain.from_iterable(forms.values()))),
            **self.scope,
        )
        holders: dict[Any, list[StoredNode]] = {}
        for row in rows:
            holders.setdefault(row[0], []).append(StoredNode(*row))
        return {
            id: nodes
            for id, each in forms.items()
            if (nodes := [node for form in each for node in holders.get(form, ())])
        }

    def exact_matches(self, id: str, nodes: Sequence[StoredNode]) -> list[StoredNode]:
        """Those whose id is spelled like this one. So 7 is "7", but not "007"."""
        return [node for node in nodes if self.prefix + id in (as_text(node.id), str(node.id))]

    def _node(self, *properties: str) -> str:
        scope = ["taxonomy: $taxonomy"] if self.scope else []
        return f"node:{quoted(self.label)} {{{', '.join([*scope, *properties])}}}"
