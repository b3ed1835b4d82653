"""The cap on picks for each value of a group."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from divgraph.errors import InputError


class Caps:
    """Counts picks by group. Null is not capped, and a list counts toward each of its values."""

    @classmethod
    def of(cls, groups: Sequence[Any] | None, most: int | None) -> "Caps | None":
        if most is None:
            return None
        if groups is None:
            raise InputError("max_per_group needs a group for each candidate.")
        return cls(groups, most)

    def __init__(self, groups: Sequence[Any], most: int) -> None:
        self._groups = groups
        self._most = most
        self._picks: Counter[Hashable] = Counter()
        self._members: defaultdict[Hashable, list[int]] = defaultdict(list)
        for position, group in enumerate(self._groups):
            try:
                for value in values_in(group):
                    self._members[value].append(position)
            except TypeError:
                raise InputError(
                    f"The group at position {position} must be a value or a list of values, "
                    f"not {group!r}."
                ) from None

    def filled_by(self, position: int) -> list[list[int]]:
        """Count a pick, and return the members of each group that it fills."""
        if position >= len(self._groups):
            return []
        values = set(values_in(self._groups[position]))
        self._picks.update(values)
        return [self._members[value] for value in values if self._picks[value] == self._most]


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
