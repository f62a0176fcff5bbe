"""Excel's xlsx. calamine reads the values, whatever program wrote them, but not their formats."""

import datetime as dt
import decimal
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, repeat
from typing import IO, Any, BinaryIO

from babel.numbers import format_decimal
from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from han_viz.data.layout import HEAD_ROWS, Record
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_UNPACKED_BYTES
from han_viz.render.sheets import Shown

MAX_SHEET_CELLS = 20_000_000
"""Rows times columns: calamine takes memory for the empty cells too."""

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,7})"[^>/]{0,200}>')


def _span(part: IO[bytes]) -> int:
    rows = columns = 0
    while cells := part.read(2**22):
        letters, numbers = zip((b"A", b"0"), *_FILLED_CELL.findall(cells), strict=True)
        rows = max(rows, *map(int, numbers))
        columns = max(columns, *(column_index_from_string(each.decode()) for each in {*letters}))
    return rows * columns


@contextmanager
def _book(stream: BinaryIO, name: str) -> Iterator[CalamineWorkbook]:
    try:
        parts = (archive := zipfile.ZipFile(stream)).infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise HanVizError(
                _(
                    "{name} would unpack to more than {limit} MB, which is the limit for a "
                    "workbook. Save it as CSV.",
                    name=name,
                    limit=MAX_UNPACKED_BYTES // 10**6,
                )
            )
        if max(_span(archive.open(part)) for part in parts) > MAX_SHEET_CELLS:
            raise HanVizError(
                _(
                    "A sheet of {name} spans over {limit:,} cells, which is the limit. Delete any "
                    "stray cell far from the table, or save it as CSV.",
                    name=name,
                    limit=MAX_SHEET_CELLS,
                )
            )
        stream.seek(0)
        yield CalamineWorkbook.from_filelike(stream)
    except (HanVizError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise HanVizError(
            _(
                "{name} is an archive, but not a whole xlsx workbook. Save it as xlsx or CSV.",
                name=name,
            )
        ) from error


def sheet_heads(stream: BinaryIO, name: str) -> dict[str, list[Record]]:
    """The first rows of every sheet; none of a hidden one, so that it is read only if asked for."""
    with _book(stream, name) as book:
        return {
            sheet.name: [
                *enumerate(
                    (
                        [*map(_shown, row)]
                        for row in book.get_sheet_by_name(sheet.name).to_python(False, HEAD_ROWS)
                    ),
                    1,
                )
            ]
            if sheet.visible == SheetVisibleEnum.Visible
            else []
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }


def sheet_records(stream: BinaryIO, name: str, title: str) -> list[Record]:
    with _book(stream, name) as book, warnings.catch_warnings(action="ignore"):
        rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
        formats = chain(_formats(stream, title), repeat([]))
        return [
            (number, [*map(_shown, row, chain(next(formats), repeat("General")))])
            for number, row in enumerate(rows, 1)
        ]


def _formats(stream: BinaryIO, title: str) -> Iterator[list[str]]:
    with suppress(Exception):  # openpyxl fails on some programs' files, whose numbers stay plain
        sheet: Any = load_workbook(stream, read_only=True)[title]
        sheet.reset_dimensions()  # some programs write wrong ones
        yield from ([cell.number_format or "General" for cell in row] for row in sheet.iter_rows())


def _shown(value: object, form: str = "General") -> str:
    """A number as Excel shows it, where Babel knows the pattern; a date in ISO 8601."""
    if isinstance(value, str):
        return value
    text = str(value).upper() if isinstance(value, bool) else str(value)
    if isinstance(value, float):
        text = f"{value:.0f}" if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
        pattern = re.sub(r"\[\$?([^\]\w-]*)[^\]]*\]|[_*].|\\", r"\1", form.split(";")[0]).replace(
            '"', "'"
        )
        if re.fullmatch(r"[^#0?]*[#,]*0[0,]*(?<!,)(?:\.[0#]+)?[^#0?,]*", pattern):
            with (
                suppress(ArithmeticError, ValueError),
                decimal.localcontext(rounding=decimal.ROUND_HALF_UP),
            ):
                text = format_decimal(decimal.Decimal(text), pattern, "en")
    return Shown(text.removesuffix(" 00:00:00" * isinstance(value, dt.datetime)), value, form)
