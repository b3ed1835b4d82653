import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from divgraph.topics.encoders import Words

texts = st.lists(st.text("abAB .,-", max_size=20), min_size=1, max_size=8)


@given(texts, texts, st.integers(1, 50))
def test_words_agree_with_scikit_learn(training, others, most):
    training = ["a", *training]
    words, rows = Words.fit(training, str, most)
    peer = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True, vocabulary=words.vocabulary)
    np.testing.assert_allclose(rows.toarray(), peer.fit_transform(training).toarray(), atol=1e-6)
    np.testing.assert_allclose(
        words.encode(others, str).toarray(), peer.transform(others).toarray(), atol=1e-6
    )


def test_the_commonest_words_are_kept():
    assert Words.fit(["b c c c", "a b", "a b d"], str, 2)[0].vocabulary == ["b", "a"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hepatitis B—“acute”, TCP/IP", "acute b hepatitis ip tcp"),
        ("Caf\u00e9 cafe\u0301 STRASSE Straße ﬁn", "café fin strasse"),
        ("हिन्दी भाषा।", "भाषा हिन्दी"),
        ("机器学习abc。", "abc 习 器 学 机"),
    ],
)
def test_words_of_other_scripts_and_spellings(text, words):
    assert sorted(Words.fit([text], str, 99)[0].vocabulary) == words.split()
