"""A comparison as one HTML page, which needs no other file, no script and no network.

This works out what the page shows. Its markup and its sentences are in templates/report.html.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from divgraph.base.progress import Progress
from divgraph.compare.charts import Chart, Measure, Sample, chart
from divgraph.compare.drawing import Drawing
from divgraph.compare.markup import Html, render
from divgraph.compare.options import BASELINE, CompareOptions
from divgraph.compare.trials import Bench, Trial, tracked
from divgraph.core.methods import options_of
from divgraph.results.tables import shown

Properties = Callable[[list[int]], Sequence[Mapping[str, Any]]]
Series = dict[str, list[Sample]]  # The points of each method's line.

DIVERSITIES = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
CURVE_POINTS = 20
DRAWN_PICKS = 50
LONGEST_NAME = 80
CHARTED = ("score_kept", "density", "reach", "coverage")


def without_candidates(options: CompareOptions) -> Html:
    return render(settings=_settings(options), candidates=0)


def page(bench: Bench, trials: list[Trial], properties: Properties, progress: Progress) -> Html:
    """The whole page. Only this function reads `bench` and `trials`."""
    options, similarity = bench.options, bench.problem.similarity
    measures = _measures(options.coverage, embeddings=options.links.embedding is not None)
    rows = {trial.method: bench.row(trial) for trial in trials}
    picks = {trial.method: trial.picks for trial in trials if trial.refused is None}
    # The first diverse method is drawn beside the baseline, and leads the charts.
    lead = next((method for method in picks if method != BASELINE), None)
    methods = sorted(picks, key=lambda method: method != lead)

    pair = None
    if lead is not None and similarity is not None and rows[lead]["picks"]:
        both = {BASELINE: bench.trial(BASELINE).picks, lead: picks[lead]}
        lists = {method: bench.page(each)[:DRAWN_PICKS] for method, each in both.items()}
        drawing = Drawing(similarity, bench.scores, lists[BASELINE] + lists[lead])
        pair = {
            "lists": lists,
            "first_rank": options.selection.offset + 1,
            "measures": {method: bench.measures(each) for method, each in both.items()},
            "drawing": drawing,
            "names": dict(zip(drawing.nodes, map(_name, properties(drawing.nodes)), strict=True)),
        }

    by_length: Series = {
        method: [
            {
                "k": k,
                "note": f"k = {k}",
                **bench.measures(picks[method][: options.selection.offset + k]),
            }
            for k in _lengths(rows[method]["picks"])
        ]
        for method in methods
    }

    by_diversity: Series = {each: [{"note": "as in the table", **rows[each]}] for each in methods}
    tunable = [method for method in methods if "diversity" in options_of(method)]
    for method in tracked(tunable, "Varying diversity", progress):
        by_diversity[method] = [
            {
                "note": f"diversity {diversity}",
                "label": str(diversity) if method == tunable[0] else "",
                **bench.measures(bench.picks_at(method, diversity)),
            }
            for diversity in DIVERSITIES
        ]

    return render(
        settings=_settings(options),
        candidates=bench.problem.candidates,
        baseline=BASELINE,
        lead=lead,
        measures=measures,
        rows=rows,
        pair=pair,
        length_charts=_charts(by_length, Measure("k", "k", ",d"), measures),
        diversity_charts=_charts(by_diversity, measures["score_kept"], measures),
    )


def _settings(options: CompareOptions) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else shown(value)
        for name, value in options.stored().items()
        if name not in ("methods", "report") and (name, value) != ("offset", 0)
    }


def _measures(covered: str | None, embeddings: bool) -> dict[str, Measure]:
    density = "The share of pairs of picks that are linked"
    if embeddings:
        density = "The mean cosine of the picks"
    columns = [
        ("picks", "Picks", ",d", "The length of the list."),
        ("score_kept", "Score kept", ".1%", "The list's total score over the top k's."),
        ("density", "Density", ".3f", f"{density}. Lower is more diverse."),
        ("reach", "Reach", ".1%", "The share of all score that is on or next to the list."),
        ("distinct", "Distinct", ",d", f"The values of {covered} in the list."),
        ("coverage", "Coverage", ".1%", f"The share of score whose {covered} the list shows."),
        ("seconds", "Seconds", ".4f", "The time to choose the list."),
    ]
    return {column[0]: Measure(*column) for column in columns}


def _lengths(longest: int) -> list[int]:
    spread = np.linspace(1, longest, min(longest, CURVE_POINTS))
    return sorted({round(length) for length in spread})


def _charts(series: Series, x: Measure, measures: Mapping[str, Measure]) -> list[Chart]:
    charts = (chart(series, x, measures[name]) for name in CHARTED if name != x.name)
    return [each for each in charts if each is not None]


def _name(properties: Mapping[str, Any]) -> str:
    texts = (value for value in properties.values() if isinstance(value, str))
    named = (properties[key] for key in ("name", "title", "text", "id") if key in properties)
    name = shown(next(named, next(texts, "(no name)")))
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
