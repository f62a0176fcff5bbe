"""The frame around every view."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import Page

from han_viz.errors import HanVizError, is_gpu_full
from han_viz.i18n import _, page_language
from han_viz.text.language import Language
from han_viz.ui.lifetime import watch_visitor
from han_viz.ui.models import warm_up_korean
from han_viz.ui.old_place import follow_link, keep_place, place_notice
from han_viz.ui.readings import forget
from han_viz.ui.session import session
from han_viz.ui.uploads import move_to_cpu
from han_viz.ui.views.compare import compare_page
from han_viz.ui.views.inspect import aim_at, inspect_page
from han_viz.ui.views.text_input import text_input
from han_viz.ui.widgets import fetch_plotly, refusal

_STYLE = Path(__file__).with_name("page.css")


def main() -> None:
    st.set_page_config("han-viz", page_icon="🖍️", layout="wide")
    state = st.session_state
    state.setdefault("page_language", "ko" if (st.context.locale or "").startswith("ko") else "en")
    page_language.set(state.page_language)
    inspect: Page
    compare: Page
    many: Page
    entry: tuple[str, DeltaGenerator]
    watch_visitor()
    follow_link()

    def open_in_inspect(text: str, names: Sequence[str]) -> None:
        aim_at(text, names)
        st.switch_page(inspect)

    def view(name: str) -> ModuleType:
        return import_module(f"han_viz.ui.views.{name}")  # when asked for, since some need torch

    def run(draw: FunctionType, *arguments: object) -> None:
        draw(*arguments[: draw.__code__.co_argcount])

    pages: list[Page] = [
        st.Page(draw, title=title, url_path=path, icon=f":material/{icon}:", default=not index)
        for index, (path, title, icon, draw) in enumerate(
            [
                ("inspect", _("Inspect"), "ink_highlighter", lambda: inspect_page(*entry)),
                ("compare", _("Compare"), "compare", lambda: compare_page(*entry)),
                ("many", _("Many"), "timeline", lambda: view("many").many_page(*entry)),
                (
                    "dataset",
                    _("Dataset"),
                    "table",
                    lambda: run(view("dataset.page").dataset_page, open_in_inspect),
                ),
                (
                    "train",
                    _("Train"),
                    "model_training",
                    lambda: run(view("train.page").train_page, compare, many),
                ),
                (
                    "models",
                    _("Your models"),
                    "upload",
                    lambda: run(view("upload").upload_page, inspect, compare),
                ),
            ]
        )
    ]
    inspect, compare, many = pages[:3]
    current = st.navigation(pages, position="hidden")
    state["page"] = current.url_path
    state["pages"] = {page.url_path or "inspect": page for page in pages}
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="bottom", key="masthead"):
        st.title("han-viz", anchor=False, width="content")
        st.caption(_("See where a text classifier looks."))
        with st.container(horizontal=True, width="content", gap="xsmall", key="links"):
            for page in pages:
                st.page_link(page)
        other: Language = "ko" if state.page_language == "en" else "en"
        st.button(
            {"ko": "한국어", "en": "English"}[other],
            key="switch-language",
            type="tertiary",
            icon=":material/translate:",
            on_click=state.update,
            args=[{"page_language": other}],
        )
    fetch_plotly()
    keep_place()
    place_notice()
    place = session().place
    place.page_language, place.text = state.page_language, state.get("text", "")
    place.task = state.get("task", "Everyday")
    if session().on_cpu:
        st.info(_("The GPU ran out of memory, so this tab goes on with the CPU."))
    # On a change of page the browser sends only the frame's widgets. Inside a page, a text that
    # was typed but not yet sent would be lost.
    if current in (inspect, compare, many):
        entry = text_input()
    try:
        session().refresh()
        if "training" in state:
            view("train.visit").collect()
        current.run()
    except HanVizError as error:
        refusal(str(error), "text")
    except RuntimeError as error:
        if not (is_gpu_full(error) and move_to_cpu()):
            raise
        forget()
        st.rerun()
    warm_up_korean()
