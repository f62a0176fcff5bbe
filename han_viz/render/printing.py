"""An SVG figure as PNG or PDF. Typst draws it, so no browser is needed."""

import re
from typing import Literal

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render import fonts

MAX_PNG_PIXELS = 60_000_000
_DOTS_AN_INCH = (288, 192, 96)  # a PNG gets the finest that stays within the limit
_TEXT = re.compile("(<text [^>]*>)([^<]+)")
_HANGUL = re.compile("([가-힣ㄱ-ㅣ]+)")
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
    return _TEXT.sub(lambda found: found[1] + _by_script(found[1], found[2]), latin)


def _by_script(tag: str, text: str) -> str:
    """A text with its Hangul in our Hangul font.

    Typst would still set a line of both scripts in any one font that has both. A run that repeats
    the line's `y` is set on its own, which only a line that starts at its left allows.
    """
    if not _HANGUL.search(text):
        return text
    y = re.search(r' y="[^"]*"', tag)
    apart = y[0] if y and "anchor" not in tag and "textLength" not in tag else ""
    families = ("Liberation Sans", "Han Viz Hangul")
    return "".join(
        f'<tspan font-family="{families[place % 2]}"{apart}>{run}</tspan>'
        for place, run in enumerate(_HANGUL.split(text))
        if run
    )
