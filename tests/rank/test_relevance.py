"""What keeps a list on the subject: the words of a search, `min_score`, and `score` as a factor."""

import pytest

from divgraph import InputError
from divgraph.rank import pools
from divgraph.store import indexes

SEARCH = {"search": "red fox", "index": "words"}


@pytest.fixture
def foxes(graph, cypher):
    """Three linked nodes have both words. Shorter texts with one word score about as much."""
    texts = {"a": "red fox", "b": "red fox b b", "c": "red fox c c", "d": "fox", "e": "red"}
    filler = {f"z{number}": "grey wolf" for number in range(9)}
    nodes = {
        id: {"text": text, "fame": 1 + place, "v": [1.0, place / 2]}
        for place, (id, text) in enumerate((texts | filler).items())
    }
    ids = graph(nodes, ["ab", "ac", "bc"])
    cypher("CREATE FULLTEXT INDEX words FOR (n:N) ON EACH [n.text]")
    cypher("CREATE VECTOR INDEX vectors FOR (n:N) ON n.v")
    cypher("CALL db.awaitIndexes()")
    return ids


def scores(ranking):
    return {pick.properties["id"]: pick.score for pick in ranking}


@pytest.mark.parametrize(
    "search", ["red fox", "Red-Fox", "red/fox?", 'FOX "red" fox', "red AND fox \\ -"]
)
def test_a_partial_match_does_not_displace_a_full_one(rank, foxes, search):
    assert rank(search=search, index="words", relationship="R", k=3) == ["a", "b", "c"]


def test_the_rule_on_words_is_what_keeps_them(dg, foxes, monkeypatch):
    options = {**SEARCH, "relationship": "R", "k": 3}
    monkeypatch.setattr(indexes, "ROW_VALUES", 600)  # So that the matches come row by row.
    assert [*scores(dg.rank(**options))] == ["a", "b", "c"]
    monkeypatch.setattr(indexes, "FEW_WORDS", 1)
    assert {*scores(dg.rank(**options))} == {"a", "d", "e"}


def test_min_score_drops_candidates_of_every_source(rank, dg, foxes):
    assert rank(label="N", score="fame", min_score=13) == ["z8", "z7"]
    assert rank(label="N", score="fame", min_score=99) == []
    for source in (
        SEARCH,
        {"vector": [1, 0], "index": "vectors"},
        {"label": "N", "key": "id", "seeds": ["a"], "walk": "R"},
        {"label": "N", "relationship": "R"},
    ):
        plain = scores(dg.rank(**source, method="top", k=99))
        least = [*plain.values()][1]
        kept = dg.rank(**source, method="top", k=99, min_score=least)
        assert scores(kept) == {id: score for id, score in plain.items() if score >= least}
        assert "min_score" in kept.metrics.short


def test_score_multiplies_the_scores_of_an_index_or_a_walk(rank, dg, foxes):
    fame = scores(dg.rank(label="N", score="fame", k=99))
    for source in (SEARCH, {"label": "N", "key": "id", "seeds": ["a"], "walk": "R"}):
        expected = {id: score * fame[id] for id, score in scores(dg.rank(**source)).items()}
        assert scores(dg.rank(**source, score="fame")) == pytest.approx(expected)
        assert rank(**source, score="fame") == sorted(expected, key=expected.get, reverse=True)
    nearest = {"vector": [1, 0], "index": "vectors", "k": 99}
    expected = {id: (2 * score - 1) * fame[id] for id, score in scores(dg.rank(**nearest)).items()}
    assert scores(dg.rank(**nearest, score="fame")) == pytest.approx(expected)


def test_a_factor_can_lift_a_later_match_over_min_score(dg, foxes, monkeypatch):
    options = {**SEARCH, "score": "fame", "k": 1}
    [best] = dg.rank(**options)
    monkeypatch.setattr(pools, "DEFAULT_POOL", 1)
    assert [*dg.rank(**options, min_score=best.score)] == [best]


@pytest.mark.parametrize(
    ("score", "message"),
    [("fane", "The nearest is 'fame'"), ("text", r"score \(text\) of node .* must be a finite")],
)
def test_a_bad_factor_is_named(rank, foxes, score, message):
    with pytest.raises(InputError, match=message):
        rank(**SEARCH, score=score)
