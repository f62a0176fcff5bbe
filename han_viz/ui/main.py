"""The frame around every view."""

from pathlib import Path

import streamlit as st

from han_viz.ui.views.inspect import inspect_page

_STYLE = Path(__file__).with_name("page.css")


def main() -> None:
    st.set_page_config("han-viz", page_icon="🖍️", layout="wide")
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("han-viz", anchor=False, width="content")
        st.caption("See where HAN and SASE classifiers look, in Korean and English.")
    inspect_page()
