"""One model's pictures."""

from collections.abc import Callable, Sequence

import streamlit as st
from markupsafe import Markup

from han_viz.render.charts import hop_matrix, sentence_bars
from han_viz.render.heatmap import heatmap
from han_viz.render.rows import Page
from han_viz.render.shading import View, shade
from han_viz.render.summaries import hop_table
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.results.measures import peak_tokens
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


def model_view(
    explanation: Explanation, key: str, draw: Callable[[Markup], None], *, wants_evidence: bool
) -> View:
    """Draw the pictures, the heatmap through `draw`. Returns how they are shaded."""
    view: View = "evidence"
    with st.container(horizontal=True, vertical_alignment="center"):
        if wants_evidence and has_evidence(explanation):
            _title(
                explanation,
                f"Evidence for and against {literal(explanation.target or 'the verdict')}",
            )
        elif explanation.hops:
            _title(explanation, "Hops over the whole text")
            hops: dict[View, str] = {hop: str(hop + 1) for hop in range(len(explanation.hops))}
            view = _choose_view({"text": "Mean of the hops", **hops}, key)
        else:
            _title(explanation, "Words within sentences")
            view = _choose_view(_HAN_VIEWS, key)
    page, shading = choose_page(explanation, key), shade(explanation, view)
    shows_hops = explanation.hops and view != "evidence"
    words, side = st.columns(_COLUMNS, gap="large")
    with words:
        draw(heatmap(explanation, shading, page))
    with side:
        if shows_hops:
            picture(hop_table(explanation, shading.hop), f"hops-{key}")
        else:
            chart(sentence_bars(explanation, [shading], page), f"bars-{key}", shading.bar_title)
    if shows_hops:
        _matrix(explanation, page, key)
    return view


def _matrix(explanation: Explanation, page: Page, key: str) -> None:
    on_phone = "Mobi" in st.context.headers.get("User-Agent", "")
    fits, window = (_PHONE_WINDOW, _PHONE_WINDOW) if on_phone else (_FITS, _WINDOW)
    columns: Sequence[int] = page.tokens
    note, dense = "", len(columns) > _DENSE
    if len(columns) <= fits:
        window = fits
    elif st.toggle(f"Only the {fits} most attended tokens", dense, key=f"peaks-{key}-{dense}"):
        columns, window = peak_tokens(explanation.hops or (), page.tokens, fits), fits
        note = f"These are {fits} of {len(page.tokens):,} columns, in the text's order."
    else:
        note = "Drag the matrix, or the strip below it, to move along the text."
    chart(
        hop_matrix(explanation, columns, window), f"matrix-{key}", "Each token's weight in each hop"
    )
    st.caption(f"Each row is one hop, and sums to 100% over the text. {note}")


def _title(explanation: Explanation, title: str) -> None:
    st.header(f"{literal(explanation.model.name)} {title}", anchor=False)


def _choose_view(views: dict[View, str], key: str) -> View:
    st.container(key=f"shade-by-{key}", width="content").caption("Shade by", width="content")
    return st.segmented_control(
        "Shade by",
        list(views),
        default=next(iter(views)),
        required=True,
        format_func=views.__getitem__,
        key=f"view-{key}-{len(views)}",
        label_visibility="collapsed",
        persist_state="session",
        wrap=True,
    )
