"""Going from one page to another, with a text and models."""

from collections.abc import Sequence

import streamlit as st

from han_viz.results.explanation import Explanation
from han_viz.text.language import detect_language
from han_viz.ui.models import find, usual_names


def switch_to(path: str) -> None:
    st.switch_page(st.session_state["pages"][path])


def _show(names: Sequence[str], text: str | None) -> None:
    from han_viz.ui.views.text_input import suit_example

    first = find(names[0])
    if text is not None:
        st.session_state.text = text
    elif not isinstance(first, Explanation):
        suit_example(first.language)


def open_inspect(names: Sequence[str], text: str | None = None) -> None:
    _show(names, text)
    st.session_state.inspected = [*names]
    switch_to("inspect")


def open_compare(
    names: Sequence[str], text: str | None = None, ordered: bool | None = None
) -> None:
    _show(names, text)
    if len(names) > 2 or ordered:
        st.session_state["many-models"] = [*names]
        switch_to("many")
    language, task = detect_language(st.session_state.text), st.session_state.task
    for side, name in zip("AB", [*names, *usual_names(language, task)], strict=False):
        st.session_state[f"model-{side}-{language}-{task}"] = name
    switch_to("compare")
