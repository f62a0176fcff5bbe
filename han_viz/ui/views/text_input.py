"""Where a visitor types, drops or picks a text."""

from collections.abc import Mapping
from contextlib import suppress

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from han_viz.errors import HanVizError
from han_viz.files import read_text_file
from han_viz.i18n import N_, _, page_language
from han_viz.limits import MAX_TEXT_BYTES
from han_viz.render.wording import shorten
from han_viz.text.cleaning import clean
from han_viz.text.language import LANGUAGE_NAMES, Language, detect_language
from han_viz.text.words import split_words
from han_viz.ui.examples import EXAMPLES, TASKS, Task, is_example, read_examples
from han_viz.ui.host import host
from han_viz.ui.models import task_of
from han_viz.ui.widgets import literal, refusal

_MOST_EARLIER = 10
_LANGUAGES = {"auto": N_("Detect language")} | {
    str(code): name for code, name in LANGUAGE_NAMES.items()
}
_BREAKS = {"auto": N_("Find the sentences"), "lines": N_("One sentence on each line")}


def text_input() -> tuple[str, DeltaGenerator]:
    """The text, which stays from page to page, and the row of buttons below it."""
    state, examples = st.session_state, _examples()
    if (following := state.pop("next-text", None)) is not None:
        state.text = following
    if "text" not in state:
        suitable = (t for t in examples.values() if detect_language(t) == page_language.get())
        state.text = next(suitable, next(iter(examples.values())))
    state["example"] = next((name for name, text in examples.items() if text == state.text), None)
    with st.container(horizontal=True, key="starts"):
        st.segmented_control(
            _("Task"),
            [*EXAMPLES],
            required=True,
            format_func=lambda task: _(TASKS[task]),
            key="task",
            on_change=_take_task,
            label_visibility="collapsed",
            persist_state="session",
        )
        st.pills(
            _("Examples"),
            [*examples] if _hosts_examples() else _own_language_first(examples),
            format_func=literal if _hosts_examples() else _,
            key="example",
            on_change=_take_example,
            label_visibility="collapsed",
        )
    typed, dropped = st.columns([3, 1])
    # Not max_chars, which would cut a pasted text in silence.
    text = typed.text_area(
        _("Text"),
        key="text",
        height=134,
        placeholder=_("Paste Korean or English text"),
        label_visibility="collapsed",
        on_change="ignore",
        persist_state="session",
    )
    dropped.file_uploader(
        _("Or drop a text file"),
        type="txt",
        key="file",
        max_upload_size=MAX_TEXT_BYTES // 1_000_000,
        on_change=_take_file,
        label_visibility="collapsed",
    )
    _remember(text)
    buttons = st.container(horizontal=True, vertical_alignment="center", key="buttons")
    with buttons:
        st.button(_("Explain"), type="primary", shortcut="Ctrl+Enter", key="explain")
        _history()
        if problem := state.pop("file_problem", None):
            refusal(problem, "file")
    return text, buttons


@st.cache_resource(show_spinner=False)
def _hosts_examples() -> dict[str, str]:
    path = host.examples
    return read_examples(path) if path else {}


def _examples() -> dict[str, str]:
    task = chosen_task()
    return _hosts_examples() or EXAMPLES[task]


def _own_language_first(examples: Mapping[str, str]) -> list[str]:
    return sorted(examples, key=lambda name: detect_language(examples[name]) != page_language.get())


def chosen_task() -> Task:
    task: Task = st.session_state.setdefault("task", next(iter(EXAMPLES)))
    return task


def earlier_texts() -> dict[str, int]:
    """The last texts of this visit, oldest first, each with a number that stays its own."""
    texts: dict[str, int] = st.session_state.setdefault("earlier-texts", {})
    return texts


def history_title(text: str) -> str:
    return f"{earlier_texts().get(text, '')}. {shorten(text[:300], 70)}"


def _remember(typed: str) -> None:
    texts = earlier_texts()
    with suppress(HanVizError):  # the page says what is wrong with it
        if (text := clean(typed)).strip():
            texts[text] = texts.pop(text, max(texts.values(), default=0) + 1)
    for old in [*texts][:-_MOST_EARLIER]:
        if old != st.session_state.get("earlier"):
            del texts[old]


def _history() -> None:
    menu = st.popover(_("Earlier texts"), type="tertiary", key="history", on_change="rerun")
    for text, number in [*earlier_texts().items()][::-1] if menu.open else ():
        menu.button(
            literal(history_title(text)),
            key=f"earlier-{number}",
            type="tertiary",
            on_click=st.session_state.update,
            args=[{"text": text, "history": False}],
        )


def suit_example(language: Language) -> None:
    """One of our examples gives way to one of this language and the task. A typed text stays."""
    suitable = [t for t in EXAMPLES[chosen_task()].values() if detect_language(t) == language]
    text = st.session_state.get("text")
    if text not in suitable and (text is None or is_example(text)):
        st.session_state.text = suitable[0]


def show_text(text: str, language: Language) -> None:
    st.session_state.text = clean(text)
    st.session_state.language = "auto" if detect_language(text) == language else language


def choose_language() -> Language | None:
    """None leaves it to be detected. How sentences are found is chosen beside it."""
    menu = st.popover(_("Options"), type="tertiary", key="options")
    for key, title, options in (
        ("language", _("Language"), _LANGUAGES),
        ("breaks", _("Sentences"), _BREAKS),
    ):
        st.session_state.setdefault(key, "auto")
        menu.radio(
            title,
            [*options],
            format_func={option: _(name) for option, name in options.items()}.__getitem__,
            key=key,
            persist_state="session",
        )
    return next((code for code in LANGUAGE_NAMES if code == st.session_state.language), None)


def readable(typed: str) -> str | None:
    """The cleaned text. If it has no words, the page says what to do."""
    text = clean(typed)
    if any(split_words(text)):
        return text
    st.info(_("Paste a text, drop a file or pick an example, then press Explain."))
    return None


def _take_task() -> None:
    st.session_state.inspected = [
        name for name in st.session_state.get("inspected", []) if task_of(name) is None
    ]
    suit_example(detect_language(st.session_state.text))


def _take_example() -> None:
    if text := _examples().get(st.session_state.example):
        st.session_state.update(text=text, language="auto")


def _take_file() -> None:
    if file := st.session_state.file:
        try:
            st.session_state.text = clean(read_text_file(file, file.name).text)
        except HanVizError as error:
            st.session_state.file_problem = str(error)
