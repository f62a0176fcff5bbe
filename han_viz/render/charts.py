"""Plotly figures. Their colours are translucent or mid-toned, so they suit either theme."""

import html
import textwrap
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from han_viz.render.pairs import SIDES
from han_viz.render.rows import Page
from han_viz.render.wording import label_width, percent, shorten, token_label
from han_viz.results.explanation import Explanation

_AMBER = "#e08a0b"
_UNMEASURED = {"ticklabeloverflow": "allow"}  # measuring each label is slow, and they have room
_FONTS = '"Source Sans", "Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", sans-serif'
_CLEAR = "rgba(0,0,0,0)"
_PURPLE = "#8a63e0"
_GRID = "rgba(125,133,144,0.25)"
_GREY = "#7d8590"
# The square root keeps a diffuse hop visible beside a sharp one; the colour bar shows the same.
_BLUES = [[(step / 10) ** 2, f"rgba(43,120,228,{0.04 + 0.096 * step:.3f})"] for step in range(11)]


def _literal(text: str) -> str:
    """Plotly reads tags and entities in labels."""
    return html.escape(text, quote=False)


def _margins(left: int, right: int, top: int, bottom: int) -> dict[str, int]:
    """Fixed, since Plotly draws a figure all over again to fit its margins."""
    return {"l": left, "r": right, "t": top, "b": bottom, "autoexpand": False}


def _figure(
    traces: Sequence[dict[str, Any]], layout: dict[str, Any], seen: Explanation, part: Hashable
) -> go.Figure:
    """Streamlit hands Plotly each figure twice. With no template and the same revision, the second
    time draws nothing."""
    common = {
        "datarevision": str(hash((seen.text, seen.model, seen.sentences, part))),
        "template": {},  # or the default one is copied in, only to be removed below
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"family": _FONTS, "size": 12, "color": _GREY},
        "hoverlabel": {
            "align": "left",
            "bgcolor": "#1d2330",
            "bordercolor": _GREY,
            "font": {"color": "#fff", "size": 13},
        },
    }
    figure = go.Figure({"data": traces, "layout": common | layout})
    figure.layout.template = None
    return figure


def _sentence_tip(seen: Explanation, index: int, side: str) -> str:
    sentence = seen.sentences[index]
    lines = textwrap.wrap(shorten(seen.text[sentence.start : sentence.end], 600), 44)
    heading = f"<b>Sentence {index + 1}: {side}{_literal(percent(sentence.attention))}</b>"
    return "<br>".join([heading, *map(_literal, lines)])


def sentence_bars(models: Sequence[Explanation], page: Page) -> go.Figure:
    """One bar a sentence, and a line where all would be under even attention.

    Two aligned explanations give pairs of bars.
    """
    seen, count = models[0], len(page.sentences)
    even, width = 1 / len(seen.sentences), min(0.75, 0.25 * count)
    sides = [f"{side} gives " for side in SIDES] if len(models) > 1 else [""]
    bars = [
        {
            "type": "bar",
            "x": [index + 1 for index in page.sentences],
            "y": [model.sentences[index].attention for index in page.sentences],
            "hovertext": [_sentence_tip(model, index, sides[place]) for index in page.sentences],
            "hoverinfo": "text",
            "marker": {"color": colour},
            "width": width / len(models),
            "offset": width * (place / len(models) - 0.5),
        }
        for place, (model, colour) in enumerate(zip(models, (_AMBER, _PURPLE), strict=False))
    ]
    line = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": even,
        "y1": even,
        "line": {"color": _GREY, "width": 1.5, "dash": "dash"},
    }
    order = "A, then B; " if len(models) > 1 else ""
    tallest = max(even, *(sentence.attention for model in models for sentence in model.sentences))
    layout = {
        "height": 280,
        "margin": _margins(left=44, right=14, top=10, bottom=48),
        "xaxis": {
            "title": {
                "text": f"Sentence ({order}dashed: uniform attention, {_literal(percent(even))})"
            },
            "fixedrange": True,
            **_UNMEASURED,
            "range": [page.sentences.start + 0.5, page.sentences.stop + 0.5],
            "dtick": 1 if count <= 14 else None,
        },
        "yaxis": {
            "tickformat": ".1~%",
            "gridcolor": _GRID,
            "zerolinecolor": _GRID,
            "fixedrange": True,
            **_UNMEASURED,
            "range": [0, 1.05 * tallest],
        },
        "shapes": [line],
        "hovermode": "x" if len(models) == 1 else "closest",
        "showlegend": False,
    }
    return _figure(bars, layout, seen, (page, models[-1].sentences))


def hop_matrix(seen: Explanation, columns: Sequence[int], window: int) -> go.Figure:
    """Hops by these tokens. More than `window` of them slide past it, above a strip of the whole.

    Columns are named by position, since Plotly would merge repeated words. Aliases put the words
    back, and only the labels that fit are drawn: hundreds of fixed ticks would take minutes.
    """
    hops = np.array(seen.hops)
    words = {str(index + 1): token_label(seen, index) for index in columns}
    labels = {position: _literal(word) for position, word in words.items()}
    slides = len(labels) > window
    cells = {
        "type": "heatmap",
        "z": hops[:, list(columns)].astype(np.float32),
        "x": list(labels),
        "y": list(range(1, len(hops) + 1)),
        "zmin": 0,
        "zmax": hops.max(),
        "colorscale": _BLUES,
        "colorbar": {
            "tickformat": ".1~%",
            "thickness": 10,
            **_UNMEASURED,
            "outlinewidth": 0,
            "xpad": 6,
            "ypad": 6,
        },
        "hovertemplate": "<b>%{x}</b><br>%{z:.1%} of %{y}<extra></extra>",
    }
    top = 14 + max(map(label_width, words.values()))
    bottom = 70 if slides else 10
    height = max(3, len(hops)) * (24 if len(hops) <= 12 else 16)
    layout = {
        "height": top + height + bottom,
        "margin": _margins(left=50, right=66, top=top, bottom=bottom),
        "dragmode": "pan" if slides else "zoom",
        "xaxis": {
            "type": "category",
            "labelalias": labels,
            "side": "top",
            **_UNMEASURED,
            "tickangle": -90,
            "showgrid": False,
            "zeroline": False,
            "ticks": "",
            "range": [-0.5, min(len(labels), window) - 0.5],
            "minallowed": -0.5,
            "maxallowed": len(labels) - 0.5,
            "rangeslider": {"visible": slides, "bgcolor": _CLEAR, "thickness": min(1, 44 / height)},
        },
        "yaxis": {
            "tickprefix": "Hop ",
            "range": [len(hops) + 0.5, 0.5],
            "dtick": 1,
            "fixedrange": True,
            **_UNMEASURED,
            "showgrid": False,
            "zeroline": False,
            "ticks": "",
        },
    }
    return _figure([cells], layout, seen, tuple(columns))
