"""The runner and the database of a Neo4j driver."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from threading import Thread

from neo4j import (
    READ_ACCESS,
    Driver,
    ManagedTransaction,
    NotificationMinimumSeverity,
    Session,
    Transaction,
)
from neo4j.exceptions import ClientError, DriverError, Neo4jError

from divgraph.errors import DivGraphError, InputError
from divgraph.store.runner import Item, Parameters, Plan, Row, Runner, T
from divgraph.store.schema import schema_statements

SIDE_READERS = 2
ATTEMPTS = 5


@contextmanager
def clear_errors() -> Iterator[None]:
    """Turn the driver's errors into divgraph's, each with one message that names the cause."""
    try:
        yield
    except Neo4jError as error:
        code = error.code or ""
        if code.startswith("Neo.ClientError.Statement."):
            raise InputError(f"Neo4j refused the query: {error.message}") from error
        if code == "Neo.ClientError.Security.Unauthorized":
            raise DivGraphError("Neo4j refused the user name or the password.") from error
        raise DivGraphError(f"Neo4j reports: {error.message}") from error
    except DriverError as error:
        cause = str(error).splitlines()[0]
        raise DivGraphError(f"Cannot reach Neo4j: {cause}") from error


class BoltRunner(Runner):
    def __init__(
        self, transaction: ManagedTransaction | Transaction, session: Callable[[], Session]
    ) -> None:
        self._transaction = transaction
        self._session = session

    def stream(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        return iter(self._transaction.run(statement, dict(parameters)))

    def explain(self, statement: str, parameters: Parameters) -> Plan:
        result = self._transaction.run(f"EXPLAIN {statement}", dict(parameters))
        return Plan(tuple(result.keys()), result.consume().query_type == "r")

    def map(self, read: Callable[[Runner, Item], T], items: Sequence[Item]) -> list[T]:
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

        def read_on_the_side() -> None:
            # A reader that gets no connection has taken no item, so nobody waits for it.
            with (
                suppress(DriverError, Neo4jError),
                self._session() as session,
                session.begin_transaction() as transaction,
            ):
                drain(BoltRunner(transaction, self._session))

        for _ in range(min(SIDE_READERS, len(items) - 1)):
            Thread(target=read_on_the_side, daemon=True).start()
        try:
            drain(self)
        finally:
            waiting.clear()
        return [result.result() for result in results]


class BoltDatabase:
    def __init__(self, driver: Driver, name: str | None = None) -> None:
        self.driver = driver
        self.name = name
        self._has_schema = False

    def read(self, work: Callable[[Runner], T]) -> T:
        with clear_errors(), self.session() as session:
            return self._attempt(session.execute_read, work)

    def write(self, work: Callable[[Runner], T]) -> T:
        with clear_errors(), self.session() as session:
            if not self._has_schema:
                for statement in schema_statements():
                    session.execute_write(_consume, statement)
                self._has_schema = True
            return self._attempt(session.execute_write, work)

    def session(self, access_mode: str = "WRITE") -> Session:
        return self.driver.session(
            database=self.name,
            default_access_mode=access_mode,
            # In a cluster, reads then see what the driver's own queries wrote before.
            bookmark_manager=self.driver.execute_query_bookmark_manager,
            notifications_min_severity=NotificationMinimumSeverity.OFF,
        )

    def _attempt(
        self, execute: Callable[[Callable[[ManagedTransaction], T]], T], work: Callable[[Runner], T]
    ) -> T:
        """Run the work, and again if another client deletes a node or relationship under it."""

        def in_transaction(transaction: ManagedTransaction) -> T:
            return work(BoltRunner(transaction, lambda: self.session(READ_ACCESS)))

        for _ in range(ATTEMPTS - 1):
            try:
                return execute(in_transaction)
            except ClientError as error:
                if error.code != "Neo.ClientError.Statement.EntityNotFound":
                    raise
        return execute(in_transaction)


def _consume(transaction: ManagedTransaction, statement: str) -> None:
    transaction.run(statement).consume()
