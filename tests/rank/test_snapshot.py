from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from divgraph import InputError

NETWORK = {"label": "N", "key": "id", "relationship": "R"}


@pytest.fixture
def nodes(graph):
    random = np.random.default_rng(11)
    links = [(*random.integers(30, size=2).tolist(), random.random()) for _ in range(80)]
    return graph({id: {"score": random.random(), "kind": id % 3} for id in range(30)}, links)


def picked(ranking):
    return [(pick.element_id, pick.covers, pick.covered) for pick in ranking]


@pytest.mark.parametrize(
    "network",
    [NETWORK, {**NETWORK, "weight": "weight"}, {"label": "N", "key": "id", "through": "R>"}],
    ids=["relationship", "weight", "through"],
)
def test_it_answers_as_the_database_does(dg, nodes, network):
    snapshot = dg.snapshot(**network, properties=["score", "kind"])
    for options in (
        {"explain": True},
        {"score": "score", "pool": 12, "offset": 2},
        {"exclude": [1, nodes[2]], "seen": [2, 3], "method": "coverage"},
        {"candidates": [{"node": id, "score": id} for id in range(20, 5, -1)]},
        {"group": "kind", "max_per_group": 2},
    ):
        assert picked(snapshot.rank(**options)) == picked(dg.rank(**network, **options))


def test_it_stays_as_it_was_and_threads_can_share_it(dg, cypher, nodes):
    expected = [picked(dg.rank(**NETWORK, exclude=[id])) for id in range(8)]
    snapshot = dg.snapshot(**NETWORK)
    cypher("MATCH (n) DETACH DELETE n")
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda id: picked(snapshot.rank(exclude=[id])), range(8))) == expected


@pytest.mark.parametrize("change", ["DETACH DELETE n", "SET n.id = 'another'", "REMOVE n:N"])
def test_it_never_writes_to_a_replaced_node(dg, cypher, nodes, change):
    snapshot = dg.snapshot(**NETWORK)
    first, second, _ = snapshot.rank(k=3)
    snapshot.rank(k=1, write="best", owner=5)
    cypher(f"MATCH (n) WHERE elementId(n) = $id {change}", id=second.element_id)
    with pytest.raises(InputError, match="deleted or replaced since the snapshot"):
        snapshot.rank(k=3, write="best")
    assert [pick.element_id for pick in dg.rankings.get("best")] == [first.element_id]


def test_what_it_cannot_do_is_an_error(dg, nodes):
    snapshot = dg.snapshot(label="N", relationship="R")
    for options, message in (
        ({"write": "x"}, "write needs a snapshot with a key"),
        ({"where": "true"}, "where is no option of a snapshot"),
        ({"score": "score"}, "holds only the properties named"),
        ({"exclude": ["nobody"]}, "the snapshot has no node 'nobody'"),
    ):
        with pytest.raises(InputError, match=message):
            snapshot.rank(**options)
    with pytest.raises(InputError, match="several nodes have the kind 0"):
        dg.snapshot(**{**NETWORK, "key": "kind"})
