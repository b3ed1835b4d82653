from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import divgraph
from divgraph.core.similarity import Links
from tests.core import oracles, samples
from tests.core.oracles import assert_greedy
from tests.core.samples import GRAPHS, randoms, rank, undirected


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


@pytest.mark.parametrize("kind", GRAPHS)
@given(random=randoms, diversity=st.floats(0.05, 1))
def test_the_default_is_gender_on_the_prepared_input_within_the_budget(kind, random, diversity):
    sample, scores = kind(random, 16), random.lognormal(0, 0.6, 16)
    r, S = oracles.prepared(sample, scores, diversity)
    top = np.sort(scores)[::-1]
    share = 0.85 * (1 - diversity) / (0.85 * (1 - diversity) + 0.15 * diversity)

    def affordable(T):
        keeps_share = scores[T].sum() + scores >= share * top[: len(T) + 1].sum()
        return keeps_share & (scores >= top[len(T)] * ((1 - diversity) ** 2 if T else 1))

    ranking = rank(scores, sample.similarity, diversity=diversity)
    assert_greedy(ranking, lambda T: oracles.gender(r, S, 2, T), allowed=affordable)


@given(random=randoms, k=st.integers(1, 30), spread=st.floats(0.01, 5))
def test_the_default_starts_with_the_best_and_keeps_85_percent(random, k, spread):
    scores = random.lognormal(0, spread, 30)
    ranking = rank(scores, samples.shared(random, 30).similarity, k=k)
    assert ranking[0].index == scores.argmax()
    assert ranking.metrics.score_kept >= 0.85 - 1e-9


def test_the_best_comes_first_though_it_has_no_link():
    scores = [*np.linspace(0.8, 0.92, 9), 0.93]
    assert divgraph.select(scores, undirected(10, combinations(range(9), 2)))[0].index == 9


def test_the_default_takes_one_from_each_clique():
    S = np.kron(np.eye(3), np.ones((5, 5)))
    assert divgraph.select(np.linspace(1, 0.8, 15), S, k=3).indices == [0, 5, 10]


@pytest.mark.parametrize("diversity", [0.5, 1])
def test_a_score_of_zero_comes_last(diversity):
    S = undirected(8, combinations(range(6), 2))
    ranking = divgraph.select([1, 1, 1, 1, 1, 1, 0, 0], S, diversity=diversity)
    assert ranking.indices[-2:] == [6, 7]


@pytest.mark.parametrize("scores", [[1, 0.75], [1, 0.75, 0.01], [1, 0.75, 1]])
def test_a_seen_node_can_cost_the_best_its_first_place(scores):
    similarity = Links.from_pairs(3, np.array([2]), np.array([0]))
    expected = [0, 1] if scores[-1] == 0.01 else [1, 0]  # A node's charge follows its relevance.
    assert rank(np.array(scores), similarity, seen=[2]).indices == expected
