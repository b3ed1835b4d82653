"""A LangChain retriever whose documents are relevant and unlike each other."""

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
    """Searches a vector index or, with no `embedder`, a full-text index, and diversifies the hits.

    Each document's metadata holds its `rank`, `score`, `gain` and `covers`, and the node's other
    properties.

    Args:
        graph: The database. An AsyncDivGraph serves only `ainvoke`.
        index_name: The index to search.
        embedder: Turns a question into a vector.
        text_property: The property that becomes each document's content.
        k: How many documents to return.
        search_kwargs: Options of `DivGraph.rank`. `invoke` takes them too, as keywords.

    Raises:
        ValueError: An option is wrong, or none says what makes two results alike.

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
    index_name: str
    embedder: Embeddings | None = None
    text_property: str = "text"
    k: int = 4
    search_kwargs: dict[str, Any] = Field(default_factory=dict)

    def model_post_init(self, context: Any) -> None:
        retrieval.check(self.index_name, {"k": self.k}, self.search_kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        if isinstance(self.graph, AsyncDivGraph):
            raise InputError("This retriever has an AsyncDivGraph: use ainvoke, or a DivGraph.")
        question = self.embedder.embed_query(query) if self.embedder else query
        return self._documents(self.graph.rank(**self._request(question, options)))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        question = await self.embedder.aembed_query(query) if self.embedder else query
        request = self._request(question, options)
        if isinstance(self.graph, AsyncDivGraph):
            return self._documents(await self.graph.rank(**request))
        return self._documents(await run_in_executor(None, self.graph.rank, **request))

    def _request(self, question: str | list[float], options: dict[str, Any]) -> dict[str, Any]:
        options.pop("verbose", None)  # LangChain's own.
        layers = {"k": self.k}, self.search_kwargs, options
        return retrieval.request(self.index_name, question, *layers)

    def _documents(self, ranking: Ranking) -> list[Document]:
        documents = []
        for pick in ranking:
            text, metadata = retrieval.passage(retrieval.hit(pick), self.text_property)
            documents.append(Document(text, id=pick.element_id, metadata=metadata))
        return documents
