"""The Inspect page: one text, read by the models of its language or by those that are chosen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from han_viz.i18n import N_, _
from han_viz.limits import MAX_FLIPPED_WORDS
from han_viz.render.export import file_bytes, rendered
from han_viz.render.html_files import Section, to_page
from han_viz.render.shading import View
from han_viz.render.summaries import what_if
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.text.language import detect_language
from han_viz.ui.models import all_names, find, names_for, task_of
from han_viz.ui.old_place import link_button
from han_viz.ui.readings import Edits, Reading, Readings, read, readings_of
from han_viz.ui.uploads import uploads
from han_viz.ui.views.evidence import MethodChoice, choose_evidence, trust_view
from han_viz.ui.views.pictures import model_view
from han_viz.ui.views.text_input import choose_language, chosen_task, readable, show_text
from han_viz.ui.views.verdicts import verdicts
from han_viz.ui.views.wordings import pin_wording, wordings_view
from han_viz.ui.what_if import act, flip
from han_viz.ui.widgets import download, literal, progress_bar

_FIGURES = {
    N_("Heatmap as SVG"): ("svg", "heatmap", "heatmap.svg"),
    N_("Heatmap as LaTeX"): ("latex", "heatmap", "heatmap.tex"),
    N_("Matrix as SVG"): ("svg", "matrix", "matrix.svg"),
    N_("Tokens as CSV"): ("csv", "heatmap", "tokens.csv"),
}


def inspect_page(typed: str, buttons: DeltaGenerator) -> None:
    with buttons:
        language, chosen = choose_language(), _choose_models()
        st.toggle(
            _("Edit and compare"), key="editing", on_change=pin_wording, persist_state="session"
        )
    only_saved = chosen and all(isinstance(uploads().get(name), Explanation) for name in chosen)
    if (text := "" if only_saved else readable(typed)) is None:
        return
    usual = names_for(language or detect_language(text), chosen_task())
    found = read(text, chosen or usual, what_if=True)
    if not found:
        return
    keyed = dict(zip(_keys(found), found, strict=True))
    with st.container(key="wordings"):
        if st.session_state.editing:
            wordings_view(text, found)
    verdicts(keyed)
    choice, sections = choose_evidence(found), []
    for key, reading in keyed.items():
        with st.container(key=f"section-{key}"):
            sections.append(_section(readings_of(text), reading, choice, key))
    with buttons, st.container(horizontal=True, horizontal_alignment="right", key="downloads"):
        download(_("Highlighted HTML"), partial(to_page, sections), "attention.html", "html")
        _more_downloads(sections)
        link_button(text, [reading.original.model.name for reading in found])
    choice.finish()


def aim_at(text: str, names: Sequence[str]) -> None:
    """For another page, before it switches to this one."""
    model = find(names[0])
    languages = [] if isinstance(model, Explanation) else model.languages
    show_text(text, languages[0] if len(languages) == 1 else detect_language(text))
    st.session_state.task = task_of(names[0]) or chosen_task()
    st.session_state.inspected = [*names] if uploads() else []


def _more_downloads(sections: Sequence[Section]) -> None:
    menu = st.popover(_("Figures and data"), type="tertiary", key="figures", on_change="rerun")
    for place, section in enumerate(sections if menu.open else ()):
        explanation, name = section.explanation, section.explanation.model.name
        with menu.container(gap=None, key=f"figures-{place}"):
            st.markdown(f"**{literal(name)}**")
            for title, (form, figure, suffix) in _FIGURES.items():
                if figure == "heatmap" or explanation.hops:
                    make = partial(_figure, explanation, form, figure, section.view)
                    download(_(title), make, f"{name}-{suffix}", f"{suffix}-{place}")
            download(_("Everything as JSON"), explanation.to_json, f"{name}.json", f"json-{place}")
    if menu.open:
        menu.caption(_("For a PNG, point at a chart and press its camera."))


def _figure(explanation: Explanation, form: str, figure: str, view: View | None) -> bytes:
    return file_bytes(rendered(explanation, form, figure, view), form)


def _section(readings: Readings, reading: Reading, choice: MethodChoice, key: str) -> Section:
    with_evidence, name = partial(choice.view, reading, key), reading.original.model.name
    if choice.is_wanted:
        explanation, below = with_evidence(), Markup()
    else:
        st.empty()  # where that would put its messages, so that the pictures keep their places
        explanation, below = reading.explanation, Markup()
    if reading.current:
        whose, message = readings.message
        below = what_if(
            explanation,
            readings.id,
            _(message, most=MAX_FLIPPED_WORDS) if whose == name else "",
            can_undo=len(readings.history) > 1,
            can_reset=readings.history[-1] != Edits(),
        )
    can_sign = bool(reading.current) or has_evidence(explanation)
    explanation, view = model_view(
        explanation,
        key,
        below,
        partial(act, readings, explanation),
        can_sign=can_sign,
        add_evidence=None if choice.is_wanted else with_evidence,
    )
    place = st.empty()

    def search() -> None:
        readings.flipping = ""  # so that any other click ends it
        title = _("Looking for words that flip the verdict")
        with place, progress_bar(title, on_stop=lambda: None) as on_progress:
            flip(readings, name, on_progress)
        st.rerun()

    if readings.flipping == name:
        choice.later.insert(0, search)
    trust_view(reading, choice, key)
    return Section(
        explanation if view == "evidence" else reading.explanation, view, reading.description
    )


def _choose_models() -> list[str]:
    if not (uploads() or st.session_state.get("inspected")):
        return []
    return st.multiselect(
        _("Models"),
        all_names(),
        key="inspected",
        placeholder=_("All models of the text's language"),
        label_visibility="collapsed",
        persist_state="session",
        width=360,
    )


def _keys(found: Sequence[Reading]) -> Iterator[str]:
    """By architecture, so that a choice of view carries over to the other language."""
    counts: Counter[str] = Counter()
    for reading in found:
        architecture = "sase" if reading.original.hops else "han"
        yield f"{architecture}{counts[architecture] or ''}"
        counts[architecture] += 1
