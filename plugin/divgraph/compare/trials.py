"""Running methods on one problem, and measuring their lists alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple

from divgraph.base.progress import Progress
from divgraph.compare.coverage import Coverage
from divgraph.compare.options import CompareOptions
from divgraph.core.inputs import Inputs
from divgraph.core.metrics import measure
from divgraph.core.options import Tuning
from divgraph.core.problem import Problem
from divgraph.core.selection import choose
from divgraph.errors import DivGraphError

Measures = dict[str, float | None]
WARM_UP_PICKS = 3


class Trial(NamedTuple):
    """A method's picks from the first on, as positions; or else why it has none."""

    method: str
    picks: list[int]
    seconds: float | None = None
    refused: str | None = None


class Bench:
    """One problem, on which each method runs with just the options that it takes."""

    def __init__(
        self, problem: Problem, options: CompareOptions, values: Sequence[Any] | None
    ) -> None:
        self.problem = problem
        self.options = options
        self._inputs = Inputs(problem, options.selection.length)
        self.scores = self._inputs.scores[: problem.candidates]
        self._coverage = None if values is None else Coverage(values, self.scores)

    def trial(self, method: str) -> Trial:
        options = self.options.for_method(method)
        try:
            # A short run first compiles the method, and builds what the methods share.
            choose(self.problem, replace(options, k=min(options.k, WARM_UP_PICKS)))
            start = perf_counter()
            ranking = choose(self.problem, options)
            return Trial(method, ranking.indices, perf_counter() - start)
        except DivGraphError as error:
            return Trial(method, [], refused=str(error))

    def picks_at(self, method: str, diversity: float) -> list[int]:
        options = self.options.for_method(method)
        # Options that rule out diversity make way for it.
        declared = Tuning.declared()
        kept = {
            name: value
            for name, value in options.tuning.given().items()
            if "diversity" not in declared[name].excludes
        }
        varied = replace(options, tuning=Tuning.of(kept, {"diversity": diversity}))
        return choose(self.problem, varied).indices

    def page(self, picks: list[int]) -> list[int]:
        return picks[self.options.selection.offset :]

    def measures(self, picks: list[int]) -> Measures:
        metrics = measure(self._inputs, picks, self.options.selection.offset)
        found = {name: getattr(metrics, name) for name in ("score_kept", "density", "reach")}
        return found | (self._coverage.of(self.page(picks)) if self._coverage else {})

    def row(self, trial: Trial) -> dict[str, Any]:
        if trial.refused is not None:
            return {"refused": trial.refused}
        picks = len(self.page(trial.picks))
        return {"picks": picks, **self.measures(trial.picks), "seconds": trial.seconds}


def tracked(methods: Sequence[str], step: str, progress: Progress) -> Iterator[str]:
    for done, method in enumerate(methods):
        progress(step, done, len(methods))
        yield method
        progress(step, done + 1, len(methods))
