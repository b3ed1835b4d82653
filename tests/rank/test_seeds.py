"""Local expansion from seeds, against PageRank solved densely."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from divgraph import InputError
from divgraph.core.similarity import Links
from divgraph.rank import seeds
from divgraph.rank.network import Network, NetworkGraph
from divgraph.rank.operation import rank_on
from divgraph.rank.options import Part, RankOptions
from divgraph.rank.similarity import Similarities
from divgraph.store import adjacency, relationships
from divgraph.store.relationships import Pairs


def personalised_pagerank(matrix, seeds):
    restart = np.zeros(len(matrix))
    restart[list(seeds)] = np.array([*seeds.values()]) / sum(seeds.values())
    sums = matrix.sum(axis=1, keepdims=True)
    steps = np.where(sums > 0, matrix / np.where(sums > 0, sums, 1), restart)
    return np.linalg.solve(np.eye(len(matrix)) - 0.85 * steps.T, 0.15 * restart)


def ids(ranking):
    return [pick.properties["id"] for pick in ranking]


@pytest.fixture
def rows_read(monkeypatch):
    counts = []
    read = relationships.page

    def counting(*arguments, **keywords):
        pairs = read(*arguments, **keywords)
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


def test_a_hub_that_cannot_matter_is_not_read(dg, cypher, rows_read):
    cypher(
        """
        CREATE (seed:N {id: 'seed'})-[:R]->(hub:N {id: 'hub'})
        FOREACH (i IN range(1, 600) | CREATE (seed)-[:R]->(:N {id: 'near ' + i}))
        FOREACH (i IN range(1, 80000) | CREATE (hub)-[:R]->(:N {id: 'leaf ' + i}))
        """
    )
    ranking = dg.rank(label="N", key="id", seeds=["seed"], relationship="R")
    assert not [pick for pick in ranking if "leaf" in pick.properties["id"]]
    assert sum(rows_read) < 5_000


@pytest.mark.parametrize("seed", ["hub", "next to it"])
def test_the_heavy_links_of_a_hub_count_wherever_they_are_stored(rank, dg, cypher, seed):
    cypher(
        """
        CREATE (seed:N {id: 'next to it'})-[:R {weight: 100}]->(hub:N {id: 'hub'})
        FOREACH (i IN range(1, 12) | CREATE (seed)-[:R {weight: 1}]->(:N {id: 'near ' + i}))
        FOREACH (i IN range(1, 20010) | CREATE (hub)-[:R {
            weight: CASE WHEN 10000 < i <= 10010 THEN 1e6 ELSE 1 END
        }]->(:N {id: 'leaf ' + i}))
        """
    )
    network = {"label": "N", "key": "id", "relationship": "R", "weight": "weight"}
    options = {"seeds": [seed], "exclude": ["hub"], "method": "top"}
    heavy = [f"leaf {i}" for i in range(10001, 10011)]
    assert sorted(rank(**network, **options)) == heavy
    assert sorted(ids(dg.snapshot(**network).rank(**options))) == heavy


@pytest.mark.slow
def test_a_few_matches_behind_a_large_hub_are_found(dg, cli, cypher):
    cypher("CREATE (:N {id: 0})-[:R]->(:N:Hub {id: 1})")
    cypher(
        """
        UNWIND range(2, 500000) AS id CALL (id) {
            MATCH (hub:Hub) CREATE (hub)-[:R]->(:N {id: id})
        } IN TRANSACTIONS OF 50000 ROWS
        """
    )
    near = {"label": "N", "key": "id", "relationship": "R", "where": "node.id % 26000 = 0", "k": 20}
    found = [pick.element_id for pick in dg.rank(**near, seeds=[0])]
    assert len(found) == 19
    rows = cypher("CALL divgraph.rank.stream($config)", config=near | {"seeds": [0]})
    assert [row["node"].element_id for row in rows] == found
    flags = (f"--{name}={value}" for name, value in near.items())
    picks = json.loads(cli("rank", *flags, "--seeds=0", "--format=json").stdout)["picks"]
    assert [pick["element_id"] for pick in picks] == found


def by_power_steps(links, seed):
    """The same for a large symmetric matrix."""
    scores, shares = np.zeros(links.shape[0]), 1 / np.maximum(links.sum(axis=1), 1)
    for _ in range(150):
        scores = 0.85 * (links @ (scores * shares))
        scores[seed] += 0.15
    return scores


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_error_keeps_to_its_bound_and_the_top_to_any_pool(seed, weighted):
    size, random = 100_000, np.random.default_rng(seed)
    fame = np.arange(1, size + 1) ** -0.6
    near, far = random.choice(size, (2, 4 * size), p=fame / fame.sum())
    weights = random.choice([1.0, 2.0, 30.0], len(near)) if weighted else np.ones(len(near))
    matrix = csr_array((weights * (near != far), (near, far)), shape=(size, size))
    matrix += matrix.T
    links = Pairs(near, far, weights if weighted else None)
    names = pd.Index(map(str, range(size)), dtype=object)
    pairs, similarity = {Part("relationship", "R"): links}, Links.from_pairs(size, *links)
    network = Network(names, None, {}, size, links, pairs, Similarities(similarity))
    start = int(far[0])
    exact = by_power_steps(matrix, start)

    def scores(pool):
        near_seed = {"seeds": [str(start)], "pool": pool, "k": pool, "method": "top"}
        options = RankOptions.of({"label": "N", "relationship": "R", **near_seed})
        ranking = rank_on(NetworkGraph(network, options), options, properties=False)
        return {int(pick.element_id): pick.score for pick in ranking}

    top = scores(10)
    for found in (top, scores(3), scores(100), scores(5000)):
        assert [*found.items()][:10] == [*top.items()][: len(found)]
        at = list(found)
        missing = exact[at] - [*found.values()]
        assert (missing > -1e-9).all()
        assert (missing <= min(top.values()) / 300 * matrix.sum(axis=1)[at]).all()
    assert max(exact[node] - score for node, score in top.items()) > 1e-6  # It did approximate.


def test_very_active_users_get_the_exact_ten(dg, cypher, data):
    ratings = pd.read_csv(data / "judged" / "movielens" / "ratings.csv")
    users, films = pd.factorize(ratings.userId)[0], pd.factorize(ratings.movieId)[0] + 610
    cypher(
        """
        UNWIND range(0, $last) AS id CREATE (node:N {id: id}) WITH collect(node) AS nodes
        UNWIND range(0, size($users) - 1) AS i
        WITH nodes[$users[i]] AS user, nodes[$films[i]] AS film CREATE (user)-[:RATED]->(film)
        """,
        last=int(films.max()),
        users=users.tolist(),
        films=films.tolist(),
    )
    links = csr_array((np.ones(len(users)), (users, films)), shape=(films.max() + 1,) * 2)
    links += links.T
    for user in np.argsort(-np.bincount(users))[:3].tolist():
        exact = by_power_steps(links, user)
        rated = films[users == user].tolist()
        exact[:610] = exact[rated] = 0
        unseen = {"seeds": [user], "exclude": rated, "where": "node.id >= 610", "method": "top"}
        for pool in (10, None):
            ranking = dg.rank(label="N", key="id", walk="RATED", **unseen, pool=pool)
            assert ids(ranking) == np.argsort(-exact)[:10].tolist()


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
    for name in ("EFFORT", "ENOUGH", "MAX_WALKED"):
        monkeypatch.setattr(seeds, name, 1 if name == "EFFORT" else 1_000)
    cypher("CREATE (hub:N {id: 0}) WITH hub UNWIND range(1, 9000) AS id CREATE (hub)-[:R]->(:N)")
    with pytest.raises(InputError, match=r"more than 1,000 relationships.* found 0 nodes"):
        dg.rank(label="N", key="id", seeds=[0], relationship="R", where="false")


def test_many_faint_hubs_may_together_lift_a_node_to_the_top(dg, cypher):
    cypher(
        """
        CREATE (seed:N {id: 'seed'}), (best:N {id: 'best'})
        FOREACH (i IN range(1, 10) | CREATE (seed)-[:R {weight: 10}]->(:N {id: 'near'}))
        FOREACH (i IN range(1, 100) |
            CREATE (seed)-[:R {weight: 1}]->(hub:N {id: 'hub'})-[:R {weight: 1e6}]->(best)
            FOREACH (j IN range(1, 700) | CREATE (hub)-[:R {weight: 1}]->(:N {id: 'leaf'})))
        """
    )
    network = {"label": "N", "key": "id", "relationship": "R", "weight": "weight"}
    for pool in (10, None):
        first = dg.rank(**network, seeds=["seed"], method="top", pool=pool)[0]
        assert (first.properties["id"], first.score) == ("best", pytest.approx(0.305, abs=0.001))


def test_on_a_long_chain(dg, cypher):
    cypher(
        """
        CREATE (:Other {archivedAt: 1}) WITH 1 AS one
        UNWIND range(0, 1500) AS id CREATE (node:N {id: id}) WITH collect(node) AS nodes
        UNWIND range(1, 1500) AS id WITH nodes[id - 1] AS a, nodes[id] AS b CREATE (a)-[:R]->(b)
        """
    )
    network = {"label": "N", "key": "id", "relationship": "R"}
    # No node of the later rounds passes, which is no sign of a misspelling.
    near = dg.rank(**network, seeds=[0], where="node.archived IS NULL AND node.id < 20")
    assert len(near) == 10
    with pytest.raises(InputError, match="too small for a float, and has found 1,"):
        dg.snapshot(**network).rank(seeds=[0], k=1500)
