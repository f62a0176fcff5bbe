"""The frame around every view."""

import streamlit as st

from han_viz.ui.views.inspect import inspect_page

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 80rem; padding-top: 2.2rem; }
[data-testid="stHeader"] { background: transparent; }
[data-testid="stTextArea"] textarea { font-size: 1rem; }
.st-key-refusal code, [data-testid="stDownloadButton"] code {
  font: inherit; color: inherit; background: none; padding: 0; white-space: normal;
}
h3 code {
  font: inherit !important; color: inherit !important;
  background: none !important; padding: 0 .3em 0 0 !important; opacity: .7;
}
[data-testid="stFileUploaderDropzone"] { justify-content: center; }
@media (min-width: 641px) { [data-testid="stFileUploaderDropzone"] { min-height: 116px; } }
.st-key-downloads { min-width: min(25rem, 100%); }
</style>"""


def main() -> None:
    st.set_page_config("han-viz", page_icon="🖍️", layout="wide")
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("han-viz", anchor=False, width="content")
        st.caption("See where HAN and SASE classifiers look, in Korean and English.")
    inspect_page()
