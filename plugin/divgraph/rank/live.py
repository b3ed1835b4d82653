"""The database itself as the graph of a ranking, read in one transaction."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from divgraph.core.arrays import Positions
from divgraph.rank.options import ProblemOptions
from divgraph.rank.search import Search
from divgraph.rank.similarity import Similarities, SimilarityReader, way_and_type
from divgraph.store import adjacency, candidates, indexes, nodes, relationships
from divgraph.store.candidates import Columns
from divgraph.store.names import require
from divgraph.store.query_text import check_spelling
from divgraph.store.relationships import Direction, Ids, Pairs, Pattern
from divgraph.store.runner import Runner


class LiveGraph:
    def __init__(self, runner: Runner, options: ProblemOptions) -> None:
        self.runner = runner
        self._source, self._filter, self._links = options.source, options.filter, options.links
        self._parameters = self._filter.parameters or {}
        # Only then is the column `group` of a query read.
        self._grouped = options.rules.max_per_group is not None and options.rules.group is None
        self._verdicts: set[bool] = set()  # Of each call of `admitted`, whether any node passed.
        self._matched = 0  # The most matches that the index has been asked for.
        self.known_details: nodes.Details = {}  # What has been read already, by the way.
        self.search = Search(runner, self._source)
        self.reader = SimilarityReader(runner, self._links, self._filter.label)

    def find(self, option: str, references: Iterable[Any] | None) -> Ids:
        label, key = self._filter.label, self._filter.key
        return np.array(nodes.find(self.runner, option, [*(references or ())], label, key), int)

    def scan(self) -> Columns:
        runner = self.runner
        if self._source.query is not None:
            return candidates.from_query(
                runner, self._source.query, self._parameters, self._grouped
            )
        label = str(self._filter.label)
        count = candidates.count_nodes(runner, label)
        if self._filter.where is None:
            candidates.check_candidate_count(count)
            if count > adjacency.FEW and self._filter.pool is None:
                self.reader.check_size(label)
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
        self._matched = count
        return self.search.matches(count)

    def words(self, ids: Ids) -> Positions | None:
        text, index = self.search.text, self.search.text_index
        # A hybrid search also wants the hits that say the same in other words.
        if not text or index is None or self.search.vector is not None:
            return None
        found = indexes.matches_by_word(self.runner, index, text, self._matched)
        if not found:
            return None
        return np.array(sum(np.isin(ids, each) << bit for bit, each in enumerate(found)))

    def scores_by_cosine(self) -> bool:
        return self.search.text is None and self.search.is_cosine

    def admitted(self, ids: Ids) -> list[int]:
        label, where = self._filter.label, self._filter.where
        if where is None and self._source.index and self.search.labels == (label,):
            return list(ids.tolist())
        kept = candidates.admitted(self.runner, ids.tolist(), label, where, self._parameters)
        self._verdicts.add(bool(kept))
        return kept

    def check_filter(self) -> None:
        if self._filter.where is not None and self._verdicts == {False}:
            check_spelling(self.runner, self._filter.where)

    def count(self) -> int | None:
        label = self._filter.label
        return None if label is None else candidates.count_nodes(self.runner, label)

    def degrees(self, ids: Ids) -> Ids:
        return relationships.degrees(self.runner, self._walked, ids)

    def steps(self, ids: Ids, degrees: Ids) -> Pairs:
        return adjacency.neighbours_of(self.runner, self._walked, ids, degrees)

    def similarities(self, ids: Ids) -> Similarities:
        return self.reader.read(ids, expect_hubs=self._source.seeds is not None)

    def values(self, ids: Ids, name: str) -> list[Any]:
        return nodes.checked_values(self.runner, ids.tolist(), name)

    def details(self, ids: Sequence[int], properties: Sequence[str] | None) -> nodes.Details:
        if properties is None and all(id in self.known_details for id in ids):
            return {id: self.known_details[id] for id in ids}
        details = nodes.details_of(self.runner, ids, properties, self.omitted)
        carried = {name for _, values in details.values() for name in values}
        require(self.runner, "property", *(set(properties or ()) - carried))
        return details

    def describe(self, id: int) -> str | None:
        return nodes.describe(self.runner, id)

    @property
    def omitted(self) -> list[str]:
        """The vector properties that the options name, which picks do not carry."""
        index = self.search.vector_index
        indexed = [] if index is None else index.properties[:1]
        return indexed if self._links.embedding is None else [self._links.embedding, *indexed]

    @cached_property
    def _walked(self) -> Pattern:
        links, walk = self._links, self._source.walk
        joining = links.relationship or ()
        through = [way_and_type(each)[1] for each in links.through or ()]
        types = tuple(dict.fromkeys(walk or (*joining, *through)))
        if walk is not None:
            require(self.runner, "relationship type", *types)
        is_weighted = set(walk) <= set(joining) if walk else not through
        direction: Direction = "out" if links.direction == "out" else "both"
        pattern = Pattern(types, direction, links.weight if is_weighted else None)
        return pattern.guarded_if_needed(self.runner)
