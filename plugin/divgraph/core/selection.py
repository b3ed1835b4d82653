"""Choosing a list: from a problem and options to a ranking of positions."""

from dataclasses import replace

from divgraph.core.greedy import greedy
from divgraph.core.inputs import Inputs
from divgraph.core.methods import method_named, options_of
from divgraph.core.metrics import NO_CANDIDATES, covered, measure
from divgraph.core.options import SelectOptions
from divgraph.core.problem import Problem
from divgraph.core.reasons import replaced, why_short
from divgraph.core.rules import Rules
from divgraph.results.ranking import Pick, Ranking


class Selection:
    """A list that may be picked from several problems in turn.

    Each must open with the candidates of the one before, so that the picks keep their positions.
    """

    def __init__(self, options: SelectOptions) -> None:
        self._options = options
        self._gains: dict[int, float] = {}  # By position, in the order of the picks.
        self._via: dict[int, int] = {}  # For some picks, the pick or seen node that led to them.
        self._inputs: Inputs | None = None

    @property
    def is_full(self) -> bool:
        return len(self._gains) == self._options.length

    def could_grow_in(self, problem: Problem) -> bool:
        return bool(Rules(self._rest_of(problem)).is_open.any())

    def pick_from(self, problem: Problem) -> None:
        """Run the method that the options name."""
        if problem.candidates == 0:
            return
        options = self._options
        options.check_length(problem.candidates)
        inputs = self._inputs = Inputs(problem, options.length)
        if self._gains:
            inputs = Inputs(self._rest_of(problem), options.length - len(self._gains))
        name = options.method or options.tuning.default_method(inputs.similarity.is_network)
        arguments = options.tuning.given()
        if problem.direction is not None and "direction" in options_of(name):
            arguments["direction"] = problem.direction
        method = method_named(name)(inputs, **arguments)
        for position, gain in greedy(method, inputs):
            self._gains[position] = gain
            if (via := method.via(position)) is not None:
                self._via[position] = via

    def ranking(self) -> Ranking:
        """The picks from `offset` on, measured against the last problem."""
        inputs, options, positions = self._inputs, self._options, list(self._gains)
        if inputs is None:
            return Ranking((), replace(NO_CANDIDATES, short="no candidates" if options.k else None))
        explain = options.explain
        replaces = replaced(inputs, positions) if explain else [None] * len(positions)
        picks = [
            Pick(
                rank,
                inputs.scores.item(position),
                self._gains[position],
                None if fresh is None else len(fresh),
                tuple(sorted(fresh.tolist())) if explain and fresh is not None else None,
                position,
                via=self._via.get(position) if explain else None,
                replaces=replaces[rank - 1],
            )
            for rank, (position, fresh) in enumerate(
                zip(positions, covered(inputs, positions), strict=True), start=1
            )
            if rank > options.offset
        ]
        metrics = measure(inputs, positions, options.offset)
        if not self.is_full:
            short = why_short(inputs, positions, options.offset)
            metrics = replace(metrics, short=short)
        return Ranking(tuple(picks), metrics)

    def _rest_of(self, problem: Problem) -> Problem:
        """The problem for the rest of the list, in which the picks so far count as seen."""
        return replace(problem, seen=[*problem.seen, *self._gains])


def choose(problem: Problem, options: SelectOptions) -> Ranking:
    """Run the method that the options name, and measure its list."""
    selection = Selection(options)
    selection.pick_from(problem)
    return selection.ranking()
