"""The rules of a list, which hold for every method: no repeats, and caps on groups."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from divgraph.core.groups import values_in
from divgraph.core.problem import Problem
from divgraph.errors import InputError


class Rules:
    """`is_open` marks the candidates that may still be picked. Seen nodes count as picks."""

    def __init__(self, problem: Problem) -> None:
        self.is_open = np.zeros(problem.size, np.bool_)
        self.is_open[: problem.candidates] = True
        self._originals = problem.originals
        self._caps = None
        if problem.max_per_group is not None:
            if problem.groups is None:
                raise InputError("max_per_group needs a group for each candidate.")
            self._caps = _Caps(problem.groups, problem.max_per_group)
        for position in set(problem.seen):
            self.add(position)

    def add(self, position: int) -> None:
        self.is_open[position] = False
        if self._originals is not None:
            self.is_open[self._originals == self._originals[position]] = False
        if self._caps:
            for members in self._caps.filled_by(position):
                self.is_open[members] = False


class _Caps:
    """Counts picks by group. Null is not capped, and a list counts toward each of its values."""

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
