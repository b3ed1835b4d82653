"""The words that texts share, with each other and with a question."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions


class Words(NamedTuple):
    """Of each text's set of words, in lower case. In Chinese and Japanese each sign is a word."""

    sizes: Positions
    overlaps: Floats  # Below the diagonal, the Jaccard index of each two texts.
    matches: Mask  # For each text and each word of the question, whether it has the word.


def words_of(texts: Sequence[str], question: str = "") -> Words:
    joined = "\0".join([text.replace("\0", " ").lower() for text in (question, *texts)]) + " "
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    return Words(*_compare(*_split(codes), len(texts)))


@compiled
def _split(codes: Positions) -> tuple[Positions, Positions]:
    """A hash of each word, and the number of its text. The question's is -1."""
    hashes, texts = np.empty(len(codes), np.int64), np.empty(len(codes), np.int32)
    count, text, word = 0, -1, 0
    for code in codes:
        is_latin = 97 <= code <= 122 or 48 <= code <= 57
        if is_latin or 0xC0 <= code < 0x2000 or 0xAC00 <= code < 0xD7B0:  # The last are Korean.
            word = (word * 1_000_003 + code) & (2**42 - 1)
            continue
        if word:
            hashes[count], texts[count], word = word, text, 0
            count += 1
        if 0x3040 <= code < 0xA000:
            hashes[count], texts[count] = code, text
            count += 1
        text += code == 0
    return hashes[:count], texts[:count]


@compiled
def _compare(hashes: Positions, texts: Positions, count: int) -> tuple[Positions, Floats, Mask]:
    sizes, shared = np.zeros(count, np.int64), np.zeros((count, count))
    matches = np.zeros((count, (texts < 0).sum()), np.bool_)
    # A hash table holds each word's latest entry, and each entry leads to the one before.
    latest = np.full(2 * len(hashes) + 1, -1, np.int32)
    before = np.empty(len(hashes), np.int32)
    for entry, text in enumerate(texts):
        slot = hashes[entry] * 40_503 % len(latest)
        while latest[slot] >= 0 and hashes[latest[slot]] != hashes[entry]:
            slot = (slot + 1) % len(latest)
        other = latest[slot]
        if other >= 0 and texts[other] == text:
            continue
        before[entry], latest[slot] = other, entry
        if text >= 0:
            sizes[text] += 1
        while other >= 0:
            if texts[other] < 0:
                matches[text, other] = True
            else:
                shared[text, texts[other]] += 1
            other = before[other]
    for i in range(count):
        for j in range(i):
            shared[i, j] /= max(sizes[i] + sizes[j] - shared[i, j], 1)
    return sizes, shared, matches
