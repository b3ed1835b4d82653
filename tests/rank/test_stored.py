import json

import pytest

from divgraph import DivGraphError, InputError, Metrics, Pick, Ranking

LINKED = {"label": "N", "score": "score", "relationship": "R"}

# What format 1 stores. Every later version must open it: add a format, never edit this one.
FORMAT_1 = """
    CREATE (ranking:DiverseRanking {
        name: 'old', format: 1, createdAt: datetime('2027-01-02T00:00:00Z'), omitted: ['v'],
        options: '{"k": 2, "label": "N", "score": "score", "embedding": "v"}',
        checksum: 0, candidates: 3, score_kept: 0.9, density: 0.1, top_density: 0.8
    })
    CREATE (ranking)-[:RANKED {rank: 2, score: 1.0, gain: 0.25}]->(b:N {id: 'b', v: [0, 1]}),
           (ranking)-[:RANKED {rank: 1, score: 2.0, gain: 0.5, covers: 1}]->
               (a:N {id: 'a', v: [1, 0]}),
           (ranking)-[:RANKED_FOR]->(:Customer)
    RETURN elementId(a) AS a, elementId(b) AS b
    """


@pytest.fixture
def nodes(graph):
    return graph({"a": 3, "b": 2.9, "c": 2.8, "d": 1}, ["ab", "cd"])


def test_format_1_opens_and_is_what_is_written(dg, cypher):
    [ids] = cypher(FORMAT_1)
    assert dg.rankings.get("old") == Ranking(
        (
            Pick(1, 2.0, 0.5, 1, element_id=ids["a"], properties={"id": "a"}),
            Pick(2, 1.0, 0.25, None, element_id=ids["b"], properties={"id": "b"}),
        ),
        Metrics(3, None, 0.9, 0.1, None, 0.8, None),
    )
    dg.rank(query="MATCH (node:N) RETURN node, 1 AS score", embedding="v", k=2, write="new")
    old, new = cypher("MATCH (r:DiverseRanking) RETURN keys(r) AS keys ORDER BY r.createdAt")
    assert set(old["keys"]) == set(new["keys"])


def test_a_later_format_is_refused_by_name(dg, cypher, nodes):
    dg.rank(**LINKED, write="future")
    cypher("MATCH (ranking:DiverseRanking) SET ranking.format = 2")
    for use in (lambda: dg.rankings.get("future"), lambda: dg.rank(**LINKED, write="future")):
        with pytest.raises(DivGraphError, match="'future' is stored in format 2"):
            use()
    assert cypher("MATCH (r:DiverseRanking) RETURN r.format AS format") == [{"format": 2}]
    assert dg.rankings.drop("future")


def test_writing_again_replaces_the_whole_ranking(dg, cypher, nodes):
    first = dg.rank(**LINKED, k=3, write="best", owner=nodes["d"])
    assert dg.rankings.get("best") == first
    assert cypher("MATCH (:DiverseRanking)-[:RANKED_FOR]->(n) RETURN n.id AS id") == [{"id": "d"}]
    second = dg.rank(label="N", score="score", k=1, offset=1, write="best")
    assert dg.rankings.get("best") == second
    assert cypher("MATCH (:DiverseRanking)-[r]->(n) RETURN r.rank AS rank, n.id AS id") == [
        {"rank": 2, "id": "b"}
    ]


def test_list_and_drop(dg, cypher, nodes):
    for name in ("b`'\"", "a"):
        dg.rank(**LINKED, write=name)
    assert dg.rankings.list() == ["a", "b`'\""]
    assert [dg.rankings.drop("a"), dg.rankings.drop("a")] == [True, False]
    with pytest.raises(InputError, match="There is no stored ranking 'a'"):
        dg.rankings.get("a")
    assert cypher("MATCH (n:N) RETURN count(n) AS nodes") == [{"nodes": 4}]


def test_stored_options_hold_none_of_the_user_s_data(dg, cypher, nodes):
    where = "node.id <> $secret"
    private = {"parameters": {"secret": "a"}, "exclude": ["b"], "seen": ["c"], "owner": "d"}
    dg.rank(**LINKED, key="id", where=where, write="mine", **private)
    [row] = cypher("MATCH (r:DiverseRanking) RETURN r.options AS options")
    assert json.loads(row["options"]) == {
        **LINKED,
        "relationship": ["R"],
        "key": "id",
        "where": where,
        "k": 10,
        "offset": 0,
    }


def test_a_deleted_node_leaves_a_gap(dg, cypher, nodes):
    dg.rank(**LINKED, k=3, diversity=0, write="best")
    cypher("MATCH (n {id: 'b'}) DETACH DELETE n")
    assert [pick.rank for pick in dg.rankings.get("best")] == [1, 3]
