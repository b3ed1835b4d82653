"""Small inputs that break other ranking tools, through Python, Cypher and the command line."""

import math

import pytest

from divgraph import InputError
from divgraph.core.methods import METHODS

SCORED = {"label": "N", "score": "score"}
LINKED = {**SCORED, "relationship": "R"}


@pytest.fixture
def seven(graph):
    scores = dict(zip("abcdefg", [0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.2], strict=True))
    return graph(scores, ["ab", "ac", "bc", "cd", "ef"])


def test_a_nan_score_is_named(rank, graph):
    graph({"a": 0.9, "b": math.nan, "c": 0.1})
    with pytest.raises(InputError, match=r"node .* \('b'\) must be a finite number, but is nan"):
        rank(**SCORED)


def test_a_nan_in_a_vector_is_named(rank, graph):
    graph({"a": {"score": 1, "v": [1.0, 0.0]}, "b": {"score": 1, "v": [1.0, math.nan]}})
    with pytest.raises(InputError, match=r"\('b'\) has nan at position 1"):
        rank(**SCORED, embedding="v")


def test_one_copy_of_a_duplicate_stays(rank, graph):
    vectors = {"a": [1, 0, 0], "a2": [1, 0, 0], "b": [0, 1, 0], "c": [0, 0, 1]}
    scores = {"a": 0.8, "a2": 0.8, "b": 0.5, "c": 0.3}
    graph({id: {"score": scores[id], "v": vector} for id, vector in vectors.items()})
    assert rank(**SCORED, embedding="v", k=3) == ["a", "b", "c"]


def test_picks_come_in_pick_order(rank, graph):
    graph({"a": 0.9, "b": 0.1, "c": 1})
    assert rank(**SCORED, k=2) == ["c", "a"]


def test_zero_diversity_is_the_plain_top_k(rank, seven):
    assert rank(**LINKED, k=3, diversity=0) == ["a", "b", "c"]
    assert rank(**LINKED, k=3) != ["a", "b", "c"]


def test_list_lengths(rank, seven):
    assert sorted(rank(**LINKED, k=10)) == list("abcdefg")
    assert rank(**LINKED, k=0) == []
    assert rank(**LINKED, where="false") == []


def test_pages_are_slices_of_one_list(rank, seven):
    whole = rank(**LINKED, k=6)
    assert rank(**LINKED, k=3) + rank(**LINKED, k=3, offset=3) == whole
    assert rank(**LINKED, k=2, offset=1) == whole[1:3]


def test_a_zero_vector_is_similar_to_nothing(rank, graph):
    vectors = {"a": (1.0, [1, 0]), "b": (0.9, [1, 0]), "zero": (0.5, [0, 0])}
    graph({id: {"score": score, "v": vector} for id, (score, vector) in vectors.items()})
    assert rank(**SCORED, embedding="v") == ["a", "zero", "b"]


def test_a_reranker_s_scores_decide_relevance(rank, graph):
    ids = graph({"a": {"v": [1, 0]}, "b": {"v": [0, 1]}, "c": {"v": [1, 1]}})
    hits = [{"node": ids[id], "score": score} for id, score in {"a": -3, "b": 5, "c": -4}.items()]
    assert rank(candidates=hits, embedding="v", k=1) == ["b"]


@pytest.mark.parametrize("source", ["label", "search", "vector", "seeds"])
def test_the_filter_comes_before_the_selection(rank, graph, cypher, source):
    nodes = {
        f"n{i}": {"score": 20 - i, "ok": i >= 5, "text": "word " + "x " * i, "v": [1, i / 10]}
        for i in range(15)
    }
    graph(
        nodes | {"seed": {"score": 0, "ok": False}}, [("seed", f"n{i}", 20 - i) for i in range(15)]
    )
    cypher("CREATE FULLTEXT INDEX search FOR (n:N) ON EACH [n.text]")
    cypher("CREATE VECTOR INDEX vector FOR (n:N) ON n.v")
    cypher("CALL db.awaitIndexes()")
    options = {
        "label": SCORED,
        "search": {"search": "word", "index": "search"},
        "vector": {"vector": [1, 0], "index": "vector"},
        "seeds": {"label": "N", "key": "id", "seeds": ["seed"], "weight": "weight"},
    }[source]
    picks = rank(**options, relationship="R", where="node.ok", pool=5, k=5)
    assert picks == [f"n{i}" for i in range(5, 10)]


def test_a_dead_end_returns_to_the_seeds(rank, graph):
    graph({"1": {}, "2": {}}, ["12"])
    near = {"label": "N", "key": "id", "seeds": ["2"], "relationship": "R"}
    assert rank(**near, direction="out") == []
    assert rank(**near) == ["1"]


def test_seed_weights_scale_their_neighbours(rank, dg, graph):
    graph(dict.fromkeys("AabcXxyz", 0), ["Aa", "Ab", "Ac", "Xx", "Xy", "Xz"])
    near = {"label": "N", "key": "id", "seeds": {"X": 10, "A": 4}, "relationship": "R"}
    assert set(rank(**near, k=3)) == set("xyz")
    scores = {pick.properties["id"]: pick.score for pick in dg.rank(**near)}
    assert scores["x"] / scores["a"] == pytest.approx(2.5)


def test_unlinked_candidates_give_the_plain_top_k(rank, seven):
    assert rank(**LINKED, where="node.id IN ['a', 'd', 'e', 'g']") == ["a", "d", "e", "g"]


def test_the_best_comes_first_though_it_has_no_link(rank, graph):
    scores = {f"n{i}": 0.8 + i / 100 for i in range(13)}
    graph(scores | {"best": 0.93}, [(f"n{i}", f"n{j}") for i in range(13) for j in range(i)])
    assert rank(**LINKED, k=1) == ["best"]


@pytest.mark.parametrize("method", METHODS)
def test_the_scale_of_the_scores_changes_nothing(rank, seven, method):
    query = "MATCH (n:N) RETURN n AS node, n.score * $scale AS score"
    lists = [
        rank(query=query, parameters={"scale": scale}, relationship="R", method=method, k=5)
        for scale in (1, 0.03, 12)
    ]
    assert lists[0] == lists[1] == lists[2]


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n:N) RETURN n AS node, n.score AS score;",
        "CYPHER 5 MATCH (n:N) RETURN n AS node, n.score AS score ; // done\n",
        "MATCH (n:N) RETURN n.id, n AS node, n.score AS score, coalesce(n.id, ', ;') ORDER BY n.id",
    ],
)
def test_queries_as_people_type_them(rank, seven, query):
    assert rank(query=query, relationship="R") == rank(**LINKED)
