"""Korean or English, told from the script."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

import regex

from han_viz.i18n import N_
from han_viz.text.mending import mended

Language = Literal["en", "ko"]
LANGUAGE_NAMES: dict[Language, str] = {"en": N_("English"), "ko": N_("Korean")}

_KOREAN = regex.compile(r"\p{Hangul}+")
_LATIN = regex.compile(r"(?i)https?://[!-;=?-~]+|(\p{Latin}+)")
_OTHER = regex.compile(r"(?V1)[\p{L}--\p{Hangul}--\p{Latin}--\p{Han}]+|\p{Han}")

ENGLISH_FUNCTION_WORDS = frozenset(
    regex.findall(
        r"\S+",
        """a about all am an and are as at be been but by can could did do does for from had has
        have he her his i if in is it its me my no not of on or our she so than that the their them
        there they this to too very was we were what when which who will with would you your""",
    )
)
# These are also words of German, Dutch, French, Spanish, Portuguese, Italian or a Nordic language.
_SHARED = {"a", "am", "an", "as", "at", "do", "for", "in", "me", "no", "on", "so", "was"}
_ONLY_ENGLISH = ENGLISH_FUNCTION_WORDS - _SHARED
_CONTRACTION = regex.compile(r"(?i)\w['\u2019](?:t|s|m|re|ve|ll)\b")
_FEWEST_FOREIGN_WORDS = 5  # a shorter English text often has no function word


def _words_by_script(text: str) -> tuple[int, int, int]:
    text = mended(text)
    latin = sum(map(bool, _LATIN.findall(text)))  # links are no evidence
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


def language_or_other(text: str) -> Language | Literal["other"]:
    """The text's language, or "other" if it shows no sign of being Korean or English.

    That is one mostly in a third script, or several different Latin words with no English function
    word.
    """
    korean, latin, other = _words_by_script(text)
    if other > korean + latin:
        return "other"
    if korean and 2 * korean >= latin:
        return "ko"
    words = set(filter(None, _LATIN.findall(text.lower())))
    if len(words) < _FEWEST_FOREIGN_WORDS or _CONTRACTION.search(text):
        return "en"
    return "other" if _ONLY_ENGLISH.isdisjoint(words) else "en"


def commonest_language(texts: Iterable[str]) -> Language:
    """The language of most of the texts, judged by the start of each."""
    return Counter(detect_language(text[:2000]) for text in texts).most_common(1)[0][0]
