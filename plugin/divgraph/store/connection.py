"""Where a Neo4j server is, and how to log in to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from divgraph.errors import DivGraphError

if TYPE_CHECKING:
    from neo4j import Driver

    from divgraph.store.bolt import BoltDatabase


@dataclass(frozen=True)
class Connection:
    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None
    browser: str | None = None  # The address of Neo4j Browser, where it is known.

    def environment(self) -> dict[str, str]:
        """The variables that name this connection."""
        variables = {
            "NEO4J_URI": self.uri,
            "NEO4J_USERNAME": self.username,
            "NEO4J_PASSWORD": self.password,
            "NEO4J_DATABASE": self.database,
        }
        return {name: value for name, value in variables.items() if value is not None}

    def driver(self) -> "Driver":
        """A driver that has reached the server and logged in. The caller closes it."""
        from neo4j import GraphDatabase
        from neo4j.exceptions import AuthError

        from divgraph.store.bolt import clear_errors

        auth = None if self.password is None else (self.username, self.password)
        with clear_errors(f"Neo4j at {self.uri}"):
            driver = GraphDatabase.driver(self.uri, auth=auth, telemetry_disabled=True)
            try:
                driver.verify_connectivity()
            except BaseException as error:
                driver.close()
                if auth is None and isinstance(error, AuthError):
                    raise DivGraphError(
                        f"Neo4j at {self.uri} asks for a password. Set NEO4J_PASSWORD."
                    ) from None
                raise
        return driver

    @contextmanager
    def open(self) -> Iterator["BoltDatabase"]:
        """The database, on a driver that is closed afterwards."""
        from divgraph.store.bolt import BoltDatabase

        with self.driver() as driver:
            yield BoltDatabase(driver, self.database)
