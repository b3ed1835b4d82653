"""What every method promises, on every kind of similarity."""

from collections import Counter
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from divgraph import InputError
from divgraph.core import greedy
from divgraph.core.methods import METHODS, options_of
from divgraph.core.similarity import Links, from_matrix
from tests.core.samples import KINDS, blended, clustered, randoms, rank, undirected, weighted_links

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.parametrize(
        "options",
        [*({"method": each} for each in METHODS), {"relevance": "given"}, {"relevance": "divrank"}],
        ids=lambda options: "-".join(*options.items()),
    ),
]
kinds = st.sampled_from([*KINDS, blended, clustered])
few = settings(max_examples=15)


@few
@given(random=randoms, kind=kinds, size=st.integers(1, 9), scored=st.booleans())
def test_a_large_k_gives_every_candidate_once(options, random, kind, size, scored):
    scores = random.random(size) if scored else None
    ranking = rank(scores, kind(random, size).similarity, k=10**9, **options)
    assert sorted(ranking.indices) == list(range(size))
    assert [pick.rank for pick in ranking] == list(range(1, size + 1))
    assert ranking.metrics.score_kept == pytest.approx(1)


@few
@given(random=randoms, kind=kinds, cut=st.integers(0, 6))
def test_pages_are_slices_of_one_list(options, random, kind, cut):
    scores, similarity = random.random(15), kind(random, 15).similarity
    first = rank(scores, similarity, k=cut, explain=True, **options)
    second = rank(scores, similarity, k=6 - cut, offset=cut, explain=True, **options)
    assert [*first, *second] == list(rank(scores, similarity, k=6, explain=True, **options))


@few
@given(random=randoms, kind=kinds)
def test_seen_nodes_count_as_picked(options, random, kind):
    scores, similarity = random.random(15), kind(random, 15).similarity
    both = rank(scores, similarity, k=5, **options)
    second = rank(scores, similarity, k=3, seen=both.indices[:2], **options)
    assert [(pick.index, pick.covers) for pick in second] == [(p.index, p.covers) for p in both[2:]]


@pytest.mark.parametrize("is_candidate", [True, False])
def test_a_seen_node_pushes_its_neighbours_down(options, is_candidate):
    """Two equal triangles, and the seen node is linked to all of the first."""
    triangles = [(i + shift, (i + 1) % 3 + shift) for i in range(3) for shift in (0, 3)]
    similarity = from_matrix(undirected(8, [*triangles, *((i, 6 + i // 3) for i in range(6))]))
    scores = np.ones(8) if is_candidate else np.ones(6)
    for seen, other_side in (6, {3, 4, 5, 7}), (7, {0, 1, 2, 6}):
        picks = rank(scores, similarity, seen=[seen], **options).indices
        assert seen not in picks
        if options.get("method") == "evidence":  # Links attract, by the seen node's own score.
            assert picks[0] not in other_side or not is_candidate
        else:
            assert picks[0] in other_side or options.get("method") in ("top", "divrank")


@few
@given(random=randoms, kind=kinds, most=st.integers(1, 2))
def test_no_group_goes_over_its_cap_and_the_list_is_full(options, random, kind, most):
    groups = [
        [None, "a", "b", ["a", "c"], ["c", "c", None], 1][i] for i in random.integers(6, size=14)
    ]
    values = [set(each if isinstance(each, list) else [each]) - {None} for each in groups]
    similarity = kind(random, 14).similarity
    picks = rank(
        random.random(14), similarity, k=14, seen=[0], groups=groups, max_per_group=most, **options
    ).indices
    counts = Counter(value for i in [0, *picks] for value in values[i])
    assert max(counts.values(), default=0) <= most
    for left_out in set(range(1, 14)) - set(picks):
        assert any(counts[value] == most for value in values[left_out])


@few
@given(random=randoms, kind=kinds, factor=st.sampled_from([0.03, 12, 1e-200, 1e200]))
def test_the_scale_of_the_scores_changes_nothing(options, random, kind, factor):
    scores, similarity = random.integers(0, 6, 15) * 1.0, kind(random, 15).similarity
    scaled, plain = (rank(each, similarity, **options) for each in (factor * scores, scores))
    assert scaled.indices == plain.indices
    assert astuple(scaled.metrics) == pytest.approx(astuple(plain.metrics))


@few
@given(
    random=randoms, factor=st.sampled_from([0.03, 12, 1e-20, 1e-200, 1e200]), scored=st.booleans()
)
def test_the_scale_of_the_weights_changes_nothing(options, random, factor, scored):
    pairs, weights = random.integers(15, size=(2, 25)), random.integers(1, 4, 25) * 1.0
    scores = random.random(15) if scored else None
    scaled, plain = (Links.from_pairs(15, *pairs, each) for each in (factor * weights, weights))
    assert rank(scores, scaled, **options).indices == rank(scores, plain, **options).indices


@few
@given(random=randoms, scored=st.booleans())
def test_the_order_of_the_relationships_breaks_no_tie(options, random, scored):
    """Three copies of one graph tie everywhere, but their sums round differently."""
    pairs = np.hstack(random.integers(6, size=(2, 14)) + np.array([0, 6, 12])[:, None, None])
    weights, scores = (
        np.tile(random.random(14), 3),
        np.tile(random.random(6), 3) if scored else None,
    )
    lists = [
        rank(scores, Links.from_pairs(18, *pairs[:, order], weights[order]), **options).indices
        for order in (np.arange(42), random.permutation(42))
    ]
    assert lists[0] == lists[1]
    assert lists[0][0] < 6


@pytest.mark.parametrize("similarity", [None, from_matrix(np.zeros((6, 6)))])
def test_without_links_it_is_the_plain_top_k(options, similarity):
    assert rank(np.array([0.9, 0.1, 1, 0, 0.9, 0]), similarity, **options).indices == [
        2,
        0,
        4,
        1,
        3,
        5,
    ]


@few
@given(random=randoms, kind=kinds)
def test_diversity_zero_is_the_plain_top_k_or_an_error(options, random, kind):
    scores, similarity = random.integers(0, 9, 15) * 1.0, kind(random, 15).similarity
    if "diversity" in options_of(options.get("method", "top")):
        expected = np.argsort(-scores, kind="stable")[:10].tolist()
        assert rank(scores, similarity, diversity=0, **options).indices == expected
    else:
        with pytest.raises(InputError, match="diversity"):
            rank(scores, similarity, diversity=0, **options)


extremes = st.floats(0, 1e308) | st.sampled_from([0, 5e-324, 1e-300, 1e-160, 1e-25, 1, 1e29])


@given(
    random=randoms,
    scores=st.none() | st.lists(extremes, min_size=6, max_size=6).map(np.array),
    weights=st.lists(extremes, min_size=9, max_size=9),
)
def test_extreme_numbers_give_a_full_list_and_no_nan(options, random, scores, weights):
    similarity = Links.from_pairs(6, *random.integers(6, size=(2, 9)), np.array(weights, float))
    ranking = rank(None if scores is None else scores * 1.0, similarity, **options)
    assert sorted(ranking.indices) == list(range(6))
    assert np.isfinite([(pick.score, pick.gain) for pick in ranking]).all()
    assert all(value is None or np.isfinite(value) for value in astuple(ranking.metrics)[:-1])


def test_a_negative_score_works_or_is_named(options):
    scores, similarity = np.array([1, -2.0, 3]), from_matrix(np.eye(3))
    if options.get("method") in ("top", "facility", "mmr", "dpp", "evidence"):
        assert rank(scores, similarity, **options).indices == [2, 0, 1]
    else:
        with pytest.raises(InputError, match="position 1 is negative: -2"):
            rank(scores, similarity, **options)


@pytest.mark.parametrize("kind", KINDS)
def test_looking_only_at_the_leaders_changes_nothing(options, kind, monkeypatch):
    random = np.random.default_rng(0)
    scores, similarity = random.lognormal(0, 0.5, 400).round(1), kind(random, 400).similarity
    k = 5 if options.get("method") in ("gcd", "grasshopper", "manifold") else 150
    capped = {"groups": random.integers(60, size=400).tolist(), "max_per_group": 2, **options}
    everyone = rank(scores, similarity, k=k, **capped)
    monkeypatch.setattr(greedy, "FEW", 0)
    assert rank(scores, similarity, k=k, **capped).indices == everyone.indices


def test_the_input_is_left_as_it_was(options):
    random = np.random.default_rng(0)
    scores, similarity = random.random(20), weighted_links(random, 20).similarity
    before = scores.copy()
    assert rank(scores, similarity, **options) == rank(scores, similarity, **options)
    assert (scores == before).all()
