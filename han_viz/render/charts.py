"""Plotly figures of one text. Colours are translucent or mid-toned, to suit either theme."""

import html
import textwrap
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from han_viz.i18n import _, label_title
from han_viz.render.pairs import SIDES
from han_viz.render.rows import Page
from han_viz.render.shading import Shading
from han_viz.render.wording import label_width, method_name, percent, shorten, signed, token_label
from han_viz.results.explanation import Explanation
from han_viz.results.measures import DeletionCurves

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


# The square root keeps a diffuse hop visible beside a sharp one; the colour bar shows the same.
_RED_TO_BLUE = [
    [
        0.5 + step * abs(step) / 200,
        f"rgba({'221,90,76' if step < 0 else '43,120,228'},{abs(step) / 10})",
    ]
    for step in range(-10, 11)
]
_BLUES = [[(step / 10) ** 2, f"rgba(43,120,228,{0.04 + 0.096 * step:.3f})"] for step in range(11)]


def _cell_texts(cells: NDArray[np.float64], *, is_signed: bool) -> list[list[str]]:
    """Thousands of cells have few different texts, so each is worked out once."""
    if is_signed:
        written = cache(signed)
        return [[*map(written, row)] for row in cells.round(2).tolist()]
    escaped = cache(literal)
    return [[*map(escaped, map(percent, row))] for row in cells.tolist()]


def _sentence_tip(explanation: Explanation, index: int, value: str) -> str:
    sentence = explanation.sentences[index]
    lines = textwrap.wrap(shorten(explanation.text[sentence.start : sentence.end], 600), 44)
    title = _("Sentence {number}", number=index + 1)
    return "<br>".join([f"<b>{title}: {literal(value)}</b>", *map(literal, lines)])


def sentence_bars(explanation: Explanation, shadings: Sequence[Shading], page: Page) -> Figure:
    """One bar a sentence, or a pair for two aligned models. Attention gets a line at uniform."""
    count, is_pair, is_signed = (
        len(page.sentences),
        len(shadings) > 1,
        shadings[0].target is not None,
    )
    width, bars = min(0.75, 0.25 * count), []
    for place, shading in enumerate(shadings):
        values = [shading.bars[index] for index in page.sentences]
        side = f"{SIDES[place]} " if is_pair else ""
        colour: str | list[str] = (AMBER, PURPLE)[place]
        if is_signed and not is_pair:
            colour = [RED if value < 0 else BLUE for value in values]
        tips = (side + shading.number(value) for value in values)
        bars.append(
            {
                "type": "bar",
                "x": [index + 1 for index in page.sentences],
                "y": values,
                "hovertext": [*map(partial(_sentence_tip, explanation), page.sentences, tips)],
                "hoverinfo": "text",
                "marker": {"color": colour},
                "width": width / len(shadings),
                "offset": width * (place / len(shadings) - 0.5),
            }
        )
    level = 0 if is_signed else 1 / max(1, sum(bool(s.attention) for s in explanation.sentences))
    line = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": level,
        "y1": level,
        "line": {"color": GREY, "width": 1.5, "dash": "solid" if is_signed else "dash"},
    }
    heights = [0, level, *(bar for shading in shadings for bar in shading.bars)]
    key = (
        _("evidence in log-odds")
        if is_signed
        else _("dashed: even attention, {share}", share=percent(level))
    )
    layout = {
        "height": 280,
        "margin": margins(left=44, right=14, top=10, bottom=48),
        "xaxis": {
            "title": {"text": literal(_("Sentence ({key})", key="A, B; " * is_pair + key))},
            "fixedrange": True,
            **UNMEASURED,
            "range": [page.sentences.start + 0.5, page.sentences.stop + 0.5],
            **({"dtick": 1} if count <= 14 else {}),
        },
        "yaxis": value_axis("" if is_signed else ".1~%", 1.05 * min(heights), 1.05 * max(heights)),
        "shapes": [line],
        "hovermode": "closest" if is_pair else "x",
        "showlegend": False,
    }
    return figure(bars, layout)


def deletion_curve(explanation: Explanation, trust: DeletionCurves) -> Figure:
    """The lines differ in dash and marker as well as in colour."""
    rankings = {
        _("By attention"): (trust.attention, AMBER, "solid", "circle"),
        _("By evidence ({method})", method=method_name(explanation.method)): (
            trust.evidence,
            BLUE,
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
            "line": {"color": colour, "dash": dash, "width": 2},
            "marker": {"symbol": symbol, "size": 6},
            "cliponaxis": False,
            "hovertemplate": f"{name}: %{{y:.1%}} (−%{{x}})<extra></extra>",
        }
        for name, (curve, colour, dash, symbol) in rankings.items()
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


def hop_matrix(explanation: Explanation, columns: Sequence[int], window: int) -> Figure:
    """Hops by these tokens. More than `window` of them slide past it, above a strip of the whole.

    With `hop_evidence` the cells are signed. Columns are named by position, since Plotly would
    merge repeated words. Aliases put the words back, and only the labels that fit are drawn:
    hundreds of fixed ticks would take minutes.
    """
    is_signed = explanation.hop_evidence is not None
    hops = np.array(explanation.hop_evidence or explanation.hops)
    shown, top_value = hops[:, list(columns)], float(abs(hops).max()) or 1
    words = {str(index + 1): token_label(explanation, index) for index in columns}
    labels = {
        position: literal(word) if explanation.tokens[index].read else f"<s>{literal(word)}</s>"
        for index, (position, word) in zip(columns, words.items(), strict=True)
    }
    slides = len(labels) > window
    cells = {
        "type": "heatmap",
        "z": shown.round(5).tolist(),
        "text": _cell_texts(shown, is_signed=is_signed),
        "x": list(labels),
        "y": list(range(1, len(hops) + 1)),
        "zmin": -top_value if is_signed else 0,
        "zmax": top_value,
        "colorscale": _RED_TO_BLUE if is_signed else _BLUES,
        "colorbar": {
            "tickformat": "" if is_signed else ".1~%",
            "thickness": 10,
            **UNMEASURED,
            "outlinewidth": 0,
            "xpad": 6,
            "ypad": 6,
        },
        "hovertemplate": "<b>%{x}</b><br>%{y}: %{text}<extra></extra>",
    }
    top = 14 + max(map(label_width, words.values()))
    bottom = 70 if slides else 10
    height = max(3, len(hops)) * (24 if len(hops) <= 12 else 16)
    layout = {
        "height": top + height + bottom,
        "margin": margins(left=50, right=66, top=top, bottom=bottom),
        "dragmode": "pan" if slides else "zoom",
        "xaxis": {
            "type": "category",
            "labelalias": labels,
            "side": "top",
            **UNMEASURED,
            "tickangle": -90,
            "ticklabelstandoff": 3,
            "showgrid": False,
            "zeroline": False,
            "ticks": "",
            "range": [-0.5, min(len(labels), window) - 0.5],
            "minallowed": -0.5,
            "maxallowed": len(labels) - 0.5,
            "rangeslider": {"visible": slides, "bgcolor": CLEAR, "thickness": min(1, 44 / height)},
        },
        "yaxis": {
            "tickprefix": _("Hop") + " ",
            "ticklabelstandoff": 4,
            "range": [len(hops) + 0.5, 0.5],
            "dtick": 1,
            "fixedrange": True,
            **UNMEASURED,
            "showgrid": False,
            "zeroline": False,
            "ticks": "",
        },
    }
    return figure([cells], layout)
