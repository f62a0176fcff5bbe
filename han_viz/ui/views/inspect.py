"""The Inspect page: one text, read by the models of its language or by those that are chosen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from han_viz.render.export import Section, to_page
from han_viz.results.explanation import Explanation
from han_viz.text.language import detect_language
from han_viz.ui.models import all_names, names_for
from han_viz.ui.readings import read
from han_viz.ui.shelf import uploads
from han_viz.ui.views.attention import attention_view
from han_viz.ui.views.text_input import choose_language, readable
from han_viz.ui.views.verdicts import verdicts
from han_viz.ui.widgets import download, literal


def inspect_page(typed: str, buttons: DeltaGenerator) -> None:
    with buttons:
        language, chosen = choose_language(), _choose_models()
    only_saved = chosen and all(isinstance(uploads().get(name), Explanation) for name in chosen)
    if (text := "" if only_saved else readable(typed)) is None:
        return
    sections = read(text, chosen or names_for(language or detect_language(text)))
    if not sections:
        return
    keyed = dict(zip(_keys(sections), sections, strict=True))
    verdicts(keyed)
    shown = []
    for key, section in keyed.items():
        with st.container(key=f"section-{key}"):
            shown.append(section._replace(view=attention_view(section.seen, key)))
    with buttons, st.container(horizontal=True, horizontal_alignment="right", key="downloads"):
        download("Highlighted HTML", partial(to_page, shown), "attention.html", "html")
        for key, (seen, *_) in keyed.items():
            name = seen.model.name
            download(f"JSON of {literal(name)}", seen.to_json, f"{name}.json", f"json-{key}")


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


def _keys(sections: Sequence[Section]) -> Iterator[str]:
    """By architecture, so that a choice of view carries over to the other language."""
    counts: Counter[str] = Counter()
    for section in sections:
        architecture = "sase" if section.seen.hops else "han"
        yield f"{architecture}{counts[architecture] or ''}"
        counts[architecture] += 1
