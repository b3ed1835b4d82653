"""Where a Neo4j server is, and how to log in to it."""

import os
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

    @classmethod
    def find(cls) -> "Connection":
        """The server that the NEO4J_* variables name, or else the local one."""
        if uri := os.environ.get("NEO4J_URI"):
            return cls(
                uri,
                os.environ.get("NEO4J_USERNAME") or "neo4j",
                os.environ.get("NEO4J_PASSWORD"),
                os.environ.get("NEO4J_DATABASE") or None,
            )
        from divgraph.local.server import LocalServer

        if connection := LocalServer().status():
            return connection
        raise DivGraphError(
            "There is no database to use. Set NEO4J_URI and NEO4J_PASSWORD, "
            "or start the local one with: divgraph db start"
        )

    def environment(self) -> dict[str, str]:
        """The variables from which `find` reads this connection."""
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

        from divgraph.store.bolt import clear_errors

        auth = None if self.password is None else (self.username, self.password)
        with clear_errors():
            driver = GraphDatabase.driver(self.uri, auth=auth, telemetry_disabled=True)
            try:
                driver.verify_connectivity()
            except BaseException:
                driver.close()
                raise
        return driver

    @contextmanager
    def open(self) -> Iterator["BoltDatabase"]:
        """The database, on a driver that is closed afterwards."""
        from divgraph.store.bolt import BoltDatabase

        with self.driver() as driver:
            yield BoltDatabase(driver, self.database)
