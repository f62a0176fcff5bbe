"""Where a visitor types, drops or picks a text."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from han_viz.errors import HanVizError
from han_viz.files import read_text
from han_viz.limits import MAX_TEXT_BYTES
from han_viz.text.cleaning import clean
from han_viz.text.language import LANGUAGE_NAMES, Language, detect_language
from han_viz.text.words import split_words
from han_viz.ui.examples import EXAMPLES, Task, is_example
from han_viz.ui.widgets import refusal

_DETECT = "Detect language"
_LANGUAGES: dict[str, Language | None] = {_DETECT: None} | {
    name: code for code, name in LANGUAGE_NAMES.items()
}


def text_input() -> tuple[str, DeltaGenerator]:
    """The text, which stays from page to page, and the row of buttons below it."""
    state = st.session_state
    if (following := state.pop("next-text", None)) is not None:
        state.text = following
    examples = EXAMPLES[chosen_task()]
    state.setdefault("text", next(iter(examples.values())))
    state["example"] = next((name for name, text in examples.items() if text == state.text), None)
    with st.container(horizontal=True, key="starts"):
        st.segmented_control(
            "Task",
            list(EXAMPLES),
            required=True,
            key="task",
            on_change=_take_task,
            label_visibility="collapsed",
            persist_state="session",
        )
        st.pills(
            "Examples",
            list(examples),
            key="example",
            on_change=_take_example,
            label_visibility="collapsed",
        )
    typed, dropped = st.columns([3, 1])
    # Not max_chars, which would cut a pasted text in silence.
    text = typed.text_area(
        "Text",
        key="text",
        height=134,
        placeholder="Paste Korean or English text",
        label_visibility="collapsed",
        on_change="ignore",
        persist_state="session",
    )
    dropped.file_uploader(
        "Or drop a text file",
        type="txt",
        key="file",
        max_upload_size=MAX_TEXT_BYTES // 1_000_000,
        on_change=_take_file,
        label_visibility="collapsed",
    )
    buttons = st.container(horizontal=True, vertical_alignment="center")
    with buttons:
        st.button("Explain", type="primary", shortcut="Ctrl+Enter")
        if problem := state.pop("file_problem", None):
            refusal(problem, "file")
    return text, buttons


def chosen_task() -> Task:
    task: Task = st.session_state.setdefault("task", "Sentiment")
    return task


def suit_example(language: Language) -> None:
    """One of our examples gives way to one of this language and the task. A typed text stays."""
    suitable = [t for t in EXAMPLES[chosen_task()].values() if detect_language(t) == language]
    text = st.session_state.get("text")
    if text not in suitable and (text is None or is_example(text)):
        st.session_state.text = suitable[0]


def show_text(text: str, language: Language) -> None:
    st.session_state.text = clean(text)
    st.session_state.language = (
        _DETECT if detect_language(text) == language else LANGUAGE_NAMES[language]
    )


def choose_language() -> Language | None:
    """None leaves it to be detected."""
    st.session_state.setdefault("language", _DETECT)
    chosen = st.segmented_control(
        "Language",
        list(_LANGUAGES),
        required=True,
        key="language",
        label_visibility="collapsed",
        persist_state="session",
    )
    return _LANGUAGES[chosen or _DETECT]


def readable(typed: str) -> str | None:
    """The cleaned text. If it has no words, the page says what to do."""
    text = clean(typed)
    if any(split_words(text)):
        return text
    st.info("Paste a text, drop a file or pick an example, then press Explain.")
    return None


def _take_task() -> None:
    suit_example(detect_language(st.session_state.text))


def _take_example() -> None:
    if text := EXAMPLES[chosen_task()].get(st.session_state.example):
        st.session_state.text = text
        st.session_state.language = _DETECT


def _take_file() -> None:
    if file := st.session_state.file:
        try:
            st.session_state.text = clean(read_text(file, file.name))
        except HanVizError as error:
            st.session_state.file_problem = str(error)
