"""Rankings from arrays, with no database."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Unpack

from numpy.typing import ArrayLike

from divgraph.base.kinds import LIST
from divgraph.base.signatures import takes
from divgraph.core.arrays import finite
from divgraph.core.options import check_direction
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.core.similarity import Cosine, Similarity, from_matrix
from divgraph.errors import InputError
from divgraph.keywords import ArrayKeywords
from divgraph.rank.options import ArrayOptions
from divgraph.results.ranking import Ranking


@takes(ArrayOptions)
def select(
    scores: ArrayLike | None = None,
    similarity: Any = None,
    *,
    embeddings: ArrayLike | None = None,
    seen: Iterable[int] | None = None,
    group: Iterable[Any] | None = None,
    **options: Unpack[ArrayKeywords],
) -> Ranking:
    """Pick a relevant and diverse list from arrays, with no database.

    Args:
        scores: A number for each candidate. Without them, PageRank stands in.
        similarity: A square array or SciPy matrix.
        embeddings: In its place, a vector for each candidate.
        seen: The positions already shown. They count as picked.
        group: Each candidate's value, or list of values, for `max_per_group`.
        **options

    Returns:
        The picks and their metrics. `indices` has their positions in the arrays.

    Raises:
        InputError: An option is wrong, the arrays differ in length, or a value is not finite.

    Example:
        >>> select([0.8, 0.8, 0.5], embeddings=[[1, 0], [1, 0], [0, 1]], k=2).indices
        [0, 2]
    """
    checked = ArrayOptions.of(options)
    direction, max_per_group = checked.links.direction, checked.rules.max_per_group
    if direction is not None and scores is not None:
        check_direction([checked.selection])
    operator = _operator(similarity, embeddings, direction == "out")
    given = None if scores is None else finite("scores", scores, 1)
    groups = None if group is None else LIST.check("group", group)
    if groups is not None and max_per_group is None:
        raise InputError("group has no effect without max_per_group.")
    if given is not None:
        candidates = len(given)
    elif operator is not None:
        candidates = operator.size
    else:
        raise InputError("select needs scores, a similarity or embeddings.")
    if operator is not None:
        _check_count(
            "similarity" if embeddings is None else "embeddings", operator.size, candidates
        )
    if groups is not None:
        _check_count("group", len(groups), candidates)
    positions = _seen(seen, candidates)
    problem = Problem(candidates, given, operator, positions, groups, max_per_group, direction)
    return choose(problem, checked.selection)


def gender(relevance: ArrayLike, similarity: Any, k: int = 10, w: float = 2.0) -> Ranking:
    """GenDeR (He, Tong, Mei and Szymanski, NIPS 2012) as published, and nothing else.

    Args:
        relevance: A number of 0 or more for each candidate.
        similarity: A symmetric array or SciPy matrix, without negative values.
        k: How many picks to return.
        w: The weight on relevance. From 2 up, the list reaches 1 − 1/e of the optimum.

    Returns:
        The picks. Each one's `gain` is what it adds to the paper's objective.

    Raises:
        InputError: A value is negative or not finite, or the similarity is not symmetric.

    Example:
        >>> gender([1, 1, 1], [[0, 1, 0], [1, 0, 1], [0, 1, 0]], k=1).indices
        [1]
    """
    return select(relevance, similarity, k=k, w=w, relevance="given")


def _operator(similarity: Any, embeddings: ArrayLike | None, directed: bool) -> Similarity | None:
    if embeddings is None:
        return None if similarity is None else from_matrix(similarity, directed)
    if similarity is not None:
        raise InputError("Give similarity or embeddings, not both.")
    if directed:
        raise InputError("direction has no effect on embeddings.")
    return Cosine(embeddings)


def _check_count(name: str, count: int, candidates: int) -> None:
    if count != candidates:
        raise InputError(f"There are {candidates:,} candidates, but {name} covers {count:,}.")


def _seen(seen: Iterable[int] | None, candidates: int) -> list[int]:
    positions: list[int] = [] if seen is None else LIST.check("seen", seen)
    for position in positions:
        whole = isinstance(position, Integral) and not isinstance(position, bool)
        if not (whole and 0 <= position < candidates):
            raise InputError(
                f"seen must hold positions from 0 to {candidates - 1:,}, not {position!r}."
            )
    return positions
