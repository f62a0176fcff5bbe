"""Putting a Plotly figure on the page."""

import json
from importlib.resources import files
from pathlib import Path

import streamlit as st
from streamlit.components.v1 import declare_component

from han_viz.render.plots import Figure

_MOUNT = Path(__file__).with_name("chart.js").read_text(encoding="utf-8")


def chart(figure: Figure, key: str, alt: str) -> None:
    _mount(key, figure=json.dumps(figure), height=figure["layout"]["height"], name=key, alt=alt)


def fetch_plotly() -> None:
    """So that the browser does it while the server imports torch."""
    _mount("fetch-plotly")


def _mount(key: str, **data: object) -> None:
    mount = st.components.v2.component(
        "chart",
        html='<div class="hv-chart" role="figure"><div></div></div>\n',
        js=_MOUNT,
        isolate_styles=False,  # Plotly puts its styles in the document's head
    )
    mount(key=key, data={"script": _script(), **data})


@st.cache_resource(show_spinner=False)
def _script() -> str:
    """Declaring a component is Streamlit's way to serve a folder."""
    folder = declare_component("plotly", str(files("plotly") / "package_data"))
    return f"component/{folder.name}/plotly.min.js"
