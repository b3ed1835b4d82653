"""The one way in which Cypher reaches a database: over Bolt, or through the bridge's pipe."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")
Item = TypeVar("Item")
Row = Sequence[Any]
Parameters = Mapping[str, Any]

# Our own statements name their language, so that a server's default does not matter to them.
LANGUAGE = "CYPHER 5"
NOT_A_NODE = -1  # In place of an id, for a value that should have been a node.


class Restart(Exception):
    """Run the work again: a statement that was only tried has failed and ended the transaction.

    The failure is remembered, so the next run does not try it.
    """


@dataclass(frozen=True, slots=True)
class NodeRef:
    """A node without its properties, as it passes through a procedure."""

    element_id: str
    id: int | None = field(default=None, compare=False)  # In the caller's transaction, if known.


class Plan(NamedTuple):
    """What `EXPLAIN` says of a statement."""

    columns: tuple[str, ...]
    writes: bool | None  # None if it calls a DBMS procedure: Neo4j then does not say.
    operators: list[tuple[str, str]]  # In that case, the name and the details of each.


class Index(NamedTuple):
    """Its kind is Neo4j's name for it, such as FULLTEXT or VECTOR."""

    name: str
    kind: str
    labels: list[str] | None  # None for an index on relationships.
    properties: list[str]
    dimensions: int | None
    similarity: str | None


class Runner(ABC):
    """Runs statements in one open transaction. Nodes in rows have an `element_id`."""

    @abstractmethod
    def stream(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        """The statement's rows, a bounded number in memory at a time. Read them all.

        It runs in the database's default language, as suits one that holds a user's Cypher.
        """

    @abstractmethod
    def explain(self, statement: str, parameters: Parameters) -> Plan:
        """Plan the statement without running it."""

    def run(self, statement: str, /, **parameters: Any) -> list[Row]:
        """The rows of a statement that is all our own."""
        return list(self.stream(f"{LANGUAGE} {statement}", parameters))

    def one(self, statement: str, /, **parameters: Any) -> Row:
        [row] = self.run(statement, **parameters)
        return row

    def stream_ids(
        self, statement: str, parameters: Parameters, columns: Sequence[str]
    ) -> Iterator[Row] | None:
        """Like `stream` for only these columns, with the first as a node's id or NOT_A_NODE.

        None unless the runner is inside the server, where it can cut the rows before they travel.
        """
        return None

    def indexes(self, names: Sequence[str] | None = None) -> list[Index]:
        """All the indexes or, which is faster, at least those with these names."""
        rows = self.run(
            """
            SHOW INDEXES YIELD name, type, entityType, labelsOrTypes, properties, options
            WHERE type <> 'LOOKUP' AND ($names IS NULL OR name IN $names)
            RETURN name, type, CASE entityType WHEN 'NODE' THEN labelsOrTypes END, properties,
                   options.indexConfig['vector.dimensions'],
                   options.indexConfig['vector.similarity_function']
            """,
            names=names,
        )
        return [Index(*row) for row in rows]

    def map(self, read: Callable[["Runner", Item], T], items: Sequence[Item]) -> list[T]:
        """`read` each item, perhaps several at once in other transactions."""
        return [read(self, item) for item in items]


class Database(Protocol):
    """Runs work in transactions. The work may be retried, so it must be repeatable."""

    def read(self, work: Callable[[Runner], T]) -> T: ...

    def write(self, work: Callable[[Runner], T], unique: str | None = None) -> T:
        """Like `read`, all or nothing, with schema.cypher's constraint on the label `unique`."""
