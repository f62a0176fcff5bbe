"""The one reader of tables: for the page, predict, evaluate and train."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from han_viz.data import layout, sources
from han_viz.data.json_rows import is_json, json_rows
from han_viz.data.layout import HEAD_ROWS, ONE_COLUMN, SEPARATORS, Column, Layout
from han_viz.data.prose import Lexicon
from han_viz.data.remarks import Remarks, choices, header_doubt, layout_line, separator_title
from han_viz.errors import HanVizError
from han_viz.files import (
    ENCODING_BYTES,
    PathLike,
    check_text,
    encoding_notice,
    encoding_of,
    file_errors,
    opened,
)
from han_viz.i18n import N_, _
from han_viz.labels import fold, tidy
from han_viz.progress import Progress
from han_viz.text.language import commonest_language

if TYPE_CHECKING:
    from han_viz.data.workbook import Workbook
    from han_viz.model import Model

_Data = Path | bytes | pd.DataFrame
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


class Row(NamedTuple):
    line: int  # the row that a spreadsheet shows; in JSON, the line or the item's place
    text: str
    label: str  # as typed, without stray spaces; empty if it has none
    cells: Sequence[str]


class Record(NamedTuple):
    """A row before its text and label are chosen."""

    line: int
    cells: list[str]  # one for each column
    is_long: bool  # it had more, so that only the last column is surely whole


class Table:
    """The rows of a file or DataFrame, under the `wanted` layout and guesses at the rest of it.

    Only the head is read at first. A whole pass sets `count` and `remarks`.
    """

    def __init__(self, data: _Data, name: str, wanted: Layout) -> None:
        self.name, self.wanted = name, wanted
        self.layout = Layout()  # as it was read, without the parts that its format lacks
        self.columns: list[str] = []
        self.first_row = 0  # of the data; 0 where the format itself names the columns
        self.workbook: Workbook | None = None
        self.doubts: list[str] = []  # about guesses that may be wrong
        self.count, self.remarks = 0, Remarks()
        self._rows = self._open(data)
        self.head = [*islice(self._rows(Remarks()), max(HEAD_ROWS, wanted.header_row or 0))]
        if self.layout.separator or self.workbook:
            self._find_header()

    def _open(self, data: _Data) -> _Rows:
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
                self.layout = Layout(sheet=self.workbook.sheet)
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
                self.layout = Layout(encoding)
                return lambda _remarks: json_rows(lines(), name, self.columns)
            separator, rival = layout.guess_separator(head, self.wanted, ".txt" in suffixes)
            if rival:
                self.doubts.append(_(_UNCUT, separators=separator_title(rival)))
        self.layout = Layout(encoding, separator=separator)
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
        for line, cells, is_long in self.table.records():
            if is_long and self.text < len(cells) - 1:
                yield Row(line, "", "", cells)
            else:
                label = "" if self.label is None else tidied(cells[self.label])
                yield Row(line, cells[self.text], label, cells)

    def respelt(self) -> Iterator[Row]:
        """The rows, each label in its commonest spelling."""
        rows = [*iter(self)]  # without iter, a pass would be spent on their number
        commonest = {"": ""}
        counts = Counter(row.label for row in rows).most_common()
        spelt = {label: commonest.setdefault(fold(label), label) for label, _count in counts}
        return (r if spelt[r.label] == r.label else r._replace(label=spelt[r.label]) for r in rows)

    def notices(self) -> list[str]:
        """All that should be said of how the file was read, once its rows have passed."""
        table = self.table
        return table.encoding_notices() + [f"{table.name}: {each}" for each in table.sentences()]

    def describe(self) -> str:
        """The layout, in one line."""
        table = self.table
        label = None if self.label is None else table.columns[self.label]
        found = table.layout._replace(text_column=table.columns[self.text], label_column=label)
        return layout_line(found, table.count)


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
    separator: str | None = None,
    known_labels: Sequence[str] = (),
    model: "Model | None" = None,
    checked: bool = True,
) -> Iterator[Corpus]:
    """The corpus in a file or DataFrame. What is None is guessed, and a doubt is refused.

    The layout is said through `progress`; the caller shows the corpus's notices. `checked` reads
    all of it at the start. The words and language of `model` help to find the text column.
    """
    wanted = Layout(
        encoding=encoding,
        sheet=sheet,
        header_row=_header_row(header_row),
        text_column=None if text_column is None else str(text_column),  # a frame's may be a number
        label_column=None if label_column is None else str(label_column),
        separator=_separator(separator),
    )
    with ExitStack() as stack:
        table = Table(*_rereadable(data, stack), wanted)
        try:
            if table.workbook and len(likely := table.workbook.likely_sheets) > 1:
                raise HanVizError(
                    f"{table.name} could have its texts on the sheets {' or '.join(likely)}. "
                    "Choose one with --sheet."
                )
            # In JSON, a key may first come far down.
            may_come_late = not table.first_row and table.place(label_column or "label") is None
            is_empty = not any(column.cells for column in table.sample())
            if checked or is_empty or (labelled and may_come_late):
                len(table)
            text = _text_column(table, model)
            label = _label_column(table, text, known_labels) if labelled else None
            corpus = Corpus(table, text, label)
            progress.say(f"{table.name}: {corpus.describe()}.")
            yield corpus
        except HanVizError as error:  # a wrong encoding may be why a column or a label is unknown
            error.args = (" ".join([str(error), *table.encoding_notices()]),)
            raise


def _header_row(given: int | str | None) -> int | None:
    row = 0 if given == "none" else given
    if not isinstance(row, int | None) or (row or 0) < 0:
        raise HanVizError(f'The header row is {given!r}. Give its number from 1, or "none".')
    return row


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    separator = "\t" if given == "\\t" else SEPARATORS.get(str(given).lower(), str(given))
    if len(separator) != 1 or separator in '"\r\n':
        raise HanVizError(
            f"The separator is {given!r}. Give one character, or one of: {', '.join(SEPARATORS)}."
        )
    return separator


def _rereadable(data: PathLike | pd.DataFrame, stack: ExitStack) -> tuple[_Data, str]:
    """The data and its name. A pipe is copied to a file, which lasts as long as `stack`."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data), "The DataFrame"
    if not isinstance(data, str | os.PathLike):
        raise HanVizError(f"The data is a {type(data).__name__}. Give a path or a DataFrame.")
    path = Path(data)
    with opened(path) as stream:
        if stream.seekable():
            return path, path.name
        with file_errors("write", "a temporary copy of the input"):
            copy = Path(stack.enter_context(TemporaryDirectory()), "pipe")
            with copy.open("wb") as kept:
                shutil.copyfileobj(stream, kept)
    return copy, path.name


def _text_column(table: Table, model: "Model | None") -> int:
    asked = table.wanted.text_column
    found = table.likely_texts(model) if asked is None else table.places(asked)
    if not found and asked is None:
        every = range(len(table.columns))
        for place in every:
            table.check_holds_texts(place)
        remedy = "Choose one with --text-column"
        if table.layout.encoding:
            remedy += ", or set --encoding or --separator if the cells look wrong"
        raise HanVizError(
            f"{table.name} has no column that reads as Korean or English text. "
            f"Its columns are: {table.choices(every)}. {remedy}."
        )
    place = _only(table, "text", asked, found)
    table.check_holds_texts(place)
    return place


def _label_column(table: Table, text: int, known: Sequence[str]) -> int:
    asked = table.wanted.label_column
    if asked is not None:
        return _only(table, "label", asked, table.places(asked))
    found = table.likely_labels(text, known)
    if not found and not known:  # with no model to say what labels look like, few values will do
        found = table.likely_labels(text, named=False)
    return _only(table, "label", None, found)


def _only(table: Table, role: str, asked: str | None, found: Sequence[int]) -> int:
    """The one column that was found for the text or the label. None, or several, are refused."""
    if len(found) == 1:
        return found[0]
    if not found:
        raise HanVizError(
            f"{table.name} has no '{asked or role}' column. Its columns are: "
            f"{', '.join(name[:40] for name in table.columns)}. Choose one with --{role}-column."
        )
    flag = f"--{role}-column"
    if len(table.places(table.columns[found[0]])) > 1:
        flag += f' "column {found[0] + 1}", by its place'
    raise HanVizError(
        f"{table.name} could have its {role}s in more than one column: {table.choices(found)}. "
        f"Choose one with {flag}."
    )
