"""The runner and the database of a Neo4j driver."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cached_property, partial
from ssl import SSLError
from threading import Thread
from typing import Any

from neo4j import (
    READ_ACCESS,
    WRITE_ACCESS,
    AsyncDriver,
    Driver,
    ManagedTransaction,
    NotificationMinimumSeverity,
    ResultSummary,
    Session,
)
from neo4j.exceptions import (
    ClientError,
    DatabaseError,
    DriverError,
    IncompleteCommit,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from divgraph.errors import DivGraphError, InputError
from divgraph.store.runner import LANGUAGE, Item, Parameters, Plan, Restart, Row, Runner, T
from divgraph.store.schema import constraints

SIDE_READERS = 2
ATTEMPTS = 5
_DELETED = "Neo.ClientError.Statement.EntityNotFound"


@contextmanager
def clear_errors(server: str = "Neo4j") -> Iterator[None]:
    """Turn the driver's errors into divgraph's, each with one message that names the cause."""
    try:
        yield
    except Neo4jError as error:
        code = error.code or ""
        if code.startswith("Neo.ClientError.Statement."):
            raise InputError(f"Neo4j refused the query: {error.message}") from error
        if code == "Neo.ClientError.Security.Unauthorized":
            raise DivGraphError(f"{server} refused the user name or the password.") from error
        # For these, the server writes the cause only to its own log.
        failures = ("Could not append", "Could not apply", "encountered a critical error")
        if code.startswith("Neo.DatabaseError.") and any(each in str(error) for each in failures):
            raise DivGraphError(
                f"The database of {server} has failed, as it does when its disk is full. Free some "
                "space and restart it; for the local server, run `divgraph db start`. A commit "
                f"under way took place whole or not at all. Neo4j reports: {error.message}"
            ) from error
        raise DivGraphError(f"{server} reports: {error.message}") from error
    except IncompleteCommit as error:
        raise DivGraphError(
            f"The connection to {server} broke during a commit, which took place whole or not "
            "at all. It is safe to run the same again."
        ) from error
    except (ServiceUnavailable, SessionExpired) as error:
        raise DivGraphError(f"Cannot reach {server}: {_root_cause(error)}") from error
    except DriverError as error:
        raise DivGraphError(f"The Neo4j driver reports: {error}") from error


@contextmanager
def _statement_errors() -> Iterator[None]:
    """Raise the faults of one statement where it was sent, whose caller knows what it was for."""
    try:
        yield
    except ClientError as error:
        if error.code == _DELETED or not str(error.code).startswith("Neo.ClientError.Statement."):
            raise
        raise InputError(f"Neo4j refused the query: {error.message}") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"A parameter or other value cannot go to Neo4j: {error}.") from error


def _root_cause(error: BaseException) -> str:
    """The driver says only that it failed. Why, such as a refused connection, lies beneath."""
    if isinstance(error, SSLError):
        return f"No encrypted connection could be made: {error}"
    beneath = error.exceptions[-1] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return str(error) if beneath is None else _root_cause(beneath)


def session_config(driver: Driver | AsyncDriver, name: str | None) -> dict[str, Any]:
    return {
        "database": name,
        # In a cluster, reads then see what the driver's own queries wrote before.
        "bookmark_manager": driver.execute_query_bookmark_manager,
        "notifications_min_severity": NotificationMinimumSeverity.OFF,
    }


class DriverDatabase(ABC):
    """What the blocking and the async driver have in common."""

    def __init__(self, driver: Driver | AsyncDriver) -> None:
        # A routing driver has several addresses, and a direct one has one.
        [address, *_] = getattr(driver, "initial_addresses", [getattr(driver, "address", None)])
        self._server = "Neo4j" if address is None else f"Neo4j at {address}"
        self._constrained: set[str] = set()

    @abstractmethod
    def execute(self, access_mode: str, work: Callable[["DriverRunner"], T]) -> T:
        """Run the work in one of the driver's managed transactions."""

    @abstractmethod
    def share_bookmarks(self, bookmarks: Collection[str] = ()) -> Collection[str]:
        """Take on another driver's bookmarks, and return all of this one's.

        In a cluster, a member answers only once it has the commits that these stand for.
        """

    def read(self, work: Callable[[Runner], T]) -> T:
        return self.transact(READ_ACCESS, work)

    def write(self, work: Callable[[Runner], T], unique: str | None = None) -> T:
        if unique is not None:
            self.apply_schema(unique)
        return self.transact(WRITE_ACCESS, work)

    def apply_schema(self, label: str) -> None:
        """Create schema.cypher's constraint on the label, if it is missing."""
        if label not in self._constrained:
            self.transact(WRITE_ACCESS, partial(_constrain, label))
            self._constrained.add(label)

    def transact(self, access_mode: str, work: Callable[[Runner], T]) -> T:
        """Run the work, and again if another client deletes a node or relationship under it."""
        with clear_errors(self._server):
            failures = 0
            while True:
                try:
                    return self.execute(access_mode, work)
                except Restart:
                    pass
                except ClientError as error:
                    failures += 1
                    if error.code != _DELETED or failures == ATTEMPTS:
                        raise


def _constrain(label: str, runner: Runner) -> None:
    # Looking first lets a user who may write, but not change the schema, store rankings.
    statement = constraints()[label]
    if any(name in statement.split() for (name,) in runner.run("SHOW CONSTRAINTS YIELD name")):
        return
    try:
        runner.run(statement)
    except DatabaseError as error:
        if error.code != "Neo.DatabaseError.Schema.ConstraintCreationFailed":
            raise
        raise InputError(
            f"divgraph needs the name of each {label} node to be unique. Rename or relabel yours. "
            f"Neo4j reports: {error.message}"
        ) from error


class DriverRunner(Runner):
    """A runner that reads side by side, on further connections of its driver."""

    def __init__(self, database: DriverDatabase) -> None:
        self._database = database

    @abstractmethod
    def rows(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        """Like `stream`, with the driver's own errors."""

    @abstractmethod
    def summarise(self, statement: str, parameters: Parameters) -> tuple[Row, ResultSummary]:
        """The statement's columns and its summary."""

    def stream(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        with _statement_errors():
            yield from self.rows(statement, parameters)

    @cached_property
    def member(self) -> Any:
        """The address of the server that runs this transaction."""
        return self.summarise(f"{LANGUAGE} RETURN 1", {})[1].server.address

    def explain(self, statement: str, parameters: Parameters) -> Plan:
        with _statement_errors():
            columns, summary = self.summarise(f"EXPLAIN {statement}", parameters)
        if summary.query_type == "s":
            return Plan(tuple(columns), None, list(_operators(summary.plan or {})))
        return Plan(tuple(columns), summary.query_type != "r", [])

    def map(self, read: Callable[[Runner, Item], T], items: Sequence[Item]) -> list[T]:
        """Unlike `in_threads`, each thread has one transaction for all the items that it takes.

        This thread takes part, so the work gets done even if the driver has no connection to spare.
        """
        # Node ids hold in the side transactions: Neo4j reuses none while this one is open.
        results: list[Future[T]] = [Future() for _ in items]
        waiting = deque(zip(items, results, strict=True))

        def drain(runner: Runner) -> None:
            with suppress(IndexError):
                while True:
                    item, result = waiting.popleft()
                    try:
                        result.set_result(read(runner, item))
                    except Exception as error:
                        waiting.clear()
                        result.set_exception(error)

        def drain_if_on(member: Any, runner: DriverRunner) -> None:
            # Another member of a cluster may lag behind this one, or be ahead of it.
            if runner.member == member:
                drain(runner)

        def read_on_the_side(member: Any) -> None:
            # A reader that gets no connection has taken no item, so nobody waits for it.
            with suppress(Exception):
                self._database.execute(READ_ACCESS, partial(drain_if_on, member))

        for _ in range(min(SIDE_READERS, len(items) - 1)):
            side = [read_on_the_side, self.member]
            Thread(target=copy_context().run, args=side, daemon=True).start()
        try:
            drain(self)
        finally:
            waiting.clear()
        return [result.result() for result in results]


def _operators(plan: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield plan["operatorType"], plan["args"].get("Details", "")
    for child in plan.get("children", ()):
        yield from _operators(child)


class BoltRunner(DriverRunner):
    def __init__(self, database: DriverDatabase, transaction: ManagedTransaction) -> None:
        super().__init__(database)
        self._transaction = transaction

    def rows(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        return iter(self._transaction.run(statement, dict(parameters)))

    def summarise(self, statement: str, parameters: Parameters) -> tuple[Row, ResultSummary]:
        result = self._transaction.run(statement, dict(parameters))
        return result.keys(), result.consume()


class BoltDatabase(DriverDatabase):
    def __init__(self, driver: Driver, name: str | None = None) -> None:
        if isinstance(driver, AsyncDriver):
            raise InputError("This is an async driver: give it to divgraph.AsyncDivGraph.")
        super().__init__(driver)
        self.driver = driver
        self.name = name

    def session(self) -> Session:
        return self.driver.session(**session_config(self.driver, self.name))

    def execute(self, access_mode: str, work: Callable[[DriverRunner], T]) -> T:
        with self.session() as session:
            managed = session.execute_read if access_mode == READ_ACCESS else session.execute_write
            return managed(lambda transaction: work(BoltRunner(self, transaction)))

    def share_bookmarks(self, bookmarks: Collection[str] = ()) -> Collection[str]:
        manager = self.driver.execute_query_bookmark_manager
        if bookmarks:
            manager.update_bookmarks((), bookmarks)
        return manager.get_bookmarks()
