"""`search` together with `vector`."""

import pytest

from divgraph import InputError
from divgraph.core.methods import METHODS

BOTH = {"search": "cat", "vector": [1.0, 0.0], "index": ["words", "vectors"]}


@pytest.fixture
def indexed(graph, cypher):
    def create(nodes, links=()):
        graph(nodes, links)
        cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.text]")
        cypher(
            "CREATE VECTOR INDEX vectors FOR (n:N) ON n.vector OPTIONS {indexConfig: "
            "{`vector.dimensions`: 2, `vector.similarity_function`: 'cosine'}}"
        )
        cypher("CALL db.awaitIndexes()")

    return create


@pytest.fixture
def pets(indexed):
    nodes = {
        "both": {"text": "cat", "vector": [1.0, 0.0], "boost": 1},
        "words": {"text": "cat", "vector": [0.0, 0.0], "boost": 1},
        "near": {"text": "kitten", "vector": [0.8, 0.6], "boost": 10},
        "far": {"text": "dog", "vector": [-1.0, 0.0], "boost": 1},
    }
    indexed(nodes, [("both", "far")])


def test_the_indexes_go_in_either_order(rank, pets):
    for index in ["words", "vectors"], ["vectors", "words"]:
        assert rank(**BOTH | {"index": index}) == ["both", "words", "near", "far"]


def test_scores_are_fused_filtered_and_multiplied(dg, pets):
    assert [pick.score for pick in dg.rank(**BOTH)] == pytest.approx([1, 0.5, 0.4, 0], abs=0.02)
    assert len(dg.rank(**BOTH, min_score=0.45)) == 2
    assert dg.rank(**BOTH, score="boost")[0].properties["id"] == "near"
    assert dg.rank(**BOTH, where="node.text <> 'cat'")[0].properties["id"] == "near"
    assert "vector" not in dg.rank(**BOTH)[0].properties
    for method in METHODS:
        assert len(dg.rank(**BOTH, relationship="R", method=method, k=3)) == 3


def test_a_longer_list_opens_with_a_shorter_one(dg, indexed):
    indexed(
        {
            id: {"text": "cat " + "and so on " * (id % 50), "vector": [1.0, id * 7 % 700 / 100]}
            for id in range(700)
        }
    )
    everything = dg.rank(**BOTH, k=1000)
    assert len({pick.element_id for pick in everything}) == 700
    assert everything[:20] == dg.rank(**BOTH, k=20).picks


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"index": "words"}, "search with vector needs two names in index"),
        ({"search": None}, "index names 2 indexes. Give one, or two with search"),
        ({"index": ["vector", "words"]}, "no vector index 'vector'"),
        ({"index": ["vectors", "word"]}, "no fulltext index 'word'"),
        ({"index": ["words", "more"]}, "vector needs a vector index, but 'more' is a fulltext"),
    ],
)
def test_wrong_combinations(dg, cypher, pets, options, message):
    cypher("CREATE FULLTEXT INDEX more FOR (n:N) ON EACH [n.id]")
    with pytest.raises(InputError, match=message):
        dg.rank(**BOTH | options)


def test_what_the_filters_refuse_sets_no_scale(dg, pets):
    [near, _] = dg.rank(**BOTH, where="node.text <> 'cat'")
    assert near.score == pytest.approx(0.5)
