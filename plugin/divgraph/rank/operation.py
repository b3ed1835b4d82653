"""A ranking from start to end: read the problem from a graph, choose, and name the picks."""

from functools import partial

from divgraph.core.selection import Selection
from divgraph.rank.graph import Graph
from divgraph.rank.live import LiveGraph
from divgraph.rank.options import RankOptions
from divgraph.rank.owner import owner_of
from divgraph.rank.pools import pools
from divgraph.rank.problem import NodeProblem, problem_of
from divgraph.results.ranking import Pick, Ranking
from divgraph.store import rankings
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
    if options.storage.write is not None:
        rankings.write(
            runner, options.storage.write, ranking, owner, options.stored(), graph.omitted
        )
    return ranking


def rank_on(graph: Graph, options: RankOptions, properties: bool) -> Ranking:
    """Pick from one pool after another until the list is full."""
    selection, last = Selection(options.selection), None
    for pool in pools(graph, options):
        larger = problem_of(graph, pool, options, [options.selection])
        # The similarity is not read where the caps leave nothing to pick.
        if last is None or selection.could_grow_in(larger.problem):
            last = larger.with_similarity(graph)
            selection.pick_from(last.problem)
        if selection.is_full:
            break
    assert last is not None
    return _with_nodes(graph, last, selection.ranking(), options.selection.explain, properties)


def _with_nodes(
    graph: Graph, nodes: NodeProblem, chosen: Ranking, explain: bool, properties: bool
) -> Ranking:
    """Give each pick its node. One that has just been deleted leaves a gap."""
    ids = nodes.ids[chosen.indices].tolist()
    details = graph.details(ids, properties) if ids else {}
    covered = [nodes.ids[list(pick.covered or ())].tolist() for pick in chosen if explain]
    named = graph.details([id for each in covered for id in each], False) if covered else {}

    def of_node(number: int, pick: Pick) -> Pick:
        element_id, values = details[ids[number]]
        names = pick.covered and tuple(named[id][0] for id in covered[number] if id in named)
        score = pick.score if nodes.scores is None else nodes.scores.item(pick.index or 0)
        return Pick(pick.rank, score, pick.gain, pick.covers, names, None, element_id, values)

    picks = (of_node(number, pick) for number, pick in enumerate(chosen) if ids[number] in details)
    return Ranking(tuple(picks), chosen.metrics)
