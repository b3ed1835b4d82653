import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.harness import peak_bytes
from divgraph.core.similarity import Cosine, SharedNeighbours, links
from tests.core import oracles, samples
from tests.core.samples import GRAPHS, KINDS, randoms, rank


@pytest.mark.parametrize("kind", KINDS)
@given(random=randoms, size=st.integers(1, 12))
def test_an_operator_acts_as_its_matrix(kind, random, size):
    sample = kind(random, size)
    similarity, x = sample.similarity, random.random(size)
    some = np.flatnonzero(random.random(size) < 0.5)
    assert_allclose(similarity.times(x), sample.W @ x, atol=1e-12)
    assert_allclose(similarity.times_at(some, x), (sample.W @ x)[some], atol=1e-12)
    assert_allclose(similarity.outward(x), sample.adjacency("out") @ x, atol=1e-12)
    assert_allclose(similarity.inward(x), x @ sample.adjacency("out"), atol=1e-12)
    assert_allclose(similarity.diagonal, np.diag(sample.S), atol=1e-12)
    for i in range(size):
        assert_allclose(similarity.column(i), sample.S[:, i], atol=1e-12)
        assert_allclose(np.bincount(*similarity.entries(i), size), sample.W[:, i], atol=1e-12)


@pytest.mark.parametrize("kind", GRAPHS)
@given(random=randoms)
def test_the_metrics_follow_their_definitions(kind, random):
    sample, scores = kind(random, 14), random.random(14)
    ranking = rank(scores, sample.similarity, k=4, explain=True)
    is_linked, top, metrics = sample.is_linked, np.argsort(-scores)[:4], ranking.metrics

    def spread(T):
        S = is_linked | np.eye(14, dtype=bool)
        S = S if sample.neighbours is None else oracles.scaled(sample, None)
        density = (S[np.ix_(T, T)].sum() - 4) / 12
        return pytest.approx((density, scores @ S[T].max(axis=0) / scores.sum()))

    assert (metrics.candidates, metrics.linked) == (14, is_linked.any(axis=0).sum())
    assert metrics.score_kept == pytest.approx(scores[ranking.indices].sum() / scores[top].sum())
    assert (metrics.density, metrics.reach) == spread(ranking.indices)
    assert (metrics.top_density, metrics.top_reach) == spread(top)
    for earlier, pick in enumerate(ranking):
        fresh = is_linked[pick.index] & ~is_linked[ranking.indices[:earlier]].any(axis=0)
        assert (pick.covers, pick.covered) == (fresh.sum(), tuple(np.flatnonzero(fresh)))


@given(randoms)
def test_the_density_of_vectors_is_their_mean_cosine(random):
    sample = samples.cosine(random, 9)
    ranking = rank(random.random(9), sample.similarity, k=4)
    among = sample.W[np.ix_(ranking.indices, ranking.indices)]
    assert ranking.metrics.density == pytest.approx(among.sum() / 12)
    assert (ranking.metrics.reach, ranking.metrics.linked, ranking[0].covers) == (None,) * 3


def test_vectors_are_linked_to_their_ten_nearest():
    sample = samples.cosine(np.random.default_rng(0), 300)
    nearest = sample.W * (np.sort(sample.W)[:, [-10]] <= sample.W)
    graph = sample.similarity.graph()
    assert_allclose([graph.column(i) for i in range(300)], nearest + nearest.T)


@pytest.mark.parametrize("length", [1e-300, 1e-25, 1e25, 1e300])
def test_a_vector_of_any_length_has_a_direction(length):
    cosine = Cosine(np.array([[3, 4], [0, 0], [length, 0]]))
    assert_allclose(cosine.column(2), [0.6, 0, 1])


def test_threads_change_no_bit(monkeypatch):
    def products():
        similarity = samples.weighted_links(np.random.default_rng(0), 500).similarity
        x = np.random.default_rng(1).random(500)
        return similarity.times(x), similarity.outward(x), similarity.times_at(np.arange(9), x)

    alone = products()
    monkeypatch.setattr(links, "ENTRIES_PER_THREAD", 100)
    for threaded, expected in zip(products(), alone, strict=True):
        assert_array_equal(threaded, expected)


def test_few_rows_of_many_shared_neighbours_are_summed_alone():
    random = np.random.default_rng(0)
    similarity = SharedNeighbours.from_pairs(5_000, *random.integers(5_000, size=(2, 20_000)))
    x, some = random.random(5_000), np.array([1, 70, 4_000])
    assert_allclose(similarity.times_at(some, x), similarity.times(x)[some])


def test_a_small_value_survives_beside_a_large_one():
    similarity = SharedNeighbours.from_pairs(2, np.array([0, 1]), np.array([5, 5]))
    assert_array_equal(similarity.times(np.array([1, 1e-40])), [1e-40, 1])


def test_shared_neighbours_never_form_their_pairs():
    def one_cast(size):
        rank(None, SharedNeighbours.from_pairs(size, np.arange(size), np.zeros(size, int)))

    one_cast(3)  # Compiles.
    assert peak_bytes(lambda: one_cast(30_000)) < 400 * 30_000
