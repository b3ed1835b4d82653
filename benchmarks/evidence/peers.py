"""The retrievers that `evidence` is compared with, as functions like those of ours.py."""

import re

import numpy as np
import pandas as pd
from langchain_core.embeddings import Embeddings
from langchain_neo4j import Neo4jVector
from neo4j_graphrag.retrievers import HybridRetriever
from neo4j_graphrag.types import RetrieverResultItem
from scipy import sparse

from benchmarks.evidence.ours import K

SEEDS, DAMPING = 3, 0.5  # The best of 2, 3, 5, 8 or 20 and of 0.5 or 0.85, on the tuning half.


def hybrid_retriever(driver, corpus):
    retriever = HybridRetriever(
        driver,
        corpus.vectors,
        corpus.words,
        result_formatter=lambda record: RetrieverResultItem(content=record["node"]["source"]),
    )

    def retrieve(question):
        words = re.sub(r"\W", " ", question.text.lower())  # It takes Lucene's syntax.
        found = retriever.search(query_text=words, query_vector=question.vector, top_k=K)
        return [item.content for item in found.items]

    return retrieve


class _Known(Embeddings):
    def __init__(self, corpus):
        self._vectors = {each.text: each.vector for each in corpus.questions}

    def embed_query(self, text):
        return self._vectors.get(text) or next(iter(self._vectors.values()))  # It tries "foo".

    def embed_documents(self, texts):
        raise NotImplementedError


def langchain_mmr(connection, corpus):
    """With its defaults: of the best 20, at a lambda of 0.5."""
    login = connection.environment()
    store = Neo4jVector.from_existing_index(
        _Known(corpus),
        corpus.vectors,
        url=login["NEO4J_URI"],
        username=login["NEO4J_USERNAME"],
        password=login["NEO4J_PASSWORD"],
    )
    return lambda question: [
        each.metadata["source"] for each in store.max_marginal_relevance_search(question.text, k=K)
    ]


def pagerank(dg, corpus):
    """Personalised PageRank over the whole graph, from the best hybrid hits by their scores."""
    [(rows,)] = dg.driver.execute_query(
        f"""
        MATCH (p:{corpus.label})-[:MENTIONS]->(e)
        RETURN collect([elementId(p), elementId(e), p.source])
        """
    ).records
    passages, entities, sources = map(np.array, zip(*rows, strict=True))
    numbers, ids = pd.factorize(np.concatenate([passages, entities]))
    position_of, (near, far) = {id: at for at, id in enumerate(ids)}, numbers.reshape(2, -1)
    links = sparse.csr_array((np.ones(len(near)), (near, far)), (len(ids), len(ids)))
    links = links + links.T
    degrees, source_of = links.sum(axis=0), dict(zip(near.tolist(), sources.tolist(), strict=True))

    def retrieve(question):
        both = {"search": question.text, "vector": question.vector}
        restart = np.zeros(len(ids))
        for hit in dg.rank(**both, index=[corpus.words, corpus.vectors], k=SEEDS, properties=[]):
            restart[position_of[hit.element_id]] = hit.score
        scores = restart
        for _ in range(20):
            scores = (1 - DAMPING) * restart + DAMPING * (links @ (scores / degrees))
        return [source_of[at] for at in np.argsort(-scores[: len(source_of)])[:K].tolist()]

    return retrieve
