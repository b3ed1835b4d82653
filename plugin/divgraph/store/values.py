"""Property values on their way from the database. An empty list stands for a missing one."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from divgraph.core.arrays import Floats
from divgraph.options import is_number


def collected(expression: str | None) -> str:
    """Cypher for the list of an expression's values, or for null if there is no expression."""
    # collect() drops nulls, which would shift the values after them. A bare null would be a key.
    return "max(null)" if expression is None else f"collect(coalesce({expression}, []))"


def as_numbers(values: Sequence[Any]) -> Floats:
    """The values as an array, with NaN for any that is not a number."""
    if not set(map(type, values)) <= {int, float}:
        values = [value if is_number(value) else math.nan for value in values]
    return np.fromiter(values, np.float64, len(values))


def as_vector(value: Any) -> Floats:
    """A list, or a value of Neo4j's VECTOR type, as an array. Anything else is a single NaN."""
    if hasattr(value, "to_numpy"):
        return np.asarray(value.to_numpy(), np.float64)
    # A list in a property holds values of one type.
    if isinstance(value, list) and value and type(value[0]) in (int, float):
        return np.fromiter(value, np.float64, len(value))
    return np.array([math.nan])


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, list) and not value)


def spelled(value: Any) -> str:
    """A value as a message shows it."""
    return "missing" if is_missing(value) else reprlib.repr(value)
