"""The one change made to a user's text. Every offset points into the result."""

import re
import unicodedata

import regex

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_CHARACTERS, MAX_STACKED_MARKS
from han_viz.text.mending import mended

_LINE_END = re.compile(r"\r\n?")
_UNUSABLE = re.compile(r"(?!\s)[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_STACK = regex.compile(rf"(?<!\p{{M}})\p{{M}}{{{MAX_STACKED_MARKS + 1}}}")
_MOST_CODE_POINTS_COMPOSED = 4  # the longest canonical decomposition in Unicode
_MOST_LAYERS = 5  # of escaping: &amp;amp;#39; has three


def composed(name: str) -> str:
    """A form or a label from another program, spelt as it would be in a cleaned text."""
    name = _UNUSABLE.sub("\ufffd", name)
    return name if name.isascii() or _STACK.search(name) else unicodedata.normalize("NFC", name)


def clean(text: str) -> str:
    """The text as it is read and drawn: mended, and then normalized."""
    _check_type(text)
    if len(text) > _MOST_CODE_POINTS_COMPOSED * MAX_CHARACTERS:
        raise _too_long(text)
    for _layer in range(_MOST_LAYERS):
        before, text = text, mended(text)
        if text == before:
            break
    return normalized(text)


def normalized(text: str) -> str:
    """The text in NFC, with \\n line ends, and U+FFFD for lone surrogates and controls."""
    _check_type(text)
    if not text.isprintable():
        text = _UNUSABLE.sub("\ufffd", _LINE_END.sub("\n", text))
    if not text.isascii() and (stack := _STACK.search(text)):
        raise HanVizError(
            _(
                "Character {place:,} carries more than {limit} accents or other combining "
                "marks, which is the limit. Remove them.",
                place=stack.start(),
                limit=MAX_STACKED_MARKS,
            )
        )
    text = unicodedata.normalize("NFC", text)
    if len(text) > MAX_CHARACTERS:
        raise _too_long(text)
    return text


def _check_type(text: object) -> None:
    if not isinstance(text, str):
        raise HanVizError(f"A text must be a str, not {type(text).__name__}. Convert it first.")


def _too_long(text: str) -> HanVizError:
    return HanVizError(
        _(
            "The text has {length:,} characters and the limit is {limit:,}. "
            "Shorten it, or split it into parts.",
            length=len(text),
            limit=MAX_CHARACTERS,
        )
    )
