"""Streamlit's own elements as the pages use them, with users' text kept as text."""

import mimetypes
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.progress import OnProgress
from han_viz.ui.session import session

_SILENT_SECONDS = 0.8  # a shorter job shows no bar
_SECONDS_BETWEEN_UPDATES = 0.15


@contextmanager
def progress_bar(
    text: str, on_stop: Callable[[], None] | None = None, key: str | None = None
) -> Iterator[OnProgress]:
    """A bar for a slow job. Each report also lets Streamlit end it, if the visitor has moved on.

    Args:
        text: What is being done.
        on_stop: With it there is a Stop button. It must keep the next run from starting again.
        key: With it the bar floats at the foot of the window, and does not stand in the page.
    """
    place, due, bar = st.empty(), time.monotonic() + _SILENT_SECONDS, None

    def report(share: float) -> None:
        nonlocal due, bar
        session()  # Streamlit ends a run only where the script calls on it
        if time.monotonic() < due:
            return
        if bar is None:
            row = place.container(
                horizontal=True, vertical_alignment="bottom", key=key and f"working-{key}"
            )
            bar = row.container().empty()
            if on_stop:
                row.button(_("Stop"), key=f"stop-{key or hash(text)}", on_click=on_stop)
        bar.progress(share, text)
        due = time.monotonic() + _SECONDS_BETWEEN_UPDATES

    try:
        yield report
    except HanVizError:
        place.empty()
        raise
    place.empty()


def literal(text: str) -> str:
    """The text as a code span, the one part of a label in which Streamlit reads no Markdown."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"


def refusal(message: str, key: str) -> None:
    """Show why something was refused, as plain text."""
    with st.container(key=f"refusal-{key}"):
        st.error(literal(message), icon=":material/block:")


def download(label: str, make: Callable[[], str | bytes], file_name: str, key: str) -> None:
    """A button whose file is made when it is asked for. A click does not rerun the page."""
    context = copy_context()
    st.download_button(
        label,
        lambda: context.copy().run(make),  # in another thread, yet in this visitor's language
        re.sub(r"[^\w.-]+", "-", file_name),
        mimetypes.guess_type(file_name)[0] or "application/octet-stream",
        key=key,
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
    )


@dataclass
class _DropZones:
    """By each zone's key: how often it has been emptied, and why its last file was refused."""

    turns: Counter[str] = field(default_factory=Counter)
    problems: dict[str, str] = field(default_factory=dict)


def take_file(label: str, key: str, take: Callable[[Any], None], *, multiple: bool = False) -> None:
    """A drop zone that hands a file to `take` once, and then frees it and is empty again.

    With `multiple`, `take` gets the list of the files that were dropped together.
    """
    zones = session().part(_DropZones)
    turn = zones.turns[key]
    with st.container(key=f"drop-{key}"):
        if multiple:
            dropped = st.file_uploader(label, key=f"{key}-{turn}", accept_multiple_files=True)
        else:
            file = st.file_uploader(label, key=f"{key}-{turn}")
            dropped = [] if file is None else [file]
    if problem := zones.problems.pop(key, None):
        refusal(problem, key)
    if not dropped:
        return
    with st.spinner(_("Reading the file")):
        try:
            take(dropped if multiple else dropped[0])
        except HanVizError as error:
            zones.problems[key] = str(error)
        zones.turns[key] = turn + 1
    _free(dropped)
    st.rerun()


def _free(dropped: Sequence[UploadedFile]) -> None:
    """Streamlit would hold the bytes until the session ends, and has no public way to free them."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in dropped:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
