"""The one reader of tables: for the page, predict, evaluate and train."""

import os
import re
import shutil
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from han_viz.data import layout, sources
from han_viz.data.layout import HEAD_ROWS, Column, Layout
from han_viz.errors import HanVizError
from han_viz.files import ENCODING_BYTES, PathLike, check_text, encoding_of, opened
from han_viz.i18n import N_, _
from han_viz.labels import fold, tidy
from han_viz.progress import Progress
from han_viz.render.remarks import Remarks, layout_line

_Data = Path | bytes | pd.DataFrame
_TOTAL = "(?:grand |sub)?(?:totals?|sum|합계|총계|소계|총)"
_NO_TEXT = re.compile(rf"(?i)\s*(?:```\w*|[ :]*---[ :-]*|{_TOTAL}(?:[ :]*\d[\d\W]*\w{{0,8}}| ))\s*")
_DAMAGE = re.compile("[\0\ufffd]|â€")  # the last is UTF-8's punctuation, read as Windows-1252
_CP1252_DAMAGE = re.compile(f"{_DAMAGE.pattern}|[¡¤°-Èê-í][¡-¿]|[°-È][À-þ]")  # and Korean, so read
_OLD_EXCEL = N_("{name} is an old or locked Excel file. Save it as plain xlsx or CSV.")
_NO_ROWS = N_("{name} has no rows. Give CSV, TSV, JSON, xlsx, or a text on each line.")
_WIDE_ROW = N_(
    "{name}, row {row}, has more cells than the header. Put quotation marks around a text that "
    "contains {separator!r}, or set the header row."
)


class Row(NamedTuple):
    line: int  # the row that a spreadsheet shows; in JSON, the line or the item's place
    text: str
    label: str  # as typed, without stray spaces; empty if it has none
    cells: Sequence[str]


class Table:
    """Only the head is read at first. A whole pass sets `count` and `remarks`."""

    def __init__(self, data: _Data, name: str, wanted: Layout) -> None:
        self.name, self.layout, self.count, self.remarks = name, Layout(), 0, Remarks()
        self.columns, self.sheets, self.likely_sheets = list[str](), list[str](), list[str]()
        self._separator, self.first_row = "", 0  # 0 where the format itself names the columns
        self._rows = self._open(data, wanted)
        self.head = [*islice(self._rows(), max(HEAD_ROWS, wanted.header_row or 0))]
        if self._separator or self.sheets:
            self._find_header(wanted)

    def _open(self, data: _Data, wanted: Layout) -> Callable[[], Iterable[Sequence[str]]]:
        if isinstance(data, pd.DataFrame):
            self.columns = [*map(str, data.columns)]
            cells = data.astype(object).where(data.notna(), "").to_numpy()
            return lambda: ([*map(str, row)] for row in cells)
        with sources.unpacked(data, name := self.name) as stream:
            start = stream.read(ENCODING_BYTES + 1)  # one more tells that the file goes on
            if start.startswith(b"\xd0\xcf\x11\xe0"):
                raise HanVizError(_(_OLD_EXCEL, name=name))
            if start.startswith(b"PK\x03\x04"):
                from han_viz.data.workbook import read_sheet  # slow to import

                self.sheets, self.likely_sheets, rows = read_sheet(stream, name, wanted)
                self.layout = Layout(sheet=self.likely_sheets[0])
                return lambda: (row if "".join(row).strip() else [] for row in rows)
        self.layout = Layout(encoding := wanted.encoding or encoding_of(start))
        lines = partial(sources.read_lines, data, name, encoding)
        head = [line[:50_000] for line in islice(lines(), HEAD_ROWS)]
        is_objects = 2 * sum(line.lstrip().startswith('{"') for line in head) >= len(head) > 0
        check_text("".join(head), name)
        if sources.JSON_START.match("".join(head)) or is_objects:
            return lambda: sources.json_rows(lines(), name, self.columns)
        suffixes = {*Path(name.lower()).suffixes}
        self._separator, width = layout.guess_separator(head, wanted, ".txt" in suffixes)
        if self._separator == layout.ONE_COLUMN and not suffixes & {".csv", ".tsv"}:
            return lambda: ([line.rstrip("\n")] if line.strip() else [] for line in lines())
        return lambda: sources.delimited(lines(), name, self._separator, width)

    def _find_header(self, wanted: Layout) -> None:
        top, is_header = layout.guess_header(self.head, wanted)
        # Qualtrics writes the columns' names, then the questions, then their ids.
        ids = [n for n, row in enumerate(self.head[:3], 1) if "".join(row).startswith('{"ImportId')]
        if wanted.header_row is not None:
            top, is_header = wanted.header_row or 1, wanted.header_row > 0
        elif ids:
            top, is_header = 1, True
        self.layout = self.layout._replace(header_row=top if is_header else 0)
        self.first_row, rows = max(top + is_header, sum(ids) + 1), self.head[top - 1 :] or [[]]
        names = rows[0] if is_header and rows[0] else [""] * max(1, *map(len, rows))
        unnamed = "text" if len(names) == 1 else "column {}"
        self.columns = [name.strip() or unnamed.format(n) for n, name in enumerate(names, 1)]

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's number as a spreadsheet shows it, and a cell for each of `columns`."""
        count, remarks, header = 0, Remarks(), " ".join(self.columns).casefold().split()
        damage = _CP1252_DAMAGE if self.layout.encoding == "cp1252" else _DAMAGE
        for number, cells in enumerate(self._rows(), 1):
            width, joined = len(self.columns), " ".join(cells)
            is_empty_text = width == 1 and cells == [""]
            if not cells or (self.first_row and not joined.strip() and not is_empty_text):
                continue
            if self.layout.encoding and damage.search(joined):
                remarks.damaged.append(number)
            is_header = self.first_row and width > 1 and joined.casefold().split() == header
            is_no_text = self.first_row and _NO_TEXT.fullmatch(joined)
            if number < self.first_row or is_header or is_no_text:
                remarks.left_out += [number] * (number != self.layout.header_row)
            elif any(map(str.strip, cells[width:])):
                separator = self._separator
                raise HanVizError(_(_WIDE_ROW, name=self.name, row=number, separator=separator))
            else:
                count += 1
                yield number, [*cells[:width], *[""] * (width - len(cells))]
        if not count:
            raise HanVizError(_(_NO_ROWS, name=self.name))
        self.count, self.remarks = count, remarks

    def __len__(self) -> int:
        return self.count or sum(1 for _record in self.records())

    def place(self, column: str) -> int | None:
        return next((i for i, name in enumerate(self.columns) if fold(name) == fold(column)), None)

    def sample(self) -> list[Column]:
        rows = [*filter(any, self.head[max(0, self.first_row - 1) :])]
        return [
            Column(fold(name), [row[i] if i < len(row) else "" for row in rows])
            for i, name in enumerate(self.columns)
        ]

    def likely_texts(self) -> list[int]:
        return layout.guess_text(self.sample())

    def likely_labels(self, text: int, known: Sequence[str] = (), named: bool = True) -> list[int]:
        merit = partial(layout.label_merit, needs_name=named and self.layout.header_row != 0)
        others = ((i, column) for i, column in enumerate(self.sample()) if i != text)
        return layout.likeliest({i: merit(column, known) for i, column in others})


@dataclass(frozen=True)
class Corpus:
    """A table's rows, with its text and label columns chosen."""

    table: Table
    text: int
    label: int | None

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Row]:
        tidied = lru_cache(tidy)
        for line, cells in self.table.records():
            label = "" if self.label is None else tidied(str(cells[self.label]))
            yield Row(line, str(cells[self.text]), label, cells)

    def respelt(self) -> Iterator[Row]:
        """The rows, each label in its commonest spelling."""
        rows, commonest = [*iter(self)], {"": ""}
        counts = Counter(row.label for row in rows).most_common()
        spelt = {label: commonest.setdefault(fold(label), label) for label, _count in counts}
        return (r if spelt[r.label] == r.label else r._replace(label=spelt[r.label]) for r in rows)

    def notices(self) -> list[str]:
        return [f"{self.table.name}: {remark}" for remark in self.table.remarks.sentences()]

    def describe(self) -> str:
        table = self.table
        label = None if self.label is None else table.columns[self.label]
        return layout_line(*table.layout[:3], table.columns[self.text], label, table.count)


@contextmanager
def open_corpus(
    data: PathLike | pd.DataFrame,
    text_column: str | None,
    label_column: str | None,
    progress: Progress,
    *,
    labelled: bool = True,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    known_labels: Sequence[str] = (),
    checked: bool = True,
    separator: str | None = None,
    model: object = None,
) -> Iterator[Corpus]:
    """The layout is said, and so is what was left out. `checked` reads all of it at the start."""
    row = 0 if header_row == "none" else header_row
    if not isinstance(row, int | None) or (row or 0) < 0:
        raise HanVizError(f'The header row is {header_row!r}. Give its number from 1, or "none".')
    with ExitStack() as stack:
        wanted = Layout(encoding, sheet, row, text_column, label_column)
        table = Table(*_rereadable(data, stack), wanted)
        if len(table.likely_sheets) > 1:
            cause = f"could have its texts on the sheets {' or '.join(table.likely_sheets)}"
            raise HanVizError(f"{table.name} {cause}. Choose one with --sheet.")
        may_come_late = not table.first_row and table.place(label_column or "label") is None
        if checked or not any(table.head[table.first_row :]) or (labelled and may_come_late):
            len(table)  # a key, in JSON
        try:
            text, label = _choose(table, "text", text_column, table.likely_texts()), None
            if labelled:  # with no model to say what labels look like, any few values will do
                found = table.likely_labels(text, known_labels)
                found = found or table.likely_labels(text, known_labels, bool(known_labels))
                label = _choose(table, "label", label_column, found)
            progress.say(f"{table.name}: {(corpus := Corpus(table, text, label)).describe()}.")
            yield corpus
        finally:  # a wrong encoding may be why a column or a label is not found
            for remark in table.remarks.sentences():
                (progress.say if progress.shown else warnings.warn)(f"{table.name}: {remark}")


def _rereadable(data: PathLike | pd.DataFrame, stack: ExitStack) -> tuple[_Data, str]:
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data), "The DataFrame"
    if not isinstance(data, str | os.PathLike):
        raise HanVizError(f"The data is a {type(data).__name__}. Give a path or a DataFrame.")
    if (stream := stack.enter_context(opened(path := Path(data)))).seekable():
        return path, path.name
    with (copy := Path(stack.enter_context(TemporaryDirectory()), "pipe")).open("wb") as kept:
        shutil.copyfileobj(stream, kept)
    return copy, path.name


def _choose(table: Table, role: str, asked: str | None, found: list[int]) -> int:
    if asked is not None:
        found = [i for i, column in enumerate(table.columns) if fold(column) == fold(str(asked))]
    if len(found) == 1:
        return found[0]
    if len({*map(fold, names := [table.columns[index] for index in found])}) == 1:
        raise HanVizError(f"{table.name} has two columns named '{names[0]}'. Rename one.")
    both = f"could have both {' and '.join(names)} as its {role}"
    cause = both if found else f"has no '{asked or role}' column"
    remedy = f"Its columns are: {', '.join(column[:40] for column in table.columns)}"
    raise HanVizError(f"{table.name} {cause}. {remedy}. Choose one with --{role}-column.")
