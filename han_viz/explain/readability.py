"""Whether a model can read a text at all."""

from collections.abc import Collection
from itertools import chain
from typing import Literal

from han_viz.models.base import Encoded
from han_viz.text.language import ENGLISH_FUNCTION_WORDS, Language, language_or_other

_FEW_UNKNOWN = 0.05  # of the tokens; with fewer, the text's language need not be worked out
_MANY_UNKNOWN = 0.25  # of the words; a text in the model's language has a few in a hundred
_BYTES_A_PIECE = 2.5  # word pieces that are shorter on average only spell a word out


def unreadable_language(
    text: Encoded, languages: Collection[Language]
) -> Language | Literal["other"] | None:
    """The text's language, if it is not one of the model's and the model knows few of its words.

    Numbers, emoji and single Latin letters belong to no language. Words such as "the" are not
    counted, since a Korean vocabulary has them too, from the titles of films.
    """
    if not text.in_pieces and text.forms.count(None) < _FEW_UNKNOWN * len(text.forms):
        return None
    language = language_or_other(text.document.text)
    if language in languages:
        return None
    known = _known_words(text)
    unknown = known.count(False)
    if language == "other" and text.document.text.isascii():  # it may be English slang
        knows_few = unknown >= 3 and unknown > len(known) / 2
    elif unknown == 1:
        knows_few = len(known) <= 2
    else:
        knows_few = unknown > _MANY_UNKNOWN * len(known)
    return language if knows_few else None


def _known_words(text: Encoded) -> list[bool]:
    """For each word that counts, whether the model knows it as it is."""
    pieces = text.all_owners.bincount(minlength=len(text.forms)).tolist()
    known = []
    words = chain.from_iterable(text.document.sentences)
    for word, form, count in zip(words, text.forms, pieces, strict=True):
        typed = text.document.text[word.start : word.end].lower()
        is_letter = len(typed) == 1 and typed.isascii()
        if is_letter or not typed[0].isalpha() or typed in ENGLISH_FUNCTION_WORDS:
            continue
        if form is None:
            known.append(False)
        elif text.in_pieces:
            known.append(count == 1 or len(typed.encode("utf-8")) >= _BYTES_A_PIECE * count)
        else:
            known.append(form in word.forms)  # and not as the word that a typo would have meant
    return known
