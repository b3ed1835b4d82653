from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from divgraph import Ranking, select


@pytest.fixture
def ranking():
    return select([0.5, 1, 0.8], np.ones((3, 3)), k=2, explain=True)


def from_database(ranking, properties):
    picks = (
        replace(pick, element_id=f"4:x:{pick.index}", properties=properties) for pick in ranking
    )
    return Ranking(tuple(picks), ranking.metrics)


def test_it_is_an_immutable_sequence(ranking):
    assert (len(ranking), ranking[-1].index, ranking[:1]) == (2, 2, (ranking[0],))
    with pytest.raises(FrozenInstanceError):
        ranking[0].score = 2


def test_a_frame_from_arrays(ranking):
    frame = ranking.to_pandas()
    assert list(frame) == ["rank", "index", "score", "gain", "covers", "covered", "replaces"]
    assert frame[["index", "score"]].to_numpy().tolist() == [[1, 1], [2, 0.8]]
    assert list(select([]).to_pandas()) == ["rank", "index", "score", "gain", "covers"]


def test_a_property_never_hides_a_field(ranking):
    row = from_database(ranking, {"name": "A", "rank": 99}).to_pandas().iloc[0]
    assert row[["element_id", "rank", "node.rank", "name"]].tolist() == ["4:x:1", 1, 99, "A"]


def test_a_users_text_stays_text(ranking):
    shown = from_database(ranking, {"<b>": "<script>[red]\x1b[2J", "body": "word " * 999})
    assert "<script>[red]\\x1b[2J" in repr(shown)
    assert "&lt;script&gt;" in shown._repr_html_()
    assert "<b>" not in shown._repr_html_()
    assert len(repr(shown)) < 1_000


def test_a_long_list_says_that_it_is_cut():
    text = repr(select(range(200), k=200))
    assert "picks 200 (the first 50 are shown), candidates 200, score_kept 1" in text
    assert len(text.splitlines()) == 53
