"""The Python entry point to a database."""

import builtins
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import pandas as pd
from neo4j import Driver

from divgraph.base.kinds import NAME
from divgraph.base.progress import Progress, silent
from divgraph.base.signatures import takes
from divgraph.compare.many import compare_many
from divgraph.compare.operation import compare
from divgraph.compare.options import CompareOptions
from divgraph.embed.operation import embed
from divgraph.embed.options import EmbedOptions
from divgraph.keywords import CompareKeywords, EmbedKeywords, RankKeywords, SnapshotKeywords
from divgraph.local.discovery import find_connection
from divgraph.rank.many import rank_many
from divgraph.rank.operation import rank
from divgraph.rank.options import RankOptions, SnapshotOptions
from divgraph.results.embedding import Embedding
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
    def rank(self, /, **options: Unpack[RankKeywords]) -> Ranking:
        """Pick a list that is relevant and stands for all the candidates.

        Name the candidates with `label`, `query`, `candidates`, `search`, `vector` or `seeds`, and
        what makes two of them alike with `relationship`, `through`, `embedding` or `topics`.

        Args:
            **options

        Returns:
            The picks, with their nodes' properties, and metrics beside those of the plain top k.
            With fewer than `k` candidates it has them all.

        Raises:
            InputError: An option is wrong, would be ignored or names something that does not
                exist; or a score, weight or vector is unusable. Nothing has been written.
            DivGraphError: The database cannot be reached, or has failed.

        Example:
            >>> ranking = dg.rank(label="Paper", score="stars", relationship="CITES", k=2)
            >>> [pick.properties["id"] for pick in ranking]
            ['a', 'd']
        """
        return rank(self._database, RankOptions.of(options))

    @takes(CompareOptions)
    def compare(
        self,
        /,
        requests: Iterable[Mapping[str, Any]] | None = None,
        *,
        progress: Progress = silent,
        **options: Unpack[CompareKeywords],
    ) -> pd.DataFrame:
        """Run several methods on one query or on many, and measure their lists side by side.

        To choose a method and a diversity on your own truth, give each request its `relevant`
        nodes, and give `diversity` as a list.

        Args:
            requests: A map of options for each query. They override those given as keywords.
                All are checked before the first is run.
            progress: Called with the name of a step, the work done, and its total.
            **options

        Returns:
            A row for each method or, if `diversity` is a list, for each method and value.
            `relevant` adds the columns `ndcg`, `recall` and `complete`. With `requests` the rows
            hold means; those three have 95% intervals, as in `ndcg_low` and `ndcg_high`, over the
            `judged` requests that have relevant nodes; and `catalogue` counts the distinct picks.
            A method that cannot take some input has no measures, and says why in `refused`.

        Raises:
            InputError: As for `rank`, with the number of the request; or every method would
                ignore an option; or `requests` is empty.

        Example:
            >>> query = {"label": "Paper", "score": "stars", "relationship": "CITES", "k": 2}
            >>> dg.compare(methods=["top", "gender"], **query).picks.to_dict()
            {'top': 2, 'gender': 2}
            >>> requests = [{"relevant": ["a", "d"]}, {"exclude": ["a"], "relevant": ["d"]}]
            >>> dg.compare(requests, methods=["top", "mmr"], key="id", **query).recall.to_dict()
            {'top': 0.25, 'mmr': 1.0}
        """
        if requests is None:
            return compare(self._database, CompareOptions.of(options), progress)
        return compare_many(self._database, requests, options, progress)

    @takes(RankOptions)
    def rank_many(
        self,
        /,
        requests: Iterable[Mapping[str, Any]],
        client: Any = None,
        *,
        skip_stored: bool = False,
        progress: Progress = silent,
        **common: Unpack[RankKeywords],
    ) -> list[Ranking | None]:
        """Make a list for each of many requests. All options are checked before the first.

        Args:
            requests: A map of options for each list. They override those given as keywords.
            client: A Dask client, whose workers then do the work.
            skip_stored: Skip the requests whose `write` is stored, to go on with a stopped run.
            progress: Called with the name of a step, the requests done, and their total.
            **options

        Returns:
            A ranking for each request, in order, or None for one that was skipped.

        Raises:
            InputError: A request is wrong. It is named, and nothing has been written.
            DivGraphError: A request failed after others were stored. The message says which are.

        Example:
            >>> requests = [{"seeds": ["a"]}, {"seeds": ["d"]}]
            >>> lists = dg.rank_many(requests, label="Paper", key="id", relationship="CITES")
            >>> [len(ranking) for ranking in lists]
            [2, 1]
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

    @takes(SnapshotOptions)
    def snapshot(self, /, **options: Unpack[SnapshotKeywords]) -> "Snapshot":
        """Pull a network once, to rank it many times from memory.

        It needs `label`, and `relationship` or `through`.

        Args:
            **options

        Returns:
            The network as it is now. It never changes, so threads can share it.

        Raises:
            InputError: An option is wrong, or `key` is missing or repeated on some node.

        Example:
            >>> dg.snapshot(label="Paper", key="id", relationship="CITES")
            <Snapshot of 5 nodes and 4 relationships>
        """
        from divgraph.rank.snapshot import Snapshot

        return Snapshot(self._database, SnapshotOptions.of(options))

    @takes(EmbedOptions)
    def embed(
        self,
        /,
        *,
        client: Any = None,
        progress: Progress = silent,
        **options: Unpack[EmbedKeywords],
    ) -> Embedding:
        """Write a vector for each node whose text is new or changed, and index them.

        Each batch is a transaction, so after an interruption the same call does the rest.
        `rank` can then look up `search` in the index. It needs the `embed` extra.

        Args:
            client: A Dask client, whose workers then do the work.
            progress: Called with the name of a step, the nodes done, and their total.
            **options

        Returns:
            The index and the model, and how many nodes were `embedded`, were `unchanged`, were
            `skipped` for having no text, and had their text `truncated` to the model's window.

        Raises:
            InputError: The model cannot be had or used, a text is no string, or the property has
                other vectors and `replace` is not given. Nothing has been written.
            DivGraphError: A batch failed. Those that had finished are stored.

        Example:
            >>> dg.embed(label="Paper", text="title", index="paper_vectors").embedded
            5
        """
        return embed(self._database, EmbedOptions.of(options), client, progress)

    @cached_property
    def topics(self) -> "Topics":
        """The topic models of this database."""
        from divgraph.topics.client import Topics

        return Topics(self._database)


class DivGraph(Operations):
    """Rankings and topics in one database. Threads can share this.

    Args:
        driver: A `neo4j.Driver`, which stays the caller's to close.
        database: The name of the database. Default: the user's home database.

    Example:
        >>> DivGraph(dg.driver).rankings.list()
        []
    """

    def __init__(self, driver: Driver, database: str | None = None) -> None:
        super().__init__(BoltDatabase(driver, database))
        self.driver = driver


class ConnectedDivGraph(DivGraph):
    """A DivGraph with a driver of its own, which `close` or the end of a `with` block closes."""

    def close(self) -> None:
        """Close the driver."""
        self.driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Rankings:
    """The rankings that `write` has stored.

    Example:
        >>> _ = dg.rank(label="Paper", score="stars", k=2, write="best")
        >>> dg.rankings.list(), len(dg.rankings.get("best")), dg.rankings.drop("best")
        (['best'], 2, True)
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> Ranking:
        """Read the ranking stored under a name.

        Returns:
            Its picks, with their nodes' present properties. A deleted node leaves a gap in ranks.

        Raises:
            InputError: No ranking has that name.
        """
        NAME.check("name", name)
        return self._database.read(lambda runner: rankings.read(runner, name))

    def drop(self, name: str) -> bool:
        """Delete a ranking, but not its nodes.

        Returns:
            Whether there was one of that name.

        Raises:
            InputError: A relationship of yours touches the ranking. Nothing has been deleted.
        """
        NAME.check("name", name)
        return self._database.write(lambda runner: rankings.drop(runner, name))

    def list(self) -> builtins.list[str]:
        """Their names, sorted."""
        return self._database.read(rankings.names)


def connect() -> ConnectedDivGraph:
    """Connect to the server that the NEO4J_* variables name, or else to the local one.

    The variables are NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.

    Returns:
        A DivGraph with a driver of its own. `close`, or the end of a `with` block, closes it.

    Raises:
        DivGraphError: No variable names a server, and no local one is running.

    Example:
        >>> with connect() as graph:
        ...     len(graph.rank(label="Paper", score="stars", k=3))
        3
    """
    connection = find_connection()
    return ConnectedDivGraph(connection.driver(), connection.database)
