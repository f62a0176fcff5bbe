"""One of our SVG figures as PNG or PDF. Typst draws it, so no browser is needed."""

import re
from pathlib import Path
from typing import Literal

import regex

from han_viz.errors import HanVizError
from han_viz.i18n import _

MAX_PNG_PIXELS = 60_000_000
_SCALES = (3, 2, 1)  # pixels for each of the SVG's: the finest that stays within the limit
_FONT_FOLDER = Path(__file__).with_name("static") / "fonts"
_OWN_FONTS = "Liberation Sans, Han Viz Hangul"
_NOT_IN_OWN_FONTS = regex.compile(r"[^\0-\u017f\u2010-\u2015\u2018-\u201e…−→가-힣ㄱ-ㅣ]")
# The figure goes in as data, so nothing in a text is read as Typst.
_DOCUMENT = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.figure), format: "svg", width: float(sys.inputs.width) * 0.75pt)"""


def printed(svg: str, form: Literal["png", "pdf"]) -> bytes:
    """The machine's fonts only fill in what ours lack, such as emoji and Chinese."""
    import typst

    width, height = map(int, re.findall(r'viewBox="0 0 (\d+) (\d+)"', svg)[0])
    scale = next((each for each in _SCALES if width * height * each**2 <= MAX_PNG_PIXELS), 0)
    if form == "png" and not scale:
        raise HanVizError(
            _("The figure is too large for a PNG. Export it as SVG or PDF, or shorten the text.")
        )
    figure = re.sub(r'font-family="[^"]*"', f'font-family="{_OWN_FONTS}"', svg, count=1)
    fonts = typst.Fonts(bool(_NOT_IN_OWN_FONTS.search(svg)), font_paths=[_FONT_FOLDER])
    inputs = {"figure": figure, "width": str(width)}
    drawn = typst.compile(
        _DOCUMENT, font_paths=fonts, format=form, ppi=96.0 * max(1, scale), sys_inputs=inputs
    )
    return drawn[0] if isinstance(drawn, list) else drawn
