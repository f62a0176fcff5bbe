"""How much a column reads as prose: the one measure by which a table's texts are found."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache

from han_viz.checkpoints.catalogue import default_model, find_model, metadata_of
from han_viz.labels import caseless
from han_viz.text.language import LANGUAGE_NAMES

_READ_CHARACTERS = 300  # of each cell
_LEAST_KNOWN_SHARE = 1 / 3
_SENTENCE_BYTES = 30  # in UTF-8: about six English words, or three Korean ones

_TAG = re.compile(r"</?[a-z][^<>]*>")
_WORD = re.compile(r"\w(?:\S*\w)?")  # between spaces, so that a link or a file name is one word
_CLITIC = re.compile(r"n['’]t$|['’][a-z]{1,2}$")
_HANGUL = re.compile(r"[ᄀ-ᇿ가-힣]")


class Lexicon:
    """The words of the everyday models, and any `more` that the user's own model knows."""

    def __init__(self, more: Iterable[str] = ()) -> None:
        self._words, self._syllables = _everyday_words()
        self._more = frozenset(more)

    def knows(self, word: str) -> bool:
        """A Korean word is judged by its syllables, since no vocabulary holds it inflected."""
        stem = _CLITIC.sub("", word)
        if stem.isalpha() and (stem in self._words or stem in self._more):
            return True
        return 2 * sum(letter in self._syllables for letter in word) > len(word)


@cache
def _everyday_words() -> tuple[frozenset[str], frozenset[str]]:
    """The words of both languages' default models, and the Hangul letters in those."""
    models = (metadata_of(find_model(default_model(language))) for language in LANGUAGE_NAMES)
    words = frozenset(word for model in models for word in model.vocabulary)
    return words, frozenset(_HANGUL.findall(caseless(" ".join(words))))


def prose(cells: Sequence[str], lexicon: Lexicon) -> float:
    """A score from 0 to 1 for how far these cells are varied sentences of known words.

    Length counts only up to a short sentence, so that long replies do not beat short reviews.
    """
    filled = [cell[:_READ_CHARACTERS] for cell in cells if cell.strip()]
    different = {*filled}
    known_shares, merits = [], []
    for cell in different:
        words = _WORD.findall(_TAG.sub(" ", caseless(cell)))
        known = [word for word in words if lexicon.knows(word)]
        if words:
            known_shares.append(len(known) / len(words))
            length = len(" ".join(known).encode(errors="replace")) / _SENTENCE_BYTES
            merits.append(known_shares[-1] * min(1, length))
    if not merits or sum(known_shares) < _LEAST_KNOWN_SHARE * len(known_shares):
        return 0
    return math.sqrt(len(different) / len(filled)) * sum(merits) / len(merits)
