"""Explanations of one text, cut again into the units and rows that they have in common."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate
from typing import TypeVar

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.results.explanation import Explanation, Phrase, Sentence, Token, shares
from han_viz.text.cleaning import clean, composed

Span = tuple[int, int]
_Part = TypeVar("_Part", Token, Sentence, Phrase)
_PIECE = re.compile(r"\w+|\S")


def align(explanations: Sequence[Explanation]) -> tuple[Explanation, ...]:
    """The explanations, each cut into the same units and rows of the first one's text.

    Tokens that overlap become one unit, and sentences that overlap one row.
    """
    moved = [_moved(explanation, explanations[0]) for explanation in explanations]
    units = _merged((token.start, token.end) for each in moved for token in each.tokens)
    sentences = (each.sentences[i] for each in moved for i in {t.sentence for t in each.tokens})
    rows = _merged([*units, *((sentence.start, sentence.end) for sentence in sentences)])
    return tuple(_recut(each, units, rows) for each in moved)


def matching_offsets(before: str, after: str) -> dict[int, int]:
    """For each character in the words that two texts share, its offset in each of them."""
    old, new = list(_PIECE.finditer(before)), list(_PIECE.finditer(after))
    # Past a few thousand words, the matcher must pass over the commonest ones to stay quick.
    matcher = SequenceMatcher(
        None, [each[0] for each in old], [each[0] for each in new], autojunk=len(new) > 2_000
    )
    offsets: dict[int, int] = {}
    for old_index, new_index, size in matcher.get_matching_blocks():
        for step in range(size):
            ours, theirs = old[old_index + step].span(), new[new_index + step].span()
            offsets.update(zip(range(*ours), range(*theirs), strict=True))
    return offsets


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
    members: list[list[Token]] = [[] for _unit in units]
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
                corrected=any(token.corrected for token in parts),
                read=any(token.read for token in parts),
            )
        )
    joined: list[list[Sentence]] = [[] for _row in rows]
    for index, start in {token.sentence: token.start for token in explanation.tokens}.items():
        joined[_holder(rows, start)].append(explanation.sentences[index])
    sentences = tuple(
        Sentence(*span, bar, _total(parts))
        for span, bar, parts in zip(rows, bars, joined, strict=True)
    )
    return replace(
        explanation, sentences=sentences, tokens=tuple(tokens), hops=None, hop_evidence=None
    )


def _total(parts: Sequence[Token | Sentence]) -> float | None:
    evidence = [part.evidence for part in parts if part.evidence is not None]
    return sum(evidence) if evidence else None


def _letters(text: str) -> list[str]:
    """For each character, what is left of it without spacing, case, composition and cleaning."""
    return [
        "" if c.isspace() else unicodedata.normalize("NFD", composed(c).casefold()) for c in text
    ]


def _moved(explanation: Explanation, first: Explanation) -> Explanation:
    """The explanation with offsets into the first's text, so that "영화 가" fits "영화가"."""
    if explanation.text == (text := first.text):
        return explanation
    found = _by_letters(explanation.text, text) or _by_shared_words(explanation.text, text)
    if found is None:
        raise HanVizError(
            _(
                "The explanations of {first} and {second} are of different texts. "
                "Explain the same text with every model.",
                first=first.model.name,
                second=explanation.model.name,
            )
        )
    move_span: Callable[[int, int], Span] = found

    def move(part: _Part) -> _Part:
        start, end = move_span(part.start, part.end)
        return replace(part, start=start, end=end)

    return replace(
        explanation,
        text=text,
        tokens=tuple(map(move, explanation.tokens)),
        sentences=tuple(map(move, explanation.sentences)),
        phrases=explanation.phrases and tuple(map(move, explanation.phrases)),
    )


def _by_letters(source: str, target: str) -> Callable[[int, int], Span] | None:
    """A function that moves a span from one text to the other, if they have the same letters."""
    theirs, ours = _letters(source), _letters(target)
    if "".join(theirs) != "".join(ours) or not any(ours):
        return None
    before = [0, *accumulate(map(len, theirs))]
    ends = list(accumulate(map(len, ours)))

    def move_span(start: int, end: int) -> Span:
        first = bisect_right(ends, min(before[start], ends[-1] - 1))
        return first, max(first, bisect_left(ends, before[end])) + 1

    return move_span


def _by_shared_words(source: str, target: str) -> Callable[[int, int], Span] | None:
    """The same for a text and its mended form, since a saved explanation may still hold tags.

    A span of nothing but markup goes to the next character that both have.
    """
    if clean(source) != clean(target) or not (moved := matching_offsets(source, target)):
        return None
    shared = list(moved)

    def move_span(start: int, end: int) -> Span:
        first = min(bisect_left(shared, start), len(shared) - 1)
        last = max(first, bisect_left(shared, end) - 1)
        return moved[shared[first]], moved[shared[last]] + 1

    return move_span
