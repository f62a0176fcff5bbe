"""Grouping words into sentences: Kiwi for Korean, sentencex for English."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import sentencex

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.text.analysers import kiwi
from han_viz.text.language import detect_language
from han_viz.text.lines import LIST_MARKER, blocks
from han_viz.text.marks import after_faces, tidied, with_particles, without_stray_marks
from han_viz.text.words import Word

LONGEST_SENTENCE = 80
"""Words. A longer sentence is read as several, so that unpunctuated text still has rows."""

MAX_PADDED_TOKENS = 4_000_000
"""Sentences times the tokens of the longest, which is what a HAN makes room for."""

_KIWI_WINDOW = 2_000  # characters
_LATIN_END = re.compile(r"[A-Za-z][.!?]+\W*\s$")
_LATIN_SENTENCE = re.compile(r"[A-Za-z][.!?]")
_PAUSES = {".": 2, "!": 2, "?": 2, ";": 1, ":": 1, ",": 1}

Splitter = Callable[[str], list[int]]
"""Gives the offsets at which sentences start in a block."""


def english_starts(block: str) -> list[int]:
    starts = _sentencex_starts(without_stray_marks(block)) + after_faces(block)
    return [tidied(block, start) for start in starts]


def korean_starts(block: str) -> list[int]:
    plain = without_stray_marks(block)
    starts = with_particles(block, _kiwi_starts(plain))
    if _LATIN_SENTENCE.search(block):  # Kiwi runs English sentences together
        starts += [
            start
            for start in _sentencex_starts(plain)
            if _LATIN_END.search(block[max(0, start - 8) : start])
        ]
    return [tidied(block, start) for start in starts]


def either_starts(block: str) -> list[int]:
    return (korean_starts if detect_language(block) == "ko" else english_starts)(block)


def _sentencex_starts(block: str) -> list[int]:
    return [found["start_index"] for found in sentencex.get_sentence_boundaries("en", block)]


def _kiwi_starts(block: str) -> list[int]:
    """Kiwi's sentence starts, found in windows, since its time grows faster than its input."""
    starts, offset = [], 0
    while offset < len(block):
        window = block[offset : offset + _KIWI_WINDOW]
        found = [s.start for s in kiwi().split_into_sents(window, return_sub_sents=False)]
        starts += [offset + start for start in found[1:]]
        # The window cut its last sentence short, so the next one reads that sentence again.
        more = offset + _KIWI_WINDOW < len(block)
        offset += found[-1] if more and len(found) > 1 and found[-1] else _KIWI_WINDOW
    return starts


def sentence_spans(text: str, words: Sequence[Word], split: Splitter) -> Iterator[slice]:
    """Each sentence's words. None is empty."""
    for start, end in blocks(text):
        first, last = _word_from(words, start), _word_from(words, end)
        if first == last:
            continue
        found = split(text[start:end].replace("\n", " ")) if last - first > 1 else []
        if marker := LIST_MARKER.match(text, start, end):  # its full stop ends no sentence
            found = [at for at in found if start + at > marker.end()]
        cuts = sorted({first, last, *[_word_from(words, start + at) for at in found]})
        # Punctuation or emoji on their own stay with the sentence that they follow.
        kept = [a for a, b in pairwise(cuts) if a == first or _has_a_letter(words[a:b])]
        for a, b in pairwise([*kept, last]):
            while b - a > LONGEST_SENTENCE:
                yield slice(a, a := _best_pause(words, a, b))
            yield slice(a, b)


def given_spans(words: Sequence[Word], starts: Sequence[int]) -> list[slice]:
    """The user's own sentences, which are never cut."""
    cuts = sorted({0, len(words), *(_word_from(words, start) for start in starts)})
    longest = max((b - a for a, b in pairwise(cuts)), default=0)
    if longest * (len(cuts) - 1) > MAX_PADDED_TOKENS:
        raise HanVizError(
            _(
                "A sentence of {longest:,} tokens is too long beside {others:,} others. "
                "Split that sentence, or let the sentences be found automatically.",
                longest=longest,
                others=len(cuts) - 2,
            )
        )
    return [slice(a, b) for a, b in pairwise(cuts)]


def _word_from(words: Sequence[Word], offset: int) -> int:
    """The first that starts there or later, and shares no syllable with the word before it."""
    index = bisect_left(words, (offset,))
    while 0 < index < len(words) and words[index].start < words[index - 1].end:
        index += 1
    return index


def _has_a_letter(words: Sequence[Word]) -> bool:
    return words[0].forms[0][0].isalnum() or any(word.forms[0][0].isalnum() for word in words)


def _best_pause(words: Sequence[Word], start: int, end: int) -> int:
    def merit(cut: int) -> tuple[int, int]:
        before, after = words[cut - 1], words[cut]
        return _PAUSES.get(before.forms[0][0], 0), min(after.start - before.end, 1)

    shortest = LONGEST_SENTENCE // 4
    options = range(start + shortest, min(start + LONGEST_SENTENCE, end - shortest) + 1)
    return max(reversed(options), key=merit)
