from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import divgraph
from tests.core import oracles, samples
from tests.core.oracles import assert_greedy
from tests.core.samples import GRAPHS, randoms, rank


@pytest.mark.parametrize("kind", GRAPHS)
@given(random=randoms, w=st.floats(0, 5))
def test_it_is_the_greedy_on_the_papers_objective(kind, random, w):
    sample, r = kind(random, 10), 7 * random.random(10)
    ranking = divgraph.gender(r, sample.S, k=10, w=w)
    assert_greedy(ranking, lambda T: oracles.gender(r, sample.S, w, T))
    assert rank(r, sample.similarity, relevance="given", w=w).indices == ranking.indices


@given(random=randoms, k=st.integers(1, 4))
def test_it_reaches_its_share_of_the_optimum(random, k):
    S, r = samples.dense(random, 9).S, random.random(9)
    best = max(oracles.goodness(r, S, 2, T) for T in combinations(range(9), k))
    assert oracles.goodness(r, S, 2, divgraph.gender(r, S, k).indices) >= (1 - 1 / np.e) * best


@pytest.mark.parametrize("direction", ["both", "out"])
@pytest.mark.parametrize("relevance", ["pagerank", "divrank"])
@given(random=randoms)
def test_a_walk_can_be_the_relevance(relevance, direction, random):
    sample, scores = samples.links(random, 10), random.random(10)
    r = getattr(oracles, relevance)(sample.adjacency(direction), scores / scores.sum())
    ranking = rank(scores, sample.similarity, k=4, relevance=relevance, direction=direction)
    assert_greedy(ranking, lambda T: oracles.gender(r, sample.S, 2, T))
