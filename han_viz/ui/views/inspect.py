"""The Inspect page: one text, read by the models of its language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.render.export import Section, to_page
from han_viz.render.summaries import verdict
from han_viz.render.wording import CAVEAT
from han_viz.results.explanation import Explanation
from han_viz.results.notices import notices
from han_viz.text.cleaning import clean
from han_viz.text.language import Language, detect_language
from han_viz.text.words import split_words
from han_viz.ui.models import explain, warm_up_korean
from han_viz.ui.views.attention import attention_view
from han_viz.ui.views.text_input import text_input
from han_viz.ui.widgets import literal, picture, refusal


def inspect_page() -> None:
    typed, language, buttons = text_input()
    try:
        text = clean(typed)
        if any(split_words(text)):
            sections = _show(_read(text, language or detect_language(text)))
            with buttons:
                _downloads(sections)
        else:
            st.info("Paste a text, drop a file or pick an example, then press Explain.")
    except HanVizError as error:
        refusal(str(error), "text")
    warm_up_korean()


def _read(text: str, language: Language) -> list[Section]:
    """A visitor's last result is kept in their own session, so that a new view costs nothing."""
    status = st.empty()  # always there, so that the pictures below it keep their places
    if st.session_state.get("asked") != (text, language):
        with status, st.spinner("Reading the text"):
            sections = explain(text, language)
        st.session_state.update(sections=sections, asked=(text, language))
    kept: list[Section] = st.session_state.sections
    return kept


def _show(sections: Sequence[Section]) -> list[Section]:
    """Returns the sections with the views that the visitor chose."""
    keyed = list(zip(_keys(sections), sections, strict=True))
    with st.container():
        for first in range(0, len(keyed), 2):
            for column, (key, section) in zip(st.columns(2), keyed[first:], strict=False):
                with column:
                    picture(verdict(section.seen, section.description), f"verdict-{key}")
        _warnings([section.seen for section in sections])
        st.caption(CAVEAT)

    chosen = []
    for key, section in keyed:
        with st.container(key=f"section-{key}"):
            chosen.append(section._replace(view=attention_view(section.seen, key)))
    return chosen


def _warnings(explanations: Sequence[Explanation]) -> None:
    """Each once, naming its models unless it holds for all."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for seen in explanations:
        for notice in notices(seen):
            names[notice].append(literal(seen.model.name))
    for notice, whose in names.items():
        prefix = "" if len(whose) == len(explanations) else f"{', '.join(whose)}: "
        st.warning(prefix + notice, icon=":material/warning:")


def _keys(sections: Sequence[Section]) -> Iterator[str]:
    """By architecture, so that a choice of view carries over to the other language."""
    counts: Counter[str | None] = Counter()
    for section in sections:
        architecture = section.seen.model.architecture
        yield f"{architecture}{counts[architecture] or ''}"
        counts[architecture] += 1


def _downloads(sections: Sequence[Section]) -> None:
    """Each file is made when it is asked for, and a click does not rerun the page."""
    button = partial(
        st.download_button, on_click="ignore", icon=":material/download:", type="tertiary"
    )
    with st.container(horizontal=True, horizontal_alignment="right", key="downloads"):
        button("Highlighted HTML", partial(to_page, sections), "attention.html", "text/html")
        for number, (seen, *_) in enumerate(sections):
            name = re.sub(r"[^\w.-]+", "-", seen.model.name)
            label = f"JSON of {literal(seen.model.name)}"
            button(label, seen.to_json, f"{name}.json", "application/json", key=f"json-{number}")
