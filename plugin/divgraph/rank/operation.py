"""A ranking from start to end: pose the problem from a graph, choose, and name the picks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from divgraph.core.arrays import Floats
from divgraph.core.ranking import Pick, Ranking
from divgraph.core.selection import Problem, choose
from divgraph.core.similarity.cosine import check_linkable
from divgraph.core.walks import pagerank
from divgraph.errors import InputError
from divgraph.rank.candidates import Candidates, gather
from divgraph.rank.graph import Graph
from divgraph.rank.live import LiveGraph
from divgraph.rank.options import RankOptions
from divgraph.store import rankings
from divgraph.store.ownership import RANKING
from divgraph.store.relationships import Ids
from divgraph.store.runner import Database, Runner


class Posed(NamedTuple):
    """A problem for the core, and the graph's id and given score for each of its positions."""

    problem: Problem
    ids: Ids
    scores: Floats | None


def rank(database: Database, options: RankOptions, properties: bool = True) -> Ranking:
    work = partial(rank_in, options=options, properties=properties)
    return database.read(work) if options.write is None else database.write(work, RANKING)


def rank_in(runner: Runner, options: RankOptions, properties: bool = True) -> Ranking:
    """Rank and, given `write`, store. One transaction keeps a node from being swapped between."""
    graph = LiveGraph(runner, options)
    owner = owner_of(graph, options)
    ranking = answer(graph, pose(graph, options), options, properties)
    if options.write is not None:
        rankings.write(runner, options.write, ranking, owner, options.stored(), graph.omitted)
    return ranking


def owner_of(graph: Graph, options: RankOptions) -> str | None:
    if options.owner is None:
        return None
    for element_id, _ in graph.details(
        graph.find("owner", [options.owner]).tolist(), False
    ).values():
        return element_id
    raise InputError("owner: the node has been deleted.")


def pose(graph: Graph, options: RankOptions) -> Posed:
    candidates = gather(graph, options)
    options.check_direction(options.seeds is not None or candidates.scores is None)
    if candidates.scores is None and len(candidates):
        candidates = _pooled_by_pagerank(graph, options, candidates)
    options.check_length(len(candidates))
    ids, seen = candidates.ids, []
    if options.seen:
        # Seen nodes that are no candidates get the positions after them.
        positions, ids = pd.factorize(np.concatenate([ids, graph.find("seen", options.seen)]))
        seen = positions[len(candidates) :].tolist()
    problem = Problem(
        len(candidates),
        None if candidates.scores is None else graph.relevance(candidates.scores),
        graph.similarity(ids),
        seen,
        _groups(graph, options, candidates, ids),
        lambda position: graph.describe(int(ids[position])) or "a deleted node",
    )
    return Posed(problem, ids, candidates.scores)


def answer(graph: Graph, posed: Posed, options: RankOptions, properties: bool) -> Ranking:
    """Choose, and give each pick its node. One that has just been deleted leaves a gap."""
    chosen = choose(posed.problem, options)
    ids = posed.ids[chosen.indices].tolist()
    details = graph.details(ids, properties) if ids else {}
    covered = [posed.ids[list(pick.covered or ())].tolist() for pick in chosen if options.explain]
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
