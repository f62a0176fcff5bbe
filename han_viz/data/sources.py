"""A text file's lines and rows, with every cell as typed.

csv parses it, since pandas merges rows at stray quotation marks and empties the rows below a title
with more commas. tests/tables/test_reading.py runs each case.
"""

import csv
import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from han_viz.data.remarks import Remarks
from han_viz.errors import HanVizError
from han_viz.files import encoding_errors, opened
from han_viz.i18n import N_, _
from han_viz.limits import MAX_ROW_CHARACTERS

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))

TOO_LONG = N_(
    "{name} has a line or a JSON document of {limit:,} characters, which is the limit. Save it as "
    "CSV or JSON Lines, with one text in each row."
)
_BAD_GZIP = N_("{name} is a damaged gzip file. Get it again.")
_MARKUP = N_(
    "{name} is HTML, XML or RTF, not a table of texts. Open it in a spreadsheet, and save it as "
    "xlsx or CSV."
)
_PYTHON = N_(
    "{name} holds dicts or lists as Python prints them, which is not JSON. Write it with "
    "json.dump, or as CSV."
)
_NO_TABLES = {  # by how the file starts
    _MARKUP: re.compile(
        r"(?i)\s*(?:<[!?a-z][^<>]*>\s*\n|(?:<.*)?<(?:\?xml|html|table)\b|mime-version:|\{\\rtf)"
    ),
    _PYTHON: re.compile(r"(?:\w+ = )?[\[(\s]*(?:\{\s*'[^'\n]*'\s*:|\[[\s(]*'[^\n]*'\s*,)"),
}
_SYNTAX = re.compile(r"\s*+(?:```\w*|sep=.|[|: ]*+---[-: ]*+\|[-:| ]*+)\s*")
"""Lines that are no rows: a Markdown table's fence and rule, and Excel's hint of the separator."""


@contextmanager
def unpacked(data: Path | bytes, name: str) -> Iterator[BinaryIO]:
    """The bytes of a file, which may be gzipped."""
    with io.BytesIO(data) if isinstance(data, bytes) else opened(data) as stream:
        is_gzip = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if is_gzip else stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise HanVizError(_(_BAD_GZIP, name=name)) from error


def read_lines(data: Path | bytes, name: str, encoding: str) -> Iterator[str]:
    with unpacked(data, name) as stream, encoding_errors(name, encoding):
        text = io.TextIOWrapper(stream, encoding, "replace")
        while line := text.readline(MAX_ROW_CHARACTERS):
            if len(line) == MAX_ROW_CHARACTERS:
                raise HanVizError(_(TOO_LONG, name=name, limit=MAX_ROW_CHARACTERS))
            yield line.removeprefix("\ufeff")  # on any line, since files may be joined


def check_is_table(start: str, name: str) -> None:
    """Refuses, by name, what people take for a table and is none."""
    for message, pattern in _NO_TABLES.items():
        if pattern.match(start):
            raise HanVizError(_(message, name=name))


def whole_lines(lines: Iterator[str]) -> Iterator[list[str]]:
    """The rows of a file with a text on each line."""
    for line in lines:
        yield [line.removesuffix("\n")] if line.strip() and not _SYNTAX.fullmatch(line) else []


def delimited(
    lines: Iterator[str], separator: str, width: int, remarks: Remarks
) -> Iterator[list[str]]:
    """The rows of a CSV file or the like. One that breaks CSV's rules is read as it was typed.

    `width` is the number of columns, or 0 while that is not known.
    """
    is_punctuation = separator in ",;|"
    unread: deque[str] = deque()  # lines that a stray quotation mark made the parser look at
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := (unread.popleft() if unread else next(lines, "")):
            taken.append(line)
            yield line

    number = 0
    while True:
        number += 1
        taken.clear()
        try:
            cells = next(
                csv.reader(
                    feed(), delimiter=separator, skipinitialspace=is_punctuation, strict=True
                )
            )
            has_stray_mark = separator == "\t" and _encloses_rows(taken, len(cells))
        except StopIteration:
            return
        except csv.Error:
            has_stray_mark = True
        if has_stray_mark:
            unread.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _split(taken[0], separator)
            if is_punctuation:  # between tabs, and in one column, such a mark is ordinary text
                remarks.stray_marks.append(number)
        if is_punctuation and 0 < width < len(cells) and "".join(cells[width:]).strip():
            mended = _rejoined(_split("".join(taken), separator), separator)
            if len(mended) == width:
                cells = mended
                remarks.rejoined.append(number)
        yield [] if _SYNTAX.fullmatch(taken[0]) else cells


def _encloses_rows(lines: Sequence[str], width: int) -> bool:
    """Whether two stray quotation marks made one row of a TSV file out of several."""
    tabs = [line.count("\t") for line in lines]
    fewer, more = sorted([tabs[0], tabs[-1]])
    return len(lines) > 1 and fewer > 0 and more >= width - 1 and sum(tabs) >= width


def _split(row: str, separator: str) -> list[str]:
    """A row's cells, of which only one that is wholly within quotation marks loses those."""
    mark = re.escape(separator)
    cell = re.compile(rf' ?"((?:[^"]|"")*+)"{mark}|([^{mark}]*){mark}')
    cells = cell.findall(row.removesuffix("\n") + separator)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def _rejoined(cells: Sequence[str], separator: str) -> list[str]:
    """The cells, not cut at a separator that has a space after it, as punctuation does."""
    found = [cells[0]]
    for cell in cells[1:]:
        if cell.startswith(" "):
            found[-1] += separator + cell
        else:
            found.append(cell)
    return found
