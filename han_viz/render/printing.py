"""An SVG figure as PNG or PDF. Typst draws it, so no browser is needed."""

import re
from typing import Literal

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render import fonts

MAX_PNG_PIXELS = 60_000_000
_DOTS_AN_INCH = (288, 192, 96)  # a PNG gets the finest that stays within the limit
_OWN_FAMILIES = "Liberation Sans, Han Viz Hangul"
_SIZE = re.compile(r'<svg [^>]*?\bwidth="([\d.]+)(pt)?" height="([\d.]+)')
# The figure goes in as data, so nothing in a text is read as Typst.
_DOCUMENT = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.figure), format: "svg", width: float(sys.inputs.width) * 1pt)"""


def printed(svg: str, form: Literal["png", "pdf"]) -> bytes:
    """The figure's file. The machine's fonts only fill in what ours lack, such as emoji."""
    import typst

    across, unit, down = _SIZE.findall(svg)[0]
    width, height = (float(each) * (1 if unit else 0.75) for each in (across, down))  # in points
    square_inches = width * height / 72**2
    dots = next((each for each in _DOTS_AN_INCH if square_inches * each**2 <= MAX_PNG_PIXELS), 0)
    if form == "png" and not dots:
        raise HanVizError(
            _("The figure is too large for a PNG. Export it as SVG or PDF, or shorten the text.")
        )
    figure = re.sub(r'font-family="[^"]*"', f'font-family="{_OWN_FAMILIES}"', svg, count=1)
    needs_others = not all(map(fonts.is_in_own_fonts, {*svg} - {"\n"}))
    drawn = typst.compile(
        _DOCUMENT,
        font_paths=typst.Fonts(needs_others, font_paths=[fonts.FOLDER]),
        format=form,
        ppi=float(dots or 96),
        sys_inputs={"figure": figure, "width": str(width)},
    )
    return drawn[0] if isinstance(drawn, list) else drawn
