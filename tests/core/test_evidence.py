"""The parts of `evidence`, each against a slow and obvious version."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from divgraph.core.clues import Bridge, Clues, strengths, word_scores
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.repeats import originals
from divgraph.core.selection import choose
from divgraph.core.similarity import SharedNeighbours
from divgraph.core.words import words_of
from tests.core.samples import randoms

EVIDENCE = SelectOptions.of({"method": "evidence", "k": 99, "explain": True})
texts = st.text("abAé1 ,.\0猫犬", max_size=20)


@given(st.lists(texts, max_size=6), texts)
def test_words_are_compared_as_sets(passages, question):
    asked, *sets = (
        set(re.findall("[abé1]+|[猫犬]", each.lower())) for each in (question, *passages)
    )
    words = words_of(passages, question)
    assert words.sizes.tolist() == [len(each) for each in sets]
    assert words.matches.sum(axis=1).tolist() == [len(each & asked) for each in sets]
    for i, one in enumerate(sets):
        for j, other in enumerate(sets[:i]):
            assert words.overlaps[i, j] == len(one & other) / max(len(one | other), 1)


@given(randoms)
def test_each_pick_has_the_best_gain_by_the_formula(random):
    meaning, words = random.random(12) / 2, random.random((12, 5)) * (random.random((12, 5)) < 0.4)
    links = {at: random.random(12) * (random.random(12) < 0.3) for at in range(6)}
    firsts, relevance = random.integers(9, size=12), meaning + words.sum(axis=1)
    clues = Clues(meaning, words, links)
    shown = [0]

    def support(i):
        return max((relevance[p] ** 2 * links[p][i], p) for p in shown if p in links)

    def gain(i):
        halvings = [sum(words[p, w] > 0 for p in shown) for w in range(4)] + [0]
        return meaning[i] + (words[i] * 0.5 ** np.array(halvings)).sum() + support(i)[0]

    ranking = choose(Problem(12, relevance, None, [0], clues=clues, originals=firsts), EVIDENCE)
    for pick in ranking:
        best = max((i for i in range(12) if firsts[i] not in firsts[shown]), key=gain)
        assert (pick.index, pick.gain) == (best, pytest.approx(gain(best)))
        assert pick.via == (support(best)[1] if support(best)[0] else None)
        shown.append(best)
    assert sorted(firsts[shown]) == sorted(set(firsts))
    assert f"{12 - len(shown)} repeated" in ranking.metrics.short


def test_among_given_candidates_a_rare_neighbour_counts_more():
    members, entities = np.array([0, 3, 0, 1, 2]), np.array([7, 7, 8, 8, 8])
    similarity = SharedNeighbours.from_pairs(5, members, entities)
    ranking = choose(Problem(5, np.array([1, 0.3, 0.2, 0.1, 0.6]), similarity), EVIDENCE)
    assert ranking.indices == [0, 3, 1, 2, 4]
    assert [pick.gain for pick in ranking] == pytest.approx([1, 1.1, 0.8, 0.7, 0.6])


def test_copies_do_not_dilute_an_entity():
    def links(members, original):
        return strengths([Bridge(0, [(each, 1) for each in members])], original)[0]

    assert links([10, 20], {0: 0, 10: 10, 20: 20}) == {10: 0.5, 20: 0.5}
    tripled = {each + copy: each for each in (0, 10, 20) for copy in range(3)}
    assert links([*tripled], tripled) == {10: 0.5, 20: 0.5}
    assert links([*tripled, 30, 31, 32], tripled)[10] == pytest.approx(1 / 3)  # These are unread.


def test_a_missing_text_score_is_estimated_from_the_words():
    matches = np.array([[1, 1], [1, 0], [0, 0], [1, 0], [1, 1]], bool)
    parts = word_scores(matches, np.array([4, 1, 2, np.nan, np.nan]), 5, ceiling=1.5)
    assert parts.sum(axis=1)[[0, 1, 2, 4]] == pytest.approx([4, 1, 2, 1.5])
    assert 0 < parts[3].sum() < 1.5
    assert parts[0, 1] > parts[0, 0]


def test_vectors_tell_a_copy_from_another_filling_of_a_template():
    river = "The {} is a short river in the north of New Hampshire, and flows into a lake."
    words = words_of([river.format("Mohawk"), "Other words here", *map(river.format, "AB"), "", ""])
    vectors = np.array([[1, 0], [1, 0], [1, 0.1], [1, 1], [0, 1], [0, 2.0]])
    assert originals(words, vectors.__getitem__).tolist() == [0, 1, 0, 3, 4, 4]
    assert originals(words, None).tolist() == [0, 1, 0, 0, 4, 5]
