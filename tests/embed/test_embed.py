"""`embed` writes what is new, loses nothing unasked, and never mixes two models."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from neo4j import AsyncGraphDatabase

from divgraph import AsyncDivGraph, DivGraphError, InputError
from divgraph.embed import operation, switching
from divgraph.embed.model import load
from divgraph.embed.options import DEFAULT_MODEL
from tests.faults.test_ownership import things

pytestmark = pytest.mark.usefixtures("passages")


class Stop(Exception):
    pass


def at(wanted, action):
    """Progress that acts once, at the first report of a step."""
    actions = [action]

    def progress(step, done, total):
        if step == wanted and actions:
            actions.pop()()

    return progress


def stop():
    raise Stop


def counts(summary):
    return summary.embedded, summary.unchanged, summary.skipped, summary.truncated


@pytest.fixture
def by(cypher):
    """For each stored vector, whether this model gives it."""

    def by(model):
        rows = cypher("MATCH (n:Document) WHERE n.vector IS NOT NULL RETURN n.text, n.vector")
        embed = load(str(model)).embed_text
        return [np.allclose(embed(row["n.text"])[0], row["n.vector"], atol=1e-6) for row in rows]

    return by


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr(operation, "THREADS", 1)
    monkeypatch.setattr(switching, "BATCH", 1)


def test_only_new_and_changed_texts_are_embedded(dg, cypher, by, caplog):
    first = dg.embed()
    assert (first.index, first.model, first.dimensions) == ("document_vector", DEFAULT_MODEL, 384)
    assert (counts(first), counts(dg.embed())) == ((4, 0, 0, 0), (0, 4, 0, 0))
    assert cypher("SHOW VECTOR INDEXES YIELD state") == [{"state": "ONLINE"}]
    assert not caplog.text
    cypher("MATCH (n {id: 'tea'}) SET n.text = $long", long="tea " * 300)
    cypher("MATCH (n {id: 'cats'}) SET n.text = ' ' CREATE (:Document {text: 'new'})")
    cypher("MATCH (n {id: 'wind'}) REMOVE n.vector")
    assert counts(dg.embed()) == (3, 1, 1, 1)
    assert by(DEFAULT_MODEL) == [True] * 4
    assert "have no text in 'text'" in caplog.text
    assert "('cats')" in caplog.text
    assert "longer than the model's 256 tokens" in caplog.text
    assert cypher("MATCH (n {id: 'cats'}) RETURN size(keys(n)) AS keys") == [{"keys": 2}]


def test_odd_names_are_text_and_the_last_text_is_remembered(dg, cypher):
    cypher("CREATE (:`A ``b` {`$x y`: 'tea', z: 'pot'}), (:`A ``b` {z: 'wind'})")
    names = {"label": "A `b", "property": "v{0}`"}
    assert dg.embed(**names, text=["$x y", "z"], index="i `").embedded == 2
    assert (dg.embed(**names).unchanged, dg.embed(**names).index) == (2, "i `")
    [pick] = dg.rank(search="a teapot", index="i `", k=1)
    assert pick.properties == {"$x y": "tea", "z": "pot"}


def index_on(label, dimensions=384):
    return f"""CREATE VECTOR INDEX theirs FOR (n:{label}) ON n.vector OPTIONS {{indexConfig: {{
        `vector.dimensions`: {dimensions}, `vector.similarity_function`: 'cosine'}}}}"""


TEA = "MATCH (n {id: 'tea'}) SET"


@pytest.mark.parametrize(
    ("before", "options", "message"),
    [
        (None, {"label": "Documnet"}, "no label 'Documnet'"),
        (None, {"text": ["text", "txet"]}, "no property 'txet'"),
        ("CREATE ({title: 'a'})", {"text": "title"}, "No 'Document' node has a text in 'title'"),
        (None, {"model": "nobody/no-such-model"}, "could not be downloaded"),
        (f"{TEA} n.text = 7", {}, r"\('tea'\), 'text' must be a string, but is 7"),
        (f"{TEA} n.vector = [1.0, 2.0]", {}, "a vector that divgraph did not write"),
        (f"{TEA} n.vector = 'east'", {"replace": True}, "'vector' is no vector"),
        (f"{TEA} n.divgraph_vector = 'mine'", {"replace": True}, "'divgraph_vector' is yours"),
        (None, {"property": "text", "replace": True}, "'text' is no vector"),
        (index_on("Other"), {"index": "theirs", "replace": True}, "Give another name as index"),
        (index_on("Document"), {"index": "mine"}, "has the vector index 'theirs' already"),
        (index_on("Document", 2), {}, "for vectors of 2 values, and the model gives 384"),
    ],
)
def test_a_refusal_writes_nothing(dg, cypher, monkeypatch, before, options, message):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    if before:
        cypher(before)
    stored = things(cypher)
    with pytest.raises(InputError, match=message):
        dg.embed(**options)
    assert things(cypher) == stored


def test_replace_takes_over_the_user_s_vectors_and_index(dg, cypher, by):
    cypher("CREATE (:Document) WITH 1 AS once MATCH (n:Document) SET n.vector = [1, 2]")
    cypher(index_on("Document", 2))
    assert counts(dg.embed(replace=True)) == (4, 0, 1, 0)
    assert by(DEFAULT_MODEL) == [True] * 4
    assert dg.rank(search="a cat", index="theirs", k=1)[0].properties["id"] == "cats"


def test_a_vector_that_the_user_has_overwritten_is_theirs(dg, cypher):
    dg.embed()
    cypher(f"{TEA} n.vector = [each IN n.vector | -each]")
    with pytest.raises(InputError, match="did not write"):
        dg.embed()
    with pytest.raises(InputError, match="did not write"):
        dg.rank(search="tea", index="document_vector")
    assert counts(dg.embed(replace=True)) == (1, 3, 0, 0)


def test_an_interrupted_run_goes_on(dg, one_at_a_time):
    with pytest.raises(Stop):
        dg.embed(batch_size=1, progress=at("Embedding", stop))
    assert counts(dg.embed()) == (3, 1, 0, 0)


def test_an_interrupted_switch_leaves_no_mix(dg, by, folder_with, one_at_a_time):
    other = folder_with()
    dg.embed()
    with pytest.raises(InputError, match=f"by the model '{DEFAULT_MODEL}', not .* or replace"):
        dg.embed(model=other)
    with pytest.raises(InputError, match="other files or prefixes"):
        dg.embed(query_prefix="query: ")
    with pytest.raises(Stop):
        dg.embed(model=other, replace=True, progress=at("Deleting old vectors", stop))
    assert by(DEFAULT_MODEL) == [True] * 3
    for call in (dg.embed, lambda: dg.rank(search="tea", index="document_vector")):
        with pytest.raises(InputError, match="embed again with replace"):
            call()
    with pytest.raises(Stop):
        dg.embed(replace=True, batch_size=1, progress=at("Embedding", stop))
    assert by(other) == [True]
    assert counts(dg.embed()) == (3, 1, 0, 0)
    assert by(other) == [True] * 4


def test_a_switch_stops_a_run_under_way(dg, by, folder_with, one_at_a_time):
    other = folder_with()
    switch = at("Embedding", lambda: dg.embed(model=other, replace=True))
    with pytest.raises(DivGraphError, match="Another run has meanwhile replaced"):
        dg.embed(batch_size=1, progress=switch)
    assert by(other) == [True] * 4


@pytest.mark.parametrize("replace", [False, True])
def test_of_two_models_at_once_one_wins(dg, by, folder_with, replace):
    models = [DEFAULT_MODEL, load(str(folder_with())).name]

    def run(model):
        with suppress(DivGraphError):
            return dg.embed(model=model, replace=replace, batch_size=1)

    with ThreadPoolExecutor(2) as threads:
        assert any(list(threads.map(run, models)))
    assert sorted(map(by, models)) == [[False] * 4, [True] * 4]


def test_a_text_that_changes_during_a_run_is_not_lost(dg, cypher, by, embedding_model, monkeypatch):
    embed_text = embedding_model.embed_text

    def meanwhile(text):
        cypher(f"{TEA} n.text = 'coffee'")
        return embed_text(text)

    with monkeypatch.context() as patch:
        patch.setattr(embedding_model, "embed_text", meanwhile)
        assert dg.embed().embedded == 3
    assert dg.embed().embedded == 1
    assert by(DEFAULT_MODEL) == [True] * 4


def test_labels_that_share_nodes_share_a_model(dg, cypher, folder_with):
    cypher(f"{TEA} n:Drink")
    dg.embed()
    assert dg.embed(label="Drink").unchanged == 1
    with pytest.raises(InputError, match="are also 'Document' nodes"):
        dg.embed(label="Drink", model=folder_with(), replace=True)


def test_topics_learn_from_the_vectors(dg, cypher):
    cypher("""
        UNWIND [['food', ['tea', 'bread']], ['nature', ['wind', 'cats']]] AS pair
        MERGE (all:Topic {id: 'all'})
        CREATE (topic:Topic {id: pair[0], name: pair[0]})-[:SUBTOPIC_OF]->(all)
        WITH topic, pair MATCH (n:Document) WHERE n.id IN pair[1] CREATE (n)-[:HAS_TOPIC]->(topic)
    """)
    assert counts(dg.embed(label="Topic", text="name")) == (2, 0, 1, 0)
    dg.embed()
    assert dg.topics.fit("m", embedding="vector").features == 384


def test_with_the_async_driver(connection):
    async def run():
        auth = connection.username, connection.password
        async with AsyncGraphDatabase.driver(connection.uri, auth=auth) as driver:
            dg = AsyncDivGraph(driver)
            assert (await dg.embed(batch_size=1)).embedded == 4
            return await dg.rank(search="a cat", index="document_vector", k=1)

    assert asyncio.run(run())[0].properties["id"] == "cats"


def test_on_dask(dg, by, connection, monkeypatch):
    distributed = pytest.importorskip("distributed")
    for name, value in connection.environment().items():
        monkeypatch.setenv(name, value)
    with distributed.Client(
        processes=False, n_workers=2, dashboard_address=None, set_as_default=False
    ) as client:
        assert dg.embed(client=client, batch_size=1).embedded == 4
    assert by(DEFAULT_MODEL) == [True] * 4
