"""Plotly figures. Their colours are translucent or mid-toned, so they suit either theme."""

import html
import textwrap

import numpy as np
import plotly.graph_objects as go

from han_viz.render.rows import Page
from han_viz.render.wording import percent, shorten, token_label
from han_viz.results.explanation import Explanation

_AMBER = "#e08a0b"
_GREY = "#7d8590"
# The square root keeps a diffuse hop visible beside a sharp one; the colour bar shows the same.
_BLUES = [[(step / 10) ** 2, f"rgba(43,120,228,{0.04 + 0.096 * step:.3f})"] for step in range(11)]


def _literal(text: str) -> str:
    """Plotly reads tags and entities in labels."""
    return html.escape(text, quote=False)


def sentence_bars(seen: Explanation, page: Page) -> go.Figure:
    """One bar a sentence, and a line where all would be under even attention."""
    sentences = [seen.sentences[index] for index in page.sentences]
    even = 1 / len(seen.sentences)
    hovers = []
    for index, sentence in zip(page.sentences, sentences, strict=True):
        lines = textwrap.wrap(shorten(seen.text[sentence.start : sentence.end], 600), 44)
        heading = f"<b>Sentence {index + 1}: {_literal(percent(sentence.attention))}</b>"
        hovers.append("<br>".join([heading, *map(_literal, lines)]))
    bars = {
        "type": "bar",
        "x": [index + 1 for index in page.sentences],
        "y": [sentence.attention for sentence in sentences],
        "hovertext": hovers,
        "hoverinfo": "text",
        "marker": {"color": _AMBER},
        "width": min(0.75, 0.25 * len(sentences)),
        "showlegend": False,
    }
    line = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": even,
        "y1": even,
        "line": {"color": _GREY, "width": 1.5, "dash": "dash"},
        "name": f"Uniform attention, {_literal(percent(even))}",
        "showlegend": True,
    }
    tallest = max(even, *(sentence.attention for sentence in seen.sentences))
    layout = {
        "height": 280,
        "margin": {"l": 0, "r": 0, "t": 30, "b": 0},
        "xaxis": {
            "title": {"text": "Sentence"},
            "fixedrange": True,
            "range": [page.sentences.start + 0.5, page.sentences.stop + 0.5],
            "dtick": 1 if len(sentences) <= 14 else None,
        },
        "yaxis": {"tickformat": ".1~%", "fixedrange": True, "range": [0, 1.05 * tallest]},
        "shapes": [line],
        "showlegend": True,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "hovermode": "x",
        "hoverlabel": {"align": "left"},
    }
    return go.Figure({"data": [bars], "layout": layout})


def hop_matrix(seen: Explanation, page: Page, window: int) -> go.Figure:
    """Hops by tokens. A longer text than `window` slides past it, above a strip of the whole.

    Columns are named by position, since Plotly would merge repeated words. Aliases put the words
    back, and only the labels that fit are drawn: hundreds of fixed ticks would take minutes.
    """
    hops = np.array(seen.hops)
    labels = {str(index + 1): _literal(token_label(seen, index)) for index in page.tokens}
    slides = len(labels) > window
    cells = {
        "type": "heatmap",
        "z": hops[:, page.tokens.start : page.tokens.stop].astype(np.float32),
        "x": list(labels),
        "y": list(range(1, len(hops) + 1)),
        "zmin": 0,
        "zmax": hops.max(),
        "colorscale": _BLUES,
        "colorbar": {
            "tickformat": ".1~%",
            "thickness": 10,
            "outlinewidth": 0,
            "xpad": 6,
            "ypad": 6,
        },
        "hovertemplate": "<b>%{x}</b><br>%{z:.1%} of hop %{y}<extra></extra>",
    }
    layout = {
        "height": 130 + 70 * slides + len(hops) * (24 if len(hops) <= 12 else 16),
        "margin": {"l": 0, "r": 60, "t": 90, "b": 10},
        "dragmode": "pan" if slides else "zoom",
        "xaxis": {
            "type": "category",
            "labelalias": labels,
            "side": "top",
            "tickangle": -90,
            "tickfont": {"size": 12},
            "showgrid": False,
            "range": [-0.5, min(len(labels), window) - 0.5],
            "minallowed": -0.5,
            "maxallowed": len(labels) - 0.5,
            "rangeslider": {"visible": slides, "thickness": 0.14},
        },
        "yaxis": {
            "title": {"text": "Hop"},
            "range": [len(hops) + 0.5, 0.5],
            "dtick": 1,
            "fixedrange": True,
            "showgrid": False,
        },
    }
    return go.Figure({"data": [cells], "layout": layout})
