"""The one reader of tables: for the page, predict, evaluate and train."""

import os
import re
import shutil
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from han_viz.data import layout, sources
from han_viz.data.layout import HEAD_ROWS, Layout, Record
from han_viz.errors import HanVizError
from han_viz.files import PathLike, check_text, opened
from han_viz.i18n import _
from han_viz.labels import fold, same_label, tidy
from han_viz.progress import Progress
from han_viz.render.remarks import Remarks, layout_line

_TOTAL = "(?:grand |sub)?(?:totals?|sum|합계|총계|소계|총)"
_NO_TEXT = re.compile(rf"(?i)\s*(?:```\w*|[ :]*---[ :-]*|{_TOTAL}(?:[ :]*\d[\d\W]*\w{{0,8}}| ))\s*")
_DAMAGE = re.compile("[\0\ufffd]|â€")  # the last is UTF-8's punctuation, read as Windows-1252


class Row(NamedTuple):
    line: int  # the row that a spreadsheet shows; in JSON, the line or the item's place
    text: str
    label: str  # as typed, without stray spaces; empty if it has none
    cells: Sequence[str]


class Table:
    """Only the head is read at first. A whole pass sets `count` and `remarks`."""

    def __init__(self, data: Path | bytes | pd.DataFrame, name: str, wanted: Layout) -> None:
        self.name, self.layout, self.count, self.remarks = name, Layout(), 0, Remarks()
        self.columns, self.sheets, self.likely_sheets = list[str](), list[str](), list[str]()
        self.separator, self.first_row = "", 0  # 0 where the format itself names the columns
        self._source: Callable[[], Iterator[Record]] = self._open(data, wanted)
        self.head = [*islice(self._source(), max(HEAD_ROWS, wanted.header_row or 0))]
        if self.separator or self.sheets:
            self._find_header(wanted)
        rows = (cells for number, cells in self.head if number >= self.first_row)
        self.sample = [(c + [""] * len(self.columns))[: len(self.columns)] for c in rows if any(c)]

    def _open(
        self, data: Path | bytes | pd.DataFrame, wanted: Layout
    ) -> Callable[[], Iterator[Record]]:
        if isinstance(data, pd.DataFrame):
            self.columns, cells = (
                [*map(str, data.columns)],
                data.astype(object).where(data.notna(), ""),
            )
            return lambda: enumerate(([*map(str, row)] for row in cells.to_numpy()), 1)
        with sources.unpacked(data, self.name) as stream:
            start, _place = stream.read(4), stream.seek(0)
            if start == b"\xd0\xcf\x11\xe0":
                raise HanVizError(
                    _(
                        "{name} is an old or locked Excel file. Save it as plain xlsx or CSV.",
                        name=self.name,
                    )
                )
            if start == b"PK\x03\x04":
                from han_viz.data.workbook import sheet_heads, sheet_records  # slow to import

                self.sheets = [*(heads := sheet_heads(stream, self.name))]
                self.likely_sheets = layout.guess_sheets(heads, wanted) or self.sheets[:1]
                if not (
                    title := same_label(
                        wanted.sheet or next(iter(self.likely_sheets), ""), self.sheets
                    )
                ):
                    raise HanVizError(
                        _(
                            "{name} has no such sheet. Its sheets are: {sheets}.",
                            name=self.name,
                            sheets=", ".join(self.sheets),
                        )
                    )
                self.layout = Layout(sheet=title)
                return sheet_records(stream, self.name, title).__iter__
            self.layout = Layout(encoding := wanted.encoding or sources.guess_encoding(stream))
        lines, suffixes = (
            partial(sources.read_lines, data, self.name, encoding),
            {*Path(self.name.lower()).suffixes},
        )
        head = [line[:50_000] for line in islice(lines(), HEAD_ROWS)]
        objects = sum(line.lstrip().startswith('{"') for line in head)
        if (
            sources.JSON_START.match(check_text("".join(head), self.name))
            or 2 * objects >= len(head) > 0
        ):
            return partial(sources.json_records, lines, self.name, self.columns)
        self.separator, width = layout.guess_separator(head, wanted, ".txt" in suffixes)
        if self.separator == layout.ONE_COLUMN and not suffixes & {".csv", ".tsv"}:
            return lambda: (
                (n, [line.rstrip("\n")] * bool(line.strip())) for n, line in enumerate(lines(), 1)
            )
        return partial(sources.delimited, lines, self.name, self.separator, width)

    def _find_header(self, wanted: Layout) -> None:
        top, is_header = layout.guess_header(self.head, wanted)
        if wanted.header_row is not None:
            top, is_header = wanted.header_row or 1, wanted.header_row > 0
        self.layout, self.first_row = (
            self.layout._replace(header_row=top * is_header),
            top + is_header,
        )
        names = dict(self.head).get(top * is_header, [])
        width = len(names) or max((len(cells) for n, cells in self.head if n >= top), default=1)
        unnamed = ["text"] if width == 1 else [f"column {number + 1}" for number in range(width)]
        self.columns = [
            name.strip() or other for name, other in zip(names or unnamed, unnamed, strict=True)
        ]

    def records(self) -> Iterator[Record]:
        """Each as long as `columns`."""
        count, remarks, header = 0, Remarks(), " ".join(self.columns).casefold().split()
        for number, cells in self._source():
            width, joined = len(self.columns), " ".join(cells)
            if (
                self.first_row
                and not joined.strip()
                and (width > 1 or cells != [""] or self.sheets)
            ):
                continue  # an empty row; in one column, "" is an empty text
            is_header = width > 1 and joined.casefold().split() == header
            if number < self.first_row or (
                self.first_row and (is_header or _NO_TEXT.fullmatch(joined))
            ):
                remarks.left_out += [number] * (number != self.layout.header_row)
                continue
            if any(map(str.strip, cells[width:])):
                raise HanVizError(
                    _(
                        "{name}, row {row}, has more cells than the header. Put quotation marks "
                        "around a text that contains {separator!r}, or set the header row.",
                        name=self.name,
                        row=number,
                        separator=self.separator,
                    )
                )
            remarks.damaged += [number] * bool(self.layout.encoding and _DAMAGE.search(joined))
            count += 1
            yield number, (cells + [""] * width)[:width]
        if not count:
            raise HanVizError(
                _(
                    "{name} has no rows. Give CSV, TSV, JSON, xlsx, or a text on each line.",
                    name=self.name,
                )
            )
        self.count, self.remarks = count, remarks

    def __len__(self) -> int:
        return self.count or sum(1 for _record in self.records())

    def place(self, column: str) -> int | None:
        return next((i for i, name in enumerate(self.columns) if fold(name) == fold(column)), None)

    def likely_texts(self) -> list[int]:
        return layout.guess_text(self.columns, self.padded_sample())

    def likely_labels(self, text: int, known: Sequence[str] = ()) -> list[int]:
        names = None if self.layout.header_row == 0 else self.columns
        return layout.guess_label(names, self.padded_sample(), text, known)

    def padded_sample(self) -> list[list[str]]:
        """JSON may have shown more keys since its head was read."""
        return [row + [""] * (len(self.columns) - len(row)) for row in self.sample or [[]]]


@dataclass(frozen=True)
class Corpus:
    """A table's rows, with its text and label columns chosen."""

    table: Table
    text: int
    label: int | None

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Row]:
        for line, cells in self.table.records():
            yield Row(
                line,
                str(cells[self.text]),
                "" if self.label is None else tidy(str(cells[self.label])),
                cells,
            )

    def respelt(self) -> Iterator[Row]:
        """The rows, each label in its commonest spelling."""
        counts, commonest = Counter(row.label for row in self), {"": ""}
        spellings = {
            label: commonest.setdefault(fold(label), label) for label, _n in counts.most_common()
        }
        return (row._replace(label=spellings[row.label]) for row in self)

    def describe(self) -> str:
        columns, label = self.table.columns, self.label
        return layout_line(
            *self.table.layout[:3],
            columns[self.text],
            None if label is None else columns[label],
            self.table.count,
        )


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
) -> Iterator[Corpus]:
    """The layout is said, and so is what was left out. `checked` reads all of it at the start."""
    if (
        not isinstance(row := 0 if header_row == "none" else header_row, int | None)
        or (row or 0) < 0
    ):
        raise HanVizError(f'The header row is {header_row!r}. Give its number from 1, or "none".')
    with ExitStack() as stack:
        wanted = Layout(encoding, sheet, row, text_column, label_column)
        table = Table(*_source(data, stack), wanted)
        if sheet is None and len(table.likely_sheets) > 1:
            raise HanVizError(
                f"{table.name} could have its texts on the sheets "
                f"{' or '.join(table.likely_sheets)}. Choose one with --sheet."
            )
        if (
            checked
            or not table.sample
            or (labelled and table.place(label_column or "label") is None and not table.first_row)
        ):
            len(table)  # in JSON, a key may come late
        text = _choose(table, "text", text_column, table.likely_texts())
        label = (
            _choose(table, "label", label_column, _labels(table, text, known_labels))
            if labelled
            else None
        )
        progress.say(f"{table.name}: {(corpus := Corpus(table, text, label)).describe()}.")
        yield corpus
        for remark in table.remarks.sentences():
            (progress.say if progress.shown else warnings.warn)(f"{table.name}: {remark}")


def _labels(table: Table, text: int, known: Sequence[str]) -> list[int]:
    """With no model to say what labels look like, as in training, a few short values will do."""
    found = table.likely_labels(text, known)
    return found if found or known else layout.guess_label(None, table.padded_sample(), text, ())


def _source(data: PathLike | pd.DataFrame, stack: ExitStack) -> tuple[Path | pd.DataFrame, str]:
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data), "The DataFrame"
    if not isinstance(data, str | os.PathLike):
        raise HanVizError(f"The data is a {type(data).__name__}. Give a path or a DataFrame.")
    if (stream := stack.enter_context(opened(data))).seekable():
        return Path(data), Path(data).name
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "pipe")
    with copy.open("wb") as kept:
        shutil.copyfileobj(stream, kept)
    return copy, Path(data).name


def _choose(table: Table, role: str, asked: str | None, found: list[int]) -> int:
    if asked is not None:
        found = [i for i, column in enumerate(table.columns) if fold(column) == fold(str(asked))]
    if len(found) == 1:
        return found[0]
    if len({*map(fold, names := [table.columns[index] for index in found])}) == 1:
        raise HanVizError(f"{table.name} has two columns named '{names[0]}'. Rename one.")
    cause = (
        f"could have both {' and '.join(names)} as its {role}"
        if found
        else f"has no '{asked or role}' column"
    )
    listed = ", ".join(column[:40] for column in table.columns)
    raise HanVizError(
        f"{table.name} {cause}. Its columns are: {listed}. Choose one with --{role}-column."
    )
