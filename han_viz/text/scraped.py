"""Offsets into a cleaned text, which needs no more mending."""

from collections.abc import Sequence
from typing import NamedTuple

from han_viz.text.mending import mended


class Meant(NamedTuple):
    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def as_meant(typed: str) -> Meant:
    text = mended(typed)
    return Meant(text, range(len(text)), range(1, len(text) + 1))
