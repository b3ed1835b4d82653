"""The database itself as the graph of a ranking, read in one transaction."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from divgraph.base.batching import slices
from divgraph.core.arrays import Floats
from divgraph.core.similarity import Cosine, Links, SharedNeighbours, Similarity, TopicCloseness
from divgraph.errors import InputError
from divgraph.rank.options import LinkOptions, ProblemOptions
from divgraph.store import adjacency, candidates, indexes, nodes, relationships
from divgraph.store.candidates import Columns
from divgraph.store.names import require
from divgraph.store.ownership import LABELED_AS
from divgraph.store.query_text import check_spelling
from divgraph.store.relationships import WAYS, Direction, Ids, Pairs, Pattern
from divgraph.store.runner import Index, Runner
from divgraph.store.values import as_vector, brief_or_missing, is_missing

VECTORS_PER_BATCH = 200
MAX_VECTOR_VALUES = 1_000_000_000


class LiveGraph:
    """Names are checked only where the data gives no proof of them, which spares a round trip."""

    def __init__(self, runner: Runner, options: ProblemOptions) -> None:
        self._runner = runner
        self._source, self._filter, self._links = options.source, options.filter, options.links
        self._parameters = self._filter.parameters or {}
        # Only then is the column `group` of a query read.
        self._grouped = options.rules.max_per_group is not None and options.rules.group is None
        self._verdicts: set[bool] = set()  # Of each call of `admitted`, whether any node passed.

    def find(self, option: str, references: Iterable[Any] | None) -> Ids:
        label, key = self._filter.label, self._filter.key
        return np.array(nodes.find(self._runner, option, [*(references or ())], label, key), int)

    def scan(self) -> Columns:
        runner = self._runner
        if self._source.query is not None:
            return candidates.from_query(
                runner, self._source.query, self._parameters, self._grouped
            )
        label = str(self._filter.label)
        count = candidates.count_nodes(runner, label)
        if self._filter.where is None:
            candidates.check_candidate_count(count)
            if count > adjacency.FEW and self._filter.pool is None:
                for pattern in self._patterns:
                    adjacency.check_relationship_count(adjacency.count_from(runner, label, pattern))
        found = candidates.with_label(
            runner, label, self._source.score, self._filter.where, self._parameters
        )
        # Ties go to the earlier candidate, so their order must not be left to the planner.
        ids = np.array(found.ids, np.int64)
        if (np.diff(ids) > 0).all():
            return found._replace(ids=ids)
        order = np.argsort(ids)
        return Columns(ids[order], found.scores and [found.scores[each] for each in order.tolist()])

    def matches(self, count: int) -> Columns:
        if self._source.search is not None:
            return indexes.text_matches(self._runner, self._index, self._source.search, count)
        vector = list(self._source.vector or ())
        return indexes.vector_matches(self._runner, self._index, vector, count)

    def zero_based(self, scores: Floats) -> Floats:
        # A cosine index scores (1 + cos) / 2, by which an unrelated node is half as good as any.
        cosine = self._source.vector is not None and str(self._index.similarity).upper() == "COSINE"
        return np.maximum(2 * scores - 1, 0) if cosine else scores

    def admitted(self, ids: Ids) -> list[int]:
        label, where = self._filter.label, self._filter.where
        kept = candidates.admitted(self._runner, ids.tolist(), label, where, self._parameters)
        self._verdicts.add(bool(kept))
        return kept

    def check_filter(self) -> None:
        if self._filter.where is not None and self._verdicts == {False}:
            check_spelling(self._runner, self._filter.where)

    def count(self) -> int | None:
        label = self._filter.label
        return None if label is None else candidates.count_nodes(self._runner, label)

    def degrees(self, ids: Ids) -> Ids:
        return relationships.degrees(self._runner, self._walked, ids)

    def steps(self, ids: Ids, degrees: Ids) -> Pairs:
        return adjacency.neighbours_of(self._runner, self._walked, ids, degrees)

    def similarity(self, ids: Ids) -> Similarity | None:
        if self._links.relationship is not None:
            [pattern] = self._patterns
            links = adjacency.links_among(
                self._runner, pattern, ids, self._source.seeds is not None
            )
            return similarity_of(self._links, ids, self._proven(pattern, links))
        if self._links.through is not None:
            parts = [
                self._proven(pattern, adjacency.neighbours_of(self._runner, pattern, ids))
                for pattern in self._patterns
            ]
            return similarity_of(self._links, ids, Pairs.join(parts))
        if self._links.embedding is not None:
            return Cosine(self._vectors(ids, self._links.embedding))
        if self._links.topics is not None:
            from divgraph.store.topics.labels import topics_of

            found = topics_of(self._runner, self._links.topics, ids.tolist())
            return TopicCloseness.from_topics(len(ids), *found)
        return None

    def network(self, ids: Ids) -> tuple[Pairs, Pairs]:
        """For a snapshot: each relationship from start to end, and those that the similarity reads.

        They go by positions in `ids`. Other nodes that `through` reaches get the positions after.
        """
        runner = self._runner
        if self._links.relationship is not None:
            [pattern] = self._patterns
            links = self._proven(pattern, adjacency.all_links_among(runner, pattern, ids))
            return links, links
        ways: dict[str, set[Direction]] = {}
        for pattern in self._patterns:
            require(runner, "relationship type", *pattern.types)
            for name in pattern.types:
                ways.setdefault(name, set()).update(pattern.ways)
        read = {
            (name, way): adjacency.neighbours_of(
                runner, Pattern((name,), way).guarded_if_needed(runner), ids
            )
            for name in ways
            for way in WAYS
        }
        known = pd.Index(pd.unique(np.concatenate([ids, *(each.far for each in read.values())])))
        walked, compared = [], []
        for (name, way), found in read.items():
            pairs = found._replace(far=known.get_indexer(found.far).astype(np.int32))
            walked.append(pairs if way == "out" else pairs.keep(pairs.far >= len(ids)).reversed())
            compared += [pairs] if way in ways[name] else []
        return Pairs.join(walked), Pairs.join(compared)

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
        indexed = [] if self._source.vector is None else self._index.properties[:1]
        return indexed if self._links.embedding is None else [self._links.embedding, *indexed]

    @cached_property
    def _index(self) -> Index:
        kind = "VECTOR" if self._source.search is None else "FULLTEXT"
        return indexes.find_index(self._runner, str(self._source.index), kind)

    @cached_property
    def _patterns(self) -> list[Pattern]:
        """What the similarity reads: a pattern for each direction."""
        if (joining := self._links.relationship) is not None:
            # Both ends are candidates, so only a label from a topic model can be divgraph's own.
            return [Pattern(tuple(joining), "out", self._links.weight, LABELED_AS in joining)]
        types: dict[Direction, list[str]] = {}
        for direction, name in map(_way_and_type, self._links.through or ()):
            types.setdefault(direction, []).append(name)
        patterns = (Pattern(tuple(names), direction) for direction, names in types.items())
        return [pattern.guarded_if_needed(self._runner) for pattern in patterns]

    @cached_property
    def _walked(self) -> Pattern:
        similar = self._links.relationship or [
            _way_and_type(each)[1] for each in self._links.through or ()
        ]
        types = tuple(dict.fromkeys(self._source.walk or similar))
        if self._source.walk is not None:
            require(self._runner, "relationship type", *types)
        weight = self._links.weight if set(types) <= set(similar) else None
        direction: Direction = "out" if self._links.direction == "out" else "both"
        return Pattern(types, direction, weight).guarded_if_needed(self._runner)

    def _proven(self, pattern: Pattern, pairs: Pairs) -> Pairs:
        """The pairs, once the names that they do not prove have been checked."""
        runner = self._runner
        if len(pattern.types) > 1 or not len(pairs.near):
            require(runner, "relationship type", *pattern.types)
            require(runner, "property", pattern.weight)
            if self._links.relationship is not None and self._filter.label is not None:
                adjacency.check_joins(runner, self._filter.label, pattern.types)
        return pairs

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

        def fill(runner: Runner, rows: slice) -> None:
            batch = ids[rows].tolist()
            for place, value in enumerate(nodes.values_of(runner, batch, name)):
                vector = as_vector(value)
                if len(vector) == length and np.isfinite(vector).all():
                    vectors[rows.start + place] = vector
                elif node := nodes.describe(runner, batch[place]):
                    raise InputError(f"embedding: the {name} of {node} {_flaw(value, length)}.")

        self._runner.map(fill, slices(len(ids), VECTORS_PER_BATCH))
        return vectors


def similarity_of(links: LinkOptions, ids: Ids, pairs: Pairs) -> Similarity:
    """From pairs of positions in `ids` or, with `through`, of a position and a neighbour's id."""
    if links.relationship is not None:
        return Links.from_pairs(len(ids), *pairs)
    near, far, _ = pairs.keep(ids[pairs.near] != pairs.far)  # A node is not its own neighbour.
    return SharedNeighbours.from_pairs(len(ids), near, far)


def _way_and_type(name: str) -> tuple[Direction, str]:
    incoming, outgoing = name.startswith("<"), name.endswith(">")
    direction: Direction = "both" if incoming == outgoing else "in" if incoming else "out"
    return direction, name.removeprefix("<").removesuffix(">")


def _flaw(value: Any, length: int) -> str:
    vector = as_vector(value)
    if np.isfinite(vector).all():
        return f"has {len(vector)} values, where the first candidate's has {length}"
    if len(vector) == 1:
        return f"must be a list of finite numbers, but is {brief_or_missing(value)}"
    position = np.isfinite(vector).argmin()
    return f"has {vector[position]} at position {position}"
