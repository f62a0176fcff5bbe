"""The colours of viewer/colours.css, for the media that read no CSS. They draw on white."""

import re
from functools import cache
from pathlib import Path

UNDERLINED = ("negative", "against", "second")
"""These sides of a scale also get a line below, so that the two differ without colour."""


def colour(name: str) -> str:
    """A fill such as "positive", or a stronger "positive-ink" for bars and lines, as #rrggbb."""
    return _light_colours()[name]


def channels(name: str) -> tuple[int, int, int]:
    """Red, green and blue, from 0 to 255."""
    red, green, blue = bytes.fromhex(colour(name)[1:])
    return red, green, blue


@cache
def _light_colours() -> dict[str, str]:
    sheet = (Path(__file__).with_name("viewer") / "colours.css").read_text(encoding="utf-8")
    return dict(re.findall(r"--hv-([\w-]+): light-dark\((#\w{6}),", sheet))
