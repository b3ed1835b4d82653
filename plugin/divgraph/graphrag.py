"""A neo4j-graphrag retriever whose items are relevant and unlike each other."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Optional, Unpack

from neo4j import Driver, Record

from divgraph.client import DivGraph
from divgraph.errors import InputError, needs_extra
from divgraph.keywords import RankKeywords
from divgraph.rank import retrieval

with needs_extra("graphrag"):
    from neo4j_graphrag.embeddings.base import Embedder
    from neo4j_graphrag.retrievers.base import Retriever
    from neo4j_graphrag.tool import Tool
    from neo4j_graphrag.types import RawSearchResult, RetrieverResult, RetrieverResultItem

TOP_K = 5


class DiverseRetriever(Retriever):
    """Searches a vector or a full-text index, and diversifies the hits.

    Args:
        driver: A `neo4j.Driver`.
        index_name: The vector index or, for texts with no `embedder`, the full-text index.
        embedder: Turns a question's text into a vector.
        text_property: The property that becomes each item's content.
        result_formatter: Makes an item of a record with `node` (a map of its properties),
            `elementId`, `rank`, `score`, `gain` and `covers`.
        neo4j_database: The name of the database. Default: the user's home database.
        **options: Those of `DivGraph.rank`, but for `k`. `search` takes them too.

    Raises:
        InputError: An option is wrong, or none says what makes two results alike.

    Example:
        >>> retriever = DiverseRetriever(
        ...     dg.driver, "paper_text", text_property="title", relationship="CITES"
        ... )
        >>> len(retriever.search(query_text="translation", top_k=2).items)
        2
    """

    VERIFY_NEO4J_VERSION = False

    def __init__(  # type: ignore[misc]  # RankKeywords has an embedder too.
        self,
        driver: Driver,
        index_name: str,
        embedder: Embedder | None = None,
        *,
        text_property: str = "text",
        result_formatter: Callable[[Record], RetrieverResultItem] | None = None,
        neo4j_database: str | None = None,
        **options: Unpack[RankKeywords],
    ) -> None:
        if "k" in options:
            raise InputError("k is no option here: give top_k to search.")
        retrieval.check(index_name, options)
        self._graph = DivGraph(driver, neo4j_database)
        super().__init__(driver, neo4j_database)
        self.index_name = index_name
        self.embedder = embedder
        self.text_property = text_property
        self.result_formatter = result_formatter
        self._options = options

    def get_search_results(
        self,
        query_vector: Optional[list[float]] = None,  # noqa: UP045 (tools do not read `| None`)
        query_text: str | None = None,
        top_k: int = TOP_K,
        **options: Unpack[RankKeywords],
    ) -> RawSearchResult:
        """Search by a vector or a text. With no embedder, a text goes to a full-text index."""
        question: str | list[float]
        if query_vector is not None and query_text is None:
            question = query_vector
        elif query_text is not None and query_vector is None:
            question = self.embedder.embed_query(query_text) if self.embedder else query_text
        else:
            raise InputError("Give either query_vector or query_text.")
        request = retrieval.request(self.index_name, question, self._options, {"k": top_k}, options)
        ranking = self._graph.rank(**request)
        records = [Record(retrieval.hit(pick)) for pick in ranking]  # type: ignore[no-untyped-call]
        return RawSearchResult(records=records, metadata=asdict(ranking.metrics))

    async def async_search(self, *args: Any, **kwargs: Any) -> RetrieverResult:
        """`search`, in a worker thread."""
        return await asyncio.to_thread(self.search, *args, **kwargs)

    def default_record_formatter(self, record: Record) -> RetrieverResultItem:
        text, metadata = retrieval.passage(dict(record), self.text_property)
        return RetrieverResultItem(content=text, metadata=metadata)

    def convert_to_tool(
        self, name: str, description: str, parameter_descriptions: dict[str, str] | None = None
    ) -> Tool:
        """A tool that takes no options, so that a model can neither lift `where` nor `write`."""

        def search(
            query_vector: list[float] | None = None,
            query_text: str | None = None,
            top_k: int = TOP_K,
        ) -> RetrieverResult:
            return self.search(query_vector, query_text, top_k)

        return Tool(name, description, search, self.get_parameters(parameter_descriptions))
