"""The one reader of tables: a file's rows and columns, with guesses at its layout."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from han_viz.data import layout, sources
from han_viz.data.json_rows import is_json, json_rows
from han_viz.data.layout import HEAD_ROWS, ONE_COLUMN, Column, TableLayout
from han_viz.data.prose import Lexicon
from han_viz.data.remarks import Remarks, choices, header_doubt, separator_title
from han_viz.errors import HanVizError
from han_viz.files import (
    ENCODING_BYTES,
    check_text,
    encoding_notice,
    encoding_of,
)
from han_viz.i18n import N_, _
from han_viz.labels import fold
from han_viz.text.language import commonest_language

if TYPE_CHECKING:
    from han_viz.data.workbook import Workbook
    from han_viz.model import Model

TableData = Path | bytes | pd.DataFrame
_Rows = Callable[[Remarks], Iterable[Sequence[str]]]
"""Gives all the rows from the first, with no cells for a blank line, and notes their flaws."""

_DAMAGE = re.compile("[\0\ufffd]")
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_OLD_EXCEL = N_("{name} is an old or locked Excel file. Save it as plain xlsx or CSV.")
_NO_ROWS = N_("{name} has no rows. Give CSV, TSV, JSON, xlsx, or a text on each line.")
_UNCUT = N_(
    "Each row was read as one text, though most hold {separators}. If those part columns, set "
    "the separator (--separator)."
)
_ROW_NAMES = N_("The header is one cell short, so the first column was taken as the rows' names.")
_SOURCE = N_(
    "The cells of '{column}' are lists or objects, not texts. Join the words of each into one "
    "text, or choose another column."
)


class Record(NamedTuple):
    """A row before its text and label are chosen."""

    line: int
    cells: list[str]  # one for each column
    is_long: bool  # it had more, so that only the last column is surely whole


class Table:
    """The rows of a file or DataFrame, under the `wanted` layout and guesses at the rest of it.

    Only the head is read at first. A whole pass sets `count` and `remarks`.
    """

    def __init__(self, data: TableData, name: str, wanted: TableLayout) -> None:
        self.name, self.wanted = name, wanted
        self.layout = TableLayout()  # as it was read, without the parts that its format lacks
        self.columns: list[str] = []
        self.first_row = 0  # of the data; 0 where the format itself names the columns
        self.workbook: Workbook | None = None
        self.doubts: list[str] = []  # about guesses that may be wrong
        self.count, self.remarks = 0, Remarks()
        self._rows = self._open(data)
        self.head = [*islice(self._rows(Remarks()), max(HEAD_ROWS, wanted.header_row or 0))]
        if self.layout.separator or self.workbook:
            self._find_header()

    def _open(self, data: TableData) -> _Rows:
        if isinstance(data, pd.DataFrame):
            self.columns = [*map(str, data.columns)]
            cells = data.astype(object).where(data.notna(), "").to_numpy()
            return lambda _remarks: ([*map(str, row)] for row in cells)
        with sources.unpacked(data, self.name) as stream:
            start = stream.read(ENCODING_BYTES + 1)  # one more tells that the file goes on
            if start.startswith(b"\xd0\xcf\x11\xe0"):
                raise HanVizError(_(_OLD_EXCEL, name=self.name))
            if start.startswith(b"PK\x03\x04"):
                from han_viz.data.workbook import read_workbook  # slow to import

                stream.seek(0)
                self.workbook = read_workbook(stream, self.name, self.wanted)
                self.layout = TableLayout(sheet=self.workbook.sheet)
                return self.workbook.read_rows
        return self._open_text(data, self.wanted.encoding or encoding_of(start))

    def _open_text(self, data: Path | bytes, encoding: str) -> _Rows:
        name, separator = self.name, self.wanted.separator
        suffixes = {*Path(name.lower()).suffixes}
        lines = partial(sources.read_lines, data, name, encoding)
        head = [line[:50_000] for line in islice(lines(), HEAD_ROWS)]
        check_text("".join(head), name)
        if separator is None:
            sources.check_is_table("".join(head), name)
            if suffixes & _JSON_SUFFIXES or is_json(head):
                self.layout = TableLayout(encoding)
                return lambda _remarks: json_rows(lines(), name, self.columns)
            separator, rival = layout.guess_separator(head, self.wanted, ".txt" in suffixes)
            if rival:
                self.doubts.append(_(_UNCUT, separators=separator_title(rival)))
        self.layout = TableLayout(encoding, separator=separator)
        if separator == ONE_COLUMN and not suffixes & {".csv", ".tsv"}:
            return lambda _remarks: sources.whole_lines(lines())
        return lambda remarks: sources.delimited(lines(), separator, len(self.columns), remarks)

    def _find_header(self) -> None:
        # Qualtrics writes the columns' names, then the questions, then their ids.
        ids = [n for n, row in enumerate(self.head[:3], 1) if "".join(row).startswith('{"ImportId')]
        if self.wanted.header_row is not None:
            header = self.wanted.header_row
        elif ids:
            header = 1
        else:
            header, is_sure = layout.guess_header(self.head, self.wanted)
            if not is_sure:
                number = header or next(n for n, row in enumerate(self.head, 1) if any(row))
                self.doubts.append(header_doubt(number, self.head[number - 1], header > 0))
        self.layout = self.layout._replace(header_row=header)
        self.first_row = (max([header, *ids]) if header else 0) + 1
        self._name_columns(self.head[header - 1] if 0 < header <= len(self.head) else [])
        if header and not self.workbook and self._has_row_names():
            self._name_columns(["", *self.head[header - 1]])
            self.doubts.append(_(_ROW_NAMES))

    def _name_columns(self, header: Sequence[str]) -> None:
        if self.workbook:
            width = max([len(header), *map(len, self.workbook.rows[self.first_row - 1 :])])
        else:
            widths = Counter(len(row) for row in self.head if row)
            width = len(header) or max(widths, key=widths.__getitem__, default=1)
        names = [*header, *[""] * (max(width, 1) - len(header))]
        unnamed = "text" if len(names) == 1 else "column {}"
        self.columns = [name.strip() or unnamed.format(n) for n, name in enumerate(names, 1)]

    def _has_row_names(self) -> bool:
        """Whether each row starts with a name of its own that has no header, as R writes them."""
        rows = [*filter(any, islice(self._rows(Remarks()), self.first_row - 1, HEAD_ROWS))]
        are_longer = all(len(row) == len(self.columns) + 1 for row in rows)
        are_named = len({row[0] for row in rows}) == len(rows) > 1
        return are_longer and are_named and any(row[-1] for row in rows)

    def _records(self, remarks: Remarks) -> Iterator[Record]:
        header = self.head[self.layout.header_row - 1 :][:1] if self.layout.header_row else []
        header_words = " ".join(cell for row in header for cell in row).casefold().split()
        for number, cells in enumerate(self._rows(remarks), 1):
            width, joined = len(self.columns), " ".join(cells)
            is_empty_text = width == 1 and cells == [""]
            if not cells or (self.first_row and not joined.strip() and not is_empty_text):
                continue
            if self.layout.encoding and _DAMAGE.search(joined):
                remarks.damaged.append(number)
            is_header = width > 1 and header_words and joined.casefold().split() == header_words
            if number < self.first_row or is_header:
                if number != self.layout.header_row:
                    remarks.left_out.append(number)
            elif "".join(cells[width:]).strip():
                remarks.long.append(number)
                last = (self.layout.separator or "").join(cells[width - 1 :])
                yield Record(number, [*cells[: width - 1], last], is_long=True)
            else:
                if len(cells) < width and self.layout.separator:
                    remarks.short.append(number)
                yield Record(number, [*cells[:width], *[""] * (width - len(cells))], is_long=False)

    def records(self) -> Iterator[Record]:
        """A whole pass over the rows."""
        count, remarks = 0, Remarks()
        for record in self._records(remarks):
            count += 1
            yield record
        if not count:
            raise HanVizError(_(_NO_ROWS, name=self.name))
        self.count, self.remarks = count, remarks

    @property
    def sheets(self) -> list[str]:
        """The names of a workbook's sheets. Other files have none."""
        return self.workbook.sheets if self.workbook else []

    def __len__(self) -> int:
        return self.count or sum(1 for _record in self.records())

    def encoding_notices(self) -> list[str]:
        """That the file was not read as UTF-8, unless the user said so."""
        if self.wanted.encoding or self.layout.encoding in (None, "utf-8"):
            return []
        return [encoding_notice(self.name, self.layout.encoding or "")]

    def sentences(self) -> list[str]:
        """The doubts and remarks, once the rows have passed."""
        return [*self.doubts, *self.remarks.sentences()]

    def places(self, column: str) -> list[int]:
        """The columns of this name. "column 2" is the second, if no other has that name."""
        named = [i for i, name in enumerate(self.columns) if fold(name) == fold(column)]
        return named or [i for i in range(len(self.columns)) if fold(column) == f"column {i + 1}"]

    def place(self, column: str) -> int | None:
        return next(iter(self.places(column)), None)

    @cached_property
    def _first_rows(self) -> list[list[str]]:
        return [record.cells for record in islice(self._records(Remarks()), HEAD_ROWS)]

    def sample(self) -> list[Column]:
        """Each column's first cells."""
        rows = self._first_rows
        return [
            Column(fold(name), [row[i] if i < len(row) else "" for row in rows])
            for i, name in enumerate(self.columns)
        ]

    def choices(self, places: Sequence[int]) -> str:
        """These columns' names, each with a sample."""
        sample = self.sample()
        return choices([self.columns[i] for i in places], [sample[i] for i in places])

    def likely_texts(self, model: "Model | None" = None) -> list[int]:
        """The likeliest columns of texts, the best first. `model`'s language may break a tie."""
        vocabulary = getattr(model, "vocabulary", None)  # other people's models may keep theirs
        lexicon, sample = Lexicon(vocabulary.forms if vocabulary else ()), self.sample()
        likely = layout.guess_text(sample, lexicon)
        if model is None or any(layout.is_text_name(sample[i].name) for i in likely):
            return likely
        languages = {i: commonest_language(filter(str.strip, sample[i].cells)) for i in likely}
        return [i for i in likely if languages[i] in model.languages] or likely

    def likely_labels(self, text: int, known: Sequence[str] = (), named: bool = True) -> list[int]:
        merit = partial(layout.label_merit, needs_name=named and self.layout.header_row != 0)
        others = ((i, column) for i, column in enumerate(self.sample()) if i != text)
        return layout.likeliest({i: merit(column, known) for i, column in others})

    def check_holds_texts(self, place: int) -> None:
        if layout.holds_source(self.sample()[place]):
            raise HanVizError(_(_SOURCE, column=self.columns[place][:60]))
