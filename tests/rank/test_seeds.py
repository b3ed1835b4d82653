"""Local expansion from seeds, against PageRank solved densely."""

import numpy as np
import pytest

from divgraph import InputError
from divgraph.rank import candidates
from divgraph.store import adjacency, relationships


def personalised_pagerank(matrix, seeds):
    restart = np.zeros(len(matrix))
    restart[list(seeds)] = np.array([*seeds.values()]) / sum(seeds.values())
    sums = matrix.sum(axis=1, keepdims=True)
    steps = np.where(sums > 0, matrix / np.where(sums > 0, sums, 1), restart)
    return np.linalg.solve(np.eye(len(matrix)) - 0.85 * steps.T, 0.15 * restart)


@pytest.fixture
def rows_read(monkeypatch):
    counts = []
    read = relationships.page

    def counting(*arguments):
        pairs = read(*arguments)
        counts.append(len(pairs.near))
        return pairs

    for module in (relationships, adjacency):
        monkeypatch.setattr(module, "page", counting)
    return counts


@pytest.mark.parametrize("direction", ["both", "out"])
@pytest.mark.parametrize("weight", [None, "weight"])
def test_scores_are_exact_on_a_small_graph(dg, graph, direction, weight):
    random = np.random.default_rng(5)
    links = [(*random.integers(30, size=2).tolist(), int(random.integers(3))) for _ in range(70)]
    graph({id: {} for id in range(30)}, links)
    matrix = np.zeros((30, 30))
    for start, end, value in links:
        matrix[start, end] += (value if weight else 1) * (start != end)
    seeds = {0: 2, 1: 1, 2: 1}
    exact = personalised_pagerank(matrix if direction == "out" else matrix + matrix.T, seeds)
    expected = {id: score for id, score in enumerate(exact) if id not in seeds and score > 1e-14}
    assert len(expected) > 5
    network = {"label": "N", "key": "id", "relationship": "R", "weight": weight}
    options = {"seeds": seeds, "direction": direction, "k": 30}
    for ranking in (dg.rank(**network, **options), dg.snapshot(**network).rank(**options)):
        assert {pick.properties["id"]: pick.score for pick in ranking} == pytest.approx(expected)


def test_seeds_of_another_label_and_walks_of_another_type(rank, graph):
    customers = graph({"me": {}, "peer": {}}, label="Customer")
    graph({id: {} for id in "abc"}, [("me", "a"), ("peer", "a"), ("peer", "b")], type="BOUGHT")
    graph({}, ["bc"])
    mine = {"label": "N", "key": "id", "seeds": [customers["me"]], "exclude": ["a"]}
    assert rank(**mine, through="BOUGHT") == ["b"]
    assert rank(**mine, through="BOUGHT", walk=["BOUGHT", "R"]) == ["b", "c"]


@pytest.mark.parametrize("seed", ["hub", "leaf 1"])
def test_a_hub_is_not_read_whole(dg, cypher, rows_read, seed):
    cypher(
        """
        CREATE (hub:N {id: 'hub'}) WITH hub UNWIND range(1, 40000) AS i
        CREATE (:N {id: 'leaf ' + i})-[:R]->(hub)-[:R]->(:N {id: 'leaf ' + -i})
        """
    )
    ranking = dg.rank(label="N", key="id", seeds=[seed], relationship="R")
    assert ranking.metrics.candidates == 500
    assert ranking[0].covers == (0 if seed == "hub" else 499)
    assert sum(rows_read) < 25_000


def test_a_filter_sends_the_walk_further(dg, cypher):
    cypher(
        """
        UNWIND range(0, 120) AS id CREATE (node:N {id: id}) WITH collect(node) AS nodes
        UNWIND range(1, 120) AS id WITH nodes[id - 1] AS a, nodes[id] AS b CREATE (a)-[:R]->(b)
        """
    )
    far = {"where": "node.id > 100", "pool": 5, "diversity": 0}
    ranking = dg.rank(label="N", key="id", seeds=[0], relationship="R", **far)
    assert [pick.properties["id"] for pick in ranking] == [101, 102, 103, 104, 105]


def test_busy_neighbours_are_not_passed_over(dg, cypher):
    """Two steps out, the walk must read the well-connected nodes too, or the obscure ones win."""
    random = np.random.default_rng(9)
    fame = np.arange(1, 1501) ** -0.7
    casts = [np.unique(random.choice(1500, 8, p=fame / fame.sum())) for _ in range(600)]
    cypher(
        """
        UNWIND range(0, 2099) AS id CREATE (node:N {id: id}) WITH collect(node) AS nodes
        UNWIND range(0, 599) AS film UNWIND $casts[film] AS actor
        WITH nodes[actor] AS a, nodes[1500 + film] AS b CREATE (a)-[:R]->(b)
        """,
        casts=[cast.tolist() for cast in casts],
    )
    matrix = np.zeros((2100, 2100))
    for film, cast in enumerate(casts):
        matrix[cast, 1500 + film] = matrix[1500 + film, cast] = 1
    exact = personalised_pagerank(matrix, {0: 1})
    others = [film for film in range(1500, 2100) if not matrix[0, film]]
    unseen = {"where": "node.id IN $others", "parameters": {"others": others}, "pool": 20}
    ranking = dg.rank(label="N", key="id", seeds=[0], through="R", method="top", **unseen)
    assert [pick.properties["id"] for pick in ranking] == sorted(others, key=exact.item)[:-11:-1]


def test_a_walk_that_gives_up_says_so(dg, cypher, monkeypatch):
    monkeypatch.setattr(candidates, "MAX_WALKED", 1_000)
    cypher("CREATE (hub:N {id: 0}) WITH hub UNWIND range(1, 9000) AS id CREATE (hub)-[:R]->(:N)")
    with pytest.raises(InputError, match="only 0 nodes within 1,000 relationships"):
        dg.rank(label="N", key="id", seeds=[0], relationship="R", where="false")
