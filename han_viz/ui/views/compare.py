"""The Compare page: any two models on one text."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from han_viz.i18n import N_, _
from han_viz.render.agreement import agreement, differing_table
from han_viz.render.charts import sentence_bars
from han_viz.render.html_files import comparison_page
from han_viz.render.pairs import SIDES, Pair, PairView, paired_heatmaps, shadings
from han_viz.render.print_style import named_notes, pair_title, reservations
from han_viz.results.comparison import Comparison, compare
from han_viz.results.explanation import Explanation
from han_viz.text.language import Language, detect_language
from han_viz.ui.models import all_names, names_for
from han_viz.ui.old_place import link_button
from han_viz.ui.readings import read
from han_viz.ui.views import together
from han_viz.ui.views.text_input import chosen_task
from han_viz.ui.views.verdicts import verdicts
from han_viz.ui.widgets import chart, choose_page, download, picture

_VIEWS: dict[PairView, str] = {"side": N_("Side by side"), "difference": N_("Difference")}


def compare_page(typed: str, buttons: DeltaGenerator) -> None:
    together.open_at_top()
    keys = _keys(detect_language(typed))
    names = _choose_models(typed)
    text = together.shared_text(names, typed, partial(_drop_saved, keys))
    if text is None or len(both := read(text, names)) < 2:
        return
    verdicts(dict(zip(SIDES, both, strict=True)), sides=True)
    choice, evidence = together.choose_question(both)
    usual = both[0].explanation.label
    comparison = _compared(
        *(choice.view(r, side, usual) for side, r in zip(SIDES, both, strict=True))
    )
    picture(agreement(comparison, evidence=evidence and not choice.later), "agreement")
    with st.container(key="section-pairs"):
        view = _pictures(comparison, shadings(comparison, evidence=evidence))
    descriptions = [reading.description for reading in both]
    page = partial(comparison_page, comparison, descriptions, None if evidence else "text")
    with buttons, st.container(horizontal=True, horizontal_alignment="right", key="downloads"):
        download(_("Comparison as HTML"), page, "comparison.html", "comparison-html")
        download(_("Comparison as JSON"), comparison.to_json, "comparison.json", "comparison-json")
        figure = "difference" if view == "difference" else "heatmap"
        together.figure_menu(comparison, "comparison", figure, evidence=evidence)
        link_button(text, names)
    choice.finish()


def _keys(language: Language) -> list[str]:
    """Each language and task keeps its own pair."""
    return [f"model-{side}-{language}-{chosen_task()}" for side in SIDES]


def _choose_models(typed: str) -> list[str]:
    state, names, language = st.session_state, all_names(), detect_language(typed)
    keys = _keys(language)
    for key, other in zip(keys, reversed(keys), strict=True):
        if state.get(key) not in names:
            usual = names_for(language, chosen_task())
            state[key] = next(name for name in usual if name != state.get(other))
    if saved := together.newly_saved([state[key] for key in keys]):
        for key, there in zip(keys, _keys(detect_language(saved.text)), strict=True):
            if key != there and together.saved_among([state[key]]):
                state[there] = state.pop(key)  # it joins its own language's pair
        together.put_in_box(saved, typed)
    return [
        column.selectbox(
            _("Model {side}", side=side),
            names,
            key=key,
            on_change=lambda: together.forget_unchosen(state[key] for key in keys),
            persist_state="session",
        )
        for side, column, key in zip(SIDES, st.columns(2), keys, strict=True)
    ]


def _drop_saved(keys: Sequence[str]) -> None:
    for key in keys:
        if together.saved_among([st.session_state[key]]):
            del st.session_state[key]


def _compared(first: Explanation, second: Explanation) -> Comparison:
    kept: Comparison | None = st.session_state.get("comparison")
    if kept is None or kept.first is not first or kept.second is not second:
        kept = st.session_state.comparison = compare(first, second)
    return kept


def _pictures(comparison: Comparison, pair: Pair) -> PairView:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_signed = pair[0].target is not None
        title = _("Evidence, word by word") if is_signed else _("Attention, word by word")
        st.header(title, anchor=False)
        st.session_state.setdefault("pair-view", "side")
        view = st.segmented_control(
            _("View"),
            list(_VIEWS),
            required=True,
            format_func=lambda view: _(_VIEWS[view]),
            key="pair-view",
            label_visibility="collapsed",
            persist_state="session",
        )
    view = view or "side"
    page = choose_page(comparison.aligned[0], "pairs")
    picture(paired_heatmaps(comparison, pair, view, page), "pairs")
    words, bars = st.columns(2, gap="large")
    with words:
        picture(differing_table(comparison, pair), "differing")
    with bars:
        figure = sentence_bars(comparison.aligned[0], pair, page)
        doubts = named_notes(SIDES, map(reservations, (comparison.first, comparison.second)))
        alt = _("Each model's value for each sentence")
        chart(figure, "paired-bars", alt, notes=[pair_title(comparison), *doubts])
    return view
