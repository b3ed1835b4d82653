"""Where a Neo4j server is, and how to log in to it."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote

from divgraph.errors import DivGraphError, InputError

if TYPE_CHECKING:
    from neo4j import Driver

    from divgraph.store.bolt import BoltDatabase

_URI = re.compile(
    r"""(?P<scheme>(neo4j|bolt)(\+s|\+ssc)?)://
        ((?P<username>[^:]*?)(:(?P<password>.*))?@)?
        (?P<address>([\w.-]+|\[[0-9a-f:.]+\])(:(?P<port>\d{1,5}))?)/?
        (?P<routing>\?policy=[\w-]+)?""",
    re.IGNORECASE | re.VERBOSE,
)
_UNLESS_CONFIGURED = logging.NullHandler()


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
        if uri := os.environ.get("NEO4J_URI", "").strip():
            return cls._named(uri)
        from divgraph.local.server import LocalServer

        if connection := LocalServer().status():
            return connection
        raise DivGraphError(
            "There is no database to use. Set NEO4J_URI and NEO4J_PASSWORD, "
            "or start the local one with: divgraph db start"
        )

    @classmethod
    def _named(cls, uri: str) -> "Connection":
        """A login inside the URI is taken out of it, so that no message or link can show it."""
        parts = _URI.fullmatch(uri)
        if parts is None or int(parts["port"] or 0) >= 2**16:
            # Any part of a malformed URI could be a password.
            raise InputError(
                "NEO4J_URI must look like neo4j://HOST:7687 or bolt://HOST:7687, "
                "with neo4j+s:// or bolt+s:// for an encrypted connection."
            )
        return cls(
            f"{parts['scheme'].lower()}://{parts['address']}{parts['routing'] or ''}",
            unquote(parts["username"] or "") or os.environ.get("NEO4J_USERNAME") or "neo4j",
            unquote(parts["password"] or "") or os.environ.get("NEO4J_PASSWORD") or None,
            os.environ.get("NEO4J_DATABASE") or None,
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
        from neo4j.exceptions import AuthError

        from divgraph.store.bolt import clear_errors

        # Or Python would print each of the driver's retries ahead of the one message that counts.
        logging.getLogger("neo4j").addHandler(_UNLESS_CONFIGURED)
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
