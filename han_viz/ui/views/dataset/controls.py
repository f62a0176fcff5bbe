"""Widgets that show a value kept elsewhere, and messages that hold the visitor's own text."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from han_viz.render.scores import remarks
from han_viz.ui.components import picture


def bound(key: str, value: object, change: Callable[[Any], object]) -> dict[str, Any]:
    """The keywords for a widget that shows `value`, and passes a new one to `change`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def notes(key: str, lines: Sequence[str], warnings: Sequence[str]) -> None:
    """Shows quiet notes and then warnings, as plain text whatever they hold."""
    with st.container():
        if any([*lines, *warnings]):
            picture(remarks(lines, warnings), key)
