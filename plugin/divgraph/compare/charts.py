"""Line charts as SVG."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from divgraph.compare.markup import Html, tag

WIDTH, HEIGHT = 280, 220
LEFT, RIGHT, TOP, BOTTOM = 42, 268, 14, 180


class Point(NamedTuple):
    x: float
    y: float
    note: str  # Shown on hover.
    label: str = ""


class Line(NamedTuple):
    name: str
    classes: str
    points: list[Point]


class Measure(NamedTuple):
    title: str
    meaning: str
    format: str

    def text(self, value: float | None) -> str:
        return "–" if value is None else format(value, self.format)

    def tick(self, value: float) -> str:
        return f"{value * 100:g}%" if "%" in self.format else f"{value:,g}"


class Axis:
    """Round ticks that span the values, laid out between two places on the chart."""

    def __init__(self, values: Sequence[float], measure: Measure, start: int, end: int) -> None:
        least_step = 1 if measure.format.endswith("d") else 0.001
        rough = max((max(values) - min(values)) / 5, least_step)
        power = 10 ** math.floor(math.log10(rough))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
        first, last = math.floor(min(values) / step + 1e-6), math.ceil(max(values) / step - 1e-6)
        if first == last:
            first, last = (first - 1, last) if first > 0 else (first, last + 1)
        ticks = [number * step for number in range(first, last + 1)]
        self.place: Callable[[float], float] = lambda value: float(
            np.interp(value, (ticks[0], ticks[-1]), (start, end))
        )
        self.ticks = [(self.place(tick), measure.tick(tick)) for tick in ticks]


def chart(lines: Sequence[Line], across: Measure, up: Measure) -> Html | None:
    """A figure, unless there are no points. The first line is drawn over the others."""
    points = [point for line in lines for point in line.points]
    if not points:
        return None
    x = Axis([point.x for point in points], across, LEFT, RIGHT)
    y = Axis([point.y for point in points], up, BOTTOM, TOP)
    picture = tag(
        "svg.chart",
        (tag("line.grid", x1=LEFT, x2=RIGHT, y1=at, y2=at) for at, _ in y.ticks),
        (tag("text.y", text, x=LEFT - 8, y=at) for at, text in y.ticks),
        (tag("text.x", text, x=at, y=BOTTOM + 18) for at, text in x.ticks),
        tag("text.x", across.title, x=(LEFT + RIGHT) / 2, y=HEIGHT - 4),
        (tag(f"g.{line.classes}", _marks(line, x, y)) for line in lines[::-1]),
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        role="img",
        aria_label=f"{up.title} by {across.title}",
    )
    return tag("figure.card", tag("h3", up.title), tag("p", up.meaning), picture)


def _marks(line: Line, x: Axis, y: Axis) -> Iterator[Html]:
    places = [(x.place(point.x), y.place(point.y)) for point in line.points]
    path = " ".join(f"{across:.1f},{up:.1f}" for across, up in places)
    yield tag("polyline", tag("title", line.name), points=path)
    labelled: list[tuple[float, float]] = []
    for place, point in zip(places, line.points, strict=True):
        note = tag("title", f"{line.name}, {point.note}")
        yield tag("circle", note, cx=place[0], cy=place[1], r=4.5 if len(places) == 1 else 2.2)
        if point.label and all(math.dist(place, other) > 22 for other in labelled):
            labelled.append(place)
            yield tag("text.label", point.label, x=place[0], y=place[1] - 7)
