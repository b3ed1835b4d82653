"""A topic hierarchy, and what it costs to mistake one topic for another."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from divgraph.base.kinds import brief, is_list
from divgraph.base.spelling import unknown
from divgraph.errors import InputError

MAX_TOPICS = 10_000  # In one cost matrix. The taxonomy around them may have any size.


class Taxonomy(ABC):
    """Topics, and the cost of answering one where another is right.

    Make one with `from_parents` or `from_cost`.

    Attributes:
        topics: All its topics, which may be any hashable values.

    Examples:
        >>> Taxonomy.from_parents({"cat": "pet", "dog": "pet", "pet": "animal"})
        <Taxonomy of 4 topics>
    """

    topics: Collection[Any]

    @staticmethod
    def from_parents(
        parents: Mapping[Any, Any] | Iterable[tuple[Any, Any]] | pd.DataFrame,
    ) -> "Hierarchy":
        """Make a hierarchy, in which a mistake costs the steps between the two topics.

        Args:
            parents: A map of each topic to its parent or list of parents, or (topic, parent)
                pairs, or a DataFrame with those two columns in that order. A root needs no entry;
                its parent may also be None, NaN or "".

        Returns:
            The taxonomy.

        Raises:
            InputError: An entry is not a pair, or the topics form a cycle.

        Examples:
            >>> list(Taxonomy.from_parents([("cat", "pet"), ("dog", "pet")]).topics)
            ['cat', 'pet', 'dog']
        """
        if isinstance(parents, pd.DataFrame):  # Its `items` are its columns.
            return Hierarchy(parents.itertuples(index=False, name=None))
        return Hierarchy(parents.items() if hasattr(parents, "items") else parents)

    @staticmethod
    def from_cost(cost: pd.DataFrame) -> "Taxonomy":
        """Make a taxonomy from your own costs, which need not be symmetric.

        Args:
            cost: A row for each true topic, and a column for each answer.

        Returns:
            The taxonomy.

        Raises:
            InputError: The rows and the columns are not the same topics, a right answer does not
                cost 0, or a cost is negative or not finite.

        Examples:
            >>> topics = ["benign", "malignant"]
            >>> taxonomy = Taxonomy.from_cost(pd.DataFrame([[0, 1], [9, 0]], topics, topics))
            >>> taxonomy.loss(["malignant"], ["benign"])
            9.0
        """
        return _CostTable(cost)

    def cost(self, topics: Iterable[Hashable] | None = None) -> pd.DataFrame:
        """Tabulate the costs among topics.

        Args:
            topics: The topics, in the order wanted. By default, all.

        Returns:
            A row for each distinct true topic, and a column for each answer.

        Raises:
            InputError: A topic is unknown, or there are more than 10,000.

        Examples:
            >>> taxonomy = Taxonomy.from_parents({"cat": "pet", "dog": "pet"})
            >>> taxonomy.cost(["cat", "dog", "pet"])
                 cat  dog  pet
            cat  0.0  2.0  1.0
            dog  2.0  0.0  1.0
            pet  1.0  1.0  0.0
        """
        chosen = list(dict.fromkeys(map(self._known, self.topics if topics is None else topics)))
        if len(chosen) > MAX_TOPICS:
            raise InputError(
                f"A cost matrix holds at most {MAX_TOPICS:,} topics, not {len(chosen):,}."
            )
        index = pd.Index(chosen, tupleize_cols=False)
        return pd.DataFrame(self._costs(chosen), index=index, columns=index, copy=False)

    def loss(
        self,
        true: Collection[Hashable],
        answers: Collection[Hashable],
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """Average the costs of a classifier's answers. It suits scikit-learn's `make_scorer`.

        Args:
            true: Each document's right topic.
            answers: The topic answered for each.
            sample_weight: A weight of 0 or more for each document.

        Returns:
            The mean cost, which is 0 if all answers are right.

        Raises:
            InputError: A topic is unknown, the lengths differ or are 0, or the weights are invalid.

        Examples:
            >>> taxonomy = Taxonomy.from_parents({"cat": "pet", "dog": "pet"})
            >>> taxonomy.loss(["cat", "dog"], ["cat", "pet"])
            0.5
        """
        if len(true) != len(answers) or len(true) == 0:
            raise InputError(f"There are {len(true):,} true topics and {len(answers):,} answers.")
        position_of: dict[Hashable, int] = {}
        rows = [position_of.setdefault(topic, len(position_of)) for topic in true]
        columns = [position_of.setdefault(topic, len(position_of)) for topic in answers]
        costs = self.cost(position_of).to_numpy()[rows, columns]
        return float(np.average(costs, weights=checked_weights(sample_weight, len(true))))

    def __repr__(self) -> str:
        return f"<Taxonomy of {len(self.topics):,} topics>"

    @abstractmethod
    def _costs(self, topics: Sequence[Any]) -> NDArray[np.float64]: ...

    def _known(self, topic: Any) -> Any:
        if (topic := _plain(topic)) in self.topics:
            return topic
        if isinstance(topic, str) and all(isinstance(each, str) for each in self.topics):
            raise unknown("topic", topic, self.topics)
        raise InputError(f"There is no topic {topic!r} among {reprlib.repr(list(self.topics))}.")


class Hierarchy(Taxonomy):
    """A cost is the fewest steps from one topic up to a shared ancestor and down to the other.

    The roots of a forest count as the children of one more root.
    """

    def __init__(self, links: Iterable[tuple[Any, Any]]) -> None:
        self._parents: dict[Hashable, list[Hashable]] = {}
        for link in links:
            if not is_list(link) or len(link) != 2:
                raise InputError(f"parents must hold (topic, parent) pairs, not {brief(link)}.")
            topic, parents = link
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
        """Trace a topic's ancestors, by way of each one's first parent.

        Args:
            topic: One of the topics.

        Returns:
            The topics from a root down to this one.

        Raises:
            InputError: The topic is unknown.

        Examples:
            >>> Taxonomy.from_parents({"cat": "pet", "pet": "animal"}).lineage("cat")
            ['animal', 'pet', 'cat']
        """
        path = [self._known(topic)]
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
        if not isinstance(cost, pd.DataFrame):
            raise InputError(f"cost must be a DataFrame, not a {type(cost).__name__}.")
        if cost.shape[0] != cost.shape[1] or cost.index.has_duplicates:
            raise InputError(
                f"cost must have one row and one column for each topic; it has {len(cost)} rows "
                f"for {cost.index.nunique()} topics, and {cost.shape[1]} columns."
            )
        if missing := [topic for topic in cost.index if topic not in cost.columns]:
            raise InputError(f"cost has a row for {missing[0]!r}, but no column.")
        # By position, since pandas would take the topics True and False for a mask.
        self.topics = self._position_of = {topic: row for row, topic in enumerate(cost.index)}
        table = cost.iloc[:, cost.columns.get_indexer(cost.index)]
        self._values = values = table.apply(pd.to_numeric, errors="coerce").to_numpy(
            float, copy=True
        )
        usable = np.isfinite(values) & (values >= 0)
        np.fill_diagonal(usable, values.diagonal() == 0)
        if not usable.all():
            row, column = np.argwhere(~usable)[0]
            true, answer = map(_plain, cost.index[[row, column]])
            raise InputError(
                f"The cost of answering {answer!r} for {true!r} is {table.iat[row, column]}. "
                "A right answer costs 0, and a wrong one a finite number of 0 or more."
            )

    def _costs(self, topics: Sequence[Any]) -> NDArray[np.float64]:
        positions = [self._position_of[topic] for topic in topics]
        costs: NDArray[np.float64] = self._values[np.ix_(positions, positions)]
        return costs


def checked_weights(given: ArrayLike | None, count: int) -> NDArray[np.float64]:
    """A `sample_weight` for so many documents, as an array."""
    weights = np.ones(count) if given is None else np.asarray(given, float)
    if weights.shape != (count,):
        raise InputError(f"sample_weight has the shape {weights.shape}, for {count:,} documents.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError("sample_weight must hold finite numbers, none negative and not all zero.")
    return weights


def _plain(topic: Any) -> Any:
    return topic.item() if isinstance(topic, np.generic) else topic
