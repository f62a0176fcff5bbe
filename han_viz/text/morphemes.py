"""Offsets for the morphemes of analysers that give none, and that respell them: 봤 as 보 and 았."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from han_viz.text.analysers import Tagged
from han_viz.text.words import Word, spellings

LONGEST_UNSPACED = 20  # Kkma's time grows steeply with the length of an unspaced run
LONGEST_PIECE = 30  # words: the context in which an analyser reads one

_RUN = rf"[^\s\U00010000-\U0010ffff]{{1,{LONGEST_UNSPACED}}}+"
# An emoji goes alone, since Java would cut it in two.
_PIECE = re.compile(rf"{_RUN}(?:(?<![.!?])\s{{1,9}}{_RUN}){{0,{LONGEST_PIECE - 1}}}|(?P<emoji>\S)")
_UNSPACED = re.compile(r"\S+")


def morpheme_words(pos: Callable[[str], Tagged], text: str) -> Iterator[Word]:
    """Morphemes overlap where they share a syllable."""
    for piece in _PIECE.finditer(text):
        tagged = [] if piece["emoji"] else pos(re.sub(r"\s", " ", piece[0]))
        for start, end, forms in aligned(piece[0], tagged):
            yield Word(piece.start() + start, piece.start() + end, forms)


def aligned(text: str, tagged: Tagged) -> list[Word]:
    """The tagged forms as words with offsets. What the analyser left out is in a word too."""
    tagged = [(form, tag) for form, tag in tagged if form.strip()]
    places = _places(text, [form for form, _ in tagged])
    words: list[Word] = []
    start = end = 0
    for (form, tag), found in zip(tagged, places, strict=True):
        if found:
            _add_left_out(words, text, end, found[0])
            start, end = found[0], found[-1] + 1
        else:  # it has no letters of its own, as the 이 of 영화다, and lies on the syllable before
            start = max(end - 1, 0)
            end = start + 1
        words.append(Word(start, end, spellings(form, f"{form}/{tag}")))
    _add_left_out(words, text, end, len(text))
    return words


def _add_left_out(words: list[Word], text: str, start: int, end: int) -> None:
    for run in _UNSPACED.finditer(text, start, end):
        if words and run.start() == start and "가" <= run[0][0] <= "힣":
            words[-1] = words[-1]._replace(end=run.end())  # Hannanum gives 아 for the ending 아서
        else:
            words.append(Word(*run.span(), spellings(run[0])))


def _places(text: str, forms: Sequence[str]) -> list[list[int]]:
    """For each form, the characters of the text that hold its letters."""
    typed = [(letter, at) for at, character in enumerate(text) for letter in _letters(character)]
    spelt = [(letter, n) for n, form in enumerate(forms) for c in form for letter in _letters(c)]
    ours, theirs = ([letter for letter, _ in letters] for letters in (typed, spelt))
    if ours == theirs:
        blocks = [(0, len(ours), 0, len(ours))]
    else:
        blocks = [code[1:] for code in SequenceMatcher(None, ours, theirs, False).get_opcodes()]
    places: list[list[int]] = [[] for _ in forms]
    for first, last, start, end in blocks:
        if first < last:
            for step in range(end - start):
                places[spelt[start + step][1]].append(typed[min(first + step, last - 1)][1])
    return places


@lru_cache(maxsize=20_000)
def _letters(character: str) -> tuple[str, ...]:
    """A character's letters by name, so that the ending ㄴ matches 한. A silent ㅇ is none."""
    return tuple(
        unicodedata.name(letter, letter).split()[-1] if "ᄀ" <= letter <= "ᇿ" else letter
        for letter in unicodedata.normalize("NFKD", character)
        if not letter.isspace() and letter != "ᄋ"
    ) or (() if character.isspace() else (character,))
