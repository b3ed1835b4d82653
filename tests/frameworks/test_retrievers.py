"""Both retrievers, with their real frameworks and a real embedding model."""

import asyncio
import json

import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.runnables import ConfigurableField
from langchain_core.tools import create_retriever_tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from neo4j_graphrag.embeddings.base import Embedder
from neo4j_graphrag.generation import GraphRAG
from neo4j_graphrag.llm import LLMInterface, LLMResponse
from neo4j_graphrag.retrievers import VectorRetriever
from neo4j_graphrag.types import RetrieverResultItem

from divgraph import InputError, graphrag, langchain

QUESTION = "How is renewable electricity generated?"
ENERGY = {"solar", "wind", "water"}
OVERVIEW = {"through": "MENTIONS", "method": "gender"}
HOPS = "Where was the director of Spirited Away born?"

pytestmark = pytest.mark.usefixtures("chunks")


class Model(Embeddings, Embedder):
    def __init__(self, embed):
        self.embed = embed

    def embed_query(self, text):
        return self.embed(text)

    def embed_documents(self, texts):
        return [*map(self.embed, texts)]


class Echo(LLMInterface):
    """A language model that answers with its prompt."""

    def invoke(self, input, message_history=None, system_instruction=None):
        return LLMResponse(content=input)

    async def ainvoke(self, *args, **kwargs):
        return self.invoke(*args, **kwargs)


@pytest.fixture
def model(embed):
    return Model(embed)


@pytest.fixture
def for_langchain(dg, model):
    def make(graph=dg, **fields):
        defaults = {"index_name": "vectors", "embedder": model, "k": 3}
        fields = defaults | {"search_kwargs": OVERVIEW} | fields
        return langchain.DiverseRetriever(graph=graph, **fields)

    return make


@pytest.fixture
def for_graphrag(driver, model):
    return lambda **more: graphrag.DiverseRetriever(driver, "vectors", model, **more)


@pytest.fixture(params=["langchain", "graphrag"])
def retrieve(request, dg, model):
    """The text and metadata of the three results that each framework gets."""

    def retrieve(question=QUESTION, index="vectors", text_property="text", **options):
        common = {"index_name": index, "text_property": text_property}
        common["embedder"] = None if index == "words" else model
        if "filter" in options and request.param == "graphrag":
            options["filters"] = options.pop("filter")
        if request.param == "langchain":
            retriever = langchain.DiverseRetriever(graph=dg, search_kwargs=options, **common)
            return [(each.page_content, each.metadata) for each in retriever.invoke(question, k=3)]
        retriever = graphrag.DiverseRetriever(dg.driver, **common, **options)
        items = retriever.search(query_text=question, top_k=3).items
        return [(each.content, each.metadata) for each in items]

    return retrieve


def subjects(results):
    return [metadata["subject"] for _, metadata in results]


def test_each_similarity_spreads_what_a_plain_search_repeats(retrieve, dg):
    dg.topics.fit("subjects", label="Chunk", embedding="vector")
    assert subjects(retrieve(through="MENTIONS", diversity=0)) == ["solar"] * 3
    for alike in (
        OVERVIEW,
        {"embedding": "vector", "method": "mmr"},
        {"topics": "subjects", "method": "gender"},
        {"group": "subject", "max_per_group": 1},
    ):
        found = subjects(retrieve(**alike))
        assert (found[0], set(found)) == ("solar", ENERGY), alike


@pytest.fixture
def films(cypher, embed):
    """The answer is in a passage that shares no word with the question, but for "was"."""
    passages = [
        ("Spirited Away is a film of 2001 by the director Hayao Miyazaki.", "Miyazaki", "a"),
        ("Spirited Away is a film of 2001 by the director Hayao Miyazaki!", "Miyazaki", "a"),
        ("Hayao Miyazaki was raised in Tokyo, his home town.", "Miyazaki", "a"),
        ("The director Jean-Pierre Jeunet was born in Roanne.", "Jeunet", "a"),
        ("The director Agnès Varda was born in Ixelles.", "Varda", "a"),
        ("The director Satoshi Kon was born in Sapporo.", "Kon", "a"),
        ("Miyazaki, director of Spirited Away, was born in a secret place.", "Miyazaki", "b"),
    ]
    cypher(
        """
        UNWIND $rows AS row MERGE (entity:Entity {name: row[1]})
        CREATE (entity)<-[:MENTIONS]-(chunk:Chunk {text: row[0], tenant: row[2]})
        SET chunk.vector = row[3], chunk.spare = row[3]
        """,
        rows=[[*row, embed(row[0])] for row in passages],
    )


@pytest.mark.parametrize("index", ["vectors", "words", ["words", "vectors"]], ids=str)
@pytest.mark.parametrize("old", [{}, {"diversity": 0.7}], ids=str)
def test_by_default_it_finds_the_second_half_of_an_answer(retrieve, films, index, old):
    options = {"index": index, "through": "MENTIONS", "filter": {"tenant": "a"}}
    plain = [text for text, _ in retrieve(HOPS, **options, method="top")]
    assert not any("Tokyo" in text for text in plain)
    found = retrieve(HOPS, **options, **old, explain=True)
    [film] = [metadata for text, metadata in found if "2001" in text]
    [home] = [metadata for text, metadata in found if "Tokyo" in text]
    assert home["via"] == film["elementId"]
    assert home.keys() == {"elementId", "rank", "score", "gain", "covers", "via", "tenant"}
    assert {metadata["tenant"] for _, metadata in found} == {"a"}


def test_a_filter_and_where_both_hold(retrieve):
    where = {"where": "node.subject <> $not OR false // No bread.", "parameters": {"not": "bread"}}
    found = retrieve(
        filter={"subject": {"$in": ["wind", "bread"]}}, properties=["subject"], **where
    )
    assert subjects(found) == ["wind"] * 2
    assert len(retrieve(filter={})) == 3
    with pytest.raises(InputError, match="The nearest is 'subject'"):
        retrieve(filter={"subjet": "wind"})


def test_the_filter_of_a_call_replaces_the_retrievers_own(for_langchain, for_graphrag):
    retriever = for_langchain(search_kwargs={"filter": {"subject": "wind"}})
    assert {each.metadata["subject"] for each in retriever.invoke(QUESTION)} == {"wind"}
    for nothing in None, {}:
        assert retriever.invoke(QUESTION, filter=nothing) == retriever.invoke(QUESTION)
    ruled = for_langchain(search_kwargs={"where": "node.subject = 'wind'"})
    assert ruled.invoke(QUESTION, where=None) == retriever.invoke(QUESTION)
    [document] = retriever.invoke(QUESTION, filter={"subject": "water"}, k=1)
    assert document.metadata["subject"] == "water"
    search = for_graphrag(filters={"subject": "wind"}).search
    assert {each.metadata["subject"] for each in search(query_text=QUESTION).items} == {"wind"}
    [item] = search(query_text=QUESTION, filters={"subject": "water"}, top_k=1).items
    assert item.metadata["subject"] == "water"


def test_results_carry_the_scores_of_the_index_but_no_vector(retrieve, driver, model):
    plain = VectorRetriever(driver, "vectors", model).search(query_text=QUESTION, top_k=10)
    scores = {item.metadata["id"]: item.metadata["score"] for item in plain.items}
    for rank, (text, metadata) in enumerate(retrieve(**OVERVIEW), start=1):
        assert text.endswith(".")
        assert metadata.keys() == {"elementId", "rank", "score", "gain", "covers", "subject"}
        assert metadata["rank"] == rank
        assert metadata["score"] == pytest.approx(scores[metadata["elementId"]], abs=0.01)
        json.dumps(metadata)


def test_without_an_embedder_the_question_is_plain_words(retrieve):
    found = retrieve('renewable AND ("electricity~', index="words", through="MENTIONS")
    assert subjects(found)[0] == "solar"
    assert len(found) == 3
    assert retrieve("zebra", index="words", through="MENTIONS") == []


def test_a_filter_comes_before_the_choice(retrieve):
    filter = {"where": "node.subject <> $not", "parameters": {"not": "solar"}}
    found = subjects(retrieve(through="MENTIONS", **filter))
    assert len(found) == 3
    assert "solar" not in found


def test_many_hits_of_one_kind_leave_no_list_short(for_langchain, cypher):
    cypher("MATCH (a:Chunk {subject: 'solar'}) UNWIND range(1, 8) AS i CREATE (b:Chunk) SET b = a")
    retriever = for_langchain()
    first = retriever.invoke(QUESTION, k=30)
    assert len(first) == 30
    assert len(retriever.invoke(QUESTION, seen=(each.id for each in first))) == 3
    assert len(retriever.invoke(QUESTION, group="subject", max_per_group=1)) == 3


def test_a_property_never_hides_a_measure(retrieve, cypher):
    cypher("MATCH (chunk:Chunk) SET chunk.score = 'A+'")
    [(_, metadata), *_] = retrieve(through="MENTIONS")
    assert metadata["node.score"] == "A+"
    assert 0.5 < metadata["score"] <= 1


def test_mistakes_are_named(retrieve):
    with pytest.raises(ValueError, match="Say what makes two results alike"):
        retrieve(method="gender")
    with pytest.raises(ValueError, match=r"no option 'thru'\. The nearest is 'through'"):
        retrieve(thru="MENTIONS")
    with pytest.raises(InputError, match=r"'body' of node .* is missing.* has 'subject', 'text'"):
        retrieve(through="MENTIONS", text_property="body")


def test_langchain_is_awaited_on_either_driver(for_langchain, with_async):
    expected = for_langchain().invoke(QUESTION)
    assert [each.id for each in expected] == [each.metadata["elementId"] for each in expected]
    assert asyncio.run(for_langchain().ainvoke(QUESTION)) == expected

    async def test(graph):
        retriever = for_langchain(graph)
        assert await retriever.abatch([QUESTION] * 3) == [expected] * 3
        assert await retriever.ainvoke(QUESTION, k=1) == expected[:1]
        with pytest.raises(InputError, match="use ainvoke"):
            retriever.invoke(QUESTION)

    with_async(test)


def test_langchain_chains_traces_and_configures_it(for_langchain):
    retriever, tracer = for_langchain(), RunCollectorCallbackHandler()
    assert (retriever | len).invoke(QUESTION, {"callbacks": [tracer]}) == 3
    assert tracer.traced_runs[0].child_runs[0].run_type == "retriever"
    configurable = retriever.configurable_fields(k=ConfigurableField(id="k"))
    assert len(configurable.invoke(QUESTION, {"configurable": {"k": 2}})) == 2
    assert "Wind" in create_retriever_tool(retriever, "search", "Search.").invoke(QUESTION)
    first = retriever.invoke(QUESTION, k=1, verbose=True)[0]
    assert retriever.invoke(QUESTION, seen=[first.id])[0].metadata["subject"] != "solar"


def test_langchain_refuses_a_field_that_it_would_ignore(for_langchain):
    with pytest.raises(ValueError, match="diversity"):
        for_langchain(diversity=0.9)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_graphrag_puts_the_passages_in_the_prompt(for_graphrag):
    rag = GraphRAG(for_graphrag(**OVERVIEW), Echo("echo"))
    answer = rag.search(QUESTION, retriever_config={"top_k": 3}, return_context=True)
    result = answer.retriever_result
    assert "\n".join(item.content for item in result.items) in answer.answer
    assert {item.metadata["subject"] for item in result.items} == ENERGY
    assert result.metadata["density"] < result.metadata["top_density"]


def test_graphrag_takes_a_vector_a_formatter_and_an_await(for_graphrag, embed):
    retriever = for_graphrag(
        **OVERVIEW,
        result_formatter=lambda record: RetrieverResultItem(content=record["node"]["subject"]),
    )
    result = retriever.search(query_vector=embed(QUESTION), top_k=3)
    assert {item.content for item in result.items} == ENERGY
    assert asyncio.run(retriever.async_search(query_text=QUESTION, top_k=3)) == result
    with pytest.raises(InputError, match="either query_vector or query_text"):
        retriever.search()


def test_a_model_that_calls_the_graphrag_tool_cannot_lift_the_filter(for_graphrag):
    retriever = for_graphrag(through="MENTIONS", where="node.subject = 'wind'")
    tool = retriever.convert_to_tool("search", "Search.")
    types = {name: each["type"] for name, each in tool.get_parameters()["properties"].items()}
    assert types == {"query_vector": "array", "query_text": "string", "top_k": "integer"}
    assert len(tool.execute(query_text=QUESTION).items) == 2
    with pytest.raises(TypeError, match="where"):
        tool.execute(query_text=QUESTION, where="true")
