"""Two explanations of one text, cut again into the units and rows that they have in common."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from han_viz.errors import HanVizError
from han_viz.results.explanation import Explanation, Sentence, Token, shares

Span = tuple[int, int]
_Part = TypeVar("_Part", Token, Sentence)


def align(first: Explanation, second: Explanation) -> tuple[Explanation, Explanation]:
    """Both over the first's text. Tokens that overlap become one unit, and sentences one row."""
    both = first, _moved(second, first.text)
    units = _merged(
        (token.start, token.end) for explanation in both for token in explanation.tokens
    )
    sentences = (
        explanation.sentences[token.sentence]
        for explanation in both
        for token in explanation.tokens
    )
    rows = _merged([*units, *((sentence.start, sentence.end) for sentence in sentences)])
    return _recut(both[0], units, rows), _recut(both[1], units, rows)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(set(spans)):
        if merged and start < merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _holder(spans: Sequence[Span], offset: int) -> int:
    return bisect_right(spans, offset, key=lambda span: span[0]) - 1


def _recut(explanation: Explanation, units: Sequence[Span], rows: Sequence[Span]) -> Explanation:
    given = shares(explanation)
    whole = sum(given) or 1  # another program's weights may be rounded
    members: list[list[Token]] = [[] for _ in units]
    weights, bars = [0.0] * len(units), [0.0] * len(rows)
    for token, share in zip(explanation.tokens, given, strict=True):
        unit = _holder(units, token.start)
        members[unit].append(token)
        weights[unit] += share / whole
        bars[_holder(rows, token.start)] += share / whole
    tokens = []
    for (start, end), parts, weight in zip(units, members, weights, strict=True):
        row = _holder(rows, start)
        tokens.append(
            Token(
                start,
                end,
                row,
                weight / (bars[row] or 1),
                evidence=_total(parts),
                form=" + ".join(token.form for token in parts) or explanation.text[start:end],
                known=all(token.known for token in parts),
                read=any(token.read for token in parts),
            )
        )
    joined: list[list[Sentence]] = [[] for _ in rows]
    for index, start in {token.sentence: token.start for token in explanation.tokens}.items():
        joined[_holder(rows, start)].append(explanation.sentences[index])
    sentences = tuple(
        Sentence(*span, bar, _total(parts))
        for span, bar, parts in zip(rows, bars, joined, strict=True)
    )
    return replace(explanation, sentences=sentences, tokens=tuple(tokens), hops=None)


def _total(parts: Sequence[Token | Sentence]) -> float | None:
    evidence = [part.evidence for part in parts if part.evidence is not None]
    return sum(evidence) if evidence else None


def _letters(text: str) -> list[str]:
    """For each character, what is left of it when spacing, case and composition are ignored."""
    return ["" if c.isspace() else unicodedata.normalize("NFD", c.casefold()) for c in text]


def _moved(explanation: Explanation, text: str) -> Explanation:
    """With offsets into `text`. So "영화 가", cut by the user, lines up with "영화가"."""
    if explanation.text == text:
        return explanation
    theirs, ours = _letters(explanation.text), _letters(text)
    if "".join(theirs) != "".join(ours) or not any(ours):
        raise HanVizError(
            "The two explanations are of different texts. Explain the same text with both models."
        )
    before = [0, *accumulate(map(len, theirs))]
    ends = [*accumulate(map(len, ours))]

    def move(part: _Part) -> _Part:
        first = bisect_right(ends, min(before[part.start], ends[-1] - 1))
        return replace(part, start=first, end=max(first, bisect_left(ends, before[part.end])) + 1)

    tokens, sentences = (
        tuple(map(move, explanation.tokens)),
        tuple(map(move, explanation.sentences)),
    )
    return replace(explanation, text=text, tokens=tokens, sentences=sentences)
