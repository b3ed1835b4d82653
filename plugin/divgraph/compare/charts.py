"""Where the ticks and points of a line chart go. The template draws them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

# The plotted area, in the units of the template's 280 × 220 picture.
LEFT, RIGHT, TOP, BOTTOM = 42, 268, 14, 180
MOST_STEPS = 5  # Between the lowest and the highest value of an axis.
LABEL_SPACING = 22

Sample = Mapping[str, Any]  # One list's measures, with a "note" to hover over and a "label".


class Measure(NamedTuple):
    name: str
    title: str
    format: str
    meaning: str = ""

    def text(self, value: float | None) -> str:
        return "–" if value is None else format(value, self.format)


class Axis:
    """Round ticks that span the values, laid out between two places on the chart."""

    def __init__(self, measure: Measure, samples: Sequence[Sample], start: int, end: int) -> None:
        self.measure, self.start, self.end = measure, start, end
        values = [sample[measure.name] for sample in samples]
        least_step = 1 if measure.format.endswith("d") else 0.001
        rough = max((max(values) - min(values)) / MOST_STEPS, least_step)
        power = 10 ** math.floor(math.log10(rough))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
        first, last = math.floor(min(values) / step + 1e-6), math.ceil(max(values) / step - 1e-6)
        if first == last:
            first, last = (first - 1, last) if first > 0 else (first, last + 1)
        self.ticks = [number * step for number in range(first, last + 1)]

    def place(self, value: float) -> float:
        return float(np.interp(value, (self.ticks[0], self.ticks[-1]), (self.start, self.end)))

    def text(self, tick: float) -> str:
        return f"{tick * 100:g}%" if "%" in self.measure.format else f"{tick:,g}"


class Point(NamedTuple):
    x: float
    y: float
    sample: Sample
    label: str


class Chart(NamedTuple):
    x: Axis
    y: Axis
    lines: dict[str, list[Point]]


def chart(series: Mapping[str, Sequence[Sample]], x: Measure, y: Measure) -> Chart | None:
    """A line for each series, through its samples that have both measures; None if none has."""
    series = {
        name: [each for each in samples if None not in (each.get(x.name), each.get(y.name))]
        for name, samples in series.items()
    }
    if not (plotted := [each for samples in series.values() for each in samples]):
        return None
    axes = Axis(x, plotted, LEFT, RIGHT), Axis(y, plotted, BOTTOM, TOP)
    return Chart(*axes, {name: _points(samples, *axes) for name, samples in series.items()})


def _points(samples: Sequence[Sample], x: Axis, y: Axis) -> list[Point]:
    """The samples on the chart, without the labels that would overlap an earlier one."""
    points: list[Point] = []
    for sample in samples:
        place = x.place(sample[x.measure.name]), y.place(sample[y.measure.name])
        crowded = any(math.dist(place, each[:2]) <= LABEL_SPACING for each in points if each.label)
        points.append(Point(*place, sample, "" if crowded else sample.get("label", "")))
    return points
