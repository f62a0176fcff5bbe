"""Widgets that show a value kept elsewhere, and messages that hold the visitor's own text."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from markupsafe import Markup

from han_viz.ui.widgets import picture


def bound(key: str, value: object, change: Callable[[Any], object]) -> dict[str, Any]:
    """The keywords for a widget that shows `value`, and passes a new one to `change`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def notes(key: str, lines: list[str], warnings: list[str]) -> None:
    """As plain text, whatever they hold."""
    parts = [
        Markup('<p class="{}">{}</p>').format(style, line)
        for style, each in (("hv-note", lines), ("hv-notice", warnings))
        for line in each
        if line
    ]
    with st.container():
        if parts:
            picture(
                Markup('<div class="hv-remarks" role="status">{}</div>').format(
                    Markup().join(parts)
                ),
                key,
            )
