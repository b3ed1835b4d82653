"""The values of a property that groups candidates, compared as Cypher compares them."""

from collections.abc import Hashable
from typing import Any

import numpy as np


def values_in(group: Any) -> list[Hashable]:
    """The identity of each of a group's values."""
    if hasattr(group, "to_numpy") and hasattr(group, "raw"):  # A VECTOR, which is a list in Java.
        group = group.to_native()
    # The driver's points and durations are subclasses of tuple, but each is one value.
    several = type(group) is tuple or isinstance(group, list | set | frozenset | np.ndarray)
    return [identity(value) for value in (group if several else [group]) if not _is_null(value)]


def identity(value: Any) -> Any:
    """A stand-in that is equal for values that Cypher holds to be equal, and only for those."""
    if type(value) in (str, int, float):
        return value
    if isinstance(value, bool | np.bool_):  # In Python, true is 1.
        return bool, bool(value)
    if (zone := getattr(value, "tzinfo", None)) is not None:  # In Python, only the instant counts.
        return value, str(zone)
    return bytes(value) if isinstance(value, bytearray) else value


def _is_null(value: Any) -> bool:
    """None, or what pandas puts in its place: NaN, NaT and NA, which do not equal themselves."""
    same = value == value
    return value is None or not (same is True or same is np.True_)
