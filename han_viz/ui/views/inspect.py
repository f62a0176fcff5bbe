"""The Inspect page: one text, read by the models of its language or by those that are chosen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from han_viz.render.export import file_bytes, rendered
from han_viz.render.html_files import Section, to_page
from han_viz.render.shading import View
from han_viz.render.summaries import what_if
from han_viz.results.explanation import Explanation
from han_viz.text.language import detect_language
from han_viz.ui.models import all_names, find, names_for, task_of
from han_viz.ui.readings import Reading, Readings, read, readings_of
from han_viz.ui.uploads import uploads
from han_viz.ui.views.evidence import MethodChoice, choose_method, trust_view
from han_viz.ui.views.pictures import model_view
from han_viz.ui.views.text_input import choose_language, chosen_task, readable, show_text
from han_viz.ui.views.verdicts import verdicts
from han_viz.ui.what_if import act, flip
from han_viz.ui.widgets import download, literal, picture

_FIGURES = {
    "Heatmap as SVG": ("svg", "heatmap", "heatmap.svg"),
    "Heatmap as LaTeX": ("latex", "heatmap", "heatmap.tex"),
    "Matrix as SVG": ("svg", "matrix", "matrix.svg"),
    "Tokens as CSV": ("csv", "heatmap", "tokens.csv"),
}


def inspect_page(typed: str, buttons: DeltaGenerator) -> None:
    with buttons:
        language, chosen = choose_language(), _choose_models()
    only_saved = chosen and all(isinstance(uploads().get(name), Explanation) for name in chosen)
    if (text := "" if only_saved else readable(typed)) is None:
        return
    usual = names_for(language or detect_language(text), chosen_task())
    found = read(text, chosen or usual, what_if=True)
    if not found:
        return
    keyed = dict(zip(_keys(found), found, strict=True))
    verdicts(keyed)
    choice, sections = choose_method(found), []
    for key, reading in keyed.items():
        with st.container(key=f"section-{key}"):
            sections.append(_section(readings_of(text), reading, choice, key))
    with buttons, st.container(horizontal=True, horizontal_alignment="right", key="downloads"):
        download("Highlighted HTML", partial(to_page, sections), "attention.html", "html")
        for key, (explanation, *_) in zip(keyed, sections, strict=True):
            name = explanation.model.name
            download(f"JSON of {literal(name)}", explanation.to_json, f"{name}.json", f"json-{key}")
        _figures(sections)
    choice.finish()


def aim_at(text: str, names: Sequence[str]) -> None:
    """For another page, before it switches to this one."""
    model = find(names[0])
    show_text(text, detect_language(text) if isinstance(model, Explanation) else model.language)
    st.session_state.task = task_of(names[0]) or chosen_task()
    st.session_state.inspected = [*names] if uploads() else []


def _figures(sections: Sequence[Section]) -> None:
    menu = st.popover("Figures", type="tertiary", key="figures", on_change="rerun")
    for place, (explanation, view, *_) in enumerate(sections if menu.open else ()):
        with menu.container(gap=None, key=f"figures-{place}"):
            st.markdown(f"**{literal(explanation.model.name)}**")
            for title, (form, figure, suffix) in _FIGURES.items():
                if figure == "heatmap" or explanation.hops:
                    make = partial(_figure, explanation, form, figure, view)
                    download(title, make, f"{explanation.model.name}-{suffix}", f"{suffix}-{place}")
    if menu.open:
        menu.caption("For a PNG, point at a chart and press its camera.")


def _figure(explanation: Explanation, form: str, figure: str, view: View | None) -> bytes:
    return file_bytes(rendered(explanation, form, figure, view), form)


def _section(readings: Readings, reading: Reading, choice: MethodChoice, key: str) -> Section:
    def draw(heatmap: Markup) -> None:
        if reading.current is None:
            picture(heatmap, f"heatmap-{key}")
            return
        can_undo, struck = len(readings.history) > 1, len(reading.struck)
        line = what_if(
            reading.explanation, "", reading.message, can_undo=can_undo, can_reset=bool(struck)
        )
        action = picture(heatmap + line, f"heatmap-{key}", partial(act, readings, reading))
        if action == {"kind": "flip"}:
            choice.later.insert(0, partial(search, st.empty()))

    def search(place: DeltaGenerator) -> None:
        with place:
            flip(readings, reading)
        st.rerun()

    explanation = choice.view(reading, key)
    view = model_view(explanation, key, draw, wants_evidence=choice.method != "attention")
    trust_view(reading, choice, key)
    return Section(
        explanation, view, reading.description, reading.original if reading.struck else None
    )


def _choose_models() -> list[str]:
    if not uploads():
        return []
    return st.multiselect(
        "Models",
        all_names(),
        key="inspected",
        placeholder="All models of the text's language",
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
