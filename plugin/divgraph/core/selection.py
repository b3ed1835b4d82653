"""Choosing a diverse list from scores and a similarity."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

from numpy.typing import ArrayLike

from divgraph.base.options import LIST
from divgraph.core.arrays import finite
from divgraph.core.greedy import Greedy
from divgraph.core.methods import method_named
from divgraph.core.metrics import NO_CANDIDATES, covered, measure
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.similarity import Cosine, Similarity, from_matrix
from divgraph.errors import InputError
from divgraph.results.ranking import Pick, Ranking

__all__ = ["Problem", "Selection", "choose", "select"]


class Selection:
    """A list that may be picked from several problems in turn.

    Each must open with the candidates of the one before, so that the picks keep their positions.
    """

    def __init__(self, options: SelectOptions) -> None:
        self._options = options
        self._wanted = options.k and options.k + options.offset
        self._picked: list[int] = []
        self._gains: list[float] = []
        self._run: Greedy | None = None

    @property
    def is_full(self) -> bool:
        return len(self._picked) == self._wanted

    def could_grow_in(self, problem: Problem) -> bool:
        return bool(self._rest_of(problem).is_open.any())

    def pick_from(self, problem: Problem) -> None:
        """Run the method that the options name."""
        if problem.candidates == 0:
            return
        options = self._options
        options.check_length(problem.candidates)
        method = options.method_for(embeddings=isinstance(problem.similarity, Cosine))
        self._run = Greedy(problem, options)
        rest = self._rest_of(problem) if self._picked else self._run
        method_named(method)(rest, **options.given_to(method))
        self._run.picked = self._picked = self._picked + rest.picked
        self._run.gains = self._gains = self._gains + rest.gains

    def ranking(self) -> Ranking:
        """The picks from `offset` on, measured against the last problem."""
        run, options = self._run, self._options
        if run is None:
            return Ranking((), NO_CANDIDATES)
        picks = [
            Pick(
                rank,
                run.scores.item(position),
                gain,
                None if fresh is None else len(fresh),
                tuple(sorted(fresh.tolist())) if options.explain and fresh is not None else None,
                position,
            )
            for rank, (position, gain, fresh) in enumerate(
                zip(run.picked, run.gains, covered(run), strict=True), start=1
            )
            if rank > options.offset
        ]
        return Ranking(tuple(picks), measure(run, options.offset))

    def _rest_of(self, problem: Problem) -> Greedy:
        """A run for the rest of the list, in which the picks so far count as seen."""
        options = replace(self._options, k=self._wanted - len(self._picked), offset=0)
        return Greedy(replace(problem, seen=[*problem.seen, *self._picked]), options)


def choose(problem: Problem, options: SelectOptions) -> Ranking:
    """Run the method that the options name, and measure its list."""
    selection = Selection(options)
    selection.pick_from(problem)
    return selection.ranking()


def select(
    scores: ArrayLike | None = None,
    similarity: Any = None,
    *,
    embeddings: ArrayLike | None = None,
    seen: Iterable[int] | None = None,
    group: Iterable[Any] | None = None,
    **options: Any,
) -> Ranking:
    """Pick a relevant and diverse list from arrays, with no database.

    `similarity` is a square array or SciPy matrix; `embeddings` has a vector for each candidate.
    Without `scores`, PageRank stands in. `seen` lists the positions already shown, and `group`
    gives each candidate's value, or values, for `max_per_group`. The options are `k`, `offset`,
    `method`, `diversity`, `relevance`, `w`, `direction`, `max_per_group` and `explain`.

    >>> select([0.8, 0.8, 0.5], embeddings=[[1, 0], [1, 0], [0, 1]], k=2).indices
    [0, 2]
    """
    checked = SelectOptions.of(options)
    checked.check_direction(scores_are_walked=scores is None)
    operator = _operator(similarity, embeddings, checked.direction == "out")
    given = None if scores is None else finite("scores", scores, 1)
    groups = None if group is None else LIST.check("group", group)
    if groups is not None and checked.max_per_group is None:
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
    return choose(Problem(candidates, given, operator, _seen(seen, candidates), groups), checked)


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
