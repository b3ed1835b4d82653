"""The Python entry point to a database."""

from typing import Self

from neo4j import Driver

from divgraph.connection import Connection
from divgraph.store.bolt import BoltDatabase


class DivGraph:
    """Rankings and topics in one database. The caller owns the driver."""

    def __init__(self, driver: Driver, database: str | None = None) -> None:
        self.driver = driver
        self._database = BoltDatabase(driver, database)

    @property
    def topics(self) -> "Topics":
        from divgraph.topics.client import Topics

        return Topics(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.driver.close()


def connect() -> DivGraph:
    connection = Connection.find()
    return DivGraph(connection.driver(), connection.database)
