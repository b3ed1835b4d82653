"""`search` in a vector index."""

import json
from types import SimpleNamespace

import pytest

from divgraph import InputError
from divgraph.embed.options import DEFAULT_MODEL
from divgraph.store.bolt import BoltRunner
from tests.procedures import refused

QUESTION = "Which animal purrs?"
VECTORS, WORDS = "document_vector", "words"


@pytest.fixture(autouse=True)
def indexed(passages, dg, cypher):
    cypher("CREATE FULLTEXT INDEX words FOR (n:Document) ON EACH [n.text]")
    dg.embed()
    cypher("CALL db.awaitIndexes()")


@pytest.fixture
def own(embedding_model):
    return SimpleNamespace(embed_query=lambda text: embedding_model.embed_question(text)[0])


def test_search_gives_what_its_vector_gives(dg, own):
    vector = own.embed_query(QUESTION)
    alone = dg.rank(vector=vector, index=VECTORS)
    hybrid = dg.rank(search=QUESTION, vector=vector, index=[WORDS, VECTORS])
    assert alone[0].properties.keys() == {"id", "text"}
    for embedder in (None, DEFAULT_MODEL, own):
        asked = {"search": QUESTION, "embedder": embedder}
        assert dg.rank(**asked, index=VECTORS) == alone
        assert dg.rank(**asked, index=[VECTORS, WORDS]) == hybrid
        assert dg.rank_many([{"index": VECTORS}], **asked) == [alone]
        assert dg.compare(**asked, index=VECTORS, methods="top").picks["top"] == 4


def test_only_a_name_is_stored(dg, cypher, own):
    for embedder, expected in ((own, None), (DEFAULT_MODEL, DEFAULT_MODEL)):
        written = dg.rank(search=QUESTION, index=VECTORS, embedder=embedder, write="r")
        [row] = cypher("MATCH (r:DiverseRanking) RETURN r.options AS options")
        assert json.loads(row["options"]).get("embedder") == expected
        assert list(dg.rankings.get("r")) == list(written)


def test_refusals(dg, cypher, own):
    for options, message in [
        ({"embedder": "other/model"}, f"are by '{DEFAULT_MODEL}'. Leave embedder out"),
        ({"embedder": own, "index": WORDS}, "embedder needs a vector index"),
        ({"embedder": 7}, "embedder must be a model's name"),
        ({"embedder": SimpleNamespace(embed_query=lambda _: [1, 2])}, "embedder gives 2 values"),
        ({"embedder": SimpleNamespace(embed_query=str)}, "What embed_query returns must be"),
        ({"index": "document_vectors"}, "The nearest is 'document_vector'"),
        ({"search": " "}, "search is empty"),
    ]:
        with pytest.raises(InputError, match=message):
            dg.rank(**{"search": QUESTION, "index": VECTORS} | options)
    for index in (VECTORS, [WORDS, VECTORS]):
        with refused("procedures load no model.* as vector"):
            cypher("CALL divgraph.rank.stream({search: 'tea', index: $index})", index=index)


def test_an_index_of_unknown_model_needs_an_embedder(dg, cypher):
    cypher("MATCH (record:DivGraphEmbedding) DELETE record")
    with pytest.raises(InputError, match="Give embedder: that model's name, or an object"):
        dg.rank(search=QUESTION, index=VECTORS)
    [pick] = dg.rank(search=QUESTION, index=VECTORS, embedder=DEFAULT_MODEL, k=1)
    assert pick.properties["id"] == "cats"


def test_a_question_gets_the_prefix_that_embed_was_given(dg, own):
    dg.embed(query_prefix="bread ", replace=True)
    expected = dg.rank(vector=own.embed_query(f"bread {QUESTION}"), index=VECTORS)
    assert dg.rank(search=QUESTION, index=VECTORS) == expected


def test_a_long_question_is_not_cut_in_silence(dg, caplog):
    dg.rank(search="tea " * 300, index=VECTORS)
    assert "search is longer than the model's 256 tokens" in caplog.text


def test_calls_that_embed_nothing_do_not_look_for_a_model(dg, own, monkeypatch):
    sent, rows = [], BoltRunner.rows
    monkeypatch.setattr(BoltRunner, "rows", lambda *args: sent.append(args[1]) or rows(*args))
    dg.rank(search="tea", index=WORDS, properties="id")
    dg.rank(vector=own.embed_query("tea"), index=VECTORS, properties="id")
    assert sum("SHOW INDEXES" in each for each in sent) == 2
    assert not any("stored:DivGraphEmbedding" in each for each in sent)
