import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from divgraph import DivGraphError
from divgraph.core import walks
from divgraph.core.similarity import Links, from_matrix
from divgraph.core.walks import divrank, pagerank
from tests.core import oracles, samples
from tests.core.samples import GRAPHS, randoms, undirected


@pytest.mark.parametrize("direction", ["both", "out"])
@pytest.mark.parametrize("kind", GRAPHS)
@given(random=randoms)
def test_walks_match_the_dense_formulas(kind, direction, random):
    sample = kind(random, 15)
    prior = np.append(random.random(10), np.zeros(5))
    A, p = sample.adjacency(direction), prior / prior.sum()
    assert_allclose(
        pagerank(sample.similarity, prior, direction), oracles.pagerank(A, p), atol=2e-7
    )
    assert_allclose(divrank(sample.similarity, prior, direction), oracles.divrank(A, p), atol=1e-9)


def test_a_dead_end_returns_to_the_seeds():
    one_link = Links.from_pairs(2, np.array([0]), np.array([1]))
    assert pagerank(one_link, np.array([0.0, 1.0]), "out").tolist() == [0, 1]


def test_seed_weights_carry_over_to_separate_stars():
    stars = from_matrix(undirected(6, [(0, 1), (0, 2), (3, 4), (3, 5)]))
    scores = pagerank(stars, np.array([10.0, 0, 0, 4, 0, 0]))
    assert_allclose(scores[:3], 2.5 * scores[3:], rtol=1e-6)


@pytest.mark.parametrize("direction", ["both", "out"])
def test_a_walk_never_stops_unsettled_in_silence(monkeypatch, direction):
    monkeypatch.setattr(walks, "MAX_STEPS", 3)
    with pytest.raises(DivGraphError, match="did not settle"):
        pagerank(samples.links(np.random.default_rng(0), 50).similarity, None, direction)
