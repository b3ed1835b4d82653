"""The defaults, held to what people wanted. benchmarks/judged prints the whole picture."""

import pytest

import divgraph_loaders
from benchmarks.judged import ambient, films, medline


@pytest.mark.parametrize("steepness", ambient.STEEPNESS)
def test_overviews_of_judged_searches(data, steepness):
    judged = ambient.judge(ambient.selecting(), steepness)
    assert judged.alpha_ndcg.mean() >= 0.58
    assert judged.recall.mean() >= 0.57


@pytest.mark.slow
def test_overviews_of_films(dg):
    divgraph_loaders.load(dg.driver, "films")
    genres = films.largest_genres(dg)
    for genre in genres:
        assert len(films.largest_series(films.top_films(dg, genre))) <= 2
    no_fewer = [
        films.films_covered(dg, genre) >= films.films_covered(dg, genre, method="top")
        for genre in genres
    ]
    assert sum(no_fewer) >= 9
    assert all(title.startswith("Star Wars") for title in films.titles_found(dg, "star wars", k=7))


@pytest.mark.slow
def test_searches_keep_their_key_word(dg, data):
    medline.load(dg)
    for form in medline.FORMS:
        lists = {each: medline.search(dg, form.format(each)) for each in medline.DISEASES}
        assert sum(medline.lacking(ranking, word) for word, ranking in lists.items()) <= 10
