"""A comparison as one HTML page, which needs no other file, no script and no network."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from divgraph.base.progress import Progress
from divgraph.compare.charts import Line, Measure, Point, chart
from divgraph.compare.drawing import Scene
from divgraph.compare.markup import Content, Html, tag
from divgraph.compare.options import BASELINE, CompareOptions
from divgraph.compare.trials import Bench, Measures, Trial, tracked
from divgraph.core.options import options_of
from divgraph.results.tables import shown

Properties = Callable[[list[int]], Sequence[Mapping[str, Any]]]

DIVERSITIES = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
CURVE_POINTS = 20
DRAWN_PICKS = 50
_LENGTH = Measure("k", "", ",d")
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


def page(bench: Bench, trials: list[Trial], properties: Properties, progress: Progress) -> Html:
    report = _Report(bench, trials)
    return _document(
        bench.options,
        f"Each method makes a list from the same {bench.problem.candidates:,} candidates.",
        _section("The methods", "Times leave out compiling and reading the graph.", report.table()),
        report.lists(properties),
        report.curves(),
        report.trade_off(progress),
    )


def without_candidates(options: CompareOptions) -> Html:
    return _document(options, "There are no candidates, so every list is empty.")


class _Report:
    def __init__(self, bench: Bench, trials: list[Trial]) -> None:
        self._bench = bench
        self._trials = trials
        ran = [trial for trial in trials if trial.refused is None]
        self._diverse = next((trial for trial in ran if trial.method != BASELINE), None)
        self._ran = sorted(ran, key=lambda trial: trial is not self._diverse)
        self._measures = _measures(bench.options)

    def table(self) -> Html:
        rows = [self._bench.row(trial) for trial in self._trials]
        columns = {
            name: measure
            for name, measure in self._measures.items()
            if any(row.get(name) is not None for row in rows)
        }
        head = tag(
            "tr",
            tag("th", "Method"),
            (tag("th", each.title, title=each.meaning) for each in columns.values()),
        )
        body = (
            tag("tr", tag("th", self._key(trial.method)), _cells(row, rows, columns))
            for trial, row in zip(self._trials, rows, strict=True)
        )
        return tag("div.card.wide", tag("table", tag("thead", head), tag("tbody", body)))

    def lists(self, properties: Properties) -> Html | None:
        bench, similarity = self._bench, self._bench.problem.similarity
        if self._diverse is None or similarity is None or not bench.page(self._diverse.picks):
            return None
        pair = (bench.trial(BASELINE), self._diverse)
        pages = [bench.page(trial.picks)[:DRAWN_PICKS] for trial in pair]
        scene = Scene(similarity, bench.scores, pages[0] + pages[1])
        names = dict(zip(scene.positions, map(_name, properties(scene.positions)), strict=True))
        first = bench.options.offset + 1
        figures = (
            tag(
                f"figure.card.{self._classes(trial.method)}",
                tag("h3", "The plain top k" if trial.method == BASELINE else trial.method),
                tag("p", self._summary(trial)),
                scene.drawn({node: rank for rank, node in enumerate(own, first)}, names),
                tag(
                    "ol",
                    (tag("li" if node in other else "li.own", names[node]) for node in own),
                    start=first,
                ),
            )
            for trial, own, other in zip(pair, pages, pages[::-1], strict=True)
        )
        cut = f" (the first {DRAWN_PICKS})" if len(bench.page(pair[1].picks)) > DRAWN_PICKS else ""
        return _section(
            "The two lists on the graph",
            f"The picks{cut}, their closest neighbours and the best-scored candidates: "
            f"{len(names):,} nodes, each with its strongest links. A coloured line joins two "
            "linked picks, and a tinted node is linked to a pick. Bold names are in one list only.",
            tag("div.pair", figures),
        )

    def curves(self) -> Html | None:
        offset = self._bench.options.offset
        series = {}
        for trial in self._ran:
            length = len(self._bench.page(trial.picks))
            lengths = np.unique(np.linspace(1, length, min(length, CURVE_POINTS)).round())
            series[trial.method] = [
                (f"k = {k}", "", self._bench.measures(trial.picks[: offset + k]) | {"k": k})
                for k in map(int, lengths)
            ]
        return self._charts(
            "As the list grows", "Each list, cut off after k picks.", series, "k", _LENGTH
        )

    def trade_off(self, progress: Progress) -> Html | None:
        bench = self._bench
        series = {
            trial.method: [("as in the table", "", bench.measures(trial.picks))]
            for trial in self._ran
        }
        tunable = [method for method in series if "diversity" in options_of(method)]
        for method in tracked(tunable, "Varying diversity", progress):
            series[method] = [
                (
                    f"diversity {diversity}",
                    str(diversity) if method == tunable[0] else "",
                    bench.measures(bench.picks_at(method, diversity)),
                )
                for diversity in DIVERSITIES
            ]
        return self._charts(
            "What diversity costs",
            "A line follows a method as diversity goes from 0, the plain top k, to 1. "
            "A method that has no such option is a dot. Further right keeps more of the score.",
            series,
            "score_kept",
            self._measures["score_kept"],
        )

    def _charts(
        self,
        title: str,
        text: str,
        series: Mapping[str, list[tuple[str, str, Measures]]],
        across: str,
        axis: Measure,
    ) -> Html | None:
        def lines(up: str) -> Iterator[Line]:
            for method, samples in series.items():
                points = [
                    Point(x, y, f"{note}: {self._measures[up].text(y)}", label)
                    for note, label, measures in samples
                    if (x := measures[across]) is not None and (y := measures.get(up)) is not None
                ]
                yield Line(method, self._classes(method), points)

        names = [name for name in ("score_kept", "density", "reach", "coverage") if name != across]
        figures = [chart(list(lines(name)), axis, self._measures[name]) for name in names]
        if not any(figures):
            return None
        legend = tag("div.legend", map(self._key, series))
        return _section(title, text, legend, tag("div.charts", figures))

    def _summary(self, trial: Trial) -> str:
        measures = self._bench.measures(trial.picks).items()
        return " · ".join(
            f"{self._measures[name].title} {self._measures[name].text(value)}"
            for name, value in measures
            if value is not None and name != "distinct"
        )

    def _classes(self, method: str) -> str:
        if method == BASELINE:
            return "series.baseline"
        others = [trial.method for trial in self._trials if trial.method != BASELINE]
        lead = ".lead" if self._diverse and method == self._diverse.method else ""
        return f"series.colour-{others.index(method) % 9}{lead}"

    def _key(self, method: str) -> Html:
        return tag(f"span.key.{self._classes(method)}", method)


def _measures(options: CompareOptions) -> dict[str, Measure]:
    density = "The share of pairs of picks that are linked"
    if options.embedding is not None:
        density = "The mean cosine of the picks"
    return {
        "picks": Measure("Picks", "The length of the list.", ",d"),
        "score_kept": Measure("Score kept", "The list's total score over the top k's.", ".1%"),
        "density": Measure("Density", f"{density}. Lower is more diverse.", ".3f"),
        "reach": Measure("Reach", "The share of all score that is on or next to the list.", ".1%"),
        "distinct": Measure("Distinct", f"The values of {options.coverage} in the list.", ",d"),
        "coverage": Measure(
            "Coverage", f"The share of score whose {options.coverage} the list shows.", ".1%"
        ),
        "seconds": Measure("Seconds", "The time to choose the list.", ".4f"),
    }


def _cells(
    row: Mapping[str, Any], rows: Sequence[Mapping[str, Any]], columns: Mapping[str, Measure]
) -> Iterator[Html]:
    if "refused" in row:
        yield tag("td.refused", row["refused"], colspan=len(columns))
        return
    for name, measure in columns.items():
        longest = max(each.get(name) or 0 for each in rows)
        share = max(row[name] or 0, 0) / longest if longest > 0 else 0
        bar = tag("span.bar", tag("span", style=f"width:{share:.0%}")) if name != "picks" else None
        yield tag("td", measure.text(row[name]), bar)


def _name(properties: Mapping[str, Any]) -> str:
    texts = (value for value in properties.values() if isinstance(value, str))
    named = (properties[key] for key in ("name", "title", "text", "id") if key in properties)
    name = shown(next(named, next(texts, "(no name)")))
    return name if len(name) <= 80 else name[:79] + "…"


def _section(title: str, text: str, *content: Content) -> Html:
    return tag("section", tag("h2", title), tag("p", text), content)


def _document(options: CompareOptions, text: str, *sections: Content) -> Html:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    settings = (
        tag("li", tag("span", name), " ", value if isinstance(value, str) else shown(value))
        for name, value in options.stored().items()
        if name not in ("methods", "report") and (name, value) != ("offset", 0)
    )
    header = tag("header", tag("h1", "divgraph compare"), tag("p", text), tag("ul", settings))
    head = tag("title", "divgraph compare") + tag("style", Html(style))
    return Html(_HEAD + head + tag("body", tag("main", header, sections)))
