"""Reading one problem, running methods on it, and measuring their lists alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import numpy as np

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
from divgraph.rank.operation import select_on
from divgraph.rank.options import RankOptions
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
    # For a method with candidates of its own, in place of `picks`: its page's ids, and their row.
    own: tuple[list[int], Measures] | None = None


class Bench:
    """One problem, on which each method runs with just the options that it takes."""

    def __init__(
        self, graph: Graph, options: CompareOptions, clock: Callable[[], float] = perf_counter
    ) -> None:
        self.options, self._clock, self._graph = options, clock, graph
        self._relevant = frozenset(graph.find("relevant", options.relevant).tolist())
        selections = [options.for_variant(variant) for variant in options.variants()]
        read = problem_of(graph, _only_pool(graph, options), options, selections)
        self.problem, self.ids, *_ = read.with_similarity(graph)
        self._warm: set[str] = set()
        self._inputs, self._coverage, self._values = None, None, []
        candidates = self.problem.candidates
        if options.coverage is not None:
            self._values = graph.values(self.ids[:candidates], options.coverage)
        if candidates:
            self._inputs = Inputs(self.problem, options.selection.length)
            self.scores = self._inputs.scores[:candidates]
            if options.coverage is not None:
                self._coverage = Coverage(self._values, self.scores)

    def trial(self, variant: Variant) -> Trial:
        if not self.problem.candidates:
            return Trial([])
        options = self.options.for_variant(variant)
        try:
            if self.options.looks_beyond_hits(variant.method):
                return self._trial_beyond_hits(variant)
            # A short run first compiles the method, and builds what the methods share.
            if variant.method not in self._warm:
                choose(self.problem, replace(options, k=min(options.k, WARM_UP_PICKS)))
                self._warm.add(variant.method)
            start = self._clock()
            ranking = choose(self.problem, options)
            return Trial(ranking.indices, self._clock() - start)
        except DivGraphError as error:
            return Trial([], refused=str(error))

    def _trial_beyond_hits(self, variant: Variant) -> Trial:
        """Its picks need not be in the pool, so it is run as `rank` would run it."""
        options = self.options
        groups = {name: getattr(options, name) for name in ("source", "filter", "links", "rules")}
        selection = replace(options.selection, method=variant.method)
        start = self._clock()
        chosen, nodes = select_on(self._graph, RankOptions(**groups, selection=selection))
        seconds, ids = self._clock() - start, nodes.ids[chosen.indices]
        found: Measures = {"score_kept": chosen.metrics.score_kept}
        if options.coverage is not None:
            values = [*self._values, *self._graph.values(ids, options.coverage)]
            coverage = Coverage(values, np.append(self.scores, np.zeros(len(ids))))
            found |= coverage.of(range(len(self._values), len(values)))
        if self._relevant:
            found |= against_truth(ids.tolist(), self._relevant, selection.k)
        return Trial([], seconds, own=(ids.tolist(), found))

    def page(self, picks: list[int]) -> list[int]:
        return picks[self.options.selection.offset :]

    def listed(self, trial: Trial) -> list[int]:
        """The ids of the nodes on the page."""
        if trial.own is not None:
            return trial.own[0]
        return [self.ids.item(position) for position in self.page(trial.picks)]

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
            found |= against_truth(self.listed(Trial(picks)), self._relevant, k)
        return found

    def row(self, trial: Trial) -> dict[str, Any]:
        if trial.refused is not None:
            return {"refused": trial.refused}
        if trial.own is not None:
            return {"picks": len(trial.own[0]), **trial.own[1], "seconds": trial.seconds}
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
