"""The runner and the database of a Neo4j driver."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from neo4j import Driver, ManagedTransaction, NotificationMinimumSeverity, Session
from neo4j.exceptions import DriverError, Neo4jError

from divgraph.errors import DivGraphError, InputError
from divgraph.store.runner import Parameters, Plan, Row, Runner, T
from divgraph.store.schema import schema_statements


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
    def __init__(self, transaction: ManagedTransaction) -> None:
        self._transaction = transaction

    def stream(self, statement: str, parameters: Parameters) -> Iterator[Row]:
        return iter(self._transaction.run(statement, dict(parameters)))

    def explain(self, statement: str, parameters: Parameters) -> Plan:
        result = self._transaction.run(f"EXPLAIN {statement}", dict(parameters))
        return Plan(tuple(result.keys()), result.consume().query_type == "r")


class BoltDatabase:
    def __init__(self, driver: Driver, name: str | None = None) -> None:
        self._driver = driver
        self._name = name
        self._has_schema = False

    def read(self, work: Callable[[Runner], T]) -> T:
        with clear_errors(), self.session() as session:
            return session.execute_read(lambda transaction: work(BoltRunner(transaction)))

    def write(self, work: Callable[[Runner], T]) -> T:
        with clear_errors(), self.session() as session:
            if not self._has_schema:
                for statement in schema_statements():
                    session.run(statement).consume()
                self._has_schema = True
            return session.execute_write(lambda transaction: work(BoltRunner(transaction)))

    def session(self) -> Session:
        return self._driver.session(
            database=self._name,
            # In a cluster, reads then see what the driver's own queries wrote before.
            bookmark_manager=self._driver.execute_query_bookmark_manager,
            notifications_min_severity=NotificationMinimumSeverity.OFF,
        )
