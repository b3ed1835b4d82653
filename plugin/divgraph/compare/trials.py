"""Reading one problem, running methods on it, and measuring their lists alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from divgraph.base.progress import Progress
from divgraph.compare.coverage import Coverage
from divgraph.compare.options import CompareOptions, Variant
from divgraph.compare.relevant import against_truth
from divgraph.core.inputs import Inputs
from divgraph.core.metrics import measure
from divgraph.core.selection import choose
from divgraph.errors import DivGraphError, InputError
from divgraph.rank.candidates import Candidates
from divgraph.rank.graph import Graph
from divgraph.rank.pools import pools
from divgraph.rank.problem import problem_of

Measures = dict[str, float | None]
T = TypeVar("T")
WARM_UP_PICKS = 3


class Trial(NamedTuple):
    """A method's picks from the first on, as positions; or else why it has none."""

    picks: list[int]
    seconds: float | None = None
    refused: str | None = None


class Bench:
    """One problem, on which each method runs with just the options that it takes."""

    def __init__(
        self, graph: Graph, options: CompareOptions, clock: Callable[[], float] = perf_counter
    ) -> None:
        self.options, self._clock = options, clock
        self._relevant = frozenset(graph.find("relevant", options.relevant).tolist())
        selections = [options.for_variant(variant) for variant in options.variants()]
        read = problem_of(graph, _only_pool(graph, options), options, selections)
        self.problem, self.ids, *_ = read.with_similarity(graph)
        self._warm: set[str] = set()
        self._inputs, self._coverage = None, None
        candidates = self.problem.candidates
        if options.coverage is not None:
            values = graph.values(self.ids[:candidates], options.coverage)
        if candidates:
            self._inputs = Inputs(self.problem, options.selection.length)
            self.scores = self._inputs.scores[:candidates]
            if options.coverage is not None:
                self._coverage = Coverage(values, self.scores)

    def trial(self, variant: Variant) -> Trial:
        if not self.problem.candidates:
            return Trial([])
        options = self.options.for_variant(variant)
        try:
            # A short run first compiles the method, and builds what the methods share.
            if variant.method not in self._warm:
                choose(self.problem, replace(options, k=min(options.k, WARM_UP_PICKS)))
                self._warm.add(variant.method)
            start = self._clock()
            ranking = choose(self.problem, options)
            return Trial(ranking.indices, self._clock() - start)
        except DivGraphError as error:
            return Trial([], refused=str(error))

    def page(self, picks: list[int]) -> list[int]:
        return picks[self.options.selection.offset :]

    def listed(self, picks: list[int]) -> list[int]:
        """The ids of the nodes on the page."""
        return [self.ids.item(position) for position in self.page(picks)]

    def measures(self, picks: list[int], k: int | None = None) -> Measures:
        """Of the page or, given k, of its first k picks."""
        selection = self.options.selection
        k = selection.k if k is None else k
        picks = picks[: selection.offset + k]
        found: Measures = {}
        if self._inputs is not None:
            metrics = measure(self._inputs, picks, selection.offset)
            found |= {name: getattr(metrics, name) for name in ("score_kept", "density", "reach")}
        if self._coverage is not None:
            found |= self._coverage.of(self.page(picks))
        if self._relevant:
            found |= against_truth(self.listed(picks), self._relevant, k)
        return found

    def row(self, trial: Trial) -> dict[str, Any]:
        if trial.refused is not None:
            return {"refused": trial.refused}
        picks = len(self.page(trial.picks))
        return {"picks": picks, **self.measures(trial.picks), "seconds": trial.seconds}


def _only_pool(graph: Graph, options: CompareOptions) -> Candidates:
    """All methods must pick from the same candidates, so the pool cannot grow with a list."""
    growing = pools(graph, options)
    pool, wanted = next(growing), options.selection.k + options.selection.offset
    if len(pool) < wanted and next(growing, None) is not None:
        raise InputError(
            f"k + offset is {wanted:,}, but the pool holds {len(pool):,} of the matches. "
            "Give a larger pool, or lower k."
        )
    return pool


def tracked(items: Sequence[T], step: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(step, done, len(items))
        yield item
        progress(step, done + 1, len(items))
