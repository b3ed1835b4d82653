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
                for value in _values(group):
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
        values = set(_values(self._groups[position]))
        self._picks.update(values)
        return [self._members[value] for value in values if self._picks[value] == self._most]


def _values(group: Any) -> list[Hashable]:
    several = isinstance(group, list | tuple | set | frozenset | np.ndarray)
    return [value for value in (group if several else [group]) if not _is_null(value)]


def _is_null(value: Any) -> bool:
    """None, or what pandas puts in its place: NaN, NaT and NA, which do not equal themselves."""
    same = value == value
    return value is None or not (same is True or same is np.True_)
