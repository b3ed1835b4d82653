"""What a ranking asks of a graph, be it the live database or a snapshot of it."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from divgraph.core.arrays import Positions
from divgraph.rank.similarity import Similarities
from divgraph.store.candidates import Columns
from divgraph.store.nodes import Details
from divgraph.store.relationships import Ids, Pairs


class Walkable(Protocol):
    """The relationships that a walk from seeds may follow."""

    def degrees(self, ids: Ids) -> Ids: ...

    def steps(self, ids: Ids, degrees: Ids) -> Pairs:
        """All the nodes' relationships, from positions in `ids` to the ids of neighbours."""


class Graph(Walkable, Protocol):
    """A graph as one set of options sees it. Nodes go by ids that only this object knows."""

    def find(self, option: str, references: Iterable[Any] | None) -> Ids:
        """The nodes that an option names, with NO_NODE for one that does not count."""

    def scan(self) -> Columns:
        """The candidates of `query`, or else of `label` and `where`."""

    def matches(self, count: int) -> Columns:
        """The best matches of `search` or `vector`."""

    def words(self, ids: Ids) -> Positions | None:
        """For each of the matches of a short `search`, a bit for each word that it has."""

    def scores_by_cosine(self) -> bool:
        """Whether `matches` scores (1 + cos) / 2."""

    def admitted(self, ids: Ids) -> Sequence[int] | Ids:
        """Those of the nodes that pass `label` and `where`."""

    def check_filter(self) -> None:
        """Raise if `where` has refused every node so far, and seems to have a name wrong."""

    def count(self) -> int | None:
        """How many nodes have the label, if there is one."""

    def similarities(self, ids: Ids) -> Similarities: ...

    def values(self, ids: Ids, name: str) -> list[Any]:
        """Each node's value of a property, with an empty list for none."""

    def details(self, ids: Sequence[int], properties: Sequence[str] | None) -> Details:
        """For the nodes that still exist: element ids, and the named properties or the usual."""

    def describe(self, id: int) -> str | None:
        """A node as a message names it, or None if it has been deleted."""
