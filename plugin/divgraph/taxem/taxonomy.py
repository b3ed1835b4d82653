"""A topic hierarchy, and what it costs to mistake one topic for another."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from divgraph.base.options import is_list
from divgraph.base.spelling import unknown
from divgraph.errors import InputError

MAX_TOPICS = 10_000  # In one cost matrix. The taxonomy around them may have any size.


class Taxonomy(ABC):
    """Topics, and the cost of answering one where another is right.

    >>> taxonomy = Taxonomy.from_parents({"cat": "pet", "dog": "pet", "pet": "animal"})
    >>> taxonomy.cost(["cat", "dog", "animal"])
            cat  dog  animal
    cat     0.0  2.0     2.0
    dog     2.0  0.0     2.0
    animal  2.0  2.0     0.0
    >>> taxonomy.loss(["cat", "dog"], ["cat", "pet"])
    0.5
    """

    topics: Collection[Any]

    @staticmethod
    def from_parents(parents: Mapping[Any, Any] | Iterable[tuple[Any, Any]]) -> "Hierarchy":
        """From a map of each topic to its parent or parents, or from (topic, parent) pairs.

        A root needs no entry; its parent may also be None, NaN or "".
        """
        return Hierarchy(parents.items() if hasattr(parents, "items") else parents)

    @staticmethod
    def from_cost(cost: pd.DataFrame) -> "Taxonomy":
        """From your own costs, with a row for each true topic and a column for each answer."""
        return _CostTable(cost)

    def cost(self, topics: Iterable[Any] | None = None) -> pd.DataFrame:
        """The costs among these topics, or among all: rows are true, columns are answered."""
        chosen = list(dict.fromkeys(map(_plain, self.topics if topics is None else topics)))
        if len(chosen) > MAX_TOPICS:
            raise InputError(
                f"A cost matrix holds at most {MAX_TOPICS:,} topics, not {len(chosen):,}."
            )
        for topic in chosen:
            if topic not in self.topics:
                raise self._unknown(topic)
        index = pd.Index(chosen, tupleize_cols=False)
        return pd.DataFrame(self._costs(chosen), index=index, columns=index, copy=False)

    def loss(
        self, true: Collection[Any], answers: Collection[Any], sample_weight: Any = None
    ) -> float:
        """The mean cost of the answers. It suits scikit-learn's `make_scorer`."""
        if len(true) != len(answers) or len(true) == 0:
            raise InputError(f"There are {len(true):,} true topics and {len(answers):,} answers.")
        cost = self.cost([*true, *answers])
        rows, columns = cost.index.get_indexer(true), cost.columns.get_indexer(answers)
        return float(np.average(cost.to_numpy()[rows, columns], weights=sample_weight))

    def __repr__(self) -> str:
        return f"<Taxonomy of {len(self.topics):,} topics>"

    @abstractmethod
    def _costs(self, topics: Sequence[Any]) -> NDArray[np.float64]: ...

    def _unknown(self, topic: Any) -> InputError:
        if isinstance(topic, str) and all(isinstance(each, str) for each in self.topics):
            return unknown("topic", topic, self.topics)
        return InputError(f"There is no topic {topic!r} among {reprlib.repr(list(self.topics))}.")


class Hierarchy(Taxonomy):
    """A cost is the fewest steps from one topic up to a shared ancestor and down to the other.

    The roots of a forest count as the children of one more root.
    """

    def __init__(self, links: Iterable[tuple[Any, Any]]) -> None:
        self._parents: dict[Hashable, list[Hashable]] = {}
        for topic, parents in links:
            own = self._parents.setdefault(_plain(topic), [])
            for parent in map(_plain, parents if is_list(parents) else [parents]):
                if not pd.isna(parent) and parent != "":
                    own.append(parent)
                    self._parents.setdefault(parent, [])
        self.topics = dict.fromkeys(self._parents)
        try:
            TopologicalSorter(self._parents).prepare()
        except CycleError as error:
            cycle = " -> ".join(map(repr, reversed(error.args[1])))
            raise InputError(f"The taxonomy has a cycle: {cycle}.") from None

    def lineage(self, topic: Hashable) -> list[Any]:
        """The topics from a root down to this one, by way of each one's first parent."""
        path = [topic]
        while parents := self._parents[path[-1]]:
            path.append(parents[0])
        return path[::-1]

    def _costs(self, topics: Sequence[Any]) -> NDArray[np.float64]:
        below: dict[Hashable, list[tuple[int, int]]] = {}
        for position, topic in enumerate(topics):
            for ancestor, steps in self._steps_up(topic).items():
                below.setdefault(ancestor, []).append((position, steps))
        cost = np.full((len(topics), len(topics)), np.inf)
        for descendants in below.values():
            if len(descendants) > 1:
                positions, climbs = np.transpose(descendants)
                block = np.ix_(positions, positions)
                cost[block] = np.minimum(cost[block], climbs[:, None] + climbs)
        np.fill_diagonal(cost, 0)
        return cost

    def _steps_up(self, topic: Hashable) -> dict[Hashable, int]:
        """The fewest steps to each ancestor, where None is the root above all roots."""
        steps = {topic: 0}
        queue = [topic]
        for current in queue:
            for parent in self._parents.get(current) or [None]:
                if parent not in steps:
                    steps[parent] = steps[current] + 1
                    queue.append(parent)
        return steps


class _CostTable(Taxonomy):
    def __init__(self, cost: pd.DataFrame) -> None:
        if cost.shape[0] != cost.shape[1] or cost.index.has_duplicates:
            raise InputError(
                f"cost must have one row and one column for each topic; it has {len(cost)} rows "
                f"for {cost.index.nunique()} topics, and {cost.shape[1]} columns."
            )
        if missing := [topic for topic in cost.index if topic not in cost.columns]:
            raise InputError(f"cost has a row for {missing[0]!r}, but no column.")
        self.topics = dict.fromkeys(cost.index)
        self._table = cost[cost.index].apply(pd.to_numeric, errors="coerce")
        values = self._table.to_numpy(float)
        usable = np.isfinite(values) & (values >= 0)
        np.fill_diagonal(usable, values.diagonal() == 0)
        if not usable.all():
            true, answer = map(_plain, cost.index[np.argwhere(~usable)[0]])
            raise InputError(
                f"The cost of answering {answer!r} for {true!r} is {cost.loc[true, answer]}. "
                "A right answer costs 0, and a wrong one a finite number of 0 or more."
            )

    def _costs(self, topics: Sequence[Any]) -> NDArray[np.float64]:
        costs: NDArray[np.float64] = self._table.loc[topics, topics].to_numpy(float, copy=True)
        return costs


def _plain(topic: Any) -> Any:
    return topic.item() if isinstance(topic, np.generic) else topic
