"""Which line ends finish a sentence, and which only wrap one."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n|\f|\u2029")
LIST_MARKER = re.compile(r"\s*(?:[-*•·▪]|\(?\d{1,2}(?:[-.]\d{1,2}){0,3}[.)])\s")
"""A bullet, or a number such as 1. (2) 1-1. 2.3."""

_WRAP_WIDTHS = range(30, 141)  # columns at which prose is wrapped; Hangul takes two
_FULL_LINE = 0.7  # of the paragraph's widest line
_LINE_END = re.compile(r"[\n\v\f\x85\u2028\u2029]")


def line_starts(text: str) -> list[int]:
    return [end.end() for end in _LINE_END.finditer(text)]


def blocks(text: str) -> Iterator[tuple[int, int]]:
    """The spans that no sentence crosses: paragraphs, headings and list items."""
    start = 0
    gaps = [gap.span() for gap in _PARAGRAPH_END.finditer(text)]
    for paragraph_end, next_start in [*gaps, (len(text), len(text))]:
        lines = text[start:paragraph_end].split("\n")
        widest = max(map(_width, lines)) if len(lines) > 1 else 0
        end = start
        for line, following in pairwise(lines):
            end += len(line) + 1
            if not _wraps(line, following, widest):
                yield start, end
                start = end
        yield start, paragraph_end
        start = next_start


def _wraps(line: str, following: str, widest: int) -> bool:
    if LIST_MARKER.match(following):
        return False
    if following.lstrip()[:1].islower() or line.rstrip().endswith(","):
        return True
    return widest in _WRAP_WIDTHS and _width(line) >= _FULL_LINE * widest


def _width(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line.rstrip())
