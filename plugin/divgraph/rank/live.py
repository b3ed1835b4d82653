"""The database itself as the graph of a ranking, read in one transaction."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from divgraph.core.arrays import Floats
from divgraph.core.similarity import Cosine, Links, SharedNeighbours, Similarity, TopicCloseness
from divgraph.errors import InputError
from divgraph.rank.options import RankOptions
from divgraph.store import adjacency, candidates, indexes, nodes, relationships
from divgraph.store.candidates import Columns
from divgraph.store.names import require
from divgraph.store.relationships import Direction, Ids, Pairs, Pattern
from divgraph.store.runner import Index, Runner
from divgraph.store.values import as_vector, is_missing, spelled

VECTORS_PER_BATCH = 200
MAX_VECTOR_VALUES = 1_000_000_000


class LiveGraph:
    """Names are checked only where the data gives no proof of them, which spares a round trip."""

    def __init__(self, runner: Runner, options: RankOptions) -> None:
        self._runner = runner
        self._options = options
        self._parameters = options.parameters or {}

    def find(self, option: str, references: Iterable[Any] | None) -> Ids:
        label, key = self._options.label, self._options.key
        return np.array(nodes.resolve(self._runner, option, [*(references or ())], label, key), int)

    def scan(self) -> Columns:
        runner, options = self._runner, self._options
        if options.query is not None:
            grouped = options.max_per_group is not None and options.group is None
            return candidates.from_query(runner, options.query, self._parameters, grouped)
        label = str(options.label)
        count = candidates.count_nodes(runner, label)
        if options.where is None:
            candidates.check_size(count)
            if count > adjacency.FEW and options.pool is None:
                for pattern in self._patterns:
                    adjacency.check_size(adjacency.count_from(runner, label, pattern))
        return candidates.with_label(runner, label, options.score, options.where, self._parameters)

    def matches(self, count: int) -> Columns:
        if self._options.search is not None:
            return indexes.text_matches(self._runner, self._index, self._options.search, count)
        vector = list(self._options.vector or ())
        return indexes.vector_matches(self._runner, self._index, vector, count)

    def relevance(self, scores: Floats) -> Floats:
        # A cosine index scores (1 + cos) / 2, by which an unrelated node is half as good as any.
        cosine = (
            self._options.vector is not None and str(self._index.similarity).upper() == "COSINE"
        )
        return np.maximum(2 * scores - 1, 0) if cosine else scores

    def admitted(self, ids: Ids) -> list[int]:
        label, where = self._options.label, self._options.where
        return candidates.admitted(self._runner, ids.tolist(), label, where, self._parameters)

    def count(self) -> int | None:
        label = self._options.label
        return None if label is None else candidates.count_nodes(self._runner, label)

    def degrees(self, ids: Ids) -> Ids:
        return relationships.degrees(self._runner, self._walked, ids)

    def steps(self, ids: Ids, degrees: Ids, most: int) -> Pairs:
        return adjacency.steps_from(self._runner, self._walked, ids, degrees, most)

    def similarity(self, ids: Ids) -> Similarity | None:
        options = self._options
        if self._patterns:
            return similarity_of(options, len(ids), self.pairs(ids))
        if options.embedding is not None:
            return Cosine(self._vectors(ids, options.embedding))
        if options.topics is not None:
            from divgraph.store.topics import topics_of

            found = topics_of(self._runner, options.topics, ids.tolist())
            return TopicCloseness.from_topics(len(ids), *found)
        return None

    def pairs(self, ids: Ids) -> Pairs:
        """The links among the nodes or, with `through`, from them to their neighbours."""
        return self._neighbours(ids) if self._options.relationship is None else self._links(ids)

    def values(self, ids: Ids, name: str) -> list[Any]:
        values = nodes.values_of(self._runner, ids.tolist(), name)
        if all(map(is_missing, values)):
            require(self._runner, "property", name)
        return values

    def details(self, ids: Sequence[int], properties: bool) -> nodes.Details:
        return nodes.details_of(self._runner, ids, self.omitted if properties else None)

    def describe(self, id: int) -> str | None:
        return nodes.describe(self._runner, id)

    @property
    def omitted(self) -> list[str]:
        """The vector properties that the options name, which picks do not carry."""
        indexed = [] if self._options.vector is None else self._index.properties[:1]
        return indexed if self._options.embedding is None else [self._options.embedding, *indexed]

    @cached_property
    def _index(self) -> Index:
        kind = "VECTOR" if self._options.search is None else "FULLTEXT"
        return indexes.find_index(self._runner, str(self._options.index), kind)

    @cached_property
    def _patterns(self) -> list[Pattern]:
        """What the similarity reads: a pattern for each direction."""
        if self._options.relationship is not None:
            return [Pattern(tuple(self._options.relationship), "out", self._options.weight)]
        types: dict[Direction, list[str]] = {}
        for name in self._options.through or ():
            if name.startswith("<") == name.endswith(">"):
                types.setdefault("both", []).append(name.removeprefix("<").removesuffix(">"))
            elif name.startswith("<"):
                types.setdefault("in", []).append(name[1:])
            else:
                types.setdefault("out", []).append(name[:-1])
        return [Pattern(tuple(names), direction) for direction, names in types.items()]

    @cached_property
    def _walked(self) -> Pattern:
        options = self._options
        similar = tuple(name for pattern in self._patterns for name in pattern.types)
        types = tuple(options.walk or similar)
        if options.walk is not None:
            require(self._runner, "relationship type", *types)
        weight = options.weight if set(types) <= set(similar) else None
        return Pattern(types, "out" if options.direction == "out" else "both", weight)

    def _links(self, ids: Ids) -> Pairs:
        runner, options, [pattern] = self._runner, self._options, self._patterns
        links = adjacency.links_among(runner, pattern, ids, options.seeds is not None)
        if len(pattern.types) > 1 or not len(links.near):
            require(runner, "relationship type", *pattern.types)
            require(runner, "property", pattern.weight)
            if options.label is not None:
                adjacency.check_joins(runner, options.label, pattern.types)
        return links

    def _neighbours(self, ids: Ids) -> Pairs:
        parts = [adjacency.neighbours_of(self._runner, each, ids) for each in self._patterns]
        for pattern, part in zip(self._patterns, parts, strict=True):
            if len(pattern.types) > 1 or not len(part.near):
                require(self._runner, "relationship type", *pattern.types)
        return Pairs.join(parts)

    def _vectors(self, ids: Ids, name: str) -> Floats:
        # The first candidate that nobody has deleted meanwhile sets the length.
        values = ((id, self.values(np.array([id]), name)[0]) for id in map(int, ids))
        present = (each for id, each in values if not is_missing(each) or self.describe(id))
        length = len(as_vector(next(present, None)))
        if len(ids) * length > MAX_VECTOR_VALUES:
            raise InputError(
                f"embedding: {len(ids):,} vectors of {length:,} values are past the limit of "
                f"{MAX_VECTOR_VALUES:,} values. Narrow the candidates with where or pool."
            )
        vectors = np.zeros((len(ids), length))

        def fill(runner: Runner, start: int) -> None:
            batch = ids[start : start + VECTORS_PER_BATCH].tolist()
            for place, value in enumerate(nodes.values_of(runner, batch, name)):
                vector = as_vector(value)
                if len(vector) == length and np.isfinite(vector).all():
                    vectors[start + place] = vector
                elif node := nodes.describe(runner, batch[place]):
                    raise InputError(f"embedding: the {name} of {node} {_flaw(value, length)}.")

        self._runner.map(fill, range(0, len(ids), VECTORS_PER_BATCH))
        return vectors


def similarity_of(options: RankOptions, size: int, pairs: Pairs) -> Similarity:
    if options.relationship is None:
        return SharedNeighbours.from_pairs(size, pairs.near, pairs.far)
    return Links.from_pairs(size, *pairs)


def _flaw(value: Any, length: int) -> str:
    vector = as_vector(value)
    if np.isfinite(vector).all():
        return f"has {len(vector)} values, where the first candidate's has {length}"
    if len(vector) == 1:
        return f"must be a list of finite numbers, but is {spelled(value)}"
    position = np.isfinite(vector).argmin()
    return f"has {vector[position]} at position {position}"
