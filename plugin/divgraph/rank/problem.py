"""From a pool of candidates to a problem for the core, whose positions stand for nodes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from divgraph.core.arrays import Floats
from divgraph.core.options import SelectOptions, check_direction
from divgraph.core.problem import Problem
from divgraph.core.similarity.cosine import check_linkable
from divgraph.core.walks import pagerank
from divgraph.errors import InputError
from divgraph.rank.candidates import Candidates, cosines
from divgraph.rank.graph import Graph
from divgraph.rank.options import FilterOptions, LinkOptions, ProblemOptions, RuleOptions
from divgraph.store.nodes import NO_NODE
from divgraph.store.relationships import Ids


class NodeProblem(NamedTuple):
    """A problem, with the graph's id and the score as given for each of its positions."""

    problem: Problem
    ids: Ids
    scores: Floats | None
    via: Callable[[Ids], Ids] | None

    def with_similarity(self, graph: Graph) -> "NodeProblem":
        similarity, blend = graph.similarities(self.ids)
        # Without a similarity the list is the plain top k, whatever words its picks have.
        words = cache(lambda: graph.words(self.ids)) if similarity else None
        problem = replace(self.problem, similarity=similarity, blend=blend, words=words)
        return self._replace(problem=problem)


def problem_of(
    graph: Graph,
    candidates: Candidates,
    options: ProblemOptions,
    selections: Sequence[SelectOptions],
) -> NodeProblem:
    """The problem for these selections, but for its similarity, which costs the most to read."""
    links, rules = options.links, options.rules
    if not len(candidates):
        graph.check_filter()
    if links.direction and options.source.seeds is None and candidates.scores is not None:
        check_direction(selections)
    if candidates.scores is None and len(candidates):
        candidates = _pooled_by_pagerank(graph, candidates, links, options.filter)
    selections[0].check_length(len(candidates))
    ids, seen = candidates.ids, []
    if rules.seen:
        # Seen nodes that are no candidates get the positions after them.
        seen_ids = graph.find("seen", rules.seen)
        positions, ids = pd.factorize(np.concatenate([ids, seen_ids[seen_ids != NO_NODE]]))
        seen = positions[len(candidates) :].tolist()
    scores = candidates.scores
    by_cosine = options.source.score is None and graph.scores_by_cosine()
    problem = Problem(
        len(candidates),
        cosines(scores) if by_cosine and scores is not None else scores,
        None,
        seen,
        _groups(graph, candidates, rules, ids),
        rules.max_per_group,
        links.direction,
        lambda position: graph.describe(int(ids[position])) or "a deleted node",
        scores_are_cosines=by_cosine,
    )
    return NodeProblem(problem, ids, scores, candidates.via)


def _pooled_by_pagerank(
    graph: Graph, candidates: Candidates, links: LinkOptions, filter: FilterOptions
) -> Candidates:
    if not links.has_similarity:
        raise InputError(
            "The candidates have no scores. Give score, or a similarity to run PageRank on: "
            "relationship, through, embedding or topics."
        )
    if links.embedding is not None:
        check_linkable(len(candidates))  # Before the vectors are read.
    pool = filter.pool or len(candidates)
    if pool >= len(candidates) and filter.min_score is None:
        return candidates
    similarity, _ = graph.similarities(candidates.ids)
    assert similarity is not None
    scores = pagerank(similarity, direction=links.direction or "both")
    return replace(candidates, scores=scores).at_least(filter.min_score).best(pool)


def _groups(
    graph: Graph, candidates: Candidates, rules: RuleOptions, ids: Ids
) -> Sequence[Any] | None:
    if rules.group is not None:
        return graph.values(ids, rules.group)
    if rules.max_per_group is not None and candidates.groups is None and len(candidates):
        raise InputError("max_per_group needs group, or candidates that bring their own.")
    return candidates.groups
