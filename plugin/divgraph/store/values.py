"""Property values on their way from the database. An empty list counts as missing."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from divgraph.base.batching import batched
from divgraph.base.kinds import brief, is_number
from divgraph.core.arrays import Floats
from divgraph.store.runner import Runner

# A statement puts at most about this many values of a column into one row, to spare the heap.
ROW_VALUES = 1 << 20


def collected(*expressions: str | None) -> str:
    """Cypher that returns one row: for each expression the list of its values, for None null.

    The lists are in step on any runtime, though in no particular order.
    """
    given = [each for each in expressions if each is not None]
    if len(given) == 1:
        lists = (f"collect({each})" if each else "max(null)" for each in expressions)
        return f"RETURN {_columns(lists)}"
    places = count()
    lists = (f"[row IN rows | row[{next(places)}]]" if each else "null" for each in expressions)
    return f"WITH collect([{', '.join(given)}]) AS rows RETURN {_columns(lists)}"


def _columns(expressions: Iterable[str]) -> str:
    return ", ".join(f"{each} AS column{place}" for place, each in enumerate(expressions))


def read_column(
    runner: Runner, clauses: str, value: str, most: int = ROW_VALUES, /, **parameters: Any
) -> list[Any]:
    """The value in each row of the clauses. Up to `most` travel as one list, which is faster."""
    [values] = runner.one(
        f"""
        {clauses}
        WITH {value} AS value LIMIT {most + 1}
        WITH collect(value) AS found
        RETURN CASE WHEN size(found) <= {most} THEN found END
        """,
        **parameters,
    )
    if values is None:
        return [each for (each,) in runner.run(f"{clauses} RETURN {value}", **parameters)]
    return list(values)


def in_part(entity: str) -> str:
    """Cypher for whether a node or relationship is in $divgraph_part of $divgraph_parts."""
    # Fibonacci hashing (40503 is 2¹⁶ over the golden ratio), as ids often come at even intervals.
    return f"id({entity}) * 40503 / 65536 % $divgraph_parts = $divgraph_part"


def parts(number: int) -> Iterator[dict[str, int]]:
    """The parameters of `in_part`, for each of so many parts in turn."""
    return ({"divgraph_parts": number, "divgraph_part": part} for part in range(number))


def as_columns(rows: Iterable[Sequence[Any]], width: int) -> list[list[Any]]:
    columns: list[list[Any]] = [[] for _ in range(width)]
    for batch in batched(rows, 10_000):
        for column, values in zip(columns, zip(*batch, strict=True), strict=True):
            column.extend(values)
    return columns


def as_numbers(values: Sequence[Any]) -> Floats:
    """The values as an array, with NaN for any that is not a number."""
    if not set(map(type, values)) <= {int, float}:
        values = [value if is_number(value) else math.nan for value in values]
    return np.fromiter(values, np.float64, len(values))


def as_vector(value: Any) -> Floats:
    """A list, or a value of Neo4j's VECTOR type, as an array. Anything else is a single NaN."""
    if hasattr(value, "to_numpy"):
        return np.asarray(value.to_numpy(), np.float64)
    return np.fromiter(value, np.float64, len(value)) if is_vector(value) else np.array([math.nan])


def is_vector(value: Any) -> bool:
    # A list in a property holds values of one type.
    is_numbers = isinstance(value, list) and bool(value) and type(value[0]) in (int, float)
    return is_numbers or hasattr(value, "to_numpy")


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, list) and not value)


def brief_or_missing(value: Any) -> str:
    """A value as a message shows it."""
    return "missing" if is_missing(value) else brief(value)
