"""Grouping words into sentences: Kiwi for Korean, sentencex for English."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import sentencex

from han_viz.text.analysers import kiwi
from han_viz.text.language import detect_language
from han_viz.text.lines import blocks

LONGEST_SENTENCE = 80
"""Words. A longer sentence is read as several, so that unpunctuated text still has rows."""

_KIWI_WINDOW = 2_000  # characters
_LATIN_END = re.compile(r"[A-Za-z][.!?]+\W*\s$")
_LATIN_SENTENCE = re.compile(r"[A-Za-z][.!?]")
_WORDY = re.compile(r"[^\W_]")
_PAUSES = {".": 2, "!": 2, "?": 2, ";": 1, ":": 1, ",": 1}

Splitter = Callable[[str], list[int]]
"""Gives the offsets at which sentences start in a block."""


def english_starts(block: str) -> list[int]:
    return [found["start_index"] for found in sentencex.get_sentence_boundaries("en", block)]


def korean_starts(block: str) -> list[int]:
    starts = _kiwi_starts(block)
    if _LATIN_SENTENCE.search(block):  # Kiwi runs English sentences together
        starts += [
            start
            for start in english_starts(block)
            if _LATIN_END.search(block[max(0, start - 8) : start])
        ]
    return sorted(starts)


def either_starts(block: str) -> list[int]:
    return (korean_starts if detect_language(block) == "ko" else english_starts)(block)


def _kiwi_starts(block: str) -> list[int]:
    """In windows, since Kiwi's time grows faster than its input."""
    starts, offset = [], 0
    while offset < len(block):
        window = block[offset : offset + _KIWI_WINDOW]
        found = [s.start for s in kiwi().split_into_sents(window, return_sub_sents=False)]
        starts += [offset + start for start in found[1:]]
        # The window cut its last sentence short, so the next one reads that sentence again.
        more = offset + _KIWI_WINDOW < len(block)
        offset += found[-1] if more and len(found) > 1 and found[-1] else _KIWI_WINDOW
    return starts


class WordSpans(NamedTuple):
    """All that the grouping needs to know of a text's words."""

    starts: Sequence[int]
    ends: Sequence[int]
    initials: str  # of their best forms


def sentence_spans(text: str, words: WordSpans, split: Splitter) -> Iterator[slice]:
    """Each sentence's words. None is empty. What is left of a `<br />` after a link is in none."""
    for start, end in blocks(text):
        first, last = bisect_left(words.starts, start), bisect_left(words.starts, end)
        if first == last:
            continue
        found = split(text[start:end].replace("\n", " ")) if last - first > 1 else []
        cuts = sorted({first, last, *[bisect_left(words.starts, start + at) for at in found]})
        # Punctuation or emoji on their own stay with the sentence that they follow.
        kept = [a for a, b in pairwise(cuts) if a == first or _WORDY.search(words.initials, a, b)]
        for a, b in pairwise([*kept, last]):
            while b - a > LONGEST_SENTENCE:
                yield slice(a, a := _best_pause(words, a, b))
            yield slice(a, b)


def given_spans(words: WordSpans, starts: Sequence[int]) -> Iterator[slice]:
    """The user's own sentences, however long."""
    cuts = {0, len(words.starts), *(bisect_left(words.starts, start) for start in starts)}
    return (slice(a, b) for a, b in pairwise(sorted(cuts)))


def _best_pause(words: WordSpans, start: int, end: int) -> int:
    def merit(cut: int) -> tuple[int, bool]:
        return _PAUSES.get(words.initials[cut - 1], 0), words.ends[cut - 1] < words.starts[cut]

    shortest = LONGEST_SENTENCE // 4
    options = range(start + shortest, min(start + LONGEST_SENTENCE, end - shortest) + 1)
    return max(reversed(options), key=merit)
