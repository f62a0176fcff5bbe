"""How wide text is, measured in the fonts that the package brings."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import regex
from PIL import ImageFont

FOLDER = Path(__file__).with_name("static") / "fonts"
FAMILIES = (
    "Arial, Helvetica, 'Liberation Sans', 'Apple SD Gothic Neo', 'Malgun Gothic', "
    "'Noto Sans CJK KR', sans-serif"
)
"""What an SVG asks for. The three Latin fonts share their widths."""

_LETTER = regex.compile(r"\X")
_EMOJI = regex.compile(r"\p{Emoji_Presentation}|\ufe0f")
_UNITS = 256  # the size at which glyphs are measured
_NO_CHARACTER = "\U0010ffff"  # every font draws it as its missing glyph


def letters(text: str) -> list[str]:
    """What a reader takes for single characters. A line never breaks inside one."""
    return _LETTER.findall(text)


def ems(text: str, *, is_bold: bool = False) -> float:
    """The width of a text. A letter that our fonts lack gets room for any other font's."""
    total = 0.0
    for letter in letters(text):
        width = _measured(letter, is_bold)
        if width is None:
            width = 1.3 if _EMOJI.search(letter) else 1.0
        total += width
    return total


def label_pixels(labels: Iterable[str]) -> int:
    """The room that the longest of these needs in a Plotly chart."""
    return round(13 * max(map(ems, {*labels})))


def cut_to(text: str, room: float) -> str:
    """The text, with its middle left out if it is wider than `room` ems: names differ at an end."""
    found = letters(" ".join(text.split()))
    kept, line = min(len(found), 200), "".join(found)
    while ems(line) > room and kept > 1:
        kept -= 1
        line = "".join([*found[: kept // 2], "…", *found[kept // 2 - kept :]])
    return line


def is_in_own_fonts(text: str) -> bool:
    return all(_measured(letter, False) is not None for letter in letters(text))


@lru_cache(maxsize=8_192)
def _measured(letter: str, is_bold: bool) -> float | None:
    latin = "LiberationSans-Bold.ttf" if is_bold else "LiberationSans-Regular.ttf"
    for name in (latin, "HanVizHangul-Regular.otf"):
        if all(_glyph(name, each) != _missing_glyph(name) for each in letter):
            return _font(name).getlength(letter) / _UNITS
    return None


def _glyph(name: str, character: str) -> object:
    """Pillow cannot say whether a font has a character, but it shows what it would draw."""
    font = _font(name)
    return font.getbbox(character), font.getlength(character)


@cache
def _missing_glyph(name: str) -> object:
    return _glyph(name, _NO_CHARACTER)


@cache
def _font(name: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FOLDER / name, _UNITS, layout_engine=ImageFont.Layout.BASIC)
