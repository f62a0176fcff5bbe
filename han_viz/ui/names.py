"""The name under which the page offers a model."""

import re
from collections.abc import Container
from pathlib import PurePath

from han_viz.results.series import numbered
from han_viz.text.cleaning import composed

_SUFFIXES = re.compile(r"(?i)(\.(safetensors|pth?|tar|bin|ckpt|pkl|json))+$")


def free_name(file_name: str, taken: Container[str]) -> str:
    """The file's name without its suffixes, with a number if that is taken."""
    stem = _SUFFIXES.sub("", composed(PurePath(file_name).name)).strip()
    return numbered(stem or "model", taken)
