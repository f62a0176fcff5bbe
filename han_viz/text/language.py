"""Korean or English, told from the script."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

import regex

from han_viz.i18n import N_
from han_viz.text.scraped import as_meant

Language = Literal["en", "ko"]
LANGUAGE_NAMES: dict[Language, str] = {"en": N_("English"), "ko": N_("Korean")}

_KOREAN = regex.compile(r"\p{Hangul}+")
_LATIN = regex.compile(r"(?i)<br\s*/?>|https?://[!-;=?-~]+|(\p{Latin}+)")
_OTHER = regex.compile(r"(?V1)[\p{L}--\p{Hangul}--\p{Latin}--\p{Han}]+|\p{Han}")


def _words_by_script(text: str) -> tuple[int, int, int]:
    text = as_meant(text).text
    latin = sum(map(bool, _LATIN.findall(text)))  # line-break tags and links are no evidence
    return len(_KOREAN.findall(text)), latin, len(_OTHER.findall(text))


def detect_language(text: str) -> Language:
    """The language of most of the text; English when it has no Hangul."""
    korean, latin, _ = _words_by_script(text)
    # A Korean word carries its particles and endings: it says about as much as two English ones.
    return "ko" if korean and 2 * korean >= latin else "en"


def in_neither_script(text: str) -> bool:
    """Whether the text has no letters, or mostly letters that are neither Hangul nor Latin."""
    korean, latin, other = _words_by_script(text)
    return other >= korean + latin


def commonest_language(texts: Iterable[str]) -> Language:
    """By the start of each."""
    return Counter(detect_language(text[:2000]) for text in texts).most_common(1)[0][0]
