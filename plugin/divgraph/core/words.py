"""The words that texts share, with each other and with a question."""

from collections.abc import Sequence

import numpy as np

from divgraph.base.jit import compiled
from divgraph.core.arrays import Floats, Mask, Positions


class Words:
    """The set of words of each text, in lower case. In Chinese and Japanese each sign is a word."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._count = len(texts)
        joined = "\0".join(text.replace("\0", " ") for text in texts).lower() + " "
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        # A word's hash above the number of its text, so that sorting brings its texts together.
        entries = np.sort(_entries(codes))
        entries = entries[np.diff(entries, prepend=-1) > 0]
        self._words, self._texts = entries >> _TEXT_BITS, entries & (MAX_TEXTS - 1)
        self.sizes = np.bincount(self._texts, minlength=self._count)

    def matches(self, question: str) -> Mask:
        """For each text and each word of the question, whether it has the word."""
        asked = Words([question])._words
        found = np.zeros((self._count, len(asked)), np.bool_)
        if len(asked):
            places = np.searchsorted(asked, self._words).clip(max=len(asked) - 1)
            is_asked = asked[places] == self._words
            found[self._texts[is_asked], places[is_asked]] = True
        return found

    def overlaps(self) -> Floats:
        """Below the diagonal, the Jaccard index of each two texts' words."""
        shared = _shared(self._words, self._texts, self._count)
        overlaps: Floats = shared / np.maximum(self.sizes[:, None] + self.sizes - shared, 1)
        return overlaps


_TEXT_BITS = 20
MAX_TEXTS = 1 << _TEXT_BITS


@compiled
def _entries(codes: Positions) -> Positions:
    entries, count, text, word = np.empty(len(codes), np.int64), 0, 0, 0
    for code in codes:
        is_letter = 97 <= code <= 122 or 48 <= code <= 57 or 0xC0 <= code < 0x2000
        is_letter = is_letter or 0xAC00 <= code < 0xD7B0  # Korean has spaces.
        is_sign = 0x3040 <= code < 0xA000
        if word and not is_letter:
            entries[count], word = word << _TEXT_BITS | text, 0
            count += 1
        if is_letter:
            word = (word * 1_000_003 + code) & ((1 << 42) - 1)
        elif is_sign:
            word = code
            entries[count], word = word << _TEXT_BITS | text, 0
            count += 1
        text += code == 0
    return entries[:count]


@compiled
def _shared(words: Positions, texts: Positions, count: int) -> Positions:
    shared, first = np.zeros((count, count), np.int32), 0
    for entry in range(len(words)):
        if words[entry] != words[first]:
            first = entry
        for earlier in range(first, entry):
            shared[texts[entry], texts[earlier]] += 1
    return shared
