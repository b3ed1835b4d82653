"""The ways to name, filter and cap candidates."""

import numpy as np
import pytest

from benchmarks.harness import peak_bytes
from divgraph import InputError

LINKED = {"label": "N", "score": "score", "relationship": "R"}


@pytest.fixture
def two_cliques(graph):
    scores = {"a": 10, "b": 9.5, "c": 9, "x": 8.5, "y": 8, "z": 7.5}
    groups = {"a": "p", "b": "p", "x": "q", "y": "q", "z": "p"}
    nodes = {id: {"score": score, "group": groups.get(id)} for id, score in scores.items()}
    return graph(nodes, ["ab", "ac", "bc", "xy", "xz", "yz"])


def ids(ranking):
    return "".join(pick.properties["id"] for pick in ranking)


def test_nodes_can_be_named_in_every_way(dg, cypher, two_cliques):
    [row] = cypher("MATCH (n {id: 'a'}) RETURN n")
    pick = dg.rank(**LINKED, diversity=0)[1]
    named = [row["n"], pick, two_cliques["c"], "x"]
    assert ids(dg.rank(**LINKED, key="id", candidates=named, diversity=0)) == "abcx"
    assert ids(dg.rank(**LINKED, key="id", exclude=iter(named))) == "yz"


def test_numpy_values_name_nodes_and_score_them(dg, graph):
    graph({1: 1, 2: 1})
    hits = [{"node": np.int64(id), "score": np.float32(id)} for id in (1, 2)]
    assert [pick.score for pick in dg.rank(label="N", key="id", candidates=hits)] == [2, 1]


def test_a_node_returned_twice_keeps_its_best_score(dg, two_cliques):
    query = "UNWIND $hits AS hit MATCH (node {id: hit[0]}) RETURN node, hit[1] AS score"
    ranking = dg.rank(query=query, parameters={"hits": [["a", 1], ["b", 3], ["x", 2], ["a", 3]]})
    assert [(pick.properties["id"], pick.score) for pick in ranking] == [
        ("a", 3),
        ("b", 3),
        ("x", 2),
    ]


def test_where_takes_parameters_and_applies_to_a_query(rank, two_cliques):
    query = "MATCH (node:N) RETURN node"
    where = {"where": "node.score < $most // a comment", "parameters": {"most": 9}}
    assert rank(query=query, score="score", **where) == list("xyz")


def test_a_rejected_candidate_may_lack_a_score(rank, graph):
    graph({"a": 1, "b": {}})
    assert rank(label="N", score="score", key="id", exclude=["b"]) == ["a"]


def test_pool_keeps_the_best(dg, two_cliques):
    ranking = dg.rank(**LINKED, pool=3)
    assert (sorted(ids(ranking)), ranking.metrics.candidates) == (list("abc"), 3)


def test_pool_without_scores_keeps_the_best_by_pagerank(dg, graph):
    graph({id: {} for id in "abcdef"}, ["ab", "ac", "ad", "de", "df", "dc"])
    top = dg.rank(label="N", relationship="R", method="top", k=2)
    pooled = dg.rank(label="N", relationship="R", pool=2)
    assert [pick.score for pick in pooled] == [pick.score for pick in top]


def test_seen_nodes_push_their_neighbours_down(rank, two_cliques):
    options = {**LINKED, "key": "id", "k": 1, "seen": ["a"]}
    assert rank(**options) == ["x"]
    assert rank(**options, exclude=["a"]) == ["x"]
    assert rank(**LINKED, key="id", k=1, exclude=["a"]) == ["b"]


def test_groups_are_capped_wherever_they_come_from(rank, two_cliques):
    capped = {"max_per_group": 1, "relationship": "R", "diversity": 0}
    query = "MATCH (node:N) RETURN node, node.score AS score, node.group AS group"
    assert rank(label="N", score="score", group="group", **capped) == list("acx")
    assert rank(query=query, **capped) == list("acx")
    hits = [{"node": two_cliques[id], "score": 1, "group": list(tags)} for id, tags in
            {"a": "pq", "b": "q", "c": "r"}.items()]  # fmt: skip
    assert rank(candidates=hits, **capped) == list("ac")


def test_explain_names_what_each_pick_covers(dg, two_cliques):
    first, second = dg.rank(**LINKED, k=2, explain=True)
    assert first.covered == (two_cliques["b"], two_cliques["c"])
    assert (second.element_id, second.covers) == (two_cliques["x"], 2)
    assert dg.rank(**LINKED)[0].covered is None


def test_a_vector_must_fit_its_index(rank, dg, graph, cypher):
    graph({"a": {"v": [1, 0]}, "b": {"v": [1, 1]}})
    cypher("CREATE VECTOR INDEX v FOR (n:N) ON n.v OPTIONS {indexConfig: {`vector.dimensions`: 2}}")
    cypher("CALL db.awaitIndexes()")
    assert rank(vector=[0, 1], index="v") == ["b", "a"]
    assert dg.rank(vector=np.array([0, 1], np.float32), index="v")[0].properties == {"id": "b"}
    with pytest.raises(
        InputError, match="vector has 3 values, but the index 'v' holds vectors of 2"
    ):
        rank(vector=[0, 1, 2], index="v")


@pytest.mark.parametrize(
    "source",
    [
        {"label": "N", "score": "id"},
        {"query": "MATCH (n:N) RETURN n AS node, n.id AS score, n.text AS text"},
    ],
    ids=["label", "query"],
)
def test_unused_properties_stay_in_the_database(dg, cypher, source):
    cypher("UNWIND range(1, 300) AS id CREATE (:N {id: id, text: $text})", text="x" * 50_000)
    dg.rank(**source, k=1)
    assert peak_bytes(lambda: dg.rank(**source, k=1)) < 1_000_000  # The texts hold 15 MB.


def test_a_vector_search_does_not_stray_to_the_unrelated(rank, dg, graph, cypher):
    graph({"a": {"v": [5, 1, 0, 0]}, "near": {"v": [3, -4, 0, 0]}, "off": {"v": [0, 0, 0, 1]}})
    cypher("CREATE VECTOR INDEX v FOR (n:N) ON n.v")
    cypher("CALL db.awaitIndexes()")
    search = {"vector": [1, 0, 0, 0], "index": "v", "embedding": "v", "k": 2}
    assert rank(**search) == ["a", "near"]
    assert dg.rank(**search)[0].score == pytest.approx((1 + 5 / 26**0.5) / 2, abs=0.01)
