"""The page's script: the frame, and below it the page that the address names."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from han_viz.errors import HanVizError, is_gpu_full
from han_viz.i18n import N_, _
from han_viz.ui.frame import show_frame, welcome
from han_viz.ui.lifetime import watch_visitor
from han_viz.ui.models import warm_up_korean
from han_viz.ui.navigation import Route, switch_to
from han_viz.ui.session import session
from han_viz.ui.uploads import move_to_cpu
from han_viz.ui.widgets import refusal


class _Page(NamedTuple):
    title: str
    module: str  # in han_viz.ui.views; it loads when it is opened, since some need torch
    function: str


_PAGES = {
    "inspect": _Page(N_("Inspect"), "inspect", "inspect_page"),
    "compare": _Page(N_("Compare"), "compare", "compare_page"),
    "how": _Page(N_("How it works"), "how.page", "how_page"),
    "dataset": _Page(N_("Dataset"), "dataset.page", "dataset_page"),
    "train": _Page(N_("Train"), "train.page", "train_page"),
    "models": _Page(N_("Your models"), "upload", "upload_page"),
}
_STYLE = Path(__file__).with_name("page.css")


def main() -> None:
    """Draw the page once. Streamlit calls this anew for everything that a visitor does."""
    st.set_page_config("han-viz", page_icon="🖍️", layout="wide")
    watch_visitor()
    welcome()
    pages = {
        path: st.Page(
            partial(_draw, page), title=_(page.title), url_path=path, default=path == "inspect"
        )
        for path, page in _PAGES.items()
    }
    old_address = st.Page(partial(switch_to, "compare"), title=_("Compare"), url_path="many")
    current = st.navigation([*pages.values(), old_address], position="hidden")
    path, route = current.url_path or "inspect", session().part(Route)
    if route.destination in pages and route.destination != path:
        st.switch_page(pages[route.destination])
    route.destination = None
    st.html(_STYLE)
    with st.container(key="hidden"):
        _rerun_on_reconnection()
    if not show_frame({path: _(page.title) for path, page in _PAGES.items()}, path):
        return
    if session().on_cpu:
        st.info(_("The GPU ran out of memory, so this tab goes on with the CPU."))
    try:
        session().refresh()
        current.run()
    except HanVizError as error:
        refusal(str(error), "text")
    except RuntimeError as error:
        if not (is_gpu_full(error) and move_to_cpu()):
            raise
        st.rerun()
    warm_up_korean()


def _draw(page: _Page) -> None:
    getattr(import_module(f"han_viz.ui.views.{page.module}"), page.function)()


@st.fragment(run_every=7 * 24 * 3600)
def _rerun_on_reconnection() -> None:
    """A tab that has a timed fragment asks for a run when its connection comes back.

    So after a restart of the server the tab hands its place back, without waiting for a click.
    """
