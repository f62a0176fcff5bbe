"""A small chart of lines with intervals. It needs no script, so a file or notebook shows it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.render.markup import fill

_TOPS = (0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)  # each halves into a whole percentage


class Point(NamedTuple):
    x: float  # 0 to 1
    y: float  # a share
    tip: str
    interval: tuple[float, float] | None = None
    selects: Mapping[str, object] | None = None  # the texts that a click lists


class Line(NamedTuple):
    title: str
    colour: str  # a name in colours.css, such as "negative"
    points: Sequence[Point]


def line_chart(title: str, lines: Sequence[Line], ticks: Sequence[tuple[float, str]]) -> Markup:
    """`ticks` label places on the x axis. The y axis goes from 0 to just above the points."""
    highest = max((point.y for line in lines for point in line.points), default=0)
    top = next((top for top in _TOPS if top >= 1.25 * highest), 1.0)

    def place(x: float, y: float) -> str:
        return f"{100 * x:.2f},{100 - 100 * min(1, y / top):.2f}"

    def path(line: Line) -> str:
        return " ".join(place(point.x, point.y) for point in line.points)

    def band(line: Line) -> str:
        spans = [(point.x, *point.interval) for point in line.points if point.interval]
        upper = [place(x, high) for x, _low, high in spans]
        return " ".join(upper + [place(x, low) for x, low, _high in reversed(spans)])

    return fill("table/lines", title=title, lines=lines, ticks=ticks, top=top, path=path, band=band)
