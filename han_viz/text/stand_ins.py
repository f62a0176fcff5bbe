"""Words as other people's models were trained on them.

Each word has several forms, so that one tokenizer serves a cased vocabulary and a lower-case one,
and one of 영화 as well as one of 영화/Noun.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from han_viz.text.analysers import kiwi, okt
from han_viz.text.korean import LONGEST_RUN
from han_viz.text.words import Word, split_words

_CHARACTER = re.compile(r"\S")
_UNSPACED = re.compile(r"\S+")
_OKT_PIECE = re.compile(
    rf"[가-힣]{{{LONGEST_RUN}}}(?=[가-힣])|(?:(?![가-힣]{{{LONGEST_RUN + 1}}})\S){{1,100}}"
)
_KIWI_PIECE = re.compile(r"(?s).{1,2000}(?:\s|\Z)|.{2000}")  # its time grows faster than its input


def spellings(form: str, *others: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([form, form.lower(), *others]))


def treebank_words(text: str) -> Iterator[Word]:
    """Our English words, also as spaCy and NLTK spell them: ca n't, and `` '' for quotes."""
    for start, end, forms in split_words(text):
        if forms == ('"',):
            opens = not text[start - 1 : start].strip(" \t\n([{<")
            forms = (*forms, "``" if opens else "''")
        yield Word(start, end, spellings(text[start:end], *forms))


def whitespace_words(text: str) -> Iterator[Word]:
    for match in _UNSPACED.finditer(text):
        yield Word(match.start(), match.end(), spellings(match[0]))


def character_words(text: str) -> Iterator[Word]:
    for match in _CHARACTER.finditer(text):
        yield Word(match.start(), match.end(), spellings(match[0]))


def okt_words(text: str, *, stem: bool) -> Iterator[Word]:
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
