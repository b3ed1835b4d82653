"""A LangChain retriever whose documents together answer a question, with no repeats."""

from typing import Any

from divgraph.aio import AsyncDivGraph
from divgraph.client import DivGraph
from divgraph.errors import InputError, needs_extra
from divgraph.rank import retrieval
from divgraph.results.ranking import Ranking

with needs_extra("langchain"):
    from langchain_core.callbacks import (
        AsyncCallbackManagerForRetrieverRun,
        CallbackManagerForRetrieverRun,
    )
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import run_in_executor
    from pydantic import ConfigDict, Field


class DiverseRetriever(BaseRetriever):
    """Searches one index or two, and follows links from the hits to the rest of the evidence.

    Naming another `method` than `evidence` gives an overview of the hits instead.
    Each document's metadata holds its `rank`, `score`, `gain` and `covers`, and the node's other
    properties.

    Args:
        graph: The database. An AsyncDivGraph serves only `ainvoke`.
        index_name: A vector index, a full-text index, or a list of one of each.
        embedder: Turns a question into a vector. Default: the model that `embed` used.
        text_property: The property that becomes each document's content.
        k: How many documents to return.
        search_kwargs: Options of `DivGraph.rank`, and `filter` as Neo4jVector takes it. `invoke`
            takes them too, as keywords.

    Raises:
        ValueError: An option is wrong or, for an overview, none says what makes results alike.

    Example:
        >>> retriever = DiverseRetriever(
        ...     graph=dg,
        ...     index_name="paper_text",
        ...     text_property="title",
        ...     search_kwargs={"relationship": "CITES"},
        ... )
        >>> len(retriever.invoke("translation", k=2))
        2
    """

    model_config = ConfigDict(extra="forbid")

    graph: DivGraph | AsyncDivGraph
    index_name: str | list[str]
    embedder: Embeddings | None = None
    text_property: str = "text"
    k: int = 4
    search_kwargs: dict[str, Any] = Field(default_factory=dict)

    def model_post_init(self, context: Any) -> None:
        self._retrieval.check({"k": self.k}, self.search_kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        if isinstance(self.graph, AsyncDivGraph):
            raise InputError("This retriever has an AsyncDivGraph: use ainvoke, or a DivGraph.")
        vector = self.embedder.embed_query(query) if self.embedder else None
        return self._documents(self.graph.rank(**self._request(query, vector, options)))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        vector = await self.embedder.aembed_query(query) if self.embedder else None
        request = self._request(query, vector, options)
        if isinstance(self.graph, AsyncDivGraph):
            return self._documents(await self.graph.rank(**request))
        return self._documents(await run_in_executor(None, self.graph.rank, **request))

    @property
    def _retrieval(self) -> retrieval.Retrieval:
        return retrieval.Retrieval(self.index_name, self.text_property, "filter")

    def _request(
        self, query: str, vector: list[float] | None, options: dict[str, Any]
    ) -> dict[str, Any]:
        options.pop("verbose", None)  # LangChain's own.
        layers = {"k": self.k}, self.search_kwargs, options
        return self._retrieval.request(query, vector, *layers)

    def _documents(self, ranking: Ranking) -> list[Document]:
        documents = []
        for pick in ranking:
            text, metadata = retrieval.passage(retrieval.hit(pick), self.text_property)
            documents.append(Document(text, id=pick.element_id, metadata=metadata))
        return documents
