"""The yardsticks of benchmarks/judged, on cases worked by hand."""

from math import log2

import pytest

from benchmarks.judged import ambient
from benchmarks.judged.films import Film, are_of_one_series, largest_series
from benchmarks.judged.measures import alpha_ndcg, interval, subtopic_recall

# Five results. No result is about the last of the four subtopics.
RELEVANT = [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0]]


def test_alpha_ndcg_halves_each_repeat_of_a_subtopic():
    ideal = 2 + 1 / log2(3) + 0.5 / log2(4) + 0.25 / log2(5)  # Results 1, 3, 0 and 4.
    listed = 1 + (0.5 + 1) / log2(3) + 0 + 0.25 / log2(5)
    assert alpha_ndcg(RELEVANT, [0, 1, 2, 4]) == pytest.approx(listed / ideal)
    assert alpha_ndcg(RELEVANT, [1, 3, 0, 4]) == pytest.approx(1)
    assert alpha_ndcg(RELEVANT, [2]) == 0


def test_alpha_ndcg_cuts_both_lists_at_k_and_takes_any_alpha():
    ideal = 2 + 1 / log2(3)
    assert alpha_ndcg(RELEVANT, [0, 4, 1], k=2) == pytest.approx((1 + 0.5 / log2(3)) / ideal)
    assert alpha_ndcg(RELEVANT, [0, 4], k=2, alpha=0) == pytest.approx((1 + 1 / log2(3)) / ideal)
    assert alpha_ndcg(RELEVANT, [0, 4], k=2, alpha=1) == pytest.approx(1 / ideal)


def test_recall_counts_only_subtopics_that_have_a_result():
    assert subtopic_recall(RELEVANT, [0, 4, 2]) == pytest.approx(1 / 3)
    assert subtopic_recall(RELEVANT, [1, 3]) == 1
    assert subtopic_recall(RELEVANT, [1, 3], k=1) == pytest.approx(2 / 3)


def test_the_interval_of_a_fair_coin_is_two_standard_errors_each_way():
    assert interval([0, 1] * 50) == pytest.approx((0.4, 0.6), abs=0.011)


@pytest.mark.parametrize(
    ("one", "other", "shared", "expected"),
    [
        ("Saw", "Saw III", 1, True),
        ("The Godfather Part II", "The Godfather", 1, True),
        ("X-Men: First Class", "X-Men: The Last Stand", 1, True),
        ("Star Trek", "Star Wars: Episode I", 1, False),
        ("Love", "Love Actually", 0, False),
        ("Batman Begins", "The Dark Knight", 7, True),
        ("Heat", "The Godfather", 6, False),
    ],
)
def test_a_series_shows_in_titles_or_casts(one, other, shared, expected):
    casts = frozenset(range(20)), frozenset(range(20 - shared, 50))
    assert are_of_one_series(Film(one, casts[0]), Film(other, casts[1])) is expected


def test_a_series_holds_together_through_its_middle_film():
    casts = {"Heat": "z", "Saw": "a", "Saw II": "ab", "Saw III": "b"}
    films = [Film(title, frozenset(cast)) for title, cast in casts.items()]
    assert largest_series(films) == films[1:]


@pytest.mark.usefixtures("data")
def test_ambient_in_the_engines_order():
    assert [search.vectors.shape for search in ambient.searches()] == [(100, 384)] * 44
    judged = ambient.judge(ambient.selecting(method="top"), "flat")
    assert judged.held_out.sum() == 22
    assert judged.alpha_ndcg.mean() == pytest.approx(0.544, abs=0.001)
    assert judged.recall.mean() == pytest.approx(0.483, abs=0.001)
