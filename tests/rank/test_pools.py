"""A list is short only if there is nothing more to pick."""

import math

import pytest

from divgraph import InputError
from divgraph.store import candidates, indexes, relationships

MATCHES = 1_200
SOURCES = {
    "search": {"search": "word", "index": "words"},
    "vector": {"vector": [1, 0], "index": "vectors"},
    "seeds": {"label": "N", "key": "id", "seeds": [-1], "weight": "weight"},
}


@pytest.fixture
def matches(cypher):
    """Nodes that every source scores in the order of their ids. The first 900 are of one kind."""
    cypher(
        """
        CREATE (seed:N {id: -1}) WITH seed UNWIND range(0, $count - 1) AS id
        CREATE (seed)-[:R {weight: 2000 - id}]->(node:N {
            id: id, kind: id / 900 * id, v: [cos(id / 1000.0), sin(id / 1000.0)],
            text: reduce(text = 'word', i IN range(0, id / 50) | text + ' x')
        })
        WITH collect(node) AS nodes UNWIND range(1, $count - 1, 3) AS id
        WITH nodes[id - 1] AS a, nodes[id] AS b CREATE (a)-[:R {weight: 1}]->(b)
        """,
        count=MATCHES,
    )
    cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.text]")
    cypher("CREATE VECTOR INDEX vectors FOR (n:N) ON n.v")
    cypher("CALL db.awaitIndexes()")


@pytest.mark.parametrize("source", SOURCES)
def test_a_list_goes_on_past_the_default_pool(rank, matches, source):
    options = SOURCES[source] | {"relationship": "R"}
    whole = rank(**options, k=5000)
    assert sorted(whole) == list(range(MATCHES))
    assert rank(**options, k=1000) == whole[:1000]
    for offset in (0, 495, 500, 1195):
        assert rank(**options, offset=offset) == whole[offset : offset + 10]
    assert len(rank(**options, k=1000, pool=600)) == 600

    capped = rank(**options, group="kind", max_per_group=2)
    assert [id < 900 for id in capped] == [True] * 2 + [False] * 8
    assert rank(**options, group="kind", max_per_group=2, k=3, offset=1) == capped[1:4]


def test_seen_nodes_do_not_use_up_a_list(dg, matches):
    ranking = dg.rank(**SOURCES["search"], label="N", key="id", seen=range(MATCHES - 7))
    assert sorted(pick.properties["id"] for pick in ranking) == list(range(MATCHES - 7, MATCHES))


def test_a_seen_node_need_not_be_a_candidate_even_without_a_similarity(rank, graph):
    graph({"a": 3, "b": 2, "c": 1})
    assert rank(label="N", key="id", score="score", exclude=["a"], seen=["a"]) == ["b", "c"]


def test_a_comparison_names_the_pool_that_is_too_small(dg, matches):
    with pytest.raises(InputError, match=r"k \+ offset is 600.*Give a larger pool"):
        dg.compare(**SOURCES["search"], relationship="R", k=600)


# Only one for search: Neo4j's own full-text search at times loses live hits once the same
# transaction has deleted very many.
@pytest.mark.parametrize(
    ("source", "deleted"), [("search", 1), ("vector", 1), ("vector", 7), ("vector", 1190)]
)
def test_deleted_hits_are_not_taken_for_the_end(cypher, matches, source, deleted):
    """Until its transaction commits, a deleted node stays in the index."""
    config = SOURCES[source] | {"where": "node.id >= 1190", "pool": 5, "k": 5}
    [row] = cypher(
        """
        MATCH (n:N) WHERE 0 <= n.id < $deleted DETACH DELETE n
        WITH count(*) AS gone CALL divgraph.rank.stream($config) YIELD node
        RETURN count(node) AS picks
        """,
        deleted=deleted,
        config=config,
    )
    assert row == {"picks": 5}


@pytest.mark.parametrize("source", ["search", "vector"])
def test_nor_are_those_that_another_transaction_deletes(driver, cypher, matches, source):
    """A transaction keeps the view of an index that it first had."""
    config = SOURCES[source] | {"where": "node.id >= 1190", "pool": 5, "k": 5}
    call = "CALL divgraph.rank.stream($config) YIELD node RETURN node.id"
    with driver.session() as session, session.begin_transaction() as transaction:
        before = transaction.run(call, config=config).value()
        cypher("MATCH (n:N) WHERE 0 <= n.id < 7 DETACH DELETE n")
        assert transaction.run(call, config=config).value() == before
    assert len(before) == 5


def test_a_vector_must_fit_an_index_that_declares_no_length(rank, matches):
    for vector in ([1], [1, 0, 0]):
        with pytest.raises(InputError, match=rf"has {len(vector)} values.* holds vectors of 2"):
            rank(vector=vector, index="vectors")


def test_values_that_a_vector_index_leaves_out_stay_out(rank, graph, cypher):
    values = {"a": [1, 0], "b": [1, 1], "zero": [0, 0], "long": [1, 0, 0], "text": "1, 0"}
    values |= {"nan": [math.nan, 1.0], "huge": [1e300, 1.0], "tiny": [1e-300, 0.0]}
    graph({id: {"v": value} for id, value in values.items()} | {"none": {}})
    cypher("CREATE VECTOR INDEX v FOR (n:N) ON n.v OPTIONS {indexConfig: {`vector.dimensions`: 2}}")
    cypher("CALL db.awaitIndexes()")
    assert rank(vector=[1, 0], index="v") == ["a", "b"]


@pytest.mark.parametrize(
    "words",
    [[f" w{chr(97 + i % 26)}{i}" for i in range(1500)], [chr(0x4E00 + i) for i in range(1500)]],
    ids=["latin", "chinese"],
)
def test_a_whole_document_can_be_searched_for(rank, dg, graph, cypher, words):
    texts = {"first": words[:3], "last": words[-4:], "both": [words[0], *words[-5:]], "none": "x"}
    graph({id: {"a": "".join(text), "b": "", "c": ""} for id, text in texts.items()})
    cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.a, n.b, n.c]")
    cypher("CALL db.awaitIndexes()")
    long, short = "".join(words), "".join(words[:3] + words[-5:])
    assert sorted(rank(search=long, index="words")) == ["both", "first", "last"]
    scores = [
        [pick.score for pick in dg.rank(search=each, index="words")] for each in (long, short)
    ]
    assert scores[0] == pytest.approx(scores[1])


def test_an_index_on_relationships_is_named_as_such(rank, graph, cypher):
    graph({"a": {}, "b": {}}, ["ab"])
    cypher("CREATE FULLTEXT INDEX notes FOR ()-[r:R]-() ON EACH [r.note]")
    with pytest.raises(InputError, match="'notes' is on relationships"):
        rank(search="a", index="notes")


def test_reading_in_parts_changes_nothing(dg, matches, monkeypatch):
    requests = [
        {"label": "N", "score": "id", "where": "node.id >= 0", "relationship": "R", "k": 2000},
        {"label": "N", "relationship": "R", "weight": "weight", "k": 50},
        {"label": "N", "through": "R", "k": 50},
        SOURCES["seeds"] | {"relationship": "R", "k": 50},
        SOURCES["search"] | {"where": "node.id > 1000"},
    ]

    def lists():
        return [[(pick.element_id, pick.covers) for pick in dg.rank(**each)] for each in requests]

    whole = lists()
    monkeypatch.setattr(relationships, "PAGE", 70)
    for module in (candidates, indexes):
        monkeypatch.setattr(module, "ROW_VALUES", 130)
    assert lists() == whole
