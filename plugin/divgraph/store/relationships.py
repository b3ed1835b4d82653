"""Reading the relationships of given nodes as packed lists, in pages of bounded size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from divgraph.base.kinds import is_number
from divgraph.core.arrays import Floats, Mask, Positions
from divgraph.errors import InputError
from divgraph.store.names import any_of, quoted, require
from divgraph.store.nodes import counts_of, describe
from divgraph.store.ownership import LABELED_AS, MAIN_LABELS, TYPES, own_node, own_relationship
from divgraph.store.runner import Runner
from divgraph.store.values import as_numbers, brief_or_missing, collected, in_part, parts

Ids = Positions  # Neo4j's own node ids, which hold only while the transaction is open.
Direction = Literal["out", "in", "both"]
WAYS: tuple[Direction, ...] = ("out", "in")

# A relationship travels as one integer: its far node's id, then its near node's place in the batch.
PLACE_BITS = 12
MAX_BATCH = 1 << PLACE_BITS
PAGE = 500_000


class Pairs(NamedTuple):
    """An entry for each relationship: the position of its near node, and its far node."""

    near: Positions
    far: Positions
    weights: Floats | None = None

    def keep(self, mask: Mask) -> "Pairs":
        weights = None if self.weights is None else self.weights[mask]
        return Pairs(self.near[mask], self.far[mask], weights)

    def reversed(self) -> "Pairs":
        return Pairs(self.far, self.near, self.weights)

    @staticmethod
    def join(parts: Sequence["Pairs"]) -> "Pairs":
        if len(parts) == 1:
            return parts[0]
        weights = [part.weights for part in parts if part.weights is not None]
        return Pairs(
            np.concatenate([part.near for part in parts]),
            np.concatenate([part.far for part in parts]),
            np.concatenate(weights) if weights else None,
        )


@dataclass(frozen=True)
class Pattern:
    """Which relationships of a node to follow."""

    types: tuple[str, ...]
    direction: Direction = "out"
    weight: str | None = None
    guarded: bool = False  # Whether to check for divgraph's own, which slows reading down.

    @property
    def ways(self) -> tuple[Direction, ...]:
        return WAYS if self.direction == "both" else (self.direction,)

    def going(self, direction: Direction) -> "Pattern":
        return replace(self, direction=direction)

    def guarded_if_needed(self, runner: Runner) -> "Pattern":
        """The pattern, kept from leading to anything that divgraph has stored."""
        # Neo4j keeps a count for each label, type and direction.
        counts = " UNION ALL ".join(
            f"MATCH (:{label}){self.going(way)}() RETURN count(r) AS found"
            for label in MAIN_LABELS
            for way in WAYS
        )
        needed = not set(TYPES).isdisjoint(self.types) or bool(
            runner.one(f"CALL () {{ {counts} }} RETURN sum(found)")[0]
        )
        return replace(self, guarded=needed)

    def match(self, near: str) -> str:
        """The clause that matches each `r` of the node and the node `far` at its other end."""
        own = f"{own_node('far')} OR {own_relationship('r', LABELED_AS)}"
        return f"MATCH ({near}){self}(far) {f'WHERE NOT ({own})' if self.guarded else ''}"

    def __str__(self) -> str:
        tail = "<" if self.direction == "in" else ""
        head = ">" if self.direction == "out" else ""
        return f"{tail}-[r:{any_of(self.types)}]-{head}"


def pages(runner: Runner, pattern: Pattern, batch: Ids, sizes: Ids | None) -> Iterator[Pairs]:
    """All the relationships of at most MAX_BATCH nodes, whose degrees may be known."""
    if sizes is None:
        pairs = page(runner, pattern, batch, limit=PAGE)
        if len(pairs.near) < PAGE:
            yield pairs
            return
        sizes = degrees(runner, pattern, batch)
    # Neo4j promises no order, so a page cannot go on where another ended. Each holds whole nodes,
    # or else a share of a hub's relationships that is chosen by their ids.
    starts = np.flatnonzero(np.diff(np.cumsum(sizes) // PAGE, prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(batch)]):
        for part in parts(1 + int(sizes[start:end].sum()) // (2 * PAGE)):
            pairs = page(runner, pattern, batch[start:end], **part)
            yield pairs._replace(near=pairs.near + start)


def page(
    runner: Runner, pattern: Pattern, batch: Ids, limit: int | None = None, **part: int
) -> Pairs:
    """The relationships of the nodes: all, any `limit` of them, or those `in_part`."""
    weight = pattern.weight and f"r.{quoted(pattern.weight)}"
    is_split = part.get("divgraph_parts", 1) > 1
    # SKIP 0 keeps the planner from scanning the whole type in place of expanding these nodes.
    packed, weights = runner.one(
        f"""
        UNWIND range(0, size($ids) - 1) AS place
        MATCH (near) WHERE id(near) = $ids[place]
        WITH near, place SKIP 0
        {pattern.match("near")}
        {f"WITH place, far, r WHERE {in_part('r')}" if is_split else ""}
        {"" if limit is None else f"WITH place, far{', r' if weight else ''} LIMIT $limit"}
        {collected(f"id(far) * {MAX_BATCH} + place", weight)}
        """,
        ids=batch.tolist(),
        limit=limit,
        **part,
    )
    values = np.fromiter(packed, np.int64, len(packed))
    near = (values & (MAX_BATCH - 1)).astype(np.int32)
    return Pairs(near, values >> PLACE_BITS, None if weights is None else as_numbers(weights))


def degrees(runner: Runner, pattern: Pattern, ids: Ids) -> Ids:
    # If the far node has no variable or condition, Neo4j looks up a stored degree.
    counted = pattern.match("node") if pattern.guarded else f"(node){pattern}()"
    return np.array(counts_of(runner, ids.tolist(), counted), np.int64)


def checked_weights(runner: Runner, pattern: Pattern, pairs: Pairs, near: Ids, far: Ids) -> Pairs:
    """The pairs, whose ends have these ids, once all their weights have proved usable."""
    if pairs.weights is None or pattern.weight is None:
        return pairs
    usable = np.isfinite(pairs.weights) & (pairs.weights >= 0) | (near == far)  # Loops are ignored.
    for start, end in zip(near[~usable].tolist(), far[~usable].tolist(), strict=True):
        rows = runner.run(
            f"""
            MATCH (near), (far) WHERE id(near) = $start AND id(far) = $end
            {pattern.match("near")}
            RETURN r.{quoted(pattern.weight)}
            """,
            start=start,
            end=end,
        )
        for (value,) in rows:
            if not (is_number(value) and value >= 0):
                require(runner, "property", pattern.weight)
                raise InputError(
                    f"weight: {pattern.weight} must be a finite number of 0 or more, but is "
                    f"{brief_or_missing(value)} between "
                    f"{describe(runner, start)} and {describe(runner, end)}."
                )
    return pairs.keep(usable)  # Another client has deleted the rest.
