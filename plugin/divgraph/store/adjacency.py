"""Plans for reading the links among candidates, or their neighbours, at the least cost."""

from collections.abc import Callable
from functools import partial
from threading import Lock

import numpy as np
import pandas as pd

from divgraph.base.batching import slices
from divgraph.core.arrays import Positions
from divgraph.errors import InputError
from divgraph.store.names import quoted
from divgraph.store.nodes import NO_NODE
from divgraph.store.relationships import (
    MAX_BATCH,
    Ids,
    Pairs,
    Pattern,
    checked_weights,
    degrees,
    page,
    pages,
)
from divgraph.store.runner import Runner

MAX_RELATIONSHIPS = 200_000_000
# Up to this many candidates are read in one statement, unless they have more than
# USUAL_DEGREE relationships each. Then a look at their degrees pays.
FEW = 1_500
USUAL_DEGREE = 100
MIN_LINKS_PER_THREAD = 20_000


def links_among(runner: Runner, pattern: Pattern, ids: Ids, expect_hubs: bool = False) -> Pairs:
    """The relationships between these nodes, from position `near` to position `far`."""
    if len(ids) > FEW:
        return all_links_among(runner, pattern, ids)
    among = partial(_among, _finder(ids))
    if (expect_hubs and len(ids)) or (pairs := _unless_hubs(runner, pattern, ids)) is None:
        return _checked(runner, pattern, ids, _around_hubs(runner, pattern, ids, among))
    return _checked(runner, pattern, ids, among(pairs))


def all_links_among(runner: Runner, pattern: Pattern, ids: Ids) -> Pairs:
    """Like `links_among`, but always expands every node, so it also finds every self-loop."""
    return _checked(runner, pattern, ids, read(runner, pattern, ids, partial(_among, _finder(ids))))


def _checked(runner: Runner, pattern: Pattern, ids: Ids, links: Pairs) -> Pairs:
    if links.weights is None:
        return links
    return checked_weights(runner, pattern, links, ids[links.near], ids[links.far])


def neighbours_of(runner: Runner, pattern: Pattern, ids: Ids, sizes: Ids | None = None) -> Pairs:
    """The relationships of these nodes, from position `near` to the node with id `far`."""
    pairs = read(runner, pattern, ids, lambda pairs: pairs, sizes)
    if pairs.weights is None:
        return pairs
    return checked_weights(runner, pattern, pairs, ids[pairs.near], pairs.far)


def read(
    runner: Runner,
    pattern: Pattern,
    ids: Ids,
    reduce: Callable[[Pairs], Pairs],
    sizes: Ids | None = None,
) -> Pairs:
    """Expand the nodes in batches, and reduce each page as it arrives."""
    counts: list[int] = []

    def read_batch(runner: Runner, batch: slice) -> list[Pairs]:
        parts = []
        for pairs in pages(runner, pattern, ids[batch], None if sizes is None else sizes[batch]):
            parts.append(reduce(pairs._replace(near=pairs.near + batch.start)))
            counts.append(len(parts[-1].near))
            check_relationship_count(sum(counts))
        return parts

    batches = runner.map(read_batch, _batches(len(ids), sizes))
    return Pairs.join([part for parts in batches for part in parts])


def check_relationship_count(relationships: int) -> None:
    if relationships > MAX_RELATIONSHIPS:
        raise InputError(
            f"The candidates have more than {MAX_RELATIONSHIPS:,} relationships, which is the "
            "limit. Narrow them with where or pool."
        )


def count_from(runner: Runner, label: str, pattern: Pattern) -> int:
    """How many relationships the pattern follows from the label, by the counts that Neo4j keeps."""
    return sum(
        runner.one(f"MATCH (:{quoted(label)}){pattern.going(way)}() RETURN count(r)")[0]
        for way in pattern.ways
    )


def check_joins(runner: Runner, label: str, name: str) -> None:
    """Raise for a type that never joins two nodes of the label."""
    node = f"(:{quoted(label)})"
    link = f"-[:{quoted(name)}]->"
    # The two counts are kept by Neo4j, and spare the search where either is 0.
    [joins] = runner.one(
        f"""
        CALL () {{ MATCH {node}{link}() RETURN count(*) AS leaving }}
        CALL () {{ MATCH (){link}{node} RETURN count(*) AS arriving }}
        RETURN CASE WHEN leaving * arriving = 0 THEN false
               ELSE EXISTS {{ {node}{link}{node} }} END
        """
    )
    if not joins:
        raise InputError(
            f"No {name!r} relationship joins two {label!r} nodes. To link nodes that share "
            f"a neighbour, give {name!r} as through, not as relationship."
        )


def _batches(count: int, sizes: Ids | None) -> list[slice]:
    """Batches for three connections: one each or, if the degrees (`sizes`) are known, two."""
    if sizes is None:
        return [slice(0, count)] if count <= FEW else slices(count, min(MAX_BATCH, count // 3 + 1))
    work = np.cumsum(sizes) // max(MIN_LINKS_PER_THREAD, sizes.sum() // 6)
    starts = sorted({0, *range(0, count, MAX_BATCH), *np.flatnonzero(np.diff(work)).tolist()})
    return list(map(slice, starts, [*starts[1:], count]))


def _finder(ids: Ids) -> Callable[[Ids], Positions]:
    """A function from any ids to their positions in these, or to -1."""
    if len(ids) > FEW and np.ptp(ids) < 16 * len(ids):  # Dense ids suit a lookup table.
        before = ids.min() - 1
        table = np.full(ids.max() - before + 2, -1, np.int32)
        table[ids - before] = np.arange(len(ids))
        return lambda others: table.take(others - before, mode="clip")
    index, lock = pd.Index(ids), Lock()

    def find(others: Ids) -> Positions:
        with lock:  # An index builds its table on first use, which two threads must not.
            positions: Positions = index.get_indexer(others).astype(np.int32)
        return positions

    return find


def _among(find: Callable[[Ids], Positions], pairs: Pairs) -> Pairs:
    far = find(pairs.far)
    return pairs._replace(far=far).keep(far >= 0)


def _unless_hubs(runner: Runner, pattern: Pattern, ids: Ids) -> Pairs | None:
    """The nodes' relationships in one statement, or None if there are unusually many."""
    limit = USUAL_DEGREE * max(len(ids), 200)
    pairs = page(runner, pattern, ids, limit)
    return pairs if len(pairs.near) < limit else None


def _around_hubs(
    runner: Runner, pattern: Pattern, ids: Ids, among: Callable[[Pairs], Pairs]
) -> Pairs:
    """Read the links in the way that expands the fewest relationships.

    That is all from their starts, or all from their ends, or both ways from every node but the
    largest hub, whose links are then found from their other ends.
    """
    backward = pattern.going("in")
    leaving, arriving = degrees(runner, pattern, ids), degrees(runner, backward, ids)
    both = leaving + arriving
    hub = both.argmax()
    if min(leaving.sum(), arriving.sum()) <= both.sum() - both[hub]:
        if leaving.sum() <= arriving.sum():
            return read(runner, pattern, ids, among, leaving)
        return read(runner, backward, ids, among, arriving).reversed()
    others = np.where(np.arange(len(ids)) == hub, NO_NODE, ids)
    arrivals = read(runner, backward, others, among)
    from_hub = arrivals.keep(arrivals.far == hub).reversed()
    return Pairs.join([read(runner, pattern, others, among), from_hub])
