"""The problems that `evidence` picks from after a search: the hits, and the passages near them.

The links of the few best hits are read at once, so the work depends neither on the graph's size
nor on the picks. A list that uses up its problem goes on in one with more hits.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from divgraph.core import clues, fusion
from divgraph.core.arrays import Floats, best_first
from divgraph.core.repeats import originals
from divgraph.core.words import words_of
from divgraph.errors import InputError
from divgraph.rank.candidates import NO_CANDIDATES, Candidates, cosines, multiplied
from divgraph.rank.live import LiveGraph
from divgraph.rank.options import DEFAULT_POOL, RankOptions
from divgraph.rank.passages import PassageReader
from divgraph.rank.pools import WIDENING, IndexMatches
from divgraph.rank.problem import NodeProblem, problem_of
from divgraph.store.nodes import NO_NODE

HITS = fusion.RANK  # From each index.
LINKED = 10  # So many passages that no index returned may join them.
EXPANDED = 8  # The best so many hits have their links read.
HUB = 32  # An entity with more mentions would give each too little to matter.
MOST_HITS = 1_280  # All pairs of passages are compared.
MOST_WIDENING = 16


def problems(graph: LiveGraph, options: RankOptions) -> Iterator[NodeProblem]:
    """At least one problem. Each opens with the candidates of the one before."""
    pool = options.filter.pool
    if pool is not None and pool > MOST_HITS:
        raise InputError(f"For evidence, pool is at most {MOST_HITS:,}, not {pool:,}.")
    around = Surroundings(graph, options)
    depth = around.first_depth
    has_more = around.add_hits(depth)
    # Copies must not crowd out the other hits.
    while has_more and not pool and depth < MOST_HITS and around.distinct < HITS * 3 / 4:
        has_more = around.add_hits(depth := min(depth * WIDENING, MOST_HITS))
    around.add_linked(LINKED * (depth // around.first_depth))
    yield around.problem()
    while has_more and not pool and depth < MOST_HITS:
        has_more = around.add_hits(depth := min(depth * WIDENING, MOST_HITS))
        yield around.problem()


class Surroundings:
    """The passages that have been read so far, in a fixed order, and their scores."""

    _words: Floats

    def __init__(self, graph: LiveGraph, options: RankOptions) -> None:
        self._graph, self._options, self._search = graph, options, graph.search
        self._excluded = np.append(graph.find("exclude", options.filter.exclude), NO_NODE)
        # A factor can lift a hit from far down, so then as many are read as for a plain list.
        default = HITS if options.source.score is None else DEFAULT_POOL
        self.first_depth = options.filter.pool or default
        self._reader = PassageReader(graph, options)
        self._matches = {
            kind: IndexMatches(
                graph, options.filter, self._excluded, partial(self._reader.matches, kind)
            )
            for kind in self._search.by_kind()
        }
        self._hits = dict.fromkeys(self._matches, NO_CANDIDATES)
        self._ids: list[int] = []
        self._scores: dict[int, float] = {}  # As a problem has had them, so that pages agree.
        self._text_scores: dict[int, float] = {}  # Of more matches than the hits, if needed.
        self._bridges: list[clues.Bridge] = []

    @property
    def distinct(self) -> int:
        return len(set(self._originals.tolist()))

    @property
    def _is_linked(self) -> bool:
        return any(bridge.members for bridge in self._bridges)

    def add_hits(self, depth: int) -> bool:
        """Take the best `depth` of each index. Returns whether more could count."""
        self._hits = {
            kind: self._matches[kind].fill(hits, depth) for kind, hits in self._hits.items()
        }
        self._add([id for hits in self._hits.values() for id in hits.ids.tolist()])
        pool, least = self._options.filter.pool, self._options.filter.min_score
        if pool is not None and len(self._ids) > pool:
            self._ids = [self._ids[each] for each in np.sort(best_first(self._score, pool))]
            self._assess()
        # Further matches score less, unless a property multiplies their scores.
        is_spent = (
            least is not None
            and self._options.source.score is None
            and not (self._score[len(self._scores) :] >= least).any()
        )
        return not is_spent and any(len(hits) == depth for hits in self._hits.values())

    def add_linked(self, count: int) -> None:
        """Read the links of the best hits, and take the `count` passages that they support most."""
        relevance = self._meaning + self._words.sum(axis=1)
        least = self._options.filter.min_score
        best: dict[int, int] = {}  # For each original, the best of its copies.
        for position in best_first(relevance, len(relevance)).tolist():
            if len(best) < EXPANDED and (least is None or self._score[position] >= least):
                best.setdefault(self._originals.item(position), position)
        # Where few hits count, for a filter or for their copies, so do few of an entity's mentions.
        asked = max(each.asked for each in self._matches.values()) - len(self._excluded)
        widening = min(max(asked // self.first_depth, 1), MOST_WIDENING)
        hits = {self._ids[position]: relevance.item(position) ** 2 for position in best.values()}
        self._bridges, linked = self._reader.expand(
            hits, HUB * widening, self._excluded.tolist(), self._ids, count
        )
        if linked:
            self._add(linked)
        elif not self._is_linked and len(self._hits) > 1:
            # The list will be the plain one, so it needs the plain one's scores, not estimates.
            ids, scores, _ = self._reader.matches("FULLTEXT", max(DEFAULT_POOL, asked))
            self._text_scores = dict(zip(ids, scores or (), strict=True))
            self._assess()

    def problem(self) -> NodeProblem:
        for id, score in zip(self._ids, self._score.tolist(), strict=True):
            self._scores.setdefault(id, score)
        scores = np.array([self._scores[id] for id in self._ids])
        found = Candidates(np.array(self._ids, np.int64), scores)
        options = self._options
        nodes = problem_of(
            self._graph, found.at_least(options.filter.min_score), options, [options.selection]
        )
        ids = nodes.ids.tolist()
        # Seen nodes that are no candidates have no relevance, but they have words and copies.
        others = [id for id in ids[nodes.problem.candidates :] if id not in self._scores]
        if others:
            self._reader.read(others, ())
            self._assess(others)
        read = self._ids + others
        position_of = {id: position for position, id in enumerate(read)}
        rows = [position_of[id] for id in ids]
        original = {
            id: read[first] for id, first in zip(read, self._originals.tolist(), strict=True)
        }
        firsts = np.array([original[id] for id in ids], np.int64)
        links = clues.link_columns(clues.strengths(self._bridges, original), firsts)
        # Favouring new words can lose a hit, so without links the order is the plain one.
        words = self._words if self._is_linked else self._words.sum(axis=1, keepdims=True)
        known = clues.Clues(self._meaning[rows], words[rows], links)
        return nodes._replace(problem=replace(nodes.problem, clues=known, originals=firsts))

    def _add(self, ids: list[int]) -> None:
        known = set(self._ids)
        new = [id for id in dict.fromkeys(ids) if id not in known]
        self._reader.read(new, self._index_scores("VECTOR"))
        self._ids += [id for id in new if id in self._reader.passages]
        self._assess()

    def _assess(self, seen: list[int] | None = None) -> None:
        """Work out the copies, scores and relevance of the candidates, and of `seen` after them."""
        ids, count, search = [*self._ids, *(seen or ())], len(self._ids), self._search
        words = words_of([self._reader.text(id) for id in ids], search.text or "")
        self._originals = originals(words, self._reader.vectors_among(ids))
        self._meaning, self._words = np.zeros(len(ids)), np.zeros((len(ids), 1))
        if search.text is not None:
            given = self._index_scores("FULLTEXT")
            # If the index has no more matches, the others have none of the words.
            ceiling = (
                min(given.values()) if self._matches["FULLTEXT"].may_have_more(len(given)) else 0
            )
            if self._text_scores:
                given, ceiling = self._text_scores | given, 0
            scores = np.array([given.get(id, np.nan) for id in ids])
            self._words = clues.word_scores(words.matches, scores, count, ceiling)
            self._score = np.where(np.isnan(scores), self._words.sum(axis=1), scores)[:count]
            self._words /= self._score.max(initial=0) or 1
        if search.vector is not None:
            given = self._index_scores("VECTOR")
            scores = np.array([given.get(id) or self._reader.vector_score(id) for id in self._ids])
            is_first = self._originals[:count] == np.arange(count)
            self._meaning[:count] = fusion.spread_shares(
                cosines(scores) if search.is_cosine else scores, is_first
            )
            is_hybrid = search.text is not None
            self._score = (
                (self._meaning + self._words.sum(axis=1))[:count] / 2 if is_hybrid else scores
            )
        if self._options.source.score is not None:
            self._multiply()
        best = (self._meaning + self._words.sum(axis=1))[:count].max(initial=0) or 1
        self._meaning /= best
        self._words /= best

    def _multiply(self) -> None:
        """Multiply the scores and the relevance by the property `score`."""
        ids, source = np.array(self._ids, np.int64), self._options.source

        def times_property(scores: Floats) -> Floats:
            found = multiplied(self._graph, source, Candidates(ids, scores))
            products = np.zeros(len(ids))  # A node that has been deleted meanwhile is missing.
            products[np.isin(ids, found.ids)] = found.scores
            return products

        self._score = times_property(self._score)
        factors = fusion.shares(np.maximum(times_property(np.ones(len(ids))), 0))
        self._meaning[: len(ids)] *= factors
        self._words[: len(ids)] *= factors[:, None]

    def _index_scores(self, kind: str) -> dict[int, float]:
        hits = self._hits.get(kind, NO_CANDIDATES)
        assert hits.scores is not None
        return dict(zip(hits.ids.tolist(), hits.scores.tolist(), strict=True))
