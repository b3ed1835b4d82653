"""A ranking from start to end: read the problem from a graph, choose, and name the picks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from divgraph.core.selection import Selection
from divgraph.rank import evidence
from divgraph.rank.graph import Graph
from divgraph.rank.live import LiveGraph
from divgraph.rank.options import RankOptions
from divgraph.rank.owner import owner_of
from divgraph.rank.pools import pools
from divgraph.rank.problem import NodeProblem, problem_of
from divgraph.results.ranking import Pick, Ranking
from divgraph.store import rankings
from divgraph.store.nodes import NO_NODE
from divgraph.store.ownership import RANKING
from divgraph.store.runner import Database, Runner


def rank(database: Database, options: RankOptions, properties: bool = True) -> Ranking:
    work = partial(rank_in, options=options, properties=properties)
    return database.read(work) if options.storage.write is None else database.write(work, RANKING)


def rank_in(runner: Runner, options: RankOptions, properties: bool = True) -> Ranking:
    """Rank and, given `write`, store. One transaction keeps a node from being swapped between."""
    graph = LiveGraph(runner, options)
    owner = owner_of(runner, options)
    ranking = rank_on(graph, options, properties)
    if (name := options.storage.write) is not None:
        rankings.write(runner, name, ranking, owner, options.stored(), graph.omitted)
    return ranking


def rank_on(graph: Graph, options: RankOptions, properties: bool = True) -> Ranking:
    """Without `properties`, picks carry only those that the options name."""
    (chosen, last), names = select_on(graph, options), options.result.properties
    picks = _with_nodes(
        graph, last, chosen, names if properties else names or (), options.selection.explain
    )
    short = _why_short(chosen, len(picks), options)
    return Ranking(picks, replace(chosen.metrics, short=short) if short else chosen.metrics)


def select_on(graph: Graph, options: RankOptions) -> tuple[Ranking, NodeProblem]:
    """Pick from one pool after another until the list is full. Positions are the last one's."""
    selection, last = Selection(options.selection), None
    for larger in _problems(graph, options):
        # The similarity is not read where the caps leave nothing to pick.
        if last is None or selection.could_grow_in(larger.problem):
            last = larger if larger.problem.clues else larger.with_similarity(graph)
            selection.pick_from(last.problem)
        if selection.is_full:
            break
    assert last is not None
    return selection.ranking(), last


def _problems(graph: Graph, options: RankOptions) -> Iterator[NodeProblem]:
    method = None if options.selection.tuning.diversity == 0 else options.selection.method
    if isinstance(graph, LiveGraph) and options.looks_beyond_hits(method):
        return evidence.problems(graph, options)
    return (problem_of(graph, each, options, [options.selection]) for each in pools(graph, options))


def _with_nodes(
    graph: Graph,
    nodes: NodeProblem,
    chosen: Ranking,
    properties: Sequence[str] | None,
    explain: bool,
) -> tuple[Pick, ...]:
    """The picks, with nodes in place of positions. One that has just been deleted leaves a gap."""
    ids = nodes.ids[chosen.indices]
    details = graph.details(ids.tolist(), properties) if len(ids) else {}
    seeds = nodes.via(ids).tolist() if explain and nodes.via else [NO_NODE] * len(ids)
    vias = [
        seed if pick.via is None else nodes.ids.item(pick.via)
        for pick, seed in zip(chosen, seeds, strict=True)
    ]
    mentioned = [each for pick in chosen for each in (pick.covered or ()) + (pick.replaces or ())]
    others = {*nodes.ids[mentioned].tolist(), *vias} - {NO_NODE}
    named = {id: name for id, (name, _) in graph.details([*others], ()).items()} if others else {}

    def names(positions: tuple[int, ...] | None) -> tuple[str, ...] | None:
        if positions is None:
            return None
        return tuple(named[id] for id in nodes.ids[[*positions]].tolist() if id in named)

    return tuple(
        Pick(
            pick.rank,
            pick.score if nodes.scores is None else nodes.scores.item(pick.index or 0),
            pick.gain,
            pick.covers,
            names(pick.covered),
            None,
            *details[id],
            named.get(via),
            names(pick.replaces),
        )
        for pick, id, via in zip(chosen, ids.tolist(), vias, strict=True)
        if id in details
    )


def _why_short(chosen: Ranking, present: int, options: RankOptions) -> str | None:
    """The selection's reason, and what it could not know."""
    short, filter = chosen.metrics.short, options.filter
    is_deepest = options.looks_beyond_hits(options.selection.method) and (
        chosen.metrics.candidates >= evidence.MOST_HITS
    )
    reasons = {
        str(short): short,
        "pool admits no more": short and filter.pool and chosen.metrics.candidates >= filter.pool,
        "evidence reads no more hits": short and is_deepest,
        "none below min_score count": short and filter.min_score is not None,
        "a pick has been deleted meanwhile": present < len(chosen),
    }
    return "; ".join(reason for reason, holds in reasons.items() if holds) or None
