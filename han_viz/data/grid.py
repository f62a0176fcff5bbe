"""What every kind of file is read into: named columns, and rows that can be gone through again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from han_viz.labels import fold

TEXT_NAMES = ("text", "document", "review", "sentence", "content", "본문", "리뷰", "텍스트")
LABEL_NAMES = ("label", "sentiment", "class", "category", "라벨", "레이블", "분류")
TITLE_LINES = 20  # how far down the header may be
SAMPLE_ROWS = 200

Record = tuple[int, list[str]]
"""A row's number in the file, counted from 1, and its cells."""

_LONGEST_NAME = 40


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    records: Callable[[], Iterator[Record]]  # each as long as `columns`; empty rows are skipped
    note: str = ""  # on a choice that was made in reading it


def header_merit(cells: Sequence[str], asked: Sequence[str]) -> int:
    """How many of the wanted columns this row names: the user's, or else a text and a label."""
    folded = {*map(fold, cells)}
    usual = sum(not folded.isdisjoint(names) for names in (TEXT_NAMES, LABEL_NAMES))
    return usual + 2 * sum(fold(name) in folded for name in asked)


def is_data(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a first row with no known name is no header: it is long, or its values recur."""
    recurs = any(a.strip() and a == b for row in below for a, b in zip(first, row, strict=False))
    return recurs or max(map(len, first)) > _LONGEST_NAME


def named(header: Sequence[str]) -> list[str]:
    return [cell.strip() or f"column {number}" for cell, number in zip(header, count(1))]
