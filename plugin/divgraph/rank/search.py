"""The matches of `search`, of `vector`, or of both with their scores fused."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from divgraph.core.fusion import fused
from divgraph.rank.candidates import Candidates, cosines
from divgraph.rank.embedder import index_kinds, question_vector
from divgraph.rank.options import SourceOptions
from divgraph.store import indexes
from divgraph.store.candidates import Columns
from divgraph.store.runner import Index, Runner


class Search:
    def __init__(self, runner: Runner, source: SourceOptions) -> None:
        self._runner, self._source = runner, source

    @property
    def text(self) -> str | None:
        return self._source.search if self.text_index else None

    @cached_property
    def vector(self) -> list[float] | None:
        index = self.vector_index
        return None if index is None else question_vector(self._runner, index, self._source)

    @property
    def text_index(self) -> Index | None:
        return self._indexes.get("FULLTEXT")

    @property
    def vector_index(self) -> Index | None:
        return self._indexes.get("VECTOR")

    @property
    def labels(self) -> tuple[str, ...]:
        """Each hit has one of these."""
        indexes = self._indexes.values()
        return tuple(dict.fromkeys(label for index in indexes for label in index.labels or ()))

    @property
    def properties(self) -> tuple[str, ...]:
        """And one of these."""
        return tuple(name for index in self._indexes.values() for name in index.properties)

    @property
    def is_cosine(self) -> bool:
        """Whether there is a vector index that scores (1 + cos) / 2."""
        index = self.vector_index
        return index is not None and str(index.similarity).upper() == "COSINE"

    def matches(self, count: int) -> Columns:
        """The best `count` of the only index. Fewer means that there are no more."""
        return self._by_text(count) if self.vector is None else self._by_vector(count)

    def by_kind(self) -> dict[str, Callable[[int], Columns]]:
        """For each index that is searched, what reads its own best matches."""
        readers = {"FULLTEXT": self._by_text, "VECTOR": self._by_vector}
        return {kind: readers[kind] for kind in self._indexes}

    def _by_text(self, count: int) -> Columns:
        return indexes.text_matches(self._runner, self._indexes["FULLTEXT"], self.text or "", count)

    def _by_vector(self, count: int) -> Columns:
        index = self._indexes["VECTOR"]
        return indexes.vector_matches(self._runner, index, self.vector or [], count)

    def fuse(self, by_text: Candidates, by_vector: Candidates) -> Candidates:
        """Both kinds of hit, best first. Vector scores are exact; words not found count 0."""
        ids = np.union1d(by_text.ids, by_vector.ids)
        words, vectors = (
            pd.Series(each.scores, each.ids).reindex(ids).to_numpy(copy=True)
            for each in (by_text, by_vector)
        )
        missing = np.isnan(vectors)
        vectors[missing] = indexes.vector_scores(
            self._runner, self._indexes["VECTOR"], self.vector or [], ids[missing].tolist()
        )
        scores = fused(np.nan_to_num(words), cosines(vectors) if self.is_cosine else vectors)
        return Candidates(ids, scores).at(np.lexsort((ids, -scores)))

    @cached_property
    def _indexes(self) -> dict[str, Index]:
        if (names := self._source.index) is None:
            return {}
        existing = self._runner.indexes(names)
        if len(existing) < len(names):  # The error suggests a name.
            existing = self._runner.indexes()
        return indexes.find_indexes(existing, names, index_kinds(self._source, existing))
