"""No operation changes a user's things, though they have every name that divgraph uses."""

import json
from dataclasses import fields
from datetime import UTC, datetime
from functools import partial
from importlib.resources import files

import pandas as pd
import pytest

import divgraph_loaders
from divgraph import InputError
from divgraph.results.ranking import Metrics
from tests.procedures import refused
from tests.topics import interfaces
from tests.topics.interfaces import Failed, flags
from tests.topics.library import create_library

LABELS = ["DiverseRanking", "TopicModel", "TopicPrototype", "TopicModelPart", "DivGraphLoad"]
LABELS += ["DivGraphEmbedding"]
TYPES = ["RANKED", "RANKED_FOR", "HAS_PROTOTYPE", "HAS_PART", "PROTOTYPE_OF", "LABELED_AS"]
METRICS = [each.name for each in fields(Metrics)]
PROPERTIES = {
    "checksum": 1234,
    "covers": 3,
    "createdAt": datetime(2100, 1, 1, tzinfo=UTC),
    "data": b"weights",
    "distance": 0.25,
    "divgraph_vector": "theirs",
    "documents": 60,
    "features": 25,
    "finished": True,
    "fitId": "0b9f6c1e-5d2a-4c7b-9e31-7a4f0d8c2b65",
    "format": 1,
    "gain": 0.5,
    "label": "Document",
    "labels": ["Gone"],
    "margin": 0.125,
    "model": "m",
    "nodes": 5,
    "omitted": ["vector"],
    "options": '{"iterations": 10}',
    "parts": 1,
    "position": 0,
    "property": "vector",
    "rank": 1,
    "run": "nightly",
    "score": 1.5,
    "topics": 5,
    "vector": [1.0, 0.0],
} | dict.fromkeys(METRICS, 0.5)

RANK = {"label": "Document", "score": "number", "through": "RANKED", "k": 3}
EDGES = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})

THINGS = """
    MATCH (node) RETURN elementId(node) AS id, labels(node) AS names, properties(node) AS values
    UNION ALL
    MATCH (a)-[link]->(b)
    RETURN elementId(a) + elementId(link) + elementId(b) AS id, [type(link)] AS names,
           properties(link) AS values"""


def things(cypher):
    return {row["id"]: (set(row["names"]), row["values"]) for row in cypher(THINGS)}


@pytest.fixture
def check(driver, cypher):
    """Fill the database as a user. The result asserts that all of that is as it was.

    Their model and their ranking are called "theirs". All else has the name of ours, "m".
    """
    create_library(driver)
    cypher(f"MATCH (node:Document|Topic) SET node:{':'.join(LABELS)}, node += $all", all=PROPERTIES)
    for label in LABELS:
        cypher(
            f"CREATE (node:{label}:Theirs {{name: $name, fingerprint: $name}}) SET node += $all",
            name="theirs" if label in LABELS[:2] else "m",
            all=PROPERTIES,
        )
    for type in TYPES:
        cypher(
            f"""
            MATCH (a:Theirs|Document), (b) WHERE a <> b AND (b:Theirs OR b.id IN ['cat', 'd61'])
            WITH a, b WHERE a:Theirs OR a.number % 20 = 0
            UNWIND ['m', 'theirs'] AS model
            CREATE (a)-[link:{type}]->(b) SET link = $all, link.model = model
            """,
            all=PROPERTIES,
        )
    before = things(cypher)

    def check(nothing_else=False):
        now = things(cypher)
        assert {id: now.get(id) for id in before} == before
        assert not nothing_else or now.keys() == before.keys()
        return [thing for id, thing in now.items() if id not in before]

    return check


def use_topics(topics, check):
    """Run every topic operation but the last drop."""
    with pytest.raises(Failed, match="did not store"):
        topics("fit", "theirs")
    assert topics("drop", "theirs")["dropped"] is False
    assert topics("fit", "m", relationship=["LABELED_AS", "RANKED"])["documents"] == 60
    assert topics("write", "m")["labelled"] == 40
    check()
    topics("fit", "m")
    assert topics("write", "m", relabel=True)["labelled"] == 100
    assert topics("predict", "m", texts=["acorn"])["rank"] == 1
    assert topics("evaluate", "m")["tested"] > 0
    check()


def test_through_python(check, dg, driver):
    use_topics(partial(interfaces.through_python, dg), check)
    dg.rank(**RANK)
    dg.rank(label="Document", score="number", topics="m")
    for _ in range(2):
        written = dg.rank(**RANK, write="m", key="id", owner="d0")
    assert list(dg.rankings.get("m")) == list(written)
    dg.rank_many([{"write": "m"}, {"write": "many"}], **RANK)
    dg.snapshot(label="Document", key="id", score="number", through="RANKED").rank(write="m")
    dg.compare(methods=["top", "gender"], **RANK)
    for call in (partial(dg.rank, **RANK, write="theirs"), partial(dg.rankings.get, "theirs")):
        with pytest.raises(InputError, match="'theirs'"):
            call()
    assert (dg.rankings.list(), dg.topics.list()) == (["m", "many"], ["m"])
    check()
    assert [dg.rankings.drop(name) for name in ("m", "many", "theirs")] == [True, True, False]
    assert dg.topics.drop("m")
    check(nothing_else=True)
    for label, type in zip(LABELS, TYPES, strict=True):
        divgraph_loaders.load(driver, "edges", EDGES, label=label, type=type)
    check()


def test_through_cypher(check, cypher):
    def recipe(name):
        return cypher(files("divgraph_cypher").joinpath(f"{name}.cypher").read_text("utf-8"))

    topics = partial(interfaces.through_cypher, cypher)
    use_topics(topics, check)
    cypher("CALL divgraph.rank.stream($config)", config=RANK)
    cypher("CALL divgraph.rank.stats($config)", config=RANK | {"through": None, "topics": "m"})
    for name in ("m", "m", "recipe: m"):
        cypher("CALL divgraph.rank.write($name, $config)", name=name, config=RANK)
    with refused("did not store"):
        cypher("CALL divgraph.rank.write('theirs', $config)", config=RANK)
    assert [row["name"] for row in recipe("stored-list")] == ["recipe: m", "m"]
    assert recipe("stored-delete") == [{"name": "recipe: m", "dropped": True}]
    check()
    cypher("UNWIND ['m', 'theirs'] AS each CALL divgraph.rank.drop(each) YIELD name RETURN name")
    assert topics("drop", "m")["dropped"]
    check(nothing_else=True)


@pytest.mark.slow
def test_through_the_command_line(check, cli, tmp_path):
    topics = partial(interfaces.through_command, cli)
    use_topics(topics, check)
    requests, edges = tmp_path / "requests.jsonl", tmp_path / "edges.csv"
    requests.write_text(json.dumps({"write": "m"}))
    EDGES.to_csv(edges, index=False)
    cli("rank", *flags(RANK), "--write=m")
    assert "did not store" in cli("rank", *flags(RANK), "--write=theirs", check=False).stderr
    cli("rank-many", requests, *flags(RANK))
    cli("compare", *flags(RANK), "--methods=top")
    assert json.loads(cli("topics", "list", "--format=json").stdout) == [{"name": "m"}]
    assert topics("drop", "m")["dropped"]
    cli("load", "edges", edges, "--label=TopicModel", "--type=LABELED_AS")
    check()


def test_the_user_has_every_name_that_divgraph_stores(check, dg, driver):
    dg.topics.fit("m")
    dg.topics.write("m")
    dg.rank(**RANK, write="m", key="id", owner="d0")
    divgraph_loaders.load(driver, "edges", EDGES, label=LABELS[0], type=TYPES[0])
    names, properties = (set().union(*each) for each in zip(*check(), strict=True))
    assert names == {*LABELS, *TYPES} - {"DivGraphEmbedding"}
    assert properties <= {*PROPERTIES, "id", "name", "fingerprint"}


def test_embed(check, dg, cypher, embedding_model):
    with pytest.raises(InputError, match="'divgraph_vector' is yours"):
        dg.embed(replace=True)
    check(nothing_else=True)
    [pick] = dg.rank(label="Theirs", score="score", k=1)
    assert pick.properties["divgraph_vector"] == "theirs"
    cypher("CREATE (:DivGraphEmbedding:Note {text: 'tea'})")
    for _ in range(2):
        assert dg.embed(label="Note", replace=True).skipped == 0
    assert [names for names, _ in check()].count({"DivGraphEmbedding", "DivGraphLoad"}) == 1
    assert (
        len(dg.rank(label="DivGraphEmbedding", where="node.score IS NULL", through="RANKED")) == 1
    )
    cypher("CREATE (:DivGraphEmbedding {name: $name})", name='["Note", "other"]')
    with pytest.raises(InputError, match="did not store"):
        dg.embed(label="Note", property="other")
    check()
