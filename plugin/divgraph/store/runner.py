"""The one way in which Cypher reaches a database: over Bolt, or through the bridge's pipe."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")
Item = TypeVar("Item")
Row = Sequence[Any]
Parameters = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class NodeRef:
    """A node without its properties, as it passes through a procedure."""

    element_id: str
    id: int | None = field(default=None, compare=False)  # In the caller's transaction, if known.


class Plan(NamedTuple):
    """What `EXPLAIN` says of a statement."""

    columns: tuple[str, ...]
    reads_only: bool


class Index(NamedTuple):
    """An index on nodes. Its kind is Neo4j's name for it, such as FULLTEXT or VECTOR."""

    name: str
    kind: str
    properties: list[str]
    dimensions: int | None
    similarity: str | None


class Runner(ABC):
    """Runs statements in one open transaction. Nodes in rows have an `element_id`."""

    @abstractmethod
    def stream(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        """The statement's rows, a bounded number in memory at a time. Read them all."""

    @abstractmethod
    def explain(self, statement: str, parameters: Parameters) -> Plan:
        """Plan the statement without running it."""

    def run(self, statement: str, /, **parameters: Any) -> list[Row]:
        return list(self.stream(statement, parameters))

    def one(self, statement: str, /, **parameters: Any) -> Row:
        [row] = self.stream(statement, parameters)
        return row

    def indexes(self) -> list[Index]:
        rows = self.run(
            """
            SHOW INDEXES YIELD name, type, entityType, properties, options
            WHERE entityType = 'NODE'
            RETURN name, type, properties, options.indexConfig['vector.dimensions'],
                   options.indexConfig['vector.similarity_function']
            """
        )
        return [Index(*row) for row in rows]

    def map(self, read: Callable[["Runner", Item], T], items: Sequence[Item]) -> list[T]:
        """`read` each item, perhaps several at once in other transactions."""
        return [read(self, item) for item in items]


class Database(Protocol):
    """Runs work in transactions. The work may be retried, so it must be repeatable."""

    def read(self, work: Callable[[Runner], T]) -> T: ...

    def write(self, work: Callable[[Runner], T]) -> T:
        """Like `read`, all or nothing, with the constraints of schema.cypher in place."""
