"""One model's pictures."""

from collections.abc import Sequence

import streamlit as st

from han_viz.render.charts import hop_matrix, sentence_bars
from han_viz.render.heatmap import heatmap
from han_viz.render.rows import Page
from han_viz.render.shading import View, shade
from han_viz.render.summaries import hop_table
from han_viz.results.explanation import Explanation
from han_viz.results.hops import peak_tokens
from han_viz.ui.widgets import chart, choose_page, literal, picture

_COLUMNS = (2, 1)
_WINDOW, _PHONE_WINDOW = 40, 14  # tokens of the matrix in view; each label takes time to draw
_FITS = 64  # a text this short is shown whole
_DENSE = 800  # past this, a peak is too thin to find in the strip below the matrix
_HAN_VIEWS: dict[View, str] = {
    "balanced": "Balanced",
    "sentence": "Within sentence",
    "text": "Share of text",
}


def attention_view(seen: Explanation, key: str) -> View:
    """Draw the pictures, and return how the visitor chose to shade them."""
    return (_sase if seen.hops else _han)(seen, key)


def _han(seen: Explanation, key: str) -> View:
    view = _heading(seen, "Words within sentences", _HAN_VIEWS, key)
    page = choose_page(seen, key)
    words, side = st.columns(_COLUMNS, gap="large")
    with words:
        picture(heatmap(seen, shade(seen, view), page), f"heatmap-{key}")
    with side:
        chart(sentence_bars([seen], page), f"bars-{key}", "The attention given to each sentence")
    return view


def _sase(seen: Explanation, key: str) -> View:
    hops = range(len(seen.hops or ()))
    views: dict[View, str] = {"text": "Mean of the hops"}
    views.update({hop: str(hop + 1) for hop in hops})
    view = _heading(seen, "Hops over the whole text", views, key)
    page, shading = choose_page(seen, key), shade(seen, view)
    words, side = st.columns(_COLUMNS, gap="large")
    with words:
        picture(heatmap(seen, shading, page), f"heatmap-{key}")
    with side:
        picture(hop_table(seen, shading.hop), f"hops-{key}")
    _matrix(seen, page, key)
    return view


def _matrix(seen: Explanation, page: Page, key: str) -> None:
    on_phone = "Mobi" in st.context.headers.get("User-Agent", "")
    fits, window = (_PHONE_WINDOW, _PHONE_WINDOW) if on_phone else (_FITS, _WINDOW)
    columns: Sequence[int] = page.tokens
    note, dense = "", len(columns) > _DENSE
    if len(columns) <= fits:
        window = fits
    elif st.toggle(f"Only the {fits} most attended tokens", dense, key=f"peaks-{key}-{dense}"):
        columns, window = peak_tokens(seen.hops or (), page.tokens, fits), fits
        note = f"These are {fits} of {len(page.tokens):,} columns, in the text's order."
    else:
        note = "Drag the matrix, or the strip below it, to move along the text."
    chart(hop_matrix(seen, columns, window), f"matrix-{key}", "Each token's weight in each hop")
    st.caption(f"Each row is one hop, and sums to 100% over the text. {note}")


def _heading(seen: Explanation, title: str, views: dict[View, str], key: str) -> View:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{literal(seen.model.name)} {title}", anchor=False)
        st.container(key=f"shade-by-{key}", width="content").caption("Shade by", width="content")
        return st.segmented_control(
            "Shade by",
            list(views),
            default=next(iter(views)),
            required=True,
            format_func=views.__getitem__,
            key=f"view-{key}",
            label_visibility="collapsed",
            persist_state="session",
            wrap=True,
        )
