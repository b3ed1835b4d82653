import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import divgraph
from divgraph.core.methods import gcd
from tests.core import oracles, samples
from tests.core.oracles import assert_greedy
from tests.core.samples import GRAPHS, KINDS, randoms, rank, undirected

seen_lists = st.lists(st.integers(0, 11), max_size=2, unique=True)


@pytest.mark.parametrize("direction", ["both", "out"])
@pytest.mark.parametrize("method", ["grasshopper", "dragon", "gcd"])
@given(random=randoms, kind=st.sampled_from(GRAPHS), seen=seen_lists)
def test_a_walking_method_matches_its_oracle(method, direction, random, kind, seen):
    sample, scores = kind(random, 12), random.random(12)
    A, p = sample.adjacency(direction), scores / scores.sum()
    ranking = rank(scores, sample.similarity, seen=seen, k=4, method=method, direction=direction)
    assert_greedy(ranking, lambda T: getattr(oracles, method)(A, p, T), seen)


@pytest.mark.parametrize("method", ["top", "divrank", "manifold", "coverage"])
@given(random=randoms, kind=st.sampled_from(GRAPHS), seen=seen_lists)
def test_an_undirected_method_matches_its_oracle(method, random, kind, seen):
    sample, scores = kind(random, 12), random.random(12)
    p = scores / scores.sum()
    oracle = {
        "top": lambda T: scores,
        "divrank": lambda T: oracles.divrank(sample.W, p),
        "manifold": lambda T: oracles.manifold(sample.W, p, T),
        "coverage": lambda T: oracles.coverage(sample.is_linked, p, T),
    }[method]
    assert_greedy(rank(scores, sample.similarity, seen=seen, method=method), oracle, seen)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["mmr", "dpp"])
@given(random=randoms, diversity=st.floats(0.01, 1), seen=seen_lists)
def test_mmr_and_dpp_match_their_oracles(method, kind, random, diversity, seen):
    sample, scores = kind(random, 12), random.normal(size=12)
    seen = seen[:1]  # Two seen nodes might be alike, and leave the oracle no determinant.
    ranking = rank(scores, sample.similarity, seen=seen, k=4, method=method, diversity=diversity)
    assert_greedy(ranking, lambda T: getattr(oracles, method)(sample, scores, diversity, T), seen)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"method": "top"}, [1, 2, 3]),
        ({"method": "divrank"}, [1, 5, 4]),
        ({"method": "grasshopper"}, [1, 5, 4]),
        ({"method": "coverage"}, [1, 5, 4]),
        ({"method": "dragon"}, [1, 5, 2]),
        ({"relevance": "pagerank"}, [1, 2, 5]),
    ],
)
def test_three_linked_hubs_and_two_apart(options, expected):
    around = {1: [2, 3, 6, 7, 8, 9], 2: [3, 10, 11, 12], 3: [15, 16, 17], 4: [11, 13, 14]}
    around[5] = [17, 18, 19, 20]
    W = undirected(20, [(hub - 1, other - 1) for hub in around for other in around[hub]])
    scores = np.ones(20) if options.get("method") == "coverage" else None
    assert [i + 1 for i in divgraph.select(scores, W, k=3, **options).indices] == expected


def test_past_its_contenders_gcd_goes_by_score(monkeypatch):
    monkeypatch.setattr(gcd, "CONTENDERS", 3)
    similarity = samples.links(np.random.default_rng(0), 6).similarity
    picks = rank(np.arange(1.0, 7), similarity, method="gcd").indices
    assert (sorted(picks[:3]), picks[3:]) == ([3, 4, 5], [2, 1, 0])


def test_past_the_span_of_the_vectors_dpp_goes_by_score():
    vectors = np.random.default_rng(0).normal(size=(8, 2)).astype(np.float32)
    rest = divgraph.select(np.arange(8), embeddings=vectors, method="dpp").indices[2:]
    assert rest == sorted(rest, reverse=True)
