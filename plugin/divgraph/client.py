"""The Python entry point to a database."""

import builtins
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from neo4j import Driver

from divgraph.base.options import NAME, NAMES, takes
from divgraph.base.progress import Progress, silent
from divgraph.compare.operation import compare
from divgraph.compare.options import CompareOptions
from divgraph.local.discovery import find_connection
from divgraph.rank.many import rank_many
from divgraph.rank.operation import rank
from divgraph.rank.options import Names, RankOptions
from divgraph.results.ranking import Ranking
from divgraph.store import rankings
from divgraph.store.bolt import BoltDatabase
from divgraph.store.runner import Database

if TYPE_CHECKING:
    from divgraph.rank.snapshot import Snapshot
    from divgraph.topics.client import Topics


class Operations:
    """All that can be done in a database, however it is reached."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.rankings = Rankings(database)

    @takes(RankOptions)
    def rank(self, **options: Any) -> Ranking:
        """A list that is relevant and stands for all the candidates. See docs/ranking.md."""
        return rank(self._database, RankOptions.of(options))

    @takes(CompareOptions)
    def compare(self, **options: Any) -> pd.DataFrame:
        """The methods side by side on one query, a row for each. See docs/compare.md."""
        return compare(self._database, CompareOptions.of(options))

    def rank_many(
        self,
        /,
        requests: Iterable[Mapping[str, Any]],
        client: Any = None,
        *,
        skip_stored: bool = False,
        progress: Progress = silent,
        **common: Any,
    ) -> list[Ranking | None]:
        """A ranking for each map of options, on threads or on the workers of a Dask `client`.

        With `skip_stored`, a request whose `write` is already stored gives None.
        """
        return list(
            rank_many(
                self._database,
                requests,
                common,
                client=client,
                skip_stored=skip_stored,
                progress=progress,
            )
        )

    def snapshot(
        self,
        *,
        label: str,
        key: str | None = None,
        relationship: Names | None = None,
        weight: str | None = None,
        through: Names | None = None,
        score: str | None = None,
        where: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        properties: Names | None = None,
    ) -> "Snapshot":
        """Pull a network once, with `key`, `score` and `properties`, to rank it from memory."""
        from divgraph.rank.snapshot import Snapshot

        definition = {
            "label": label,
            "key": key,
            "relationship": relationship,
            "weight": weight,
            "through": through,
            "score": score,
            "where": where,
            "parameters": parameters,
        }
        none = properties is None or (isinstance(properties, list | tuple) and not properties)
        held = () if none else NAMES.check("properties", properties)
        return Snapshot(self._database, definition, held)

    @cached_property
    def topics(self) -> "Topics":
        from divgraph.topics.client import Topics

        return Topics(self._database)


class DivGraph(Operations):
    """Rankings and topics in one database. The caller owns the driver. Threads can share this."""

    def __init__(self, driver: Driver, database: str | None = None) -> None:
        super().__init__(BoltDatabase(driver, database))
        self.driver = driver


class ConnectedDivGraph(DivGraph):
    """A DivGraph with a driver of its own, which `close` or the end of a `with` block closes."""

    def close(self) -> None:
        self.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Rankings:
    """The rankings that `write` has stored."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> Ranking:
        NAME.check("name", name)
        return self._database.read(lambda runner: rankings.read(runner, name))

    def drop(self, name: str) -> bool:
        """Delete a ranking, but not its nodes. Returns whether there was one."""
        NAME.check("name", name)
        return self._database.write(lambda runner: rankings.drop(runner, name))

    def list(self) -> builtins.list[str]:
        """Their names, sorted."""
        return self._database.read(rankings.names)


def connect() -> ConnectedDivGraph:
    """Connect to the server that the NEO4J_* variables name, or else to the local one."""
    connection = find_connection()
    return ConnectedDivGraph(connection.driver(), connection.database)
