"""Pictures of a training run. In each list, the first value is from before the first step."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from han_viz.i18n import _
from han_viz.render.charts import GREY, Figure, figure, margins, value_axis
from han_viz.render.colours import colour


def loss_curves(
    training: Sequence[float | None], validation: Sequence[float], epochs: int
) -> Figure:
    lines = [
        _line(_("Training loss"), training, colour("plain-ink"), ".3f", "diamond"),
        _line(_("Validation loss"), validation, colour("for-ink"), ".3f"),
    ]
    top = max(value or 0 for value in (*training, *validation)) or 1
    return figure(lines, _layout(epochs, value_axis("~g", 0, 1.08 * top)))


def accuracy_curve(
    accuracies: Sequence[float], epochs: int, best: int | None = None, linear: float | None = None
) -> Figure:
    lines = [_line(_("Validation accuracy"), accuracies, colour("for-ink"), ".1%")]
    if linear is not None:
        level = {"mode": "lines", "line": {"color": GREY, "width": 1.5, "dash": "dash"}}
        lines.append(_line(_("Linear baseline"), [linear] * (epochs + 1), GREY, ".1%") | level)
    if best is not None:
        ring = {
            "mode": "markers",
            "marker": {"symbol": "circle-open", "size": 15, "color": colour("for-ink")},
        }
        lines.append(
            _line(_("Kept"), [accuracies[best]], colour("for-ink"), ".1%") | ring | {"x": [best]}
        )
    low = max(0, min(*accuracies, 1 if linear is None else linear) - 0.08)
    return figure(lines, _layout(epochs, value_axis(".0%", low, 1.02)))


def _line(
    name: str, values: Sequence[float | None], ink: str, form: str, symbol: str = "circle"
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": [*range(len(values))],
        "y": [*values],
        "line": {"color": ink, "width": 2},
        "marker": {"symbol": symbol, "size": 6},
        "cliponaxis": False,
        "hovertemplate": f"{name}: %{{y:{form}}}<extra></extra>",
    }


def _layout(epochs: int, values: dict[str, Any]) -> dict[str, Any]:
    steps = {"dtick": max(1, ceil(epochs / 10)), "title": {"text": _("Epoch")}, "showgrid": False}
    return {
        "height": 250,
        "margin": margins(left=48, right=16, top=48, bottom=44),
        "xaxis": value_axis("d", 0, epochs) | steps,
        "yaxis": values,
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0},
    }
