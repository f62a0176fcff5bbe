"""What one visitor has uploaded, and the device that it runs on. It lives only in their session."""

import re
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import TYPE_CHECKING, Union

import streamlit as st

from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import composed
from han_viz.ui.launch import page_settings

if TYPE_CHECKING:
    from collections.abc import Container

    from han_viz.model import Model

Upload = Union["Model", Explanation]

_SUFFIXES = re.compile(r"(?i)(\.(safetensors|pth?|tar|bin|ckpt|pkl|json))+$")


def uploads() -> dict[str, Upload]:
    kept: dict[str, Upload] = st.session_state.setdefault("uploads", {})
    return kept


def free_name(file_name: str, taken: "Container[str]") -> str:
    stem = _SUFFIXES.sub("", composed(PurePath(file_name).name)).strip() or "model"
    names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


def renamed(explanation: Explanation, name: str) -> Explanation:
    return replace(explanation, model=replace(explanation.model, name=name))


def device_name() -> str:
    return "cpu" if st.session_state.get("on_cpu") else page_settings().device


def move_to_cpu() -> bool:
    """False if they were there already."""
    if device_name() == "cpu":
        return False
    st.session_state.on_cpu = True
    for item in uploads().values():
        if network := getattr(item, "network", None):
            network.cpu()  # no other visitor has it
    return True


def device_notice() -> None:
    if st.session_state.get("on_cpu"):
        st.info("The GPU ran out of memory, so this tab goes on with the CPU.")
