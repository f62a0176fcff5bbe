"""What every Plotly chart is made of, and the deletion curve. Each suits either theme."""

import html
from collections.abc import Sequence
from typing import Any

from han_viz.i18n import _, label_title
from han_viz.render.colours import colour
from han_viz.render.wording import method_name, shorten
from han_viz.results.explanation import Explanation
from han_viz.results.measures import DeletionCurves

Figure = dict[str, Any]
"""As Plotly's script takes it. The tests check it against the schema, to spare every click that."""

_UNMEASURED = {"ticklabeloverflow": "allow"}  # measuring each label is slow, and they have room
_FONTS = '"Source Sans", "Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", sans-serif'
_CLEAR = "rgba(0,0,0,0)"
_GRID = "rgba(125,133,144,0.25)"
GREY = "#7d8590"


def literal(text: str) -> str:
    """Plotly reads tags and entities in labels."""
    return html.escape(text, quote=False)


def margins(left: int, right: int, top: int, bottom: int) -> dict[str, int]:
    """Fixed, since Plotly draws a figure all over again to fit its margins."""
    return {"l": left, "r": right, "t": top, "b": bottom, "autoexpand": False}


def figure(traces: Sequence[dict[str, Any]], layout: dict[str, Any]) -> Figure:
    common = {
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"family": _FONTS, "size": 12, "color": GREY},
        "modebar": {"bgcolor": _CLEAR, "color": GREY, "activecolor": colour("plain-ink")},
        "hoverlabel": {
            "align": "left",
            "bgcolor": "#1d2330",
            "bordercolor": GREY,
            "font": {"color": "#fff", "size": 13},
        },
    }
    return {"data": traces, "layout": common | layout}


def value_axis(form: str, low: float, high: float) -> dict[str, Any]:
    return {
        "tickformat": form,
        "gridcolor": _GRID,
        "zerolinecolor": _GRID,
        "fixedrange": True,
        "ticklabelstandoff": 4,
        **_UNMEASURED,
        "range": [low, high],
    }


def deletion_curve(explanation: Explanation, trust: DeletionCurves) -> Figure:
    """The lines differ in dash and marker as well as in colour."""
    rankings = {
        _("By attention"): (trust.attention, colour("attention-ink"), "solid", "circle"),
        _("By evidence ({method})", method=method_name(explanation.method)): (
            trust.evidence,
            colour("for-ink"),
            "solid",
            "diamond",
        ),
        _("At random"): (trust.random, GREY, "dash", "square"),
    }
    lines = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": trust.deleted,
            "y": curve,
            "line": {"color": ink, "dash": dash, "width": 2},
            "marker": {"symbol": symbol, "size": 6},
            "cliponaxis": False,
            "hovertemplate": f"{name}: %{{y:.1%}} (−%{{x}})<extra></extra>",
        }
        for name, (curve, ink, dash, symbol) in rankings.items()
    ]
    label = shorten(label_title(explanation.label or ""), 24)
    title = _("Tokens deleted, of {count:,}", count=trust.tokens)
    layout = {
        "height": 340,
        "margin": margins(left=62, right=14, top=76, bottom=48),
        "xaxis": {
            "title": {"text": literal(title)},
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
            **({"dtick": 1} if trust.deleted[-1] <= 10 else {}),
        },
        "yaxis": value_axis(".0%", 0, 1.02)
        | {"title": {"text": literal(_("Probability of {label}", label=label))}},
        "legend": {"y": 1.02, "yanchor": "bottom", "x": 0},
    }
    return figure(lines, layout)
