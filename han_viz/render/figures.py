"""A result as a Plotly figure to restyle, laid out from the same `Drawing` as the viewer's."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from han_viz.errors import HanVizError
from han_viz.render import charts
from han_viz.render.charts import GREY, Figure, literal, margins, value_axis
from han_viz.render.colours import channels, colour
from han_viz.render.compared import draw_models
from han_viz.render.draw import draw
from han_viz.render.drawing import Bars, Grid, Panel, Result, Scale, View
from han_viz.render.export import chosen_view
from han_viz.render.fonts import cut_to, label_pixels
from han_viz.render.paper import chart_notices, chart_title, heatmap_title
from han_viz.render.score_charts import REPORT_KINDS, report_figure
from han_viz.render.wording import percent, shorten
from han_viz.results.comparison import MultiComparison
from han_viz.results.report import Report
from han_viz.results.series import series_numbers

if TYPE_CHECKING:
    from plotly import graph_objects

_FITS, _WINDOW = 64, 40  # a matrix with more columns than fit shows a window of them
_TITLE_HEIGHT, _LINE_HEIGHT = 68, 16
_LINE_LENGTH = 100  # letters that fit Plotly's usual width
_NAME_EMS = 22  # the room for a model's name
_BARE_AXIS = {"showgrid": False, "zeroline": False, "ticks": ""}


def figure(
    result: Result | Report,
    kind: str | None = None,
    *,
    shading: str | None = None,
    hop: int | None = None,
) -> "graph_objects.Figure":
    """One of a result's charts, for Plotly.

    Args:
        result: An explanation, a comparison of two or many, or a report.
        kind: An Explanation has "sentences" and, from SASE, "matrix". A Comparison has
            "sentences". A MultiComparison has "matrix", "probability" and "agreement". A Report
            has "confusion", "calibration" and "distribution". The first is the default.
        shading: As in `export`.
        hop: As in `export`.

    Returns:
        A `plotly.graph_objects.Figure`, whose title names the models, the measure and any notices.
    """
    from plotly import graph_objects

    if isinstance(result, Report):
        if (shading, hop) != (None, None):
            raise HanVizError("A Report's figures have no shading and no hop. Leave them out.")
        plot = report_figure(result, kind or REPORT_KINDS[0])
        captions = [f"{result.model}, on {result.count:,} texts", *result.notices]
    elif isinstance(result, Result):
        plot, captions = _plot(result, kind, chosen_view(result, shading, hop))
    else:
        raise HanVizError(
            "figure takes an Explanation, a Comparison, a MultiComparison or a Report."
        )
    layout = caption_layout(plot, captions[0], captions[1:])
    return graph_objects.Figure(plot).update_layout(layout, template="none")


def caption_layout(figure: Figure, title: str, notes: Sequence[str]) -> dict[str, object]:
    """The parts of its layout that change when a figure gets a title, and notes below that."""
    lines = [literal(line) for note in notes for line in textwrap.wrap(note, _LINE_LENGTH)]
    room, layout = _TITLE_HEIGHT + _LINE_HEIGHT * len(lines[1:]), figure["layout"]
    heading = {
        "text": literal(title),
        "subtitle": {"text": "<br>".join(lines), "font": {"size": 12}},
        "font": {"size": 15},
        "x": 0.01,
        "y": 1 - 22 / (layout["height"] + room),
        "yref": "container",
    }
    margin = layout["margin"] | {"t": layout["margin"]["t"] + room, "autoexpand": True}
    return {"title": heading, "height": layout["height"] + room, "margin": margin}


def _plot(result: Result, kind: str | None, view: View) -> tuple[Figure, list[str]]:
    """The figure, with its title and notes: it leaves the page, so it must speak for itself."""
    is_many = isinstance(result, MultiComparison)
    drawing = draw_models(result, {}) if isinstance(result, MultiComparison) else draw(result)
    shown = {chart.name: chart for chart in drawing.shown_charts(view)}
    kinds = [*shown] if is_many else ["sentences", *(name for name in shown if name == "matrix")]
    if (kind := kinds[0] if kind is None else kind) not in kinds:
        raise HanVizError(f"This result has no figure {kind!r}. Choose from: {', '.join(kinds)}.")
    if kind == "sentences":
        panels = drawing.shown_panels(view)
        layer = panels[0].layer(view)
        measure = layer.title if layer.scale.minus or view.hop else layer.bar_title
        struck = [each.heading.line for each in panels if each.heading.without and panels[1:]]
        captions = [heatmap_title(drawing, panels), measure, *struck, *drawing.notices]
        return _sentence_bars(panels, view), captions
    chart = shown[kind]
    captions = [*chart_title(drawing, chart), *chart_notices(drawing, chart)]
    if isinstance(chart, Bars):
        return _probabilities(chart), captions
    if chart.legend != chart.title:
        captions[1] += f". {chart.legend}"
    return _grid(chart), captions


def _sentence_bars(panels: Sequence[Panel], view: View) -> Figure:
    """One bar a sentence, or a pair for two models. Attention gets a line at even attention."""
    layers = [panel.layer(view) for panel in panels]
    count, is_signed, is_pair = len(layers[0].bars), bool(layers[0].scale.minus), len(panels) > 1
    width, traces = min(0.75, 0.25 * count), []
    for place, (panel, layer) in enumerate(zip(panels, layers, strict=True)):
        names = [
            ("first", "second")[place] if is_pair else layer.scale.colour(b) for b in layer.bars
        ]
        tips = [
            _sentence_tip(panel, row, layer.scale.number(bar)) for row, bar in enumerate(layer.bars)
        ]
        traces.append(
            {
                "type": "bar",
                "name": literal(f"{panel.heading.badge}: {panel.heading.name}".removeprefix(": ")),
                "x": [*range(1, count + 1)],
                "y": layer.bars,
                "hovertext": tips,
                "hoverinfo": "text",
                "marker": {"color": [colour(f"{name}-ink") for name in names]},
                "width": width / len(panels),
                "offset": width * (place / len(panels) - 0.5),
            }
        )
    level = 0 if is_signed else 1 / max(1, sum(map(bool, layers[0].bars)))
    line = {"color": GREY, "width": 1.5, "dash": "solid" if is_signed else "dash"}
    heights = [0, level, *(bar for layer in layers for bar in layer.bars)]
    key = "evidence in log-odds" if is_signed else f"dashed: even attention, {percent(level)}"
    layout = {
        "height": 280,
        "margin": margins(left=44, right=14, top=10, bottom=48),
        "xaxis": {
            "title": {"text": literal(f"Sentence ({key})")},
            "range": [0.5, count + 0.5],
            "dtick": 1 if count <= 14 else None,
        },
        "yaxis": value_axis("" if is_signed else ".1~%", 1.05 * min(heights), 1.05 * max(heights)),
        "shapes": [
            {
                "type": "line",
                "xref": "paper",
                "x0": 0,
                "x1": 1,
                "y0": level,
                "y1": level,
                "line": line,
            }
        ],
        "hovermode": "closest" if is_pair else "x",
        "showlegend": is_pair,
    }
    return charts.figure(traces, layout)


def _sentence_tip(panel: Panel, row: int, number: str) -> str:
    start, end, _words = panel.rows[row]
    lines = textwrap.wrap(shorten(panel.text[start:end], 600), 44)
    return "<br>".join([f"<b>Sentence {row + 1}: {literal(number)}</b>", *map(literal, lines)])


def _grid(grid: Grid) -> Figure:
    """More columns than fit slide past a window.

    Rows and columns are named by position, since Plotly would merge repeated words. Aliases put
    the words back, and only the labels that fit are drawn: hundreds of fixed ticks take minutes.
    """
    scale, unread = grid.scale, {*grid.unread}
    columns = {
        str(place): f"<s>{literal(word)}</s>" if place in unread else literal(word)
        for place, word in enumerate(grid.columns)
    }
    rows = {str(place): literal(cut_to(name, _NAME_EMS)) for place, name in enumerate(grid.rows)}
    is_share = scale.number is percent
    cells = {
        "type": "heatmap",
        "z": [[*row] for row in grid.values],
        "text": [
            ["–" if value is None else literal(scale.number(value)) for value in row]
            for row in grid.values
        ],
        "x": [*columns],
        "y": [*rows],
        "zmin": -scale.darkest if scale.minus else 0,
        "zmax": scale.darkest,
        "colorscale": _colour_scale(scale),
        "colorbar": {"tickformat": ".1~%" if is_share else "", "thickness": 10, "outlinewidth": 0},
        "hovertemplate": "<b>%{x}</b><br>%{y}: %{text}<extra></extra>",
    }
    slides = len(columns) > _FITS
    top, bottom = 14 + label_pixels(grid.columns), 70 if slides else 10
    height = max(4, len(rows)) * (24 if len(rows) <= 12 else 16)
    left = 16 + label_pixels([cut_to(name, _NAME_EMS) for name in grid.rows])
    layout = {
        "height": top + height + bottom,
        "margin": margins(left=left, right=66, top=top, bottom=bottom),
        "dragmode": "pan" if slides else "zoom",
        "xaxis": _BARE_AXIS
        | {
            "type": "category",
            "labelalias": columns,
            "side": "top",
            "tickangle": -90,
            "range": [-0.5, (_WINDOW if slides else len(columns)) - 0.5],
            "rangeslider": {"visible": slides, "thickness": min(1, 44 / height)},
        },
        "yaxis": _BARE_AXIS
        | {"type": "category", "labelalias": rows, "autorange": "reversed", "dtick": 1},
    }
    return charts.figure([cells], layout)


def _colour_scale(scale: Scale) -> list[list[Any]]:
    stops = []
    for step in range(-10 if scale.minus else 0, 11):
        strength = abs(step) / 10
        size = strength**2 if scale.is_root else strength
        place = (1 + (size if step > 0 else -size)) / 2 if scale.minus else size
        red, green, blue = channels(scale.colour(step))
        stops.append([place, f"rgba({red},{green},{blue},{strength})"])
    return stops


def _probabilities(chart: Bars) -> Figure:
    """A curve over a run's epochs. Other models get a bar each, with room for their names."""
    names, values = [bar.title for bar in chart.bars], [bar.value for bar in chart.bars]
    places, ink = [*range(len(names))], colour(f"{chart.bars[0].colour}-ink")
    trace: dict[str, Any] = {
        "hovertext": [literal(f"{bar.title}: {chart.number(bar.value)}") for bar in chart.bars],
        "hoverinfo": "text",
        "marker": {"color": ink},
    }
    shares = value_axis(".0%", 0, 1.02) | {"title": {"text": literal(chart.title)}}
    if epochs := series_numbers(names):
        trace |= {"type": "scatter", "mode": "lines+markers", "x": [*map(int, epochs)], "y": values}
        layout = {"height": 280, "margin": margins(62, 14, 14, 48), "yaxis": shares}
        return charts.figure([trace], layout | {"xaxis": _BARE_AXIS | {"tickformat": "d"}})
    labels = [cut_to(name, _NAME_EMS) for name in names]
    trace |= {"type": "bar", "orientation": "h", "x": values, "y": places}
    ticks = {"tickvals": places, "ticktext": [*map(literal, labels)], "autorange": "reversed"}
    layout = {
        "height": 70 + 24 * len(names),
        "margin": margins(16 + label_pixels(labels), 14, 14, 48),
        "xaxis": shares,
        "yaxis": _BARE_AXIS | ticks,
    }
    return charts.figure([trace], layout)
