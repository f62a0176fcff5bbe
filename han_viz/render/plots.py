"""What all Plotly figures share. Colours are translucent or mid-toned, to suit either theme."""

import html
from collections.abc import Sequence
from typing import Any

Figure = dict[str, Any]
"""As Plotly's script takes it. The tests check it against the schema, to spare every click that."""

AMBER = "#e08a0b"
UNMEASURED = {"ticklabeloverflow": "allow"}  # measuring each label is slow, and they have room
_FONTS = '"Source Sans", "Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", sans-serif'
CLEAR = "rgba(0,0,0,0)"
PURPLE, BLUE, RED = "#8a63e0", "#3f88d8", "#dd5a4c"
GRID = "rgba(125,133,144,0.25)"
GREY = "#7d8590"


def literal(text: str) -> str:
    """Plotly reads tags and entities in labels."""
    return html.escape(text, quote=False)


def margins(left: int, right: int, top: int, bottom: int) -> dict[str, int]:
    """Fixed, since Plotly draws a figure all over again to fit its margins."""
    return {"l": left, "r": right, "t": top, "b": bottom, "autoexpand": False}


def figure(traces: Sequence[dict[str, Any]], layout: dict[str, Any]) -> Figure:
    common = {
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"family": _FONTS, "size": 12, "color": GREY},
        "modebar": {"bgcolor": CLEAR, "color": GREY, "activecolor": BLUE},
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
        "gridcolor": GRID,
        "zerolinecolor": GRID,
        "fixedrange": True,
        "ticklabelstandoff": 4,
        **UNMEASURED,
        "range": [low, high],
    }
