"""Putting our pictures and messages on the page, with users' text kept as text."""

import re

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from han_viz.render.markup import static

_MOUNT = """
export default function ({ data, parentElement }) {
  const frame = parentElement.querySelector(".hv");
  if (frame.drawn === data.markup) return;
  frame.drawn = frame.innerHTML = data.markup;
  attachWords(frame);
}
"""


def picture(markup: Markup, key: str) -> None:
    """Show the output of one of our templates, which has escaped every value in it."""
    # Registering the same definition again is harmless, and it belongs to the running server.
    mount = st.components.v2.component(
        "picture",
        html='<div class="hv"></div>\n',
        css=str(static("pictures.css")),
        js=str(static("words.js")) + _MOUNT,
    )
    mount(key=key, data={"markup": str(markup)})


def chart(figure: go.Figure, key: str, alt: str) -> None:
    st.plotly_chart(figure, key=key, alt=alt, theme=None, config={"displayModeBar": False})


def literal(text: str) -> str:
    """For a label or a message: a code span is the one place where Streamlit reads no Markdown."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.split())} {fence}"


def refusal(message: str, key: str) -> None:
    with st.container(key=f"refusal-{key}"):
        st.error(literal(message), icon=":material/block:")
