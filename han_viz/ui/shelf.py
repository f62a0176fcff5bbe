"""What one visitor has uploaded. It lives in their session, and nowhere else."""

import re
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import TYPE_CHECKING, Union

import streamlit as st

from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import composed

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


def renamed(seen: Explanation, name: str) -> Explanation:
    return replace(seen, model=replace(seen.model, name=name))
