"""Putting our pictures, charts and messages on the page, with users' text kept as text."""

import json
import mimetypes
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.components.v1 import declare_component
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.progress import OnProgress
from han_viz.render.charts import Figure
from han_viz.render.figures import caption_layout
from han_viz.render.markup import static, styles
from han_viz.render.rows import Page, pages
from han_viz.results.explanation import Explanation
from han_viz.ui.session import session

_SILENT_SECONDS = 0.3  # a shorter job shows no bar


def picture(
    markup: Markup,
    key: str,
    on_action: Callable[[Mapping[str, object]], None] | None = None,
    live: Mapping[str, object] | None = None,
) -> None:
    """Show the output of one of our templates, which has escaped every value in it.

    Each click in it goes to `on_action` once, before the page is drawn. `live` is for views.js.
    """
    # Registering the same definition again is harmless, and it belongs to the running server.
    mount = st.components.v2.component(
        "picture", html='<div class="hv"></div>\n', css=str(styles()), js=_picture_script()
    )

    def take_actions() -> Any:
        done = st.session_state.setdefault("actions-done", {})
        log = st.session_state[key].get("log") or ()
        new = [(number, action) for number, action in log if number > done.get(key, 0)]
        for done[key], action in new:
            if on_action:
                on_action(action)
        return bool(new)

    mount(key=key, data={"markup": str(markup), "live": live}, on_log_change=take_actions)
    if on_action and take_actions():  # a run that was cut short did not get to its callbacks
        st.rerun()


@cache
def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _picture_script() -> str:
    return str(static("words.js")) + script("views.js") + script("picture.js")


@contextmanager
def progress_bar(text: str, on_stop: Callable[[], None] | None = None) -> Iterator[OnProgress]:
    """Each update also lets Streamlit end the job, if the visitor has moved on.

    With `on_stop` there is a button for that. It must keep the next run from starting it again.
    """
    place, due, bar = st.empty(), time.monotonic() + _SILENT_SECONDS, None

    def report(share: float) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if bar is None:
            row = place.container(horizontal=True, vertical_alignment="bottom")
            bar = row.container().empty()
            if on_stop:
                row.button(_("Stop"), key=f"stop-{hash(text)}", on_click=on_stop)
        bar.progress(share, text)
        due = time.monotonic() + _SILENT_SECONDS / 2

    yield report
    place.empty()


def literal(text: str) -> str:
    """For a label or a message: a code span is the one place where Streamlit reads no Markdown."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"


def refusal(message: str, key: str) -> None:
    with st.container(key=f"refusal-{key}"):
        st.error(literal(message), icon=":material/block:")


def download(label: str, make: Callable[[], str | bytes], file_name: str, key: str) -> None:
    """The file is made when it is asked for, and a click does not rerun the page."""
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


def choose_page(explanation: Explanation, key: str) -> Page:
    found = pages(explanation)
    if len(found) == 1:
        return found[0]
    page = found[st.pagination(len(found), key=_page_key(explanation, key, len(found))) - 1]
    st.caption(
        _(
            "Sentences {first:,} to {last:,} of {count:,}. The verdict is on the whole text, and "
            "every page has the same scale.",
            first=page.sentences.start + 1,
            last=page.sentences.stop,
            count=len(explanation.sentences),
        )
    )
    return page


def next_page_button(explanation: Explanation, page: Page, key: str) -> None:
    """For the foot of a picture whose `choose_page` had this key."""
    if page.sentences.stop < len(explanation.sentences):
        found = pages(explanation)
        following = {_page_key(explanation, key, len(found)): found.index(page) + 2}
        st.button(
            _("Next sentences"),
            key=f"next-{key}",
            icon=":material/arrow_forward:",
            on_click=st.session_state.update,
            args=[following],
        )


def _page_key(explanation: Explanation, key: str, count: int) -> str:
    return f"page-{key}-{hash((explanation.text, count))}"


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


def chart(
    figure: Figure, key: str, alt: str, signed: Figure | None = None, notes: Sequence[str] = ()
) -> None:
    """`signed` takes its place while the switch is on For and against.

    Saved as a PNG, it is headed by the first of the `notes`, with the others below.
    """
    _mount_chart(
        key,
        figure=json.dumps(figure),
        signed=signed and json.dumps(signed),
        height=figure["layout"]["height"],
        name=key,
        caption=caption_layout(figure, notes[0], notes[1:]) if notes else None,
        alt=alt,
        camera=_("Download as PNG"),
        failed=_("The chart did not load. Press Explain, or reload the page."),
    )


def fetch_plotly() -> None:
    """So that the browser does it while the server imports torch."""
    _mount_chart("fetch-plotly")


def _mount_chart(key: str, **data: object) -> None:
    mount = st.components.v2.component(
        "chart",
        html='<div class="hv-chart" role="figure"><div></div></div>\n',
        js=script("chart.js"),
        isolate_styles=False,  # Plotly puts its styles in the document's head
    )
    mount(key=key, data={"script": _plotly_address(), **data})


@st.cache_resource(show_spinner=False)
def _plotly_address() -> str:
    """Declaring a component is Streamlit's way to serve a folder."""
    folder = declare_component("plotly", str(files("plotly") / "package_data"))
    return f"component/{folder.name}/plotly.min.js"
