"""Words as other people's models were trained on them.

Each word has several forms, so that one tokenizer serves a cased vocabulary and a lower-case one,
and one of 영화 as well as one of 영화/Noun.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from han_viz.text.analysers import kiwi, mecab_pos, okt
from han_viz.text.korean import LONGEST_RUN
from han_viz.text.offsets import located_words
from han_viz.text.words import Word, spellings, split_words

_TORCHTEXT_WORD = re.compile(r"[.,()!?']|[^\s.,()!?';:]+")
_LETTERS = re.compile(r"[^\W\d]+")
_DOUBLE_QUOTE = re.compile('"')
_CLITIC = "'s|'ve|n't|'re|'d|'ll"
_CLEAN_STR_WORD = re.compile(rf"[,!()?]|(?:{_CLITIC}|[A-Za-z0-9'`])(?:(?!{_CLITIC})[A-Za-z0-9'`])*")
_ABBREVIATIONS = (
    "mr mrs ms dr prof jr sr st vs inc co corp ltd u.s u.k u.n a.m p.m jan feb aug sept oct nov dec"
)
_OKT_PIECE = re.compile(
    rf"[가-힣]{{{LONGEST_RUN}}}(?=[가-힣])|(?:(?![가-힣]{{{LONGEST_RUN + 1}}})\S){{1,100}}"
)
_KIWI_PIECE = re.compile(r"(?s).{1,2000}(?:\s|\Z)|.{2000}")  # its time grows faster than its input


def matched_words(pattern: re.Pattern[str], text: str) -> Iterator[Word]:
    """Each match of the pattern is a word."""
    for match in pattern.finditer(text):
        if match[0].strip():
            yield Word(match.start(), match.end(), spellings(match[0]))


def after_deleting(
    pattern: re.Pattern[str], split: Callable[[str], Iterable[Word]], text: str
) -> Iterator[Word]:
    """The words of the text without the pattern's matches, at their places in the whole text."""
    deleted = {place for match in pattern.finditer(text) for place in range(*match.span())}
    kept = [place for place in range(len(text)) if place not in deleted]
    for start, end, forms in split("".join(text[place] for place in kept)):
        yield Word(kept[start], kept[end - 1] + 1, forms)


def torchtext_words(text: str) -> Iterator[Word]:
    """The words that torchtext's basic_english makes."""
    return after_deleting(_DOUBLE_QUOTE, lambda rest: matched_words(_TORCHTEXT_WORD, rest), text)


def gensim_words(text: str) -> Iterator[Word]:
    """The words that gensim's simple_preprocess makes."""
    for word in matched_words(_LETTERS, text):
        if 2 <= word.end - word.start <= 15 and text[word.start] != "_":
            yield word


def clean_str_words(text: str) -> Iterator[Word]:
    """The words of Yoon Kim's clean_str, most copies of which put a backslash before ( ) ?."""
    for start, end, forms in matched_words(_CLEAN_STR_WORD, text):
        if forms[0] in "()?":
            forms = (*forms, f"\\{forms[0]}")
        yield Word(start, end, forms)


def nltk_words(text: str) -> Iterator[Word]:
    """The words of NLTK's word_tokenize, which cuts a text into sentences first."""
    from nltk.tokenize import NLTKWordTokenizer  # it takes a second to import

    for offset, sentence_end in punkt_spans(text, knows_abbreviations=True):
        sentence = text[offset:sentence_end]
        for start, end, (form,) in located_words(NLTKWordTokenizer().tokenize, sentence):
            yield Word(offset + start, offset + end, spellings(form))


def punkt_spans(text: str, *, knows_abbreviations: bool) -> list[tuple[int, int]]:
    """NLTK's sentences. Its trained model is a download, so a few abbreviations stand in for it."""
    return list(_punkt(knows_abbreviations).span_tokenize(text))


@cache
def _punkt(knows_abbreviations: bool) -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    if knows_abbreviations:
        parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)


def treebank_words(text: str) -> Iterator[Word]:
    """Our English words, also as spaCy and NLTK spell them: ca n't, and `` '' for quotes."""
    for start, end, forms in split_words(text):
        if forms == ('"',):
            opens = not text[start - 1 : start].strip(" \t\n([{<")
            forms = (*forms, "``" if opens else "''")
        yield Word(start, end, spellings(text[start:end], *forms))


def mecab_words(text: str) -> Iterator[Word]:
    """MeCab's morphemes. It weighs each against its neighbours, so it reads the text whole."""
    end = 0
    for form, tag in mecab_pos(text):
        start = text.find(form, end)
        if start >= 0 and form.strip():
            end = start + len(form)
            yield Word(start, end, spellings(form, f"{form}/{tag}"))


def okt_words(text: str, *, stem: bool) -> Iterator[Word]:
    """The words of KoNLPy's `Okt().pos`, which reads each unspaced run by itself."""
    for piece in _OKT_PIECE.finditer(text):
        for start, end, forms in _okt_piece(piece[0], stem):
            yield Word(piece.start() + start, piece.start() + end, forms)


@lru_cache(maxsize=50_000)
def _okt_piece(piece: str, stem: bool) -> tuple[Word, ...]:
    tagged = okt().pos(piece)
    if "".join(surface for surface, _ in tagged) != piece:
        return (Word(0, len(piece), spellings(piece)),)
    forms = okt().pos(piece, stem=True) if stem else tagged
    words, start = [], 0
    for (surface, _), (form, tag) in zip(tagged, forms, strict=True):
        words.append(Word(start, start + len(surface), spellings(form, f"{form}/{tag}")))
        start += len(surface)
    return tuple(words)


def kiwi_words(text: str) -> Iterator[Word]:
    """Morphemes, which overlap where they share a syllable: 봤 is 보 and 었."""
    for piece in _KIWI_PIECE.finditer(text):
        start = end = piece.start()
        for token in kiwi().tokenize(piece[0]):
            # One with no letters of its own, as the 이 of 영화다, lies on the one before it.
            if text[piece.start() + token.start : piece.start() + token.end].strip():
                start, end = max(start, piece.start() + token.start), piece.start() + token.end
            if start < end and token.form.strip():
                tags = token.tag, token.tag.partition("-")[0]  # VV-I marks an irregular verb
                yield Word(start, end, spellings(token.form, *(f"{token.form}/{t}" for t in tags)))
