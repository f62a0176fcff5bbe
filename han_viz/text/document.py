"""A text, cut into sentences of words by a named tokenizer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from han_viz.text.cleaning import clean
from han_viz.text.korean import split_korean_words
from han_viz.text.language import Language
from han_viz.text.sentences import Splitter, english_starts, group_sentences, korean_starts
from han_viz.text.words import Word, split_words

TokenizerName = Literal["english", "okt-endings"]


@dataclass(frozen=True)
class Document:
    text: str  # cleaned
    sentences: tuple[Sequence[Word], ...]  # none is empty; a text without words has none


@dataclass(frozen=True)
class Tokenizer:
    words: Callable[[str], Iterator[Word]]
    sentence_starts: Splitter

    def read(self, text: str) -> Document:
        text = clean(text)
        words = list(self.words(text))
        return Document(text, tuple(group_sentences(text, words, self.sentence_starts)))


TOKENIZERS: dict[TokenizerName, Tokenizer] = {
    "english": Tokenizer(split_words, english_starts),
    "okt-endings": Tokenizer(split_korean_words, korean_starts),
}
DEFAULT_TOKENIZERS: dict[Language, TokenizerName] = {"en": "english", "ko": "okt-endings"}
