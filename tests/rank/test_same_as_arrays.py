"""Whichever way the relationships are read, the database gives the list that arrays give."""

import numpy as np
import pytest

import divgraph
from divgraph.core.similarity import SharedNeighbours
from divgraph.store import adjacency, relationships
from tests.core import samples

SIZE = 40
PLANS = {
    "one statement": {},
    "batches and pages": {(adjacency, "FEW"): 5, (relationships, "PAGE"): 7},
    "by degrees": {(adjacency, "USUAL_DEGREE"): 0, (adjacency, "MIN_LINKS_PER_THREAD"): 10},
}
SHAPES = {
    "random": lambda links: links,
    "a hub both ways": lambda links: [
        *links,
        *[link for i in range(SIZE) for link in [(0, i, 1), (i, 0, 2)] * 8],
    ],
    "fewer arrive": lambda links: [*links, *[(i % 5, SIZE + 1, 1) for i in range(200)]],
}


@pytest.fixture(params=PLANS)
def plan(request, monkeypatch):
    for (module, name), value in PLANS[request.param].items():
        monkeypatch.setattr(module, name, value)


@pytest.fixture(params=SHAPES)
def network(request, graph):
    """Scores and links, among them parallel, mutual and self ones, and some to outsiders."""
    random = np.random.default_rng(7)
    scores = random.random(SIZE)
    links = [(*random.integers(SIZE + 4, size=2).tolist(), random.random()) for _ in range(150)]
    links = SHAPES[request.param]([*links, (1, 2, 1), (1, 2, 3), (2, 1, 2), (3, 3, 9)])
    graph(dict.fromkeys(range(SIZE, SIZE + 4), 1), label="Outsider")
    graph(dict(enumerate(scores.tolist())), links)
    return scores, links


def adjacency_matrix(links, weighted):
    matrix = np.zeros((SIZE + 4, SIZE + 4))
    for start, end, weight in links:
        matrix[start, end] += (weight if weighted else 1) * (start != end)
    return matrix


def assert_same(found, expected):
    assert [pick.properties["id"] for pick in found] == expected.indices
    assert [pick.covers for pick in found] == [pick.covers for pick in expected]
    assert found.metrics.reach == pytest.approx(expected.metrics.reach)
    assert found.metrics.density == pytest.approx(expected.metrics.density)


def test_relationships(dg, network, plan):
    scores, links = network
    scored = {"label": "N", "score": "score", "relationship": "R", "k": 15}
    for weight in (None, "weight"):
        directed = adjacency_matrix(links, weight)[:SIZE, :SIZE]
        both = directed + directed.T
        published = dg.rank(**scored, weight=weight, relevance="given")
        assert_same(published, divgraph.gender(scores, both, k=15))
        assert_same(dg.rank(**scored, weight=weight), divgraph.select(scores, both, k=15))
        walked = {"method": "top", "direction": "out"}
        found = dg.rank(label="N", relationship="R", weight=weight, **walked)
        expected = divgraph.select(similarity=directed, **walked)
        assert [pick.score for pick in found] == pytest.approx([pick.score for pick in expected])


@pytest.mark.parametrize("through", ["R", "<R", "R>"])
def test_shared_neighbours(dg, network, through):
    scores, links = network
    directed = adjacency_matrix(links, weighted=False)
    sides = {"R": directed + directed.T, "<R": directed.T, "R>": directed}
    neighbours = (sides[through][:SIZE] > 0).astype(float)
    shared = neighbours @ neighbours.T * (1 - np.eye(SIZE))
    found = dg.rank(label="N", score="score", through=through, relevance="given")
    expected = divgraph.gender(scores, shared)
    assert [(p.properties["id"], p.covers) for p in found] == [
        (p.index, p.covers) for p in expected
    ]
    default = dg.rank(label="N", score="score", through=through)
    expected = samples.rank(scores, SharedNeighbours.from_pairs(SIZE, *neighbours.nonzero()))
    assert_same(default, expected)


def test_embeddings(dg, graph):
    random = np.random.default_rng(3)
    scores, vectors = random.random(450), random.normal(size=(450, 6))
    graph({i: {"score": scores[i], "v": vectors[i].tolist()} for i in range(450)})
    found = dg.rank(label="N", score="score", embedding="v")
    assert [pick.properties["id"] for pick in found] == divgraph.select(
        scores, embeddings=vectors
    ).indices
    assert set(found[0].properties) == {"id", "score"}
