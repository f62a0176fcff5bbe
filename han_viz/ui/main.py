"""The frame around every view."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import streamlit as st

from han_viz.errors import HanVizError, is_gpu_full
from han_viz.i18n import page_language
from han_viz.ui.models import warm_up_korean
from han_viz.ui.readings import forget
from han_viz.ui.uploads import device_notice, move_to_cpu
from han_viz.ui.views.compare import compare_page
from han_viz.ui.views.inspect import aim_at, inspect_page
from han_viz.ui.views.text_input import text_input
from han_viz.ui.views.upload import upload_page
from han_viz.ui.widgets import fetch_plotly, refusal

_STYLE = Path(__file__).with_name("page.css")


def main() -> None:
    st.set_page_config("han-viz", page_icon="🖍️", layout="wide")
    page_language.set("ko" if (st.context.locale or "").startswith("ko") else "en")
    inspect = st.Page(
        lambda: inspect_page(*entry), title="Inspect", url_path="inspect", default=True
    )
    compare = st.Page(lambda: compare_page(*entry), title="Compare", url_path="compare")
    upload = st.Page(lambda: upload_page(inspect, compare), title="Your models", url_path="models")

    def open_in_inspect(text: str, names: Sequence[str]) -> None:
        aim_at(text, names)
        st.switch_page(inspect)

    def dataset_page() -> None:
        from han_viz.ui.views.dataset import page  # it needs torch, and the first page does not

        page.dataset_page(open_in_inspect)

    dataset = st.Page(dataset_page, title="Dataset", url_path="dataset")

    def many_page() -> None:
        import_module("han_viz.ui.views.many").many_page(*entry)

    def train_page() -> None:
        import_module("han_viz.ui.views.train.page").train_page(compare, many)

    many = st.Page(many_page, title="Many", url_path="many")
    train = st.Page(train_page, title="Train", url_path="train")
    current = st.navigation([inspect, compare, many, dataset, train, upload], position="hidden")
    st.session_state["pages"] = {"inspect": inspect, "compare": compare, "many": many}
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="bottom", key="masthead"):
        st.title("han-viz", anchor=False, width="content")
        st.caption("See where HAN and SASE classifiers look, in Korean and English.")
        with st.container(horizontal=True, width="content", gap="xsmall", key="links"):
            st.page_link(inspect, icon=":material/ink_highlighter:")
            st.page_link(compare, icon=":material/compare:")
            st.page_link(many, icon=":material/timeline:")
            st.page_link(dataset, icon=":material/table:")
            st.page_link(train, icon=":material/model_training:")
            st.page_link(upload, icon=":material/upload:")
    fetch_plotly()
    device_notice()
    # On a change of page the browser sends only the frame's widgets. Inside a page, a text that
    # was typed but not yet sent would be lost.
    if current in (inspect, compare, many):
        entry = text_input()
    try:
        current.run()
    except HanVizError as error:
        refusal(str(error), "text")
    except RuntimeError as error:
        if not (is_gpu_full(error) and move_to_cpu()):
            raise
        forget()
        st.rerun()
    warm_up_korean()
