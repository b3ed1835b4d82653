"""The two default methods, and the common scale that they work on."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import divgraph
from divgraph.core import inputs
from divgraph.core.inputs import Inputs
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.core.similarity import Cosine, Links, SharedNeighbours
from tests.core import oracles, samples
from tests.core.oracles import assert_greedy
from tests.core.samples import ALL_KINDS, GRAPHS, randoms, rank, undirected

diversities = st.floats(0.05, 1)
seen_lists = st.lists(st.integers(0, 15), max_size=2, unique=True)
both = pytest.mark.parametrize("method", ["gender", "facility"])


def copies_in(sample, best):
    vectors = [part for _, part in sample.parts or [(1, sample)] if part.vectors is not None]
    return oracles.scaled(vectors[0], best) == 1 if vectors else None


@pytest.mark.parametrize("kind", ALL_KINDS)
@settings(max_examples=20)
@given(random=randoms, size=st.integers(1, 12))
def test_the_common_scale_follows_its_definition(kind, random, size):
    sample = kind(random, size)
    found = Inputs(Problem(size, random.random(size), sample.similarity), 1).scaled
    S = oracles.scaled(sample, range(size))
    assert_allclose(found.columns(np.arange(size)), S, atol=1e-9)
    for i in range(size):
        assert_allclose(found.column(i), S[i], atol=1e-9)
        assert_allclose(np.bincount(*found.entries(i), size), samples.hollow(S)[i], atol=1e-9)
    if sample.vectors is None and sample.parts is None:
        x = random.random(size)
        assert_allclose(found.times(x), samples.hollow(S) @ x, atol=1e-9)


@pytest.mark.parametrize("kind", ALL_KINDS)
@settings(max_examples=15)
@given(random=randoms, d=diversities, seen=seen_lists, leading=st.sampled_from([5, 100]))
def test_facility_matches_its_oracle(kind, random, d, seen, leading):
    sample, scores = kind(random, 16), random.lognormal(0, 0.6, 16)
    best = np.argsort(-scores)[:leading]
    S, r, copies = oracles.scaled(sample, best), scores / scores.max(), copies_in(sample, best)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "LEADING", leading)
        ranking = rank(scores, sample.similarity, method="facility", diversity=d, seen=seen)
    assert_greedy(
        ranking,
        lambda T: oracles.facility(S, r, best, d, T),
        seen,
        lambda T: oracles.on_subject(scores, 0.6, d, T, copies),
    )


@pytest.mark.parametrize("kind", [*GRAPHS, samples.clustered])
@settings(max_examples=15)
@given(random=randoms, d=diversities, seen=seen_lists)
def test_the_default_for_links_is_gender_on_a_prepared_input(kind, random, d, seen):
    sample, scores = kind(random, 16), random.lognormal(0, 0.6, 16)
    S, r = oracles.scaled(sample, range(16)), scores / scores.max()
    joined = sample.similarity.is_network and sample.neighbours is None and sample.is_linked
    ranking = rank(scores, sample.similarity, method="gender", diversity=d, seen=seen)
    assert_greedy(
        ranking,
        lambda T: oracles.prepared(S, r, joined, d, T),
        seen,
        lambda T: oracles.on_subject(scores, 0.4, d, T, copies_in(sample, range(16))),
    )


@given(random=randoms, d=diversities)
def test_in_a_search_a_pick_has_the_words_that_it_can_have(random, d):
    sample, scores = samples.clustered(random, 16), random.lognormal(0, 0.3, 16)
    bits = random.integers(1, 8, 16)
    words = [{word for word in range(3) if each >> word & 1} for each in bits]
    S, r = oracles.scaled(sample, range(16)), scores / scores.max()
    assert_greedy(
        rank(scores, sample.similarity, diversity=d, words=bits),
        lambda T: oracles.facility(S, r, range(16), d, T),
        allowed=lambda T: oracles.on_subject(scores, 0.6, d, T, S == 1, words),
    )


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_links_go_to_gender_and_all_else_to_facility(kind):
    random = np.random.default_rng(1)
    scores, similarity = random.random(30), kind(random, 30).similarity
    is_links = kind.__name__ in ("links", "weighted_links", "shared", "dense", "compressed")
    expected = rank(scores, similarity, method="gender" if is_links else "facility")
    assert rank(scores, similarity) == expected


@both
def test_the_best_comes_first_though_it_has_no_link(method):
    scores, S = [*np.linspace(0.8, 0.92, 9), 0.93], undirected(10, combinations(range(9), 2))
    assert divgraph.select(scores, S, method=method)[0].index == 9


@both
def test_it_takes_one_from_each_clique(method):
    S = np.kron(np.eye(3), np.ones((5, 5)))
    assert divgraph.select(np.linspace(1, 0.8, 15), S, k=3, method=method).indices == [0, 5, 10]


@both
@pytest.mark.parametrize("diversity", [0.5, 1])
def test_a_score_of_zero_comes_last(method, diversity):
    S = undirected(8, combinations(range(6), 2))
    ranking = divgraph.select([1, 1, 1, 1, 1, 1, 0, 0], S, method=method, diversity=diversity)
    assert ranking.indices[-2:] == [6, 7]


@pytest.mark.parametrize("scores", [[1, 0.75], [1, 0.75, 0.01], [1, 0.75, 1]])
def test_a_seen_node_can_cost_the_best_its_first_place(scores):
    similarity = Links.from_pairs(3, np.array([2]), np.array([0]))
    assert rank(np.array(scores), similarity, seen=[2]).indices == [1, 0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_near_copies_are_left_out_though_they_hold_all_the_best_scores(dtype):
    random = np.random.default_rng(0)
    others = 1 + random.normal(size=(20, 32))
    vectors = np.vstack([others[0] + random.normal(0, 0.01, (150, 32)), others[1:]]).astype(dtype)
    picks = divgraph.select([1.0] * 150 + [0.3] * 19, embeddings=vectors).indices
    assert sum(pick < 150 for pick in picks) == 1


def test_flat_cosines_keep_the_list_on_the_subject():
    """A model whose cosines all lie between 0.7 and 0.9: 25 hits are relevant, in five senses."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(10, 64)).repeat([5] * 5 + [40] * 5, axis=0)
    scores = np.append(np.linspace(0.9, 0.86, 25), np.linspace(0.76, 0.72, 200))
    problem = Problem(225, scores, Cosine(centres + random.normal(0, 0.8, (225, 64))))
    as_cosines, as_given = (
        choose(replace(problem, scores_are_cosines=flag), SelectOptions(k=5)).indices
        for flag in (True, False)
    )
    assert max(as_given) >= 25
    assert sorted(pick // 5 for pick in as_cosines) == [0, 1, 2, 3, 4]


def test_density_and_reach_tell_lists_apart_where_all_share_a_neighbour():
    neighbours = np.concatenate([np.zeros(12, int), *(np.arange(12) // 4 + n for n in (1, 4, 7))])
    similarity = SharedNeighbours.from_pairs(12, np.tile(np.arange(12), 4), neighbours)
    metrics = rank(np.linspace(1, 0.9, 12), similarity, k=3).metrics
    assert metrics.density < metrics.top_density / 2
    assert metrics.reach > metrics.top_reach * 2


def test_a_pick_replaces_the_better_scored_that_are_like_it():
    S = undirected(7, [(0, 1), (0, 2), (1, 2), (3, 4), (3, 6)])
    ranking = divgraph.select([10, 9.4, 9.5, 9, 8.9, 8.5, 1], S, k=3, explain=True)
    assert {pick.index: pick.replaces for pick in ranking} == {0: (2, 1), 3: (4,), 5: ()}
    assert [pick.replaces for pick in divgraph.select([2, 1], k=1, explain=True)] == [()]
    assert divgraph.select([2, 1], k=1)[0].replaces is None


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"k": 3}, None),
        ({"k": 0}, None),
        ({"k": 4}, "too few candidates (3)"),
        ({"k": 2, "seen": [0], "offset": 1}, "too few candidates (3, 1 seen, 1 skipped by offset)"),
        (
            {"group": [*"aab"], "max_per_group": 1},
            "max_per_group rules out the other candidates (1)",
        ),
    ],
)
def test_a_short_list_says_why(options, reason):
    assert divgraph.select([3, 2, 1], **options).metrics.short == reason


@pytest.mark.parametrize("parallel", [255, 256, 700])
def test_many_parallel_links_count_as_their_weight(parallel):
    counts, pairs = np.array([parallel, 100, 1]), np.array([[0, 1, 2], [1, 2, 3]])
    repeated = Links.from_pairs(4, *pairs.repeat(counts, axis=1)).scaled(None)
    weighted = Links.from_pairs(4, *pairs, counts * 1.0).scaled(None)
    assert_allclose(repeated.columns(np.arange(4)), weighted.columns(np.arange(4)))
