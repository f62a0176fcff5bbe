"""A text with words struck out, and its explanation laid back over the whole text."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, TypeVar

from han_viz.results.explanation import Explanation, Phrase, Sentence, Token, WhatIf

Span = tuple[int, int]
_Part = TypeVar("_Part", Token, Phrase)

_CLOSING = ".,;:!?)]}…"
_SPACES = " \t"


class Shortened(NamedTuple):
    text: str
    origins: list[int]  # each character's offset in the whole text


def spans_of(offsets: Iterable[int]) -> tuple[Span, ...]:
    runs = groupby(enumerate(sorted(offsets)), lambda pair: pair[1] - pair[0])
    return tuple((run[0][1], run[-1][1] + 1) for run in ([*each] for _, each in runs))


def shortened(text: str, struck: Collection[int]) -> Shortened:
    """The text without the struck characters, spaced as a person would type it."""
    kept: list[tuple[str, int]] = []
    is_after_gap = False
    for offset, character in enumerate(text):
        if offset in struck:
            is_after_gap = True
            continue
        if is_after_gap:
            if character in _SPACES and (not kept or kept[-1][0].isspace()):
                continue
            while character in f"{_CLOSING}\n" and kept and kept[-1][0] in _SPACES:
                kept.pop()
            if kept and kept[-1][0].isalnum() and character.isalnum():
                kept.append((" ", offset - 1))
        kept.append((character, offset))
        is_after_gap = False
    while is_after_gap and kept and kept[-1][0].isspace():
        kept.pop()
    return Shortened("".join(character for character, _ in kept), [origin for _, origin in kept])


def laid_over(short: Explanation, whole: Explanation, struck: Collection[int]) -> Explanation:
    """`short` is of the shortened text. What was struck comes back as tokens that were not read."""
    origins, spans = shortened(whole.text, struck).origins, spans_of(struck)
    last = len(origins) - 1  # composing may have joined a mark to the letter before a gap

    def moved(part: _Part) -> _Part:
        start, end = origins[min(part.start, last)], origins[min(part.end - 1, last)] + 1
        return replace(part, start=start, end=end)

    placed: list[tuple[Token, int | None]] = [(moved(t), i) for i, t in enumerate(short.tokens)]
    nothing = None if short.method == "attention" else 0.0
    placed += [
        (Token(word.start(), word.end(), -1, 0, nothing, word[0], read=False), None)
        for start, end in spans
        for word in re.compile(r"\S+").finditer(whole.text, start, end)
    ]
    placed.sort(key=lambda each: each[0].start)
    rows = _rows([token for token, _ in placed], [s.start for s in whole.sentences])
    tokens, sentences = list[Token](), list[Sentence]()
    for row, members in groupby(zip(rows, placed, strict=True), lambda each: each[0]):
        parts = [replace(token, sentence=len(sentences)) for _, (token, _) in members]
        numbers = short.sentences[row] if row >= 0 else Sentence(0, 0, 0, nothing)
        sentences.append(replace(numbers, start=parts[0].start, end=max(t.end for t in parts)))
        tokens += parts

    def spread(hops: Sequence[Sequence[float]] | None) -> tuple[tuple[float, ...], ...] | None:
        columns = [index for _, index in placed]
        return (
            tuple(tuple(0 if i is None else hop[i] for i in columns) for hop in hops or ()) or None
        )

    return replace(
        short,
        text=whole.text,
        what_if=WhatIf(short.text, whole.probabilities, spans),
        sentences=tuple(sentences),
        tokens=tuple(tokens),
        phrases=short.phrases and tuple(map(moved, short.phrases)),
        hops=spread(short.hops),
        hop_evidence=spread(short.hop_evidence),
    )


def _rows(tokens: Sequence[Token], old_starts: Sequence[int]) -> list[int]:
    """A struck word stays with what is left of its sentence. With nothing left, its row is < 0."""
    old = [bisect_right(old_starts, token.start) for token in tokens]
    rows = [token.sentence for token in tokens]
    for is_struck, run in groupby(range(len(tokens)), lambda index: tokens[index].sentence < 0):
        indices = [*run]
        sides = [i for i in (indices[0] - 1, indices[-1] + 1) if 0 <= i < len(tokens)]
        is_inside = len(sides) == 2 and rows[sides[0]] == rows[sides[1]]
        for index in indices if is_struck else ():
            fellows = (rows[side] for side in sides if is_inside or old[side] == old[index])
            rows[index] = next(fellows, -1 - old[index])
    return rows


def struck_words(explanation: Explanation) -> list[str]:
    spans = explanation.what_if.struck if explanation.what_if else ()
    return [word for start, end in spans for word in explanation.text[start:end].split()]
