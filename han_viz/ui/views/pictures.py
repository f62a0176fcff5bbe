"""One model's pictures. Every view of them goes to the browser at once, and views.js switches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from uuid import uuid4

import streamlit as st
from markupsafe import Markup

from han_viz.i18n import _
from han_viz.render.charts import hop_matrix, sentence_bars
from han_viz.render.heatmap import LiveHeatmap
from han_viz.render.markup import fill
from han_viz.render.print_style import chart_notes
from han_viz.render.rows import Page
from han_viz.render.shading import View, shade
from han_viz.render.summaries import hop_table, reasons_line, waterfall
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.results.measures import peak_tokens
from han_viz.ui.widgets import chart, choose_page, literal, next_page_button, picture

_PEAKS = 64  # the most columns of the matrix in view; each label takes time to draw
_DENSE = 800  # past this, a peak is too thin to find in the strip below the matrix
_SIDE = Markup('<div class="hv-when-attention">{}</div><div class="hv-when-signed">{}</div>')


def model_view(
    explanation: Explanation,
    key: str,
    below: Markup,
    on_action: Callable[[Mapping[str, object]], None],
    *,
    can_sign: bool,
    add_evidence: Callable[[], Explanation] | None = None,
) -> tuple[Explanation, View]:
    """Draw the pictures, with `below` under the heatmap. Returns what they show, and how shaded.

    `add_evidence` is called once the heatmap is on its way.
    """
    title = _("Hops over the whole text") if explanation.hops else _("Words within sentences")
    st.header(f"{literal(explanation.model.name)} {title}", anchor=False)
    titles, page = _views(explanation), choose_page(explanation, key)
    shadings = {str(each): shade(explanation, each) for each in titles}
    plain = next(iter(shadings.values()))
    heatmap = LiveHeatmap(explanation, plain, page)
    controls = fill("controls", views=titles, can_sign=can_sign, line=Markup("<p></p>"))
    view = _current_view()
    live = {"key": key, "names": [*shadings], "canSign": can_sign, "view": view}
    live["of"] = str(hash(heatmap.markup))  # the words that a later view of evidence is for
    views = {name: heatmap.view(shading) for name, shading in shadings.items()}

    def evidence() -> dict[str, object]:
        if not has_evidence(explanation):
            return {"evidence": None}
        signed = heatmap.view(shade(explanation, "evidence"))
        return {"evidence": signed | {"line": reasons_line(explanation)}}

    def act(action: Mapping[str, object]) -> None:
        (_note_view if action["kind"] == "view" else on_action)(action)

    words, side = st.columns((2, 1), gap="large")
    with words:
        own = live | {"views": views} | ({} if add_evidence else evidence())
        picture(controls + heatmap.markup + below, f"heatmap-{key}", act, own)
        next_page_button(explanation, page, key)
        if add_evidence:
            explanation = add_evidence()
            live |= evidence()
    with side:
        if not explanation.hops:
            signs = [shade(explanation, "evidence")] if has_evidence(explanation) else None
            signed = sentence_bars(explanation, signs, page) if signs else None
            bars = sentence_bars(explanation, [plain], page)
            chart(bars, f"bars-{key}", plain.bar_title, signed, chart_notes(explanation))
        hops = hop_table(explanation) if explanation.hops else ""
        picture(_SIDE.format(hops, waterfall(explanation) or hops), f"side-{key}", live=live)
    if explanation.hops:
        _matrix(explanation, page, key)
    if view["signed"] and has_evidence(explanation):
        return explanation, "evidence"
    shading = st.session_state.shading.get(key)
    return explanation, next((each for each in titles if str(each) == shading), next(iter(titles)))


def _views(explanation: Explanation) -> dict[View, str]:
    if explanation.hops:
        hops: dict[View, str] = {hop: str(hop + 1) for hop in range(len(explanation.hops))}
        return {"text": _("Mean of the hops"), **hops}
    return {"balanced": _("Balanced"), "sentence": _("Within sentence"), "text": _("Share of text")}


def _current_view() -> dict[str, object]:
    state = st.session_state
    return {
        "revision": state.setdefault("view-revision", uuid4().hex),
        "signed": state.get("method", "attention") != "attention",
        "shading": state.setdefault("shading", {}),
    }


def _note_view(action: Mapping[str, object]) -> None:
    state = st.session_state
    state.method = state.get("evidence", "contribution") if action["signed"] else "attention"
    if isinstance(shading := action["shading"], dict):
        state.shading = {str(key): str(name) for key, name in shading.items()}


def _matrix(explanation: Explanation, page: Page, key: str) -> None:
    columns: Sequence[int] = page.tokens
    notes = [_("Each row is one hop, whose attention sums to 100% over the text.")]
    if explanation.hop_evidence:
        notes.append(_("Under For and against, a cell is what its token adds through that hop."))
    is_dense, title = (
        len(columns) > _DENSE,
        _("Only the {count} most attended tokens", count=_PEAKS),
    )
    if len(columns) > _PEAKS and st.toggle(title, is_dense, key=f"peaks-{key}-{is_dense}"):
        columns = peak_tokens(explanation.hops or (), page.tokens, _PEAKS)
        notes.append(
            _("The columns are in the text's order, of {count:,}.", count=len(page.tokens))
        )
    notes.append(_("If it does not fit, drag it or use the arrow keys."))
    plain = hop_matrix(replace(explanation, hop_evidence=None), columns, _PEAKS)
    signed = hop_matrix(explanation, columns, _PEAKS) if explanation.hop_evidence else None
    chart(
        plain,
        f"matrix-{key}",
        _("Each token's weight in each hop"),
        signed,
        chart_notes(explanation),
    )
    st.caption(" ".join(notes))
