"""How wide text is, for a figure that must be laid out without a font at hand."""

import unicodedata
from functools import lru_cache

import regex

FONTS = "Arial, Helvetica, 'Liberation Sans', 'Apple SD Gothic Neo', 'Malgun Gothic', 'Noto Sans CJK KR', sans-serif"  # noqa: E501

_LETTER = regex.compile(r"\X")

# In thousandths of an em. The three Latin fonts above share their widths.
_WIDTHS = {
    character: width
    for width, characters in {
        222: "ijl'‘’",
        278: " !,./:;I[\\]ft|",
        333: '()-`r{}"“”*',
        500: "Jcksvxyz^",
        556: "#$0123456789?L_abdeghnopqu",
        611: "+<=>~FTZ",
        667: "&ABEKPSVXY",
        722: "CDHNRUw",
        778: "GOQ",
        833: "Mm",
        944: "%W",
        1000: "@…—",
    }.items()
    for character in characters
}


def letters(text: str) -> list[str]:
    """What a reader takes for single characters. A line never breaks inside one."""
    return _LETTER.findall(text)


def ems(text: str) -> float:
    return sum(map(_width, letters(text))) / 1000


@lru_cache(maxsize=4_096)
def _width(letter: str) -> int:
    if regex.search(r"\p{Emoji_Presentation}|\ufe0f", letter):
        return 1250
    if unicodedata.east_asian_width(letter[0]) in "WF":
        return 960
    return _WIDTHS.get(unicodedata.normalize("NFD", letter)[0], 700)
