"""One model's pictures."""

import streamlit as st

from han_viz.render.charts import hop_matrix, sentence_bars
from han_viz.render.heatmap import heatmap
from han_viz.render.rows import Page, pages
from han_viz.render.shading import View, shade
from han_viz.render.summaries import hop_table
from han_viz.results.explanation import Explanation
from han_viz.ui.widgets import chart, literal, picture

_COLUMNS = (2, 1)
_WINDOW, _PHONE_WINDOW = 40, 14  # tokens of the matrix in view; each label takes time to draw
_FITS = 64  # a text this short is shown whole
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
    page = _choose_page(seen, key)
    words, side = st.columns(_COLUMNS, gap="large")
    with words:
        picture(heatmap(seen, shade(seen, view), page), f"heatmap-{key}")
    with side:
        chart(sentence_bars(seen, page), f"bars-{key}", "The attention given to each sentence")
    return view


def _sase(seen: Explanation, key: str) -> View:
    hops = range(len(seen.hops or ()))
    views: dict[View, str] = {"text": "Mean of the hops"}
    views.update({hop: str(hop + 1) for hop in hops})
    view = _heading(seen, "Hops over the whole text", views, key)
    page, shading = _choose_page(seen, key), shade(seen, view)
    words, side = st.columns(_COLUMNS, gap="large")
    with words:
        picture(heatmap(seen, shading, page), f"heatmap-{key}")
    with side:
        picture(hop_table(seen, shading.hop), f"hops-{key}")
    chart(
        hop_matrix(seen, page, _window(page)),
        f"matrix-{key}",
        "The weight of each token in each hop",
    )
    st.caption(
        "Each row is one hop, and sums to 100% over the text. "
        "In a longer text, drag the matrix or the strip below it to move along."
    )
    return view


def _window(page: Page) -> int:
    if "Mobi" in st.context.headers.get("User-Agent", ""):
        return _PHONE_WINDOW
    return _FITS if len(page.tokens) <= _FITS else _WINDOW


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


def _choose_page(seen: Explanation, key: str) -> Page:
    found = pages(seen)
    if len(found) == 1:
        return found[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        page = found[
            st.pagination(len(found), key=f"page-{key}-{hash((seen.text, len(found)))}") - 1
        ]
        st.caption(
            f"Sentences {page.sentences.start + 1:,} to {page.sentences.stop:,} of "
            f"{len(seen.sentences):,}. The model read them all, and every page has the same scale."
        )
    return page
