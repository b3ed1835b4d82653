"""A comparison as one HTML page, which needs no other file, no script and no network.

This works out what the page shows. Its markup and its sentences are in templates/report.html.
"""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from os import PathLike
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np

from divgraph.base.progress import Progress
from divgraph.compare.charts import Chart, Measure, Sample, chart
from divgraph.compare.drawing import Drawing
from divgraph.compare.markup import Html, render
from divgraph.compare.options import BASELINE, CompareOptions, Variant
from divgraph.compare.relevant import TRUTH_MEASURES
from divgraph.compare.trials import Bench, Trial, tracked
from divgraph.core.methods import options_of
from divgraph.results.tables import shown

Properties = Callable[[list[int]], Sequence[Mapping[str, Any]]]
Rows = Mapping[Variant, Mapping[str, Any]]
Series = dict[str, list[Sample]]  # The points of each method's line.

DIVERSITIES = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
CURVE_POINTS = 20
DRAWN_PICKS = 50
LONGEST_NAME = 80
CHARTED = (*TRUTH_MEASURES, "score_kept", "density", "reach", "coverage")


def save(page: Html, file: str | PathLike[str]) -> None:
    Path(file).expanduser().write_text(page, encoding="utf-8")


def charted_variants(options: CompareOptions) -> list[Variant]:
    return options.variants(_charted_diversities(options))


def page(
    bench: Bench, trials: Mapping[Variant, Trial], properties: Properties, progress: Progress
) -> Html:
    """The page of one query. Only this function reads `bench` and `trials`."""
    options, similarity = bench.options, bench.problem.similarity
    if not bench.problem.candidates:
        return render(settings=_settings(options), requests=0, candidates=0)
    measures = _measures(options)
    rows = {variant: bench.row(trial) for variant, trial in trials.items()}
    # Of several diversities, the middle one is drawn.
    drawn_at = median_high(options.diversities) if options.diversities else None
    picks = {
        variant.method: trial.picks
        for variant, trial in trials.items()
        if trial.refused is None and trial.own is None and variant.diversity in (None, drawn_at)
    }
    lead, methods = _led(picks)

    pair = None
    if lead is not None and similarity is not None and bench.page(picks[lead]):
        both = {BASELINE: bench.trial(Variant(BASELINE)).picks, lead: picks[lead]}
        lists = {method: bench.page(each)[:DRAWN_PICKS] for method, each in both.items()}
        drawing = Drawing(similarity, bench.scores, lists[BASELINE] + lists[lead])
        pair = {
            "lists": lists,
            "is_cut": len(bench.page(picks[lead])) > DRAWN_PICKS,
            "first_rank": options.selection.offset + 1,
            "measures": {method: bench.measures(each) for method, each in both.items()},
            "drawing": drawing,
            "names": dict(zip(drawing.nodes, map(_name, properties(drawing.nodes)), strict=True)),
        }

    by_length: Series = {
        method: [
            {"k": k, "note": f"k = {k}", **bench.measures(picks[method], k)}
            for k in _lengths(len(bench.page(picks[method])))
        ]
        for method in methods
    }

    by_diversity: Series = {method: [] for method in methods}
    variants = [each for each in charted_variants(options) if each.method in methods]
    labelled = next((each for each in methods if "diversity" in options_of(each)), None)
    for variant in tracked(variants, "Varying diversity", progress):
        row = rows.get(variant) or bench.row(bench.trial(variant))
        label = f"{variant.diversity:g}" if variant.method == labelled else ""
        by_diversity[variant.method].append({"note": _note(variant), "label": label, **row})

    return render(
        settings=_settings(options),
        requests=0,
        candidates=bench.problem.candidates,
        baseline=BASELINE,
        lead=lead,
        measures=measures,
        rows=rows,
        drawn_at=drawn_at,
        pair=pair,
        length_charts=_charts(by_length, Measure("k", "k", ",d"), measures),
        diversity_charts=_charts(by_diversity, measures["score_kept"], measures),
    )


def page_of_means(options: CompareOptions, common: Container[str], count: int, rows: Rows) -> Html:
    """The page of `count` requests. `options` are those of one, and `common` names the shared."""
    measures = _measures(options, counts=",.1f")
    charted = [each for each in charted_variants(options) if "refused" not in rows[each]]
    lead, methods = _led(dict.fromkeys(each.method for each in charted))
    values = _charted_diversities(options)
    by_diversity: Series = {method: [] for method in methods}
    for variant in charted:
        # A method that takes no diversity is a level line.
        places = (min(values), max(values)) if variant.diversity is None else (variant.diversity,)
        by_diversity[variant.method] += [
            {"diversity": place, "note": _note(variant), **rows[variant]} for place in places
        ]
    return render(
        settings={name: text for name, text in _settings(options).items() if name in common},
        requests=count,
        judged=max(row.get("judged", 0) for row in rows.values()),
        baseline=BASELINE,
        lead=lead,
        measures=measures,
        rows={variant: rows[variant] for variant in options.variants()},
        diversity_charts=_charts(by_diversity, Measure("diversity", "Diversity", "g"), measures),
    )


def _charted_diversities(options: CompareOptions) -> Sequence[float]:
    return sorted(options.diversities or DIVERSITIES)


def _led(methods: Collection[str]) -> tuple[str | None, list[str]]:
    """The first diverse method, which the page sets off, and all methods with that one first."""
    lead = next((method for method in methods if method != BASELINE), None)
    return lead, sorted(methods, key=lambda method: method != lead)


def _note(variant: Variant) -> str:
    return "as in the table" if variant.diversity is None else f"diversity {variant.diversity:g}"


def _settings(options: CompareOptions) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else shown(value)
        for name, value in options.stored().items()
        if name not in ("methods", "report", "relevant") and (name, value) != ("offset", 0)
    }


def _measures(options: CompareOptions, counts: str = ",d") -> dict[str, Measure]:
    covered, density = options.coverage, "The share of pairs of picks that are linked"
    if options.links.embedding is not None:
        density = "The mean cosine of the picks"
    columns = [
        ("picks", "Picks", counts, "The length of the list."),
        ("ndcg", "nDCG", ".3f", "How near the top the relevant nodes are. The best list has 1."),
        ("recall", "Recall", ".1%", "The share of the relevant nodes that are in the list."),
        ("complete", "Complete", ".1%", "The share of lists that hold all their relevant nodes."),
        ("score_kept", "Score kept", ".1%", "The list's total score over the top k's."),
        ("density", "Density", ".3f", f"{density}. Lower is more diverse."),
        ("reach", "Reach", ".1%", "The share of all score that is on or next to the list."),
        ("distinct", "Distinct", counts, f"The values of {covered} in the list."),
        ("coverage", "Coverage", ".1%", f"The share of score whose {covered} the list shows."),
        ("catalogue", "Catalogue", ",d", "The distinct nodes over all lists."),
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
