"""The default on real data. benchmarks/quality prints the whole picture."""

import numpy as np
import pytest

from benchmarks.quality import networks
from benchmarks.quality.__main__ import MAIN_SUITES, NETWORKS, SUITES, control, means, suite
from benchmarks.quality.suites import whole

pytestmark = pytest.mark.usefixtures("data")


@pytest.mark.parametrize("name", MAIN_SUITES)
def test_the_default_beats_the_top_k(name):
    queries = suite(name)
    top_labels, _, top_density = means(queries, method="top")
    labels, kept, density = means(queries)
    assert labels > top_labels + 0.05
    assert kept >= 0.85
    assert density <= 2 / 3 * top_density


@pytest.mark.slow
def test_over_all_suites_it_covers_more_labels_than_the_control_and_version_0_1():
    top, default = (np.mean([means(suite(n), method=m) for n in SUITES], 0) for m in ("top", None))
    labels, kept, density = default
    assert labels >= max(0.6054, np.mean([control(suite(name)) for name in SUITES]))
    assert kept >= 0.85
    assert density <= 2 / 3 * top[2]


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_on_a_whole_network_it_covers_as_much_as_pagerank(name):
    query = whole(NETWORKS[name]())
    default, top = (query.rank(k=50, method=method).indices for method in ("gender", "top"))
    for k in 10, 20, 50:
        assert query.covered(default[:k]) >= query.covered(top[:k])


@pytest.mark.slow
@pytest.mark.parametrize("method", ["gender", "mmr", "dpp"])
def test_score_and_density_fall_as_diversity_rises(method):
    queries = suite("Cora seeds (topic)")
    curve = [means(queries, method=method, diversity=each) for each in (0, 0.25, 0.5, 0.75, 1)]
    for falling in list(zip(*curve, strict=True))[1:]:
        assert list(falling) == sorted(falling, reverse=True)
        assert falling[-1] < falling[0]


def test_published_gender_covers_more_citing_papers_than_divrank():
    query = whole(networks.aan_papers())
    gender = query.rank(k=50, relevance="divrank", direction="out")
    divrank = query.rank(k=50, method="divrank", direction="out")
    assert query.covered(gender.indices) >= query.covered(divrank.indices) + 300
