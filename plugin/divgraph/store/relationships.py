"""Reading the relationships of given nodes as packed lists, in pages of bounded size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from divgraph.core.arrays import Floats, Mask, Positions
from divgraph.errors import InputError
from divgraph.options import is_number
from divgraph.store.names import any_of, quoted, require
from divgraph.store.nodes import describe
from divgraph.store.runner import Runner
from divgraph.store.values import as_numbers, collected, spelled

Ids = Positions  # Neo4j's own node ids, which hold only while the transaction is open.
Direction = Literal["out", "in", "both"]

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

    def going(self, direction: Direction) -> "Pattern":
        return replace(self, direction=direction)

    def __str__(self) -> str:
        tail = "<" if self.direction == "in" else ""
        head = ">" if self.direction == "out" else ""
        return f"{tail}-[r:{any_of(self.types)}]-{head}"


def pages(runner: Runner, pattern: Pattern, batch: Ids) -> Iterator[Pairs]:
    """All the relationships of at most MAX_BATCH nodes."""
    for skip in count(0, PAGE):
        pairs = page(runner, pattern, batch, skip, PAGE)
        yield pairs
        if len(pairs.near) < PAGE:
            return


def page(runner: Runner, pattern: Pattern, batch: Ids, skip: int, limit: int) -> Pairs:
    weight = pattern.weight and f"r.{quoted(pattern.weight)}"
    # SKIP 0 keeps the planner from scanning the whole type in place of expanding these nodes.
    packed, weights = runner.one(
        f"""
        UNWIND range(0, size($ids) - 1) AS place
        MATCH (near) WHERE id(near) = $ids[place]
        WITH near, place SKIP 0
        MATCH (near){pattern}(far)
        WITH place, far{", r" if weight else ""} {"SKIP $skip" if skip else ""} LIMIT $limit
        RETURN collect(id(far) * {MAX_BATCH} + place), {collected(weight)}
        """,
        ids=batch.tolist(),
        skip=skip,
        limit=limit,
    )
    values = np.fromiter(packed, np.int64, len(packed))
    near = (values & (MAX_BATCH - 1)).astype(np.int32)
    return Pairs(near, values >> PLACE_BITS, None if weights is None else as_numbers(weights))


def degrees(runner: Runner, pattern: Pattern, ids: Ids) -> Ids:
    counts = runner.one(
        f"""
        UNWIND $ids AS id
        OPTIONAL MATCH (near) WHERE id(near) = id
        RETURN collect(COUNT {{ (near){pattern}() }})
        """,
        ids=ids.tolist(),
    )[0]
    return np.array(counts, np.int64)


def checked_weights(runner: Runner, pattern: Pattern, pairs: Pairs, near: Ids, far: Ids) -> Pairs:
    """The pairs, whose ends have these ids, once all their weights have proved usable."""
    if pairs.weights is None or pattern.weight is None:
        return pairs
    usable = np.isfinite(pairs.weights) & (pairs.weights >= 0)
    for start, end in zip(near[~usable].tolist(), far[~usable].tolist(), strict=True):
        rows = runner.run(
            f"""
            MATCH (near){pattern}(far) WHERE id(near) = $start AND id(far) = $end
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
                    f"{spelled(value)} between "
                    f"{describe(runner, start)} and {describe(runner, end)}."
                )
    return pairs.keep(usable)  # Another client has deleted the rest.
