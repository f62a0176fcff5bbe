"""A drawing's heatmaps and charts as SVG. PNG and PDF are made from these."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from han_viz.i18n import _
from han_viz.render.canvas import (
    INK,
    MARGIN,
    MUTED,
    RULE,
    SMALL_SIZE,
    TEXT_SIZE,
    Box,
    Canvas,
    wrapped,
)
from han_viz.render.colours import UNDERLINED, colour
from han_viz.render.drawing import Bars, Drawing, Grid, Layer, Panel, Scale, Span, View
from han_viz.render.fonts import cut_to, ems
from han_viz.render.paper import (
    Paper,
    chart_notices,
    chart_title,
    check_size,
    heatmap_caption,
    heatmap_title,
    mark_notes,
)

_LEADING, _BOX_HEIGHT = 24, 20
_RAMP_STEPS, _RAMP_WIDTH = 16, 64  # of each side of a legend
_LEVELS = 25  # a grid's cells of one level share a path, which keeps the file small
_NARROWEST_COLUMN, _WIDEST_COLUMN = 15, 34


def heatmap_svg(drawing: Drawing, view: View, paper: Paper, panels: Sequence[Panel]) -> str:
    """These panels, one below the other. More than two run their sentences on, without bars."""
    check_size(panels)
    canvas, title = Canvas(paper), heatmap_title(drawing, panels)
    if paper.has_title:
        canvas.paragraph(title, TEXT_SIZE, is_bold=True)
        canvas.y += 4
    for place, panel in enumerate(panels):
        layer = panel.layer(view)
        if len(panels) > 1:
            canvas.y += 10 if place else 2
            canvas.paragraph(panel.heading.line, 13, is_bold=True)
        if paper.has_title and len(panels) <= 2:
            canvas.paragraph(layer.reasons_line, 13)
        canvas.y += 4
        if len(panels) <= 2 and len(panel.rows) > 1:
            _rows_with_bars(canvas, panel, layer)
        else:
            canvas.rule()
            running = (span for row in panel.spans(layer) for span in [*row, Span(" ")])
            _shaded_text(canvas, running, layer.scale, MARGIN)
        if not drawing.has_one_scale or place == len(panels) - 1:
            canvas.rule()
            _legend(canvas, layer.title, layer.scale)
    canvas.paragraph(heatmap_caption(drawing, panels, view, paper), fill=MUTED)
    return canvas.svg(title, panels[0].language)


def _rows_with_bars(canvas: Canvas, panel: Panel, layer: Layer) -> None:
    scale = layer.scale
    numbers = [scale.number(bar) for bar in layer.bars]
    bar_left = MARGIN + SMALL_SIZE * ems(str(len(numbers))) + 8
    bar_room = min(48, canvas.width / 16)
    number_right = bar_left + bar_room + 6 + SMALL_SIZE * max(map(ems, numbers))
    for row, spans in enumerate(panel.spans(layer)):
        value = layer.bars[row]
        left, width = bar_left, bar_room * abs(value) / (layer.longest or 1)
        if scale.minus:
            width /= 2
            left += bar_room / 2 - (width if value < 0 else 0)
        canvas.rule()
        canvas.small(str(row + 1), MARGIN, canvas.y + 21, fill=MUTED)
        ink = colour(f"{scale.colour(value)}-ink")
        canvas.rect(left, canvas.y + 12, max(0.8, width), 9, rx=1.5, fill=ink)
        canvas.small(numbers[row], number_right, canvas.y + 21, fill=MUTED, text_anchor="end")
        _shaded_text(canvas, spans, scale, number_right + 12)


def _shaded_text(canvas: Canvas, spans: Iterable[Span], scale: Scale, left: float) -> None:
    for line in wrapped(spans, (canvas.right - left) / TEXT_SIZE) or [[]]:
        top = canvas.y + 6
        for shade, run in groupby(line, lambda box: box.span.shade):  # a phrase is one shape
            if shade and round(shade, 2):
                _shade(canvas, [*run], scale, shade, left, top)
        for box in line:
            x, width = left + TEXT_SIZE * box.left, TEXT_SIZE * box.width
            if box.span.text:
                canvas.word(box.span.text, x, top + TEXT_SIZE, width)
                _mark(canvas, box.span.mark, x, top + TEXT_SIZE, width)
        canvas.y += _LEADING
    canvas.y += 8


def _shade(
    canvas: Canvas, boxes: Sequence[Box], scale: Scale, shade: float, left: float, top: float
) -> None:
    x, width = left + TEXT_SIZE * boxes[0].left, TEXT_SIZE * sum(box.width for box in boxes)
    name = scale.colour(shade)
    canvas.rect(x, top, width, _BOX_HEIGHT, rx=2.5, fill=colour(name), fill_opacity=abs(shade))
    if name in UNDERLINED:
        ink, strength = colour(f"{name}-ink"), min(1.0, 2 * abs(shade))
        canvas.rect(x, top + _BOX_HEIGHT - 1.5, width, 1.5, fill=ink, opacity=strength)


def _mark(canvas: Canvas, mark: str, x: float, baseline: float, width: float) -> None:
    if mark == "unread":
        canvas.add("path", class_=mark, d=f"M{x:.1f} {baseline - 4.5:.1f}h{width:.1f}", stroke=INK)
    elif mark == "unknown":
        line = f"M{x:.1f} {baseline + 2.5:.1f}h{width:.1f}"
        canvas.add("path", class_=mark, d=line, stroke=INK, stroke_dasharray="1.2 1.8")
    elif mark == "corrected":
        wave = f"M{x:.1f} {baseline + 2.5:.1f}q1.5 -2 3 0" + "t3 0" * (int(width / 3) - 1)
        canvas.add("path", class_=mark, d=wave, stroke=INK, stroke_width=0.8, fill="none")


def _legend(canvas: Canvas, title: str, scale: Scale) -> None:
    """The measure's name and its ramp, on one line if they fit."""
    steps = range(-_RAMP_STEPS if scale.minus else 0, _RAMP_STEPS)
    step_width = _RAMP_WIDTH / _RAMP_STEPS
    ramp = len(steps) * step_width
    room = (canvas.right - MARGIN - ramp - 12) / SMALL_SIZE
    low = cut_to(scale.ends[0], max(room / 2, room - ems(scale.ends[1])))
    high = cut_to(scale.ends[1], room - ems(low))
    canvas.y += 6
    canvas.paragraph(title)
    left = MARGIN + SMALL_SIZE * ems(title) + 16
    if left + SMALL_SIZE * ems(low + high) + ramp + 12 > canvas.right:
        left, canvas.y = MARGIN, canvas.y + 17
    baseline = canvas.y - 0.3 * SMALL_SIZE
    canvas.small(low, left, baseline, fill=MUTED)
    left += SMALL_SIZE * ems(low) + 6
    for place, step in enumerate(steps):
        share = (step + 0.5) / _RAMP_STEPS
        strength = abs(share) ** 0.5 if scale.is_root else abs(share)
        x, fill = left + place * step_width, colour(scale.colour(share))
        canvas.rect(
            x,
            baseline - 9,
            step_width,
            10,
            fill=fill,
            opacity=strength,
            shape_rendering="crispEdges",
        )
    if scale.minus and scale.minus in UNDERLINED:
        canvas.rect(left, baseline - 0.5, _RAMP_WIDTH, 1.5, fill=colour(f"{scale.minus}-ink"))
    canvas.rect(left, baseline - 9, ramp, 10, fill="none", stroke=RULE, stroke_width=0.6)
    canvas.small(high, left + ramp + 6, baseline, fill=MUTED)
    canvas.y += 3


def chart_svg(drawing: Drawing, chart: Grid | Bars, paper: Paper, *, is_whole: bool = True) -> str:
    """A chart with its title. Unless `is_whole`, a long matrix shows only its peaks."""
    canvas, (whose, title) = Canvas(paper), chart_title(drawing, chart)
    if paper.has_title:
        canvas.paragraph(whose, TEXT_SIZE, is_bold=True)
        canvas.paragraph(title, 13)
        canvas.y += 8
    notes = [chart.note]
    if isinstance(chart, Grid):
        _grid(canvas, chart, range(len(chart.columns)) if is_whole else chart.peaks)
        _legend(canvas, chart.legend, chart.scale)
        if not is_whole:
            notes.append(_("Only the {count} most attended tokens", count=len(chart.peaks)) + ".")
        notes += mark_notes(["unread"] if chart.unread else [])
    else:
        _bars(canvas, chart)
    caption = [*(notes if paper.has_caption else []), *chart_notices(drawing, chart)]
    canvas.paragraph(" ".join(caption), fill=MUTED)
    return canvas.svg(title, drawing.panels[chart.panel or 0].language)


def _row_titles(canvas: Canvas, titles: Sequence[str]) -> tuple[list[str], float]:
    """The titles, cut to fit, and where the picture beside them begins."""
    fitted = [cut_to(title, 0.4 * canvas.width / SMALL_SIZE) for title in titles]
    return fitted, MARGIN + SMALL_SIZE * max(map(ems, fitted)) + 10


def _grid(canvas: Canvas, grid: Grid, columns: Sequence[int]) -> None:
    """All the columns, in strips that wrap as lines of text do."""
    titles, left = _row_titles(canvas, grid.rows)
    room = canvas.right - left
    level = max(44, SMALL_SIZE * max(ems(grid.columns[column]) for column in columns) + 10)
    is_level = level * len(columns) <= room
    if is_level:
        width: float = level
    else:
        narrowest = 44 if grid.has_numbers else _NARROWEST_COLUMN
        width = max(narrowest, min(_WIDEST_COLUMN, room / len(columns)))
    height = 22 if grid.has_numbers else 15
    in_strip = max(1, int(room / width + 1e-6))
    unread = {*grid.unread}
    for first in range(0, len(columns), in_strip):
        strip = columns[first : first + in_strip]
        tallest = 1 if is_level else max(ems(grid.columns[column]) for column in strip)
        canvas.y += SMALL_SIZE * tallest + 6
        for place, column in enumerate(strip):
            x, y = left + (place + 0.5) * width, canvas.y - 5
            line = "line-through" if column in unread else None
            style = {"class_": "column", "text_decoration": line}
            if is_level:
                canvas.small(grid.columns[column], x, y, text_anchor="middle", **style)
            else:
                turn = f"translate({x + 4:.1f} {y:.1f}) rotate(-90)"
                canvas.small(grid.columns[column], 0, 0, transform=turn, **style)
        for row, title in enumerate(titles):
            canvas.small(title, MARGIN, canvas.y + (row + 0.5) * height + 4, fill=MUTED)
        _cells(canvas, grid, strip, left, width, height)
        canvas.y += len(titles) * height + 8


def _cells(
    canvas: Canvas, grid: Grid, strip: Sequence[int], left: float, width: float, height: float
) -> None:
    paths: defaultdict[float, list[str]] = defaultdict(list)  # by shade; a unit is a cell
    for row, values in enumerate(grid.values):
        for place, column in enumerate(strip):
            if level := round(_LEVELS * grid.scale.shade(values[column] or 0)):
                paths[level / _LEVELS].append(f"M{place} {row}")
    canvas.rect(left, canvas.y, width * len(strip), height * len(grid.rows), fill="#f5f6f8")
    frame = f"translate({left:.1f} {canvas.y:.1f}) scale({width:.3f} {height})"
    for shade, corners in paths.items():
        name = grid.scale.colour(shade)
        cells = "".join(f"{corner}h1v1h-1z" for corner in corners)
        canvas.add("path", d=cells, transform=frame, fill=colour(name), fill_opacity=abs(shade))
        if name in UNDERLINED:
            lines = "".join(f"{corner}m0 .9h1v.1h-1z" for corner in corners)
            ink = colour(f"{name}-ink")
            canvas.add("path", d=lines, transform=frame, fill=ink, opacity=abs(shade))
    for row, values in enumerate(grid.values if grid.has_numbers else ()):
        for place, column in enumerate(strip):
            value = values[column]
            x, y = left + (place + 0.5) * width, canvas.y + (row + 0.5) * height + 4
            number = "–" if value is None else grid.scale.number(value)
            canvas.small(number, x, y, text_anchor="middle")


def _bars(canvas: Canvas, chart: Bars) -> None:
    titles, left = _row_titles(canvas, [bar.title for bar in chart.bars])
    numbers = [chart.number(bar.value) for bar in chart.bars]
    room = canvas.right - left - SMALL_SIZE * max(map(ems, numbers)) - 10
    canvas.rect(left + chart.zero * room, canvas.y, 0.8, 18 * len(titles), fill=MUTED)
    for title, number, bar in zip(titles, numbers, chart.bars, strict=True):
        width, ink = max(0.8, (bar.end - bar.start) * room), colour(f"{bar.colour}-ink")
        canvas.small(title, MARGIN, canvas.y + 13)
        canvas.rect(left + bar.start * room, canvas.y + 4, width, 10, rx=1.5, fill=ink)
        canvas.small(number, canvas.right, canvas.y + 13, text_anchor="end")
        canvas.y += 18
    canvas.y += 4
