"""A ranking from start to end: pose the problem from a graph, choose, and name the picks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from divgraph.core.arrays import Floats
from divgraph.core.selection import Problem, Selection
from divgraph.core.similarity.cosine import check_linkable
from divgraph.core.walks import pagerank
from divgraph.errors import InputError
from divgraph.rank.candidates import Candidates
from divgraph.rank.graph import Graph
from divgraph.rank.live import LiveGraph
from divgraph.rank.options import RankOptions
from divgraph.rank.owner import owner_of
from divgraph.rank.pools import pools
from divgraph.results.ranking import Pick, Ranking
from divgraph.store import rankings
from divgraph.store.nodes import NO_NODE
from divgraph.store.ownership import RANKING
from divgraph.store.relationships import Ids
from divgraph.store.runner import Database, Runner


class Posed(NamedTuple):
    """A problem for the core, and the graph's id and given score for each of its positions."""

    problem: Problem
    ids: Ids
    scores: Floats | None

    def with_similarity(self, graph: Graph) -> "Posed":
        return self._replace(problem=replace(self.problem, similarity=graph.similarity(self.ids)))


def rank(database: Database, options: RankOptions, properties: bool = True) -> Ranking:
    work = partial(rank_in, options=options, properties=properties)
    return database.read(work) if options.write is None else database.write(work, RANKING)


def rank_in(runner: Runner, options: RankOptions, properties: bool = True) -> Ranking:
    """Rank and, given `write`, store. One transaction keeps a node from being swapped between."""
    graph = LiveGraph(runner, options)
    owner = owner_of(runner, options)
    ranking = answer(graph, options, properties)
    if options.write is not None:
        rankings.write(runner, options.write, ranking, owner, options.stored(), graph.omitted)
    return ranking


def answer(graph: Graph, options: RankOptions, properties: bool) -> Ranking:
    """Pick from one pool after another until the list is full."""
    selection, posed = Selection(options), None
    for pool in pools(graph, options):
        larger = pose(graph, options, pool)
        # The similarity costs the most, so it is not read where the caps leave nothing to pick.
        if posed is None or selection.could_grow_in(larger.problem):
            posed = larger.with_similarity(graph)
            selection.pick_from(posed.problem)
        if selection.is_full:
            break
    assert posed is not None
    return _with_nodes(graph, posed, selection.ranking(), options.explain, properties)


def pose(graph: Graph, options: RankOptions, candidates: Candidates) -> Posed:
    """The problem, but for its similarity."""
    if not len(candidates):
        graph.check_filter()
    options.check_direction(options.seeds is not None or candidates.scores is None)
    if candidates.scores is None and len(candidates):
        candidates = _pooled_by_pagerank(graph, options, candidates)
    options.check_length(len(candidates))
    ids, seen = candidates.ids, []
    if options.seen:
        # Seen nodes that are no candidates get the positions after them.
        seen_ids = graph.find("seen", options.seen)
        positions, ids = pd.factorize(np.concatenate([ids, seen_ids[seen_ids != NO_NODE]]))
        seen = positions[len(candidates) :].tolist()
    problem = Problem(
        len(candidates),
        None if candidates.scores is None else graph.relevance(candidates.scores),
        None,
        seen,
        _groups(graph, options, candidates, ids),
        lambda position: graph.describe(int(ids[position])) or "a deleted node",
    )
    return Posed(problem, ids, candidates.scores)


def _with_nodes(
    graph: Graph, posed: Posed, chosen: Ranking, explain: bool, properties: bool
) -> Ranking:
    """Give each pick its node. One that has just been deleted leaves a gap."""
    ids = posed.ids[chosen.indices].tolist()
    details = graph.details(ids, properties) if ids else {}
    covered = [posed.ids[list(pick.covered or ())].tolist() for pick in chosen if explain]
    named = graph.details([id for each in covered for id in each], False) if covered else {}

    def of_node(number: int, pick: Pick) -> Pick:
        element_id, values = details[ids[number]]
        names = pick.covered and tuple(named[id][0] for id in covered[number] if id in named)
        score = pick.score if posed.scores is None else posed.scores.item(pick.index or 0)
        return Pick(pick.rank, score, pick.gain, pick.covers, names, None, element_id, values)

    picks = (of_node(number, pick) for number, pick in enumerate(chosen) if ids[number] in details)
    return Ranking(tuple(picks), chosen.metrics)


def _pooled_by_pagerank(graph: Graph, options: RankOptions, candidates: Candidates) -> Candidates:
    if not options.has_similarity:
        raise InputError(
            "The candidates have no scores. Give score, or a similarity to run PageRank on: "
            "relationship, through, embedding or topics."
        )
    if options.embedding is not None:
        check_linkable(len(candidates))  # Before the vectors are read.
    if options.pool is None or options.pool >= len(candidates):
        return candidates
    similarity = graph.similarity(candidates.ids)
    assert similarity is not None
    scores = pagerank(similarity, direction=options.direction or "both")
    return replace(candidates, scores=scores).best(options.pool)


def _groups(
    graph: Graph, options: RankOptions, candidates: Candidates, ids: Ids
) -> Sequence[Any] | None:
    if options.group is not None:
        return graph.values(ids, options.group)
    if options.max_per_group is not None and candidates.groups is None and len(candidates):
        raise InputError("max_per_group needs group, or candidates that bring their own.")
    return candidates.groups
