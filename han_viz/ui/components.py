"""The page's own browser components, in static/: a picture of markup, and a Plotly chart."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import streamlit as st
from markupsafe import Markup
from streamlit.components.v1 import declare_component

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_TEXT_BYTES
from han_viz.render.charts import Figure
from han_viz.render.figures import caption_layout
from han_viz.render.markup import styles
from han_viz.render.printing import printed
from han_viz.ui import viewer
from han_viz.ui.mounting import Event, mount, served
from han_viz.ui.session import session

_FOLDER = Path(__file__).with_name("static")


def mount_module(
    name: str, key: str, message: Mapping[str, object], on_event: Callable[[Event], None] | None
) -> None:
    """Mount a module of static/, which may use the viewer's modules too."""
    mount(
        f"{served(_FOLDER)}/{name}", key, {**message, "viewerAddress": viewer.address()}, on_event
    )


def picture(markup: Markup, key: str, on_action: Callable[[Event], None] | None = None) -> None:
    """Show the output of one of our templates, which has escaped every value in it.

    A click on an element with `data-action` goes to `on_action` once, before the page is drawn, as
    its "kind", with the element's `data-value` as "value". Any `data-tip` is a tooltip.
    """
    mount_module("picture.js", key, {"markup": str(markup), "styles": str(styles())}, on_action)


@dataclass
class _WantedPdfs:
    """By a chart's key, the event in which the browser sent its SVG."""

    events: dict[str, Event] = field(default_factory=dict)


def chart(figure: Figure, key: str, alt: str, notes: Sequence[str] = ()) -> None:
    """Show a Plotly figure. Its saved files are headed by the `notes`, the first as a title."""
    wanted = session().part(_WantedPdfs).events
    message = {
        "figure": json.dumps(figure),
        "height": figure["layout"]["height"],
        "caption": caption_layout(figure, notes[0], notes[1:]) if notes else None,
        "alt": alt,
        "saveTitle": _("Save this chart"),
        "failed": _("The chart did not load. Reload the page."),
        "plotlyAddress": _plotly_address(),
    }
    if event := wanted.pop(key, None):
        pdf = base64.b64encode(chart_pdf(str(event.get("svg")))).decode()
        message["file"] = {"id": event["id"], "name": f"{key}.pdf", "base64": pdf}
    mount_module("chart.js", key, message, lambda event: wanted.update({key: event}))


def chart_pdf(svg: str) -> bytes:
    """The PDF of an SVG from the browser. It may hold no picture, so it can name no server file."""
    refusal = HanVizError(_("This chart cannot be saved as a PDF. Save it as SVG or PNG."))
    if len(svg) > MAX_TEXT_BYTES or "<!" in svg or "<?" in svg:
        raise refusal
    try:
        elements = ElementTree.fromstring(svg).iter()
    except (ElementTree.ParseError, ValueError) as error:
        raise refusal from error
    if any(name.endswith("href") for element in elements for name in element.attrib):
        raise refusal
    return printed(svg, "pdf")


@st.cache_resource(show_spinner=False)
def _plotly_address() -> str:
    """Declaring a component is Streamlit's way to serve a folder."""
    folder = declare_component("plotly", str(files("plotly") / "package_data"))
    return f"component/{folder.name}/plotly.min.js"
