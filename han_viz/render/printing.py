"""An SVG figure as PNG or PDF. Typst draws it, so no browser is needed."""

import re
from typing import Literal

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render import fonts

MAX_PNG_PIXELS = 60_000_000
_DOTS_AN_INCH = (288, 192, 96)  # a PNG gets the finest that stays within the limit
_TEXT = re.compile(">[^<]+")
_HANGUL = re.compile("[가-힣ㄱ-ㅣ]+")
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
    needs_others = not all(map(fonts.is_in_own_fonts, {*svg} - {"\n"}))
    drawn = typst.compile(
        _DOCUMENT,
        font_paths=typst.Fonts(needs_others, font_paths=[fonts.FOLDER]),
        format=form,
        ppi=float(dots or 96),
        sys_inputs={"figure": _in_own_fonts(svg), "width": str(width)},
    )
    return drawn[0] if isinstance(drawn, list) else drawn


def _in_own_fonts(svg: str) -> str:
    """Typst takes the first family that it has, and fills that one's gaps from any other font."""
    latin = re.sub(r'font-family="[^"]*"', 'font-family="Liberation Sans"', svg, count=1)
    hangul = r'<tspan font-family="Han Viz Hangul">\g<0></tspan>'
    return _TEXT.sub(lambda text: _HANGUL.sub(hangul, text[0]), latin)
