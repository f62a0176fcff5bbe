"""Finding, in a text, the tokens that a user's function made of it.

The model always gets the function's own tokens. This decides only what is shaded for each.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.text.cleaning import composed
from han_viz.text.words import Word

Span = tuple[int, int]

_MARKS = re.compile(r"^(##|▁|Ġ)(?=.)|(?<=.)(/[A-Z][A-Za-z+_-]*|@@)$")  # of pieces, and tags
_PIECE = re.compile(r"\w+|\S")
_UNSPACED = re.compile(r"\S+")
_MOST_COMPARED = 2_000  # tokens; past this difflib skips the commonest, to stay quick


def located_words(tokenize: Callable[[str], Iterable[str]], text: str) -> Iterator[Word]:
    forms = _forms(tokenize, text) if text.strip() else []
    lower = text.replace("İ", "I").lower()  # the only letter that would grow
    surfaces = [_MARKS.sub("", form).strip().lower() for form in forms]
    spans = _verbatim(lower, surfaces) or _aligned(lower, surfaces)
    placed = next(filter(None, spans), None) or next(_spans(_UNSPACED, text, 0, len(text)), (0, 0))
    for form, span in zip(forms, spans, strict=True):
        placed = span or placed  # one with no letters of its own lies on its neighbour
        yield Word(*placed, (form,))


def _forms(tokenize: Callable[[str], Iterable[str]], text: str) -> list[str]:
    try:
        tokens = [*(given := tokenize(text))]
        if isinstance(given, str) or not all(isinstance(token, str) for token in tokens):
            raise TypeError("it must return a list of str")
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        raise HanVizError(_("The model's tokenizer failed: {error}", error=cause)) from error
    return [composed(token) for token in tokens if token]


def _spans(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Span]:
    return (match.span() for match in pattern.finditer(text, start, end))


def _verbatim(text: str, surfaces: Sequence[str]) -> list[Span | None]:
    """Each surface's span in the text; none at all if a letter was changed or dropped."""
    spans: list[Span | None] = []
    end = 0
    for surface in surfaces:
        start = text.find(surface, end)
        if not surface or start < 0 or any(map(str.isalnum, text[end:start])):
            return []
        spans.append((start, end := start + len(surface)))
    return spans


def _aligned(text: str, surfaces: Sequence[str]) -> list[Span | None]:
    """Whole words that are unchanged hold the rest in place."""
    pieces = [*_spans(_PIECE, text, 0, len(text))]
    words = [text[start:end] for start, end in pieces]
    matcher = SequenceMatcher(None, words, surfaces, autojunk=len(surfaces) > _MOST_COMPARED)
    spans: list[Span | None] = []
    for kind, first, last, start, end in matcher.get_opcodes():
        if kind == "equal":
            spans += pieces[first:last]
        elif first == last:
            spans += [None] * (end - start)
        else:
            spans += _within(text, surfaces[start:end], pieces[first][0], pieces[last - 1][1])
    return spans


def _within(text: str, surfaces: Sequence[str], start: int, end: int) -> Iterator[Span | None]:
    """Tokens that are not found nearby share the text between those that are."""
    lost = 0
    for surface in surfaces:
        near = [*islice(_spans(_UNSPACED, text, start, end), min(lost, 20) + 2)]
        found = text.find(surface, start, near[-1][1]) if near and surface else -1
        if found < 0:
            lost += 1
            continue
        yield from _shared(text, start, found, lost)
        yield found, (start := found + len(surface))
        lost = 0
    yield from _shared(text, start, end, lost)


def _shared(text: str, start: int, end: int, count: int) -> list[Span | None]:
    spans = [*_spans(_UNSPACED, text, start, end)]
    return [spans[index * len(spans) // count] if spans else None for index in range(count)]
