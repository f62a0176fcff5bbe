"""A text, cut into sentences of words by a named tokenizer, or by the user."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, TypeVar

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_CHARACTERS
from han_viz.text.cleaning import clean, normalized
from han_viz.text.korean import split_korean_words
from han_viz.text.language import Language
from han_viz.text.lines import line_starts
from han_viz.text.sentences import (
    Splitter,
    either_starts,
    english_starts,
    given_spans,
    korean_starts,
    sentence_spans,
)
from han_viz.text.words import Word, spellings, split_words

_Item = TypeVar("_Item")

TokenizerName = Literal["english", "okt-endings", "words"]
"""The tokenizers that our own models are trained with. Other programs' are in rules.py."""

SentenceBreaks = Literal["auto", "lines"] | Sequence[int]
"""Found by the tokenizer, one sentence on each line, or the offsets at which sentences start.

Offsets count characters of the cleaned text. One inside a word starts a sentence at the next word.
"""


@dataclass(frozen=True)
class Document:
    text: str  # cleaned
    sentences: tuple[Sequence[Word], ...]  # none is empty; a text without words has none


@dataclass(frozen=True)
class Tokenizer:
    split: Callable[[str], Iterable[Word]]
    sentence_starts: Splitter

    def words(self, text: str) -> list[Word]:
        """The words of a cleaned text, for when its sentences do not matter."""
        return list(self.split(text))

    def sentence_spans(self, text: str, words: Sequence[Word]) -> list[slice]:
        """The words of each of the text's sentences."""
        return list(sentence_spans(text, words, self.sentence_starts))

    def read(self, text: str, sentences: SentenceBreaks = "auto") -> Document:
        """The text, cleaned and cut."""
        text = clean(text)
        given = _given_starts(text, sentences)
        words = self.words(text)
        spans = self.sentence_spans(text, words) if given is None else given_spans(words, given)
        return Document(text, tuple([words[span] for span in spans]))


def _given_starts(text: str, sentences: object) -> list[int] | None:
    """The offsets at which the user's sentences start, or None if they are to be found."""
    if isinstance(sentences, str) and sentences in ("auto", "lines"):
        return line_starts(text) if sentences == "lines" else None
    if isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable):
        raise HanVizError(
            'sentences must be "auto", "lines" or a list of the character offsets at which '
            f"sentences start, as in [0, 24], not {sentences!r:.40}."
        )
    starts = []
    for start in sentences:
        if isinstance(start, bool) or not isinstance(start, Integral):
            raise HanVizError(
                f"A sentence's start must be a whole number, not {start!r:.40}. "
                "Give the character offsets at which sentences start, as in [0, 24]."
            )
        if not 0 <= int(start) <= len(text):
            raise HanVizError(
                _(
                    "A sentence cannot start at character {start}: the text has {length:,} "
                    "characters. Set the sentence breaks again for this text.",
                    start=start,
                    length=len(text),
                )
            )
        starts.append(int(start))
    return starts


TOKENIZERS: dict[TokenizerName, Tokenizer] = {
    "english": Tokenizer(split_words, english_starts),
    "okt-endings": Tokenizer(split_korean_words, korean_starts),
    "words": Tokenizer(split_words, either_starts),  # for a BERT, which cuts them further
}

DEFAULT_TOKENIZERS: dict[Language, TokenizerName] = {"en": "english", "ko": "okt-endings"}


def from_forms(sentences: Iterable[Iterable[str]]) -> Document:
    """The text is the forms with spaces between them. Empty sentences are skipped."""
    pieces: list[str] = []
    found, start = [], 0
    for index, sentence in enumerate(_listed(sentences)):
        words = []
        for place, given in enumerate(_listed(sentence)):
            if not (form := normalized(given).strip()):
                raise HanVizError(f"sentences[{index}][{place}] is blank. Leave it out.")
            if start + len(form) > MAX_CHARACTERS:
                raise HanVizError(
                    f"The forms and the spaces between them pass the limit of {MAX_CHARACTERS:,} "
                    "characters. Shorten the text, or split it into parts."
                )
            pieces.append(form)
            words.append(Word(start, start + len(form), spellings(form)))
            start += len(form) + 1
        found.append(words)
    return Document(" ".join(pieces), tuple(filter(None, found)))


def _listed(items: Iterable[_Item]) -> Iterable[_Item]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise HanVizError(
            'Give a list of sentences, each a list of forms, as in [["a", "fine", "film"]].'
        )
    return items
