"""From a pool of candidates to a problem for the core, whose positions stand for nodes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from divgraph.core.arrays import Floats
from divgraph.core.options import SelectOptions, check_direction
from divgraph.core.problem import Problem
from divgraph.core.similarity.cosine import check_linkable
from divgraph.core.walks import pagerank
from divgraph.errors import InputError
from divgraph.rank.candidates import Candidates
from divgraph.rank.graph import Graph
from divgraph.rank.options import LinkOptions, ProblemOptions, RuleOptions
from divgraph.store.nodes import NO_NODE
from divgraph.store.relationships import Ids


class NodeProblem(NamedTuple):
    """A problem, with the graph's id and the score as given for each of its positions."""

    problem: Problem
    ids: Ids
    scores: Floats | None

    def with_similarity(self, graph: Graph) -> "NodeProblem":
        return self._replace(problem=replace(self.problem, similarity=graph.similarity(self.ids)))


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
        candidates = _pooled_by_pagerank(graph, candidates, links, options.filter.pool)
    selections[0].check_length(len(candidates))
    ids, seen = candidates.ids, []
    if rules.seen:
        # Seen nodes that are no candidates get the positions after them.
        seen_ids = graph.find("seen", rules.seen)
        positions, ids = pd.factorize(np.concatenate([ids, seen_ids[seen_ids != NO_NODE]]))
        seen = positions[len(candidates) :].tolist()
    problem = Problem(
        len(candidates),
        None if candidates.scores is None else graph.zero_based(candidates.scores),
        None,
        seen,
        _groups(graph, candidates, rules, ids),
        rules.max_per_group,
        links.direction,
        lambda position: graph.describe(int(ids[position])) or "a deleted node",
    )
    return NodeProblem(problem, ids, candidates.scores)


def _pooled_by_pagerank(
    graph: Graph, candidates: Candidates, links: LinkOptions, pool: int | None
) -> Candidates:
    if not links.has_similarity:
        raise InputError(
            "The candidates have no scores. Give score, or a similarity to run PageRank on: "
            "relationship, through, embedding or topics."
        )
    if links.embedding is not None:
        check_linkable(len(candidates))  # Before the vectors are read.
    if pool is None or pool >= len(candidates):
        return candidates
    similarity = graph.similarity(candidates.ids)
    assert similarity is not None
    scores = pagerank(similarity, direction=links.direction or "both")
    return replace(candidates, scores=scores).best(pool)


def _groups(
    graph: Graph, candidates: Candidates, rules: RuleOptions, ids: Ids
) -> Sequence[Any] | None:
    if rules.group is not None:
        return graph.values(ids, rules.group)
    if rules.max_per_group is not None and candidates.groups is None and len(candidates):
        raise InputError("max_per_group needs group, or candidates that bring their own.")
    return candidates.groups
