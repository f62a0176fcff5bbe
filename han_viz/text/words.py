"""Words, numbers, punctuation and emoji. This is all of English tokenizing, and Korean's start.

Checkpoints name their tokenizer, so a change to the forms made here needs a new tokenizer name.
"""

import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, count, repeat
from operator import add
from typing import NamedTuple

import regex


class Word(NamedTuple):
    """A stretch of text, and the forms to look up for it, best first."""

    start: int
    end: int
    forms: tuple[str, ...]


_Fields = tuple[int, int, tuple[str, ...]]  # a Word's, which Python unpacks faster

_LETTER = r"[[\p{L}\p{N}]--\p{Hangul}--ʼ]"
_LETTERS = rf"{_LETTER}[{_LETTER}\p{{M}}\u00ad]*+"
_APOSTROPHE = "['\u2019\u2018\u02bc\u00b4`]"
_BROKEN_AT_LINE_END = r"(?:(?<=\p{Ll})-|(?<=\u00ad))\n(?=\p{Ll})"
_TOKEN = regex.compile(
    rf"""(?V1x)
      (?P<unseen> [\s\p{{Cc}}\p{{Cf}}]++ )
    | [가-힣]++ | [ㄱ-ㆎ]++
    | https?://[[!-~]--[<>]]*[\w/&&\p{{ASCII}}]
    | [0-9](?=\ufe0f?\u20e3)\p{{M}}++                  # a keycap emoji
    | \d++ (?:[.,:/]\d++)++ (?!{_LETTER})              # 3.5  1,000  7/10
    | (?:[A-Za-z]\.){{2,6}} (?!{_LETTER})              # U.S.  e.g.
    | (?P<word> {_LETTERS} (?: (?:{_APOSTROPHE}|{_BROKEN_AT_LINE_END}) {_LETTERS} )*+ )
    | (?P<mark>[\p{{P}}\p{{S}}&&\p{{ASCII}}]) (?P=mark)*+ \p{{M}}*+
    | \p{{RI}}{{1,2}}                                  # a flag; \X is slow on a long row of them
    | \X (?<!\s) | .                                   # an emoji, any other character
    """
)
_new_tuple = tuple.__new__  # twice as fast as Word(), which runs Python
_CLITIC = rf"(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|m|d|re|ve|ll))"
_CONTRACTION = regex.compile(rf"(?i)(.+?)({_CLITIC}){{1,2}}")
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}
_PLAIN = str.maketrans(
    dict.fromkeys("\u2019\u2018\u02bc\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2013\u2014", "--")
)
_IGNORED = regex.compile(r"-?\n|[\u00ad\u0300-\u036f\ufe0f\p{Emoji_Modifier}]")
_LONGEST_KEPT = 40  # characters, so that the cache stays small whatever is pasted
_MOST_KEPT = 100_000
_LONGEST_MARK = 3  # punctuation recurs in many stretches, and is slow to normalise
_THRICE = re.compile(r"(.)\1\1")  # a quicker sieve than the next
_STRETCHED = regex.compile(r"(\D)\1{2,}")


def spellings(form: str, *others: str) -> tuple[str, ...]:
    """The forms to look up for another program's word: as typed, in lower case, and any others."""
    return tuple(dict.fromkeys([form, form.lower(), *others]))


def split_words(text: str) -> Iterator[Word]:
    """Every visible character is in one word."""
    stretches = text.split(" ")
    offsets = map(add, accumulate(map(len, stretches), initial=0), count())
    # All the look-ups first: the processor then waits for many of them at once.
    known = [*map(_known_stretches.__getitem__, stretches)]
    fields = [
        (offset + start, offset + end, forms)
        for offset, words in zip(offsets, known, strict=False)
        for start, end, forms in words
    ]
    return map(_new_tuple, repeat(Word), fields)


class _KnownStretches(dict[str, tuple[_Fields, ...]]):
    """No word crosses a space, so what lies between two is split once and remembered."""

    def __missing__(self, stretch: str) -> tuple[_Fields, ...]:
        if stretch.isascii() and stretch.isalpha():
            words: tuple[_Fields, ...] = ((0, len(stretch), _forms(stretch)),)
        else:
            words = (*_split_stretch(stretch),)
        if len(self) >= _MOST_KEPT:
            self.clear()
        if len(stretch) <= _LONGEST_KEPT:
            self[stretch] = words
        return words


_known_stretches = _KnownStretches()


def _split_stretch(stretch: str) -> Iterator[_Fields]:
    for match in _TOKEN.finditer(stretch):
        if match.lastgroup == "unseen":
            continue
        surface = match[0]
        may_contract = match.lastgroup == "word" and not (surface.isascii() and surface.isalnum())
        if may_contract and (parts := _CONTRACTION.fullmatch(surface)):
            yield from _split_contraction(parts, match.start())
        else:
            forms = (_kept_forms if len(surface) <= _LONGEST_MARK else _forms)(surface)
            yield (*match.span(), forms)


def _split_contraction(parts: regex.Match[str], offset: int) -> Iterator[Word]:
    """Can't is read as can, n't."""
    clitics = [
        Word(offset + start, offset + end, _forms(parts.string[start:end]))
        for start, end in parts.spans(2)
    ]
    host = _forms(parts[1])
    if clitics[0].forms == ("n't",) and host[0] in _BEFORE_NOT:
        host = (_BEFORE_NOT[host[0]],)
    yield Word(offset, clitics[0].start, host)
    yield from clitics


def _forms(surface: str) -> tuple[str, ...]:
    """Lower case without accents; then, for "sooo" or "!!!", the same with shorter runs."""
    if surface.isascii() and surface.isalnum() and not _THRICE.search(form := surface.lower()):
        return (sys.intern(form),)  # one string for Film, film. and the vocabulary's: found sooner
    form = surface.translate(_PLAIN)
    if not "ㄱ" <= form[0] <= "ㆎ":  # compatibility normalising would turn ㅋ into half a syllable
        form = unicodedata.normalize("NFKD", form)
    form = unicodedata.normalize("NFC", _IGNORED.sub("", form)).lower().strip() or surface
    if not _STRETCHED.search(form):
        return (form,)
    return tuple(_STRETCHED.sub(run, form) for run in (r"\1\1\1", r"\1\1", r"\1"))


_kept_forms = lru_cache(maxsize=5_000)(_forms)
