"""Texts or vectors as rows of length 1. A missing one, or one with no known word, is all zeros."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, repeat
from typing import Any, Self

import numpy as np
from scipy import sparse

from divgraph.errors import InputError
from divgraph.store.values import as_numbers, as_vector, brief_or_missing, is_missing
from divgraph.taxem.projection import Floats, Matrix

# Names the value at a position, for messages.
Describe = Callable[[int], str]

# Scripts that are written without spaces: Thai, Lao, kana and Han. Each sign counts as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
# Listed by what it is not, since \w would cut words at their combining marks.
_SEPARATORS = r"\x00-/:-@\[-`{-\xbf\u060c\u061f\u0964\u2000-\u303f"
_WORD = re.compile(f"[^{_SEPARATORS}{_UNSPACED}]+|[{_UNSPACED}]")


@dataclass(frozen=True)
class Words:
    """Tf-idf, with the logarithm of each count."""

    vocabulary: list[str]
    idf: Floats

    @classmethod
    def fit(cls, texts: Sequence[Any], describe: Describe, max_words: int) -> tuple[Self, Matrix]:
        """Keep the `max_words` words that are in the most texts. Returns the texts' rows too."""
        column_of: dict[str, int] = defaultdict(count().__next__)
        counts = _counts(texts, describe, lambda words: map(column_of.__getitem__, words))
        words = np.array(list(column_of), object)
        counts.resize(len(texts), len(words))
        frequencies = np.bincount(counts.indices, minlength=len(words))
        kept = np.lexsort((words, -frequencies))[:max_words]
        idf = 1 + np.log((1 + len(texts)) / (1 + frequencies[kept]))  # As scikit-learn smooths it.
        fitted = cls(words[kept].tolist(), idf.astype(np.float32))
        return fitted, fitted._weighted(counts[:, kept].sorted_indices())

    def encode(self, texts: Sequence[Any], describe: Describe) -> Matrix:
        unknown = len(self.vocabulary)
        counts = _counts(
            texts, describe, lambda words: map(self._column_of.get, words, repeat(unknown))
        )
        counts.resize(len(texts), unknown)  # Drops the last column, that of the unknown words.
        return self._weighted(counts)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return dict(zip(self.vocabulary, count(), strict=False))

    def _weighted(self, counts: Matrix) -> Matrix:
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return unit_rows(counts)


@dataclass(frozen=True)
class Vectors:
    length: int

    @classmethod
    def fit(cls, vectors: Sequence[Any], describe: Describe) -> tuple[Self, Matrix]:
        lengths = [len(as_vector(each)) for each in vectors if not is_missing(each)]
        fitted = cls(int(np.bincount(lengths or [0]).argmax()))
        return fitted, fitted.encode(vectors, describe)

    def encode(self, vectors: Sequence[Any], describe: Describe) -> Matrix:
        rows = np.zeros((len(vectors), self.length), np.float32)
        for position, value in enumerate(vectors):
            if is_missing(value):
                continue
            vector = as_numbers(value) if isinstance(value, list) else as_vector(value)
            if not np.isfinite(vector).all():
                raise InputError(
                    f"{describe(position)} must be a list of finite numbers, "
                    f"not {brief_or_missing(value)}."
                )
            if len(vector) != self.length:
                raise InputError(
                    f"{describe(position)} has {len(vector):,} numbers, "
                    f"but the model's vectors have {self.length:,}."
                )
            rows[position] = vector / (np.linalg.norm(vector) or 1)
        return rows


Encoder = Words | Vectors


def row_lengths(rows: Matrix) -> Floats:
    lengths: Floats = np.sqrt((rows * rows).sum(axis=1))
    return lengths


def unit_rows(rows: Matrix) -> Matrix:
    lengths = row_lengths(rows)
    scaled = sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ rows
    return scaled.astype(np.float32, copy=False)


def _counts(
    texts: Sequence[Any], describe: Describe, columns_of: Callable[[list[str]], Iterable[int]]
) -> Matrix:
    """Texts by columns: how often each word occurs. `columns_of` numbers a text's words."""
    ends = [0]

    def columns(position: int, text: Any) -> Iterable[int]:
        if not (isinstance(text, str) or is_missing(text)):
            raise InputError(
                f"{describe(position)} must be a string, not {brief_or_missing(text)}."
            )
        words = _WORD.findall(unicodedata.normalize("NFKC", text or "").casefold())
        ends.append(ends[-1] + len(words))
        return columns_of(words)

    found = np.fromiter(chain.from_iterable(map(columns, count(), texts)), np.int32)
    starts = np.array(ends, sparse.get_index_dtype(maxval=len(found)))
    shape = len(texts), found.max(initial=0) + 1
    counts = sparse.csr_array((np.ones(len(found), np.float32), found, starts), shape=shape)
    counts.sum_duplicates()
    return counts
