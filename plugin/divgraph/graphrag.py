"""A neo4j-graphrag retriever whose items together answer a question, with no repeats."""

import asyncio
from collections.abc import Callable, Sequence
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
    """Searches one index or two, and follows links from the hits to the rest of the evidence.

    Naming another `method` than `evidence` gives an overview of the hits instead.

    Args:
        driver: A `neo4j.Driver`.
        index_name: A vector index, a full-text index, or a list of one of each.
        embedder: Turns a question's text into a vector. Default: the model that `embed` used.
        text_property: The property that becomes each item's content.
        result_formatter: Makes an item of a record with `node` (a map of its properties),
            `elementId`, `rank`, `score`, `gain` and `covers`.
        neo4j_database: The name of the database. Default: the user's home database.
        filters: A metadata filter, as VectorRetriever takes it. `search` takes one in its place.
        **options: Those of `DivGraph.rank`, but for `k`. `search` takes them too.

    Raises:
        InputError: An option is wrong or, for an overview, none says what makes results alike.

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
        index_name: str | Sequence[str],
        embedder: Embedder | None = None,
        *,
        text_property: str = "text",
        result_formatter: Callable[[Record], RetrieverResultItem] | None = None,
        neo4j_database: str | None = None,
        filters: dict[str, Any] | None = None,
        **options: Unpack[RankKeywords],
    ) -> None:
        if "k" in options:
            raise InputError("k is no option here: give top_k to search.")
        self._options = {**options, "filters": filters}
        retrieval.Retrieval(index_name, None, "filters").check(self._options)
        self._graph = DivGraph(driver, neo4j_database)
        super().__init__(driver, neo4j_database)
        self.index_name = index_name  # type: ignore[assignment]
        self.embedder = embedder
        self.text_property = text_property
        self.result_formatter = result_formatter

    def get_search_results(
        self,
        query_vector: Optional[list[float]] = None,  # noqa: UP045 (tools do not read `| None`)
        query_text: str | None = None,
        top_k: int = TOP_K,
        filters: dict[str, Any] | None = None,
        **options: Unpack[RankKeywords],
    ) -> RawSearchResult:
        """Search by a text, a vector or, with two indexes, both."""
        is_hybrid = not isinstance(self.index_name, str) and len(self.index_name) > 1
        if is_hybrid and query_text is None:
            raise InputError("A search of two indexes needs query_text.")
        if not is_hybrid and (query_vector is None) == (query_text is None):
            raise InputError("Give either query_vector or query_text.")
        if query_vector is None and query_text is not None and self.embedder:
            query_vector = self.embedder.embed_query(query_text)
        text_property = None if self.result_formatter else self.text_property
        own = {"k": top_k, "filters": filters}
        request = retrieval.Retrieval(self.index_name, text_property, "filters").request(
            query_text, query_vector, self._options, own, options
        )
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
        """A tool that takes no options, so that a model can neither lift a filter nor `write`."""

        def search(
            query_vector: list[float] | None = None,
            query_text: str | None = None,
            top_k: int = TOP_K,
        ) -> RetrieverResult:
            return self.search(query_vector, query_text, top_k)

        parameters = self.get_parameters(parameter_descriptions)
        del parameters.properties["filters"]
        return Tool(name, description, search, parameters)
