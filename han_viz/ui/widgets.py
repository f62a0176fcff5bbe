"""Putting our pictures, charts and messages on the page, with users' text kept as text."""

import json
import mimetypes
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import copy_context
from importlib.resources import files
from pathlib import Path

import streamlit as st
from markupsafe import Markup
from streamlit.components.v1 import declare_component
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from han_viz.errors import HanVizError
from han_viz.render.charts import Figure
from han_viz.render.markup import static, styles
from han_viz.render.rows import Page, pages
from han_viz.results.explanation import Explanation

_MOUNT = Path(__file__).with_name("picture.js").read_text(encoding="utf-8")
_SILENT_SECONDS = 0.3  # a shorter job shows no bar


def picture(
    markup: Markup, key: str, on_action: Callable[[Mapping[str, object]], None] | None = None
) -> object:
    """Show the output of one of our templates, which has escaped every value in it.

    A click in it goes to `on_action` before the page is drawn, and is returned.
    """
    # Registering the same definition again is harmless, and it belongs to the running server.
    mount = st.components.v2.component(
        "picture",
        html='<div class="hv"></div>\n',
        css=str(styles()),
        js=str(static("words.js")) + _MOUNT,
    )

    def acted() -> None:
        if on_action and (action := st.session_state[key].get("action")):
            on_action(action)

    return mount(key=key, data={"markup": str(markup)}, on_action_change=acted).get("action")


@contextmanager
def progress_bar(text: str) -> Iterator[Callable[[float], None]]:
    """Each update also lets Streamlit stop the job, if the visitor has moved on."""
    place, due = st.empty(), time.monotonic() + _SILENT_SECONDS

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            place.progress(share, text)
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
    page = found[
        st.pagination(len(found), key=f"page-{key}-{hash((explanation.text, len(found)))}") - 1
    ]
    st.caption(
        f"Sentences {page.sentences.start + 1:,} to {page.sentences.stop:,} of "
        f"{len(explanation.sentences):,}. The verdict is on the whole text, and every page has "
        "the same scale."
    )
    return page


def take_file(label: str, key: str, take: Callable[[UploadedFile], None]) -> None:
    """A drop zone that hands a file to `take` once, and then frees it and is empty again."""
    turn = st.session_state.setdefault(f"{key}-turn", 0)
    with st.container(key=f"drop-{key}"):
        file = st.file_uploader(label, key=f"{key}-{turn}")
    if problem := st.session_state.pop(f"{key}-problem", None):
        refusal(problem, key)
    if file is None:
        return
    try:
        with st.spinner("Reading the file"):
            take(file)
            st.session_state[f"{key}-turn"] += 1
    except HanVizError as error:
        st.session_state.update({f"{key}-turn": turn + 1, f"{key}-problem": str(error)})
    # Streamlit would hold the bytes until the session ends.
    if (context := get_script_run_ctx()) and isinstance(
        files := context.uploaded_file_mgr, MemoryUploadedFileManager
    ):
        files.remove_file(context.session_id, file.file_id)
    st.rerun()


_CHART_SCRIPT = Path(__file__).with_name("chart.js").read_text(encoding="utf-8")


def chart(figure: Figure, key: str, alt: str) -> None:
    _mount_chart(
        key, figure=json.dumps(figure), height=figure["layout"]["height"], name=key, alt=alt
    )


def fetch_plotly() -> None:
    """So that the browser does it while the server imports torch."""
    _mount_chart("fetch-plotly")


def _mount_chart(key: str, **data: object) -> None:
    mount = st.components.v2.component(
        "chart",
        html='<div class="hv-chart" role="figure"><div></div></div>\n',
        js=_CHART_SCRIPT,
        isolate_styles=False,  # Plotly puts its styles in the document's head
    )
    mount(key=key, data={"script": _script(), **data})


@st.cache_resource(show_spinner=False)
def _script() -> str:
    """Declaring a component is Streamlit's way to serve a folder."""
    folder = declare_component("plotly", str(files("plotly") / "package_data"))
    return f"component/{folder.name}/plotly.min.js"
