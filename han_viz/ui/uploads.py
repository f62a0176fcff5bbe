"""What one visitor has uploaded, and the device that it runs on. It lives only in their session."""

import re
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import TYPE_CHECKING, Union

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import composed
from han_viz.ui.launch import page_settings

if TYPE_CHECKING:
    from collections.abc import Container

    from han_viz.model import Model

Upload = Union["Model", Explanation]

MAX_UPLOADED_BYTES = 600_000_000
"""The memory that one visitor's models and explanations take together."""

_LEAST_BYTES, _FORM_BYTES, _TOKEN_BYTES, _NUMBER_BYTES = 1_000_000, 150, 400, 32
_SUFFIXES = re.compile(r"(?i)(\.(safetensors|pth?|tar|bin|ckpt|pkl|json))+$")


def uploads() -> dict[str, Upload]:
    kept: dict[str, Upload] = st.session_state.setdefault("uploads", {})
    return kept


def size_of(item: Upload) -> int:
    """Roughly, in bytes of memory. Nothing counts as less than 1 MB."""
    if isinstance(item, Explanation):
        rows = len(item.hops or ()) + len(item.hop_evidence or ())
        size = len(item.tokens) * (_TOKEN_BYTES + rows * _NUMBER_BYTES)
    else:
        network = getattr(item, "network", None)
        size = sum(tensor.nbytes for tensor in network.parameters()) if network else 0
        size += _FORM_BYTES * len(getattr(item, "vocabulary", ()))
    return max(size, _LEAST_BYTES)


def check_room(name: str, size: int) -> None:
    """For `size` more bytes, in the place of any upload of that name."""
    used = sum(size_of(item) for other, item in uploads().items() if other != name)
    if used + size > MAX_UPLOADED_BYTES:
        raise HanVizError(
            _(
                "{name} needs {size:,.0f} MB, and {free:,.0f} of your {limit:,.0f} MB are free. "
                "Remove something from Your models, or use the command line.",
                name=name,
                size=size / 1e6,
                free=(MAX_UPLOADED_BYTES - used) / 1e6,
                limit=MAX_UPLOADED_BYTES / 1e6,
            )
        )


def keep(name: str, item: Upload) -> None:
    """Add it to this visitor's own, or refuse it if they have no room."""
    check_room(name, size_of(item))
    st.session_state.pop("removed", None)  # their room is free again
    uploads()[name] = item


def in_order() -> dict[str, Upload]:
    """With those that were removed and can still be put back, each in its old place."""
    both = st.session_state.get("removed", {}) | uploads()
    order = [name for name in st.session_state.get("upload-order", ()) if name in both]
    return {name: both[name] for name in [*order, *both]} if "removed" in st.session_state else both


def remove(name: str) -> None:
    """It can be put back until something is added."""
    if name in uploads():
        st.session_state["upload-order"] = [*in_order()]
        st.session_state.setdefault("removed", {})[name] = uploads().pop(name)


def put_back(name: str) -> None:
    every = in_order()
    removed = st.session_state.get("removed", {})
    removed.pop(name, None)
    st.session_state.uploads = {key: item for key, item in every.items() if key not in removed}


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
        st.info(_("The GPU ran out of memory, so this tab goes on with the CPU."))
