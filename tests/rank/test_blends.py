"""Several similarities at once."""

import numpy as np
import pytest

import divgraph
from divgraph import InputError

SCORED = {"label": "N", "score": "score"}


@pytest.fixture
def rivals(graph):
    """After a, b is ruled out by R, c by the neighbours along S, and d by its vector."""
    vectors = {"a": 0, "b": 1, "c": 2, "d": 0, "e": 3}
    nodes = {
        id: {"score": 10 - place / 10, "v": np.eye(4)[axis].tolist()}
        for place, (id, axis) in enumerate(vectors.items())
    }
    graph({"x": 0, "y": 0}, label="Other")
    ids = graph(nodes, [("a", "b", 1e6)])
    graph({}, ["ax", "cx"], type="S")
    graph({}, ["ay", "by"], type="T")
    return ids


def test_all_count_whatever_their_scales(rank, rivals):
    links = {"relationship": "R", "weight": "weight", "through": "S"}
    assert rank(**SCORED, **links, k=2) == ["a", "d"]
    assert rank(**SCORED, **links, embedding="v", k=2) == ["a", "e"]
    assert rank(**SCORED, through=["S", "T"], k=2) == ["a", "d"]


def test_blend_weighs_options_and_types(rank, rivals):
    several = {**SCORED, "through": ["S>", "T"], "embedding": "v", "k": 2}
    assert rank(**several, blend={"through": 0}) == rank(**SCORED, embedding="v", k=2) == ["a", "b"]
    assert rank(**several, blend={"S": 0}) == ["a", "c"]
    assert rank(**several, blend={"embedding": 0, "S>": 1e-9, "T": 5}) == ["a", "c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"blend": {"throgh": 1}}, "no blend key 'throgh'. The nearest is 'through'"),
        ({"blend": {"topics": 1}}, "no blend key 'topics'"),
        ({"blend": {"S": -1}}, "blend must be a map from name to a weight of 0 or more"),
        ({"blend": {"S": 0, "embedding": 0}}, "at least one weight must be above 0"),
        ({"blend": {"S": 2}, "embedding": None}, "blend needs several"),
        ({"relationship": "R", "direction": "out"}, "direction has no effect on a blend"),
    ],
)
def test_a_bad_blend_is_named(rank, rivals, options, message):
    with pytest.raises(InputError, match=message):
        rank(**{**SCORED, "through": "S", "embedding": "v", **options})


@pytest.mark.parametrize("options", [{"method": "mmr"}, {"method": "dpp"}, {"relevance": "given"}])
def test_other_methods_add_up_several_types(dg, graph, options):
    random = np.random.default_rng(0)
    scores, pairs = random.random(12), random.integers(12, size=(2, 15, 2))
    graph(dict(enumerate(scores.tolist())), pairs[0].tolist())
    graph({}, pairs[1].tolist(), type="S")
    summed = np.zeros((12, 12))
    np.add.at(summed, tuple(pairs.reshape(-1, 2).T), 1)
    expected = divgraph.select(scores, (summed + summed.T) * (1 - np.eye(12)), **options)
    found = dg.rank(**SCORED, relationship=["R", "S"], **options)
    assert [pick.properties["id"] for pick in found] == expected.indices


def test_without_scores_and_in_a_comparison(dg, rivals):
    blend = {"label": "N", "relationship": "R", "embedding": "v", "k": 3}
    assert len(dg.rank(**blend)) == 3
    table = dg.compare(**blend, score="score")
    assert table.index[:2].tolist() == ["top", "facility"]
    assert table.refused.isna().all()
    assert table.density["facility"] < table.density["top"]
