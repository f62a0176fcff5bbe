"""Where the texts are in a file, and the guesses at it. The user can overrule each of them."""

import csv
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from han_viz.labels import fold, same_label, sentiment

Grid = Sequence[Sequence[str]]
_Key = TypeVar("_Key")

HEAD_ROWS, _TITLE_ROWS = 220, 20  # that the guesses see, and that may be above the header
ONE_COLUMN = "\x1f"  # as the separator: no text has it
TEXT_NAMES = {"text", "document", "review", "sentence", "content", "본문", "리뷰", "텍스트"}
_TEXT_HINTS = TEXT_NAMES | {"texts", "reviews", "comment", "comments", "message", "messages"}
_TEXT_HINTS |= {"feedback", "body", "tweet", "response", "answer"}
_TEXT_HINTS |= {"내용", "댓글", "의견", "후기", "문장", "응답"}
_LABEL_NAMES = {"label", "labels", "sentiment", "class", "category", "polarity", "target"}
_LABEL_NAMES |= {"라벨", "레이블", "분류", "감성", "감정", "정답"}
_LABEL_HINTS = _LABEL_NAMES | {"stars", "rating", "topic", "별점", "평점", "주제"}
_OTHER_NAMES = {"id", "name", "date", "email", "title", "번호", "이름", "날짜", "제목"}
_NOTE = re.compile(r"#|sep=|```|[^:]{1,30}: ")  # above a table
_NUMERIC = re.compile(r"[-+\d\s.,:/%T]*\d[%Z]?")


class Layout(NamedTuple):
    """None leaves a part to be guessed."""

    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 if there is none
    text_column: str | None = None
    label_column: str | None = None


class Column(NamedTuple):
    name: str  # folded
    cells: list[str]  # the first ones


def likeliest(merits: Mapping[_Key, float]) -> list[_Key]:
    """The best first, then any that are about as good. With just one, there is no doubt."""
    ranked = sorted(merits, key=lambda key: -merits[key])
    return [key for key in ranked if 2 * merits[key] > merits[ranked[0]]]


def _names(cells: Sequence[str], wanted: Layout) -> int:
    """How many of the text and the label these cells name. The user's own names count double."""
    found = {fold(cell[:300]) for cell in cells}
    asked = sum(fold(name) in found for name in (wanted.text_column, wanted.label_column) if name)
    return bool(found & _TEXT_HINTS) + bool(found & _LABEL_HINTS) + 2 * asked


def _letters(cells: Sequence[str], most: int) -> int:
    """Of the different cells. One word, such as an id or a label, counts for little."""
    return sum(sum(map(str.isalpha, c[:most])) * (3 if " " in c.strip() else 1) for c in {*cells})


def guess_separator(lines: Sequence[str], wanted: Layout, is_prose: bool) -> tuple[str, int]:
    """With the usual number of cells. Prose has commas too, so it is cut only under a header."""
    merits = {(ONE_COLUMN, 1): 1}
    for separator in "\t,;|":
        rows = [row for row in csv.reader(lines, delimiter=separator) if any(row)] or [[]]
        top = next((i for i, row in enumerate(rows[:_TITLE_ROWS]) if len(row) > 1), 0)
        width, count = Counter(map(len, rows[top:])).most_common(1)[0]
        is_regular = width > 1 and count >= max(2, 0.8 * (len(rows) - top), 4 * top - 7)
        reach = _TITLE_ROWS if is_regular or not is_prose else 1
        named = [row for row in rows[:reach] if _names(row, wanted)]
        if named and (len(named[0]) > 1 or (is_regular and len(named) > 1)):
            merits[separator, max(map(len, named[:2]))] = 3 + is_regular
        elif is_regular and not named and (separator == "\t" or not is_prose):
            merits[separator, width] = 2
    return likeliest(merits)[0]


def guess_header(head: Grid, wanted: Layout) -> tuple[int, bool]:
    """The table's first row, and whether it is a header. A lower row needs better names to win."""
    rows = [(n, cells) for n, cells in enumerate(head, 1) if "".join(cells).strip()] or [(1, [""])]
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    usual = Counter(filled).most_common(1)[0][0]
    full = (i for i, n in enumerate(filled) if 2 * n > usual or _names(rows[i][1], wanted))
    first = next(full, 0)

    def merit(index: int) -> int:
        number, cells = rows[index]
        below = [row for _, row in rows[index + 1 :] if row != cells]
        columns = [column for column in zip_longest(cells, *below, fillvalue="") if column[0]]
        names = _names([top for top, *rest in columns if usual == 1 or top not in rest], wanted)
        is_data = any(len(c) > 40 or _NUMERIC.fullmatch(c) or c in rest for c, *rest in columns)
        if index == first:
            is_header = names or any(map(_is_headed, columns)) or (usual > 1 and not is_data)
            return 2 * names + 3 * bool(is_header)
        above = rows[index - 1]
        is_apart = index < first + 5 and (number > above[0] + 1 or bool(_NOTE.match(above[1][0])))
        return 2 * (names + is_apart) if names and not is_data and (usual > 1 or is_apart) else 0

    best = max(range(first, max(first + 1, min(len(rows), _TITLE_ROWS))), key=merit)
    return rows[best][0], merit(best) > 0


def _is_headed(column: Sequence[str]) -> bool:
    """By a question over answers, by words over numbers, or by a name that tables often have."""
    top, *rest = map(str.strip, column)
    asks = top.endswith("?") and sum(cell.endswith("?") for cell in rest) < len(rest) / 5
    counts = any(rest) and all(map(_NUMERIC.fullmatch, filter(None, rest)))
    return asks or (counts and not _NUMERIC.fullmatch(top)) or fold(top) in _OTHER_NAMES


def sheet_merit(head: Grid, wanted: Layout) -> float:
    top, is_header = guess_header(head, wanted)
    names = _names(head[top - 1], wanted) if is_header else 0
    columns = zip(*head[top - 1 + is_header :], strict=False)
    letters = max((1 + _letters(cells, 40) for cells in columns), default=0)
    return math.sqrt(letters) * (1 + is_header) * math.pow(3, names)


def guess_text(columns: Sequence[Column]) -> list[int]:
    named = {i: (name in TEXT_NAMES) + (name == "text") for i, (name, _) in enumerate(columns)}
    letters = {
        i: (1 + _letters(cells, 2000)) * (3 if name in _TEXT_HINTS else name not in _LABEL_NAMES)
        for i, (name, cells) in enumerate(columns)
    }
    return likeliest(named) or likeliest(letters)


def label_merit(column: Column, known: Sequence[str], needs_name: bool) -> int:
    """A flag or a city is no label: it takes a name, or values that a model `known`s. Where no
    name is needed, a few short values will do."""
    name, values = column.name * needs_name, {fold(cell[:80]) for cell in column.cells} - {""}
    if name == "label":
        return 16
    if 2 * sum(bool(sentiment(v) or same_label(v, known)) for v in values) > len(values):
        return 8 if name in _LABEL_NAMES else 4
    if needs_name:
        return (name in _LABEL_NAMES) + (name in _LABEL_HINTS)
    return 0 < len(values) <= max(2, len(column.cells) // 2) and max(map(len, values)) <= 40
