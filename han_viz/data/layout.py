"""Where the texts are in a file, and the guesses at it. The user can overrule each of them."""

import csv
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from han_viz.data.prose import Lexicon, prose
from han_viz.labels import fold, same_label, sentiment

Grid = Sequence[Sequence[str]]
_Key = TypeVar("_Key")

HEAD_ROWS = 220
"""How many rows the guesses see."""

ONE_COLUMN = "\x1f"  # as the separator: no text has it
SEPARATORS = {
    "tab": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "space": " ",
    "none": ONE_COLUMN,
}

_TITLE_ROWS = 20  # that may be above the header
_TEXT_WORDS = (
    "text|document|review|sentence|content|comment|message|feedback|body|tweet|"
    "본문|리뷰|텍스트|내용|댓글|의견|후기|문장"
)
_TEXT_NAME = re.compile(rf"(?:\w+\.)*(?:(?:{_TEXT_WORDS})s?[ _-]?)+")
_LABEL_NAMES = {"label", "labels", "sentiment", "class", "category", "polarity", "target"}
_LABEL_NAMES |= {"라벨", "레이블", "분류", "감성", "감정", "정답"}
_LABEL_HINTS = _LABEL_NAMES | {"stars", "rating", "topic", "별점", "평점", "주제"}
_OTHER_NAMES = {"id", "name", "date", "timestamp", "email", "title", "answer", "response"}
_OTHER_NAMES |= {"번호", "이름", "날짜", "제목", "응답"}
_IDENTIFIER = re.compile(r"[^\W_]+(?:_[^\W_]+)+")
_LETTERS = re.compile(r"(?<!\S)\S*?[^\W\d_]\S*")  # a word that is no number
_NOTE = re.compile(r"#|[^:]{1,30}: ")  # above a table
_NUMERIC = re.compile(r"[-+\d\s.,:/%T]*\d[%Z]?")
_SOURCE = re.compile(
    r"""\s* [\[{] [\[{\s]*
    (?: (["']) .*? \1 \s* (?:[,:].*)?   # a string comes first
      | \S+ (?:,\ \S+)+ )               # or bare words, as Spark writes them
    [\]}] \s*""",
    re.VERBOSE | re.DOTALL,
)


class TableLayout(NamedTuple):
    """How a file is read. None leaves a part to be guessed."""

    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 if there is none
    text_column: str | None = None
    label_column: str | None = None
    separator: str | None = None  # one character


class Column(NamedTuple):
    name: str  # folded
    cells: list[str]  # the first ones


class SeparatorGuess(NamedTuple):
    separator: str
    rival: str | None = None  # one that nearly every row holds, in a file read as one column


class HeaderGuess(NamedTuple):
    row: int  # counted from 1; 0 if there is none
    is_sure: bool


def likeliest(merits: Mapping[_Key, float]) -> list[_Key]:
    """The best key first, then any that are about as good. With just one, there is no doubt."""
    ranked = sorted(merits, key=lambda key: -merits[key])
    return [key for key in ranked if 2 * merits[key] > merits[ranked[0]]]


def is_text_name(name: str) -> bool:
    """Whether a folded name is one such as review, review_text, 리뷰내용 or attributes.body."""
    return bool(_TEXT_NAME.fullmatch(name))


def _count_names(cells: Sequence[str], wanted: TableLayout) -> int:
    """How many of the text and the label these cells name. The user's own names count double."""
    names = {fold(cell[:300]) for cell in cells}
    asked = sum(fold(name) in names for name in (wanted.text_column, wanted.label_column) if name)
    return any(map(is_text_name, names)) + bool(names & _LABEL_HINTS) + 2 * asked


def guess_separator(lines: Sequence[str], wanted: TableLayout, is_txt: bool) -> SeparatorGuess:
    """The separator that cuts out a header, or else that cuts the most rows evenly."""
    merits, rival = {ONE_COLUMN: 0.0}, None
    is_all_quoted = any(re.fullmatch(r'"[^"]*"(?: "[^"]*")+\s*', line) for line in lines[:1])
    for separator in "\t;|, " if is_all_quoted else "\t;|,":  # R quotes, and parts by spaces
        rows = [row for row in csv.reader(lines, delimiter=separator) if any(row)]
        cut = [row for row in rows if len(row) > 1]
        if not cut:
            continue
        titles = rows.index(cut[0])
        width = Counter(map(len, cut)).most_common(1)[0][0]
        even = [row for row in cut if len(row) == width]
        most = max(2, titles, 0.8 * (len(rows) - titles))
        is_prose = (is_txt and separator == ",") or (titles == 1 and _count_names(rows[0], wanted))
        headers = rows[:_TITLE_ROWS] if len(cut) >= most else rows[:1]
        if any(len(row) > 1 and _count_names(row, wanted) for row in headers):
            merits[separator] = 2 + len(even) / len(rows)
        elif len(even) >= most and not _cuts_prose(separator, even, bool(is_prose)):
            merits[separator] = 1 + len(even) / len(rows)
        elif len(cut) >= most and not is_txt:
            rival = separator
    best = max(merits, key=merits.__getitem__)
    return SeparatorGuess(best, rival if best == ONE_COLUMN else None)


def _cuts_prose(separator: str, rows: Grid, is_prose: bool) -> bool:
    """Whether the separator is only punctuation: a space follows it, or the file `is_prose`.

    It is not, if it cuts out a column of numbers or sentiments.
    """
    if separator == "\t":
        return False
    for column in zip(*rows[1:], strict=True):
        if all(_NUMERIC.fullmatch(cell.strip()) or sentiment(cell) for cell in column):
            return False
    return is_prose or 2 * sum(row[1].startswith(" ") for row in rows) >= len(rows)


def guess_header(head: Grid, wanted: TableLayout) -> HeaderGuess:
    """The header's row. A row that may be either a header or a text is taken as a text."""
    rows = {n: cells for n, cells in enumerate(head, 1) if "".join(cells).strip()}
    if not rows:
        return HeaderGuess(0, is_sure=True)
    filled = {n: sum(bool(cell.strip()) for cell in cells) for n, cells in rows.items()}
    if max(filled.values()) == 1:
        return _header_of_one_column({n: "".join(cells) for n, cells in rows.items()}, wanted)
    usual = Counter(filled.values()).most_common(1)[0][0]
    names = {n: _count_names(rows[n], wanted) for n in [*rows][:_TITLE_ROWS]}
    full = (n for n in names if 2 * filled[n] > usual or (names[n] and filled[n] > 1))
    first = next(full, min(rows))

    def signs(number: int) -> int:
        below = [cells for n, cells in rows.items() if n > number and cells != rows[number]]
        return sum(map(_sign_of_header, zip_longest(rows[number], *below, fillvalue="")))

    def is_better(number: int) -> bool:
        gain = names[number] - names[first]
        if gain < 1 or any(map(_is_statement, rows[number])):
            return False
        return gain > 1 or signs(number) > max(0, signs(first))

    lower = [number for number in names if number > first and is_better(number)]
    best = max(lower, key=names.__getitem__, default=first)
    is_asked = names[best] > _count_names(rows[best], TableLayout())
    if is_asked or signs(best) > 0:
        is_named = names[best] > 0 or any(fold(cell) in _OTHER_NAMES for cell in rows[best])
        return HeaderGuess(best, is_sure=is_named or signs(best) > 1)
    return HeaderGuess(0, is_sure=signs(best) < 0 and any(map(_is_statement, rows[best])))


def _sign_of_header(column: Sequence[str]) -> int:
    """Above 0 if the top cell is a name, or unlike those below it; -1 if it is like them."""
    top, *others = (cell.strip() for cell in column)
    below = [cell for cell in others if cell]
    if not top:
        return 0
    if top in below or _NUMERIC.fullmatch(top):
        return -1
    name = fold(top[:300])
    if is_text_name(name) or name in _LABEL_HINTS or name in _OTHER_NAMES:
        return 1
    heads_numbers = all(map(_NUMERIC.fullmatch, below))
    heads_sentences = " " not in top and 2 * sum(" " in cell for cell in below) > len(below)
    return int(bool(below) and (heads_numbers or heads_sentences))


def _header_of_one_column(cells: Mapping[int, str], wanted: TableLayout) -> HeaderGuess:
    """The header of a single column: a name at the top, or set apart below a title or notes."""
    first = min(cells)
    for number, cell in [*cells.items()][:5]:
        above = cells.get(number - 1)
        if (above is None or _NOTE.match(above)) and _count_names([cell], wanted):
            return HeaderGuess(number, is_sure=True)
    if fold(cells[first]) in _OTHER_NAMES or _IDENTIFIER.fullmatch(cells[first].strip()):
        return HeaderGuess(first, is_sure=False)
    return HeaderGuess(0, is_sure=_is_statement(cells[first]))


def _is_statement(cell: str) -> bool:
    """Whether a cell ends as a text does, and a column's name or question does not."""
    return cell.rstrip().endswith((".", "!", "요", "니다")) and len(cell.split()) > 1


def holds_source(column: Column) -> bool:
    """Whether the cells are lists or objects, as JSON or Python writes them."""
    filled = [cell for cell in column.cells if cell.strip()]
    sources = [cell for cell in filled if _SOURCE.fullmatch(cell[:1000] + cell[1000:][-1:])]
    return 2 * len(sources) > len(filled)


def _holds_phrases(column: Column) -> bool:
    """Whether some cells have three words or more, as names, cities and categories do not."""
    filled = [cell[:300] for cell in column.cells if cell.strip()]
    return 5 * sum(len(_LETTERS.findall(cell)) >= 3 for cell in filled) >= len(filled)


def _text_merits(columns: Sequence[Column], lexicon: Lexicon) -> dict[int, float]:
    """How much each column reads as prose. A name such as review weighs enough to break a tie."""
    merits = {}
    for place, column in enumerate(columns):
        if is_text_name(column.name):
            merits[place] = prose(column.cells, lexicon) * (12 if column.name == "text" else 4)
        elif not holds_source(column) and (len(columns) == 1 or _holds_phrases(column)):
            merits[place] = prose(column.cells, lexicon)
    return merits


def guess_text(columns: Sequence[Column], lexicon: Lexicon) -> list[int]:
    """The column that reads most as prose, then any that leave a doubt. Perhaps none."""
    merits = _text_merits(columns, lexicon)
    likely = likeliest(merits)
    if not likely or is_text_name(columns[likely[0]].name):
        return likely
    # Reviews that are garbled, foreign or further down must not lose to the products' names.
    unread = [i for i in merits if not merits[i] and is_text_name(columns[i].name)]
    return likely + [i for i in unread if _holds_phrases(columns[i])]


def sheet_merit(head: Grid, wanted: TableLayout, lexicon: Lexicon) -> float:
    """A sheet's merit is that of its best column, and grows with its rows and its header."""
    top = guess_header(head, wanted).row
    header, rows = head[top - 1] if top else [], [*filter(any, head[top:])]
    columns = zip_longest(header, *rows, fillvalue="")
    merits = _text_merits([Column(fold(name), cells) for name, *cells in columns], lexicon)
    names = _count_names(header, wanted)
    return (0.1 + max(merits.values(), default=0)) * math.sqrt(len(rows)) * (1 + names)


def label_merit(column: Column, known: Sequence[str], needs_name: bool) -> int:
    """How likely a column is to hold labels. A flag or a city does not.

    It takes a label's name, or values that are `known` to a model or are words for sentiments.
    Where no name is needed, a few short values will do.
    """
    name = column.name.rpartition(".")[2] if needs_name else ""
    values = {fold(cell[:80]) for cell in column.cells} - {""}
    if name == "label":
        return 16
    recognised = [value for value in values if sentiment(value) or same_label(value, known)]
    if 2 * len(recognised) > len(values):
        return 8 if name in _LABEL_NAMES else 4
    if name in _LABEL_NAMES:
        return 2
    if needs_name:
        return int(name in _LABEL_HINTS)
    are_few = 0 < len(values) <= max(2, len(column.cells) // 2)
    return int(are_few and max(map(len, values)) <= 40)
