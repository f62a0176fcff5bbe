"""The Compare page: any two models on one text."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from han_viz.render.agreement import agreement, differing_table
from han_viz.render.charts import sentence_bars
from han_viz.render.html_files import comparison_page
from han_viz.render.pairs import SIDES, Pair, PairView, paired_heatmaps, shadings
from han_viz.results.comparison import Comparison, compare
from han_viz.results.explanation import Explanation
from han_viz.text.language import Language, detect_language
from han_viz.ui.models import all_names, names_for
from han_viz.ui.readings import read
from han_viz.ui.uploads import uploads
from han_viz.ui.views.evidence import choose_method
from han_viz.ui.views.text_input import chosen_task, readable
from han_viz.ui.views.verdicts import verdicts
from han_viz.ui.widgets import chart, choose_page, download, picture

_VIEWS: dict[PairView, str] = {"side": "Side by side", "difference": "Difference"}


def compare_page(typed: str, buttons: DeltaGenerator) -> None:
    names = _choose_models(detect_language(typed))
    saved = [
        explanation for name in names if isinstance(explanation := uploads().get(name), Explanation)
    ]
    text = saved[0].text if saved else readable(typed)
    if text is None or len(both := read(text, names)) < 2:
        return
    verdicts(dict(zip(SIDES, both, strict=True)), sides=True)
    choice = choose_method(both)
    usual = next(
        (r.explanation.target for r in both if r.explanation.target), both[0].explanation.label
    )
    comparison = _compared(
        *(choice.view(r, side, usual) for side, r in zip(SIDES, both, strict=True))
    )
    picture(agreement(comparison), "agreement")
    with st.container(key="section-pairs"):
        _pictures(comparison, shadings(comparison, evidence=choice.method != "attention"))
    page = partial(comparison_page, comparison, [reading.description for reading in both])
    with buttons, st.container(horizontal=True, horizontal_alignment="right", key="downloads"):
        download("Comparison as HTML", page, "comparison.html", "comparison-html")
        download("Comparison as JSON", comparison.to_json, "comparison.json", "comparison-json")
    choice.finish()


def _choose_models(language: Language) -> list[str]:
    """Each language and task keeps its own pair."""
    names, task, chosen = all_names(), chosen_task(), []
    for side, column, usual in zip(SIDES, st.columns(2), names_for(language, task), strict=False):
        key = f"model-{side}-{language}-{task}"
        if st.session_state.get(key) not in names:
            st.session_state[key] = usual
        chosen.append(column.selectbox(f"Model {side}", names, key=key, persist_state="session"))
    return chosen


def _compared(first: Explanation, second: Explanation) -> Comparison:
    kept: Comparison | None = st.session_state.get("comparison")
    if kept is None or kept.first is not first or kept.second is not second:
        kept = st.session_state.comparison = compare(first, second)
    return kept


def _pictures(comparison: Comparison, pair: Pair) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(
            f"{'Attention' if pair[0].target is None else 'Evidence'}, word by word", anchor=False
        )
        view = st.segmented_control(
            "View",
            list(_VIEWS),
            default="side",
            required=True,
            format_func=_VIEWS.__getitem__,
            key="pair-view",
            label_visibility="collapsed",
            persist_state="session",
        )
    page = choose_page(comparison.aligned[0], "pairs")
    picture(paired_heatmaps(comparison, pair, view, page), "pairs")
    words, bars = st.columns(2, gap="large")
    with words:
        picture(differing_table(comparison, pair), "differing")
    with bars:
        figure = sentence_bars(comparison.aligned[0], pair, page)
        chart(figure, "paired-bars", f"{pair[0].bar_title}, of each model")
