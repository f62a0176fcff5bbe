"""Excel's xlsx. calamine reads the values, whatever program wrote them, but not their formats."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import chain, repeat
from typing import IO, Any, BinaryIO
from zipfile import ZipFile

from babel.numbers import format_decimal
from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from han_viz.data.layout import HEAD_ROWS, Grid, Layout, likeliest, sheet_merit
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.labels import same_label
from han_viz.limits import MAX_UNPACKED_BYTES
from han_viz.render.sheets import Shown

MAX_SHEET_CELLS = 20_000_000  # rows times columns: calamine takes memory for empty cells too

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,7})"[^>/]{0,200}>')
_EXCEL_ONLY = re.compile(r"\[\$?([^\]\w-]*)[^\]]*\]|[_*].|\\")  # colours, locales and padding
_BABEL_PATTERN = re.compile(r"[^#0?]*[#,]*0[0,]*(?<!,)(?:\.[0#]+)?[^#0?,]*")
_DAMAGED = N_("{name} is an archive, but not a whole xlsx workbook. Save it as xlsx or CSV.")
_NO_SHEET = N_("{name} has no such sheet. Its sheets are: {sheets}.")
_LARGE = N_(
    "{name} unpacks to over {size} MB, or a sheet spans over {cells:,} cells. Those are the limits "
    "for a workbook. Delete any stray cell far from the table, or save it as CSV."
)


def read_sheet(stream: BinaryIO, name: str, wanted: Layout) -> tuple[list[str], list[str], Grid]:
    """All the sheets; the likeliest, or the one that is wanted; and the rows of that."""
    try:
        parts = (archive := ZipFile(stream)).infolist()
        size, spans = sum(p.file_size for p in parts), map(_span, map(archive.open, parts))
        if size > MAX_UNPACKED_BYTES or max(spans) > MAX_SHEET_CELLS:
            megabytes = MAX_UNPACKED_BYTES // 10**6
            raise HanVizError(_(_LARGE, name=name, size=megabytes, cells=MAX_SHEET_CELLS))
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sheets]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        heads = {title: _rows(book, title, iter([]), HEAD_ROWS) for title in visible}
        likely = likeliest({title: sheet_merit(heads[title], wanted) for title in heads}) or titles
        if not (title := same_label(wanted.sheet or likely[0], titles)):
            raise HanVizError(_(_NO_SHEET, name=name, sheets=", ".join(titles)))
        with warnings.catch_warnings(action="ignore"):
            rows = _rows(book, title, _formats(stream, title))
        return titles, [title] if wanted.sheet or likely is titles else likely, rows
    except (HanVizError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise HanVizError(_(_DAMAGED, name=name)) from error


def _span(part: IO[bytes]) -> int:
    rows = columns = 0
    while cells := part.read(2**22):
        letters, numbers = zip((b"A", b"0"), *_FILLED_CELL.findall(cells), strict=True)
        rows = max(rows, *map(int, numbers))
        columns = max(columns, *(column_index_from_string(each.decode()) for each in {*letters}))
    return rows * columns


def _rows(book: Any, title: str, formats: Iterator[list[str]], most: int | None = None) -> Grid:
    rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False, nrows=most)
    return [[*map(_shown, row, chain(next(formats, []), repeat("General")))] for row in rows]


def _formats(stream: BinaryIO, title: str) -> Iterator[list[str]]:
    with suppress(Exception):  # openpyxl fails on some programs' files, whose numbers stay plain
        sheet: Any = load_workbook(stream, read_only=True)[title]
        sheet.reset_dimensions()  # some programs write wrong ones
        yield from ([cell.number_format or "General" for cell in row] for row in sheet.iter_rows())


def _shown(value: object, form: str) -> str:
    """A number as Excel shows it, where Babel knows the pattern; a date in ISO 8601."""
    if isinstance(value, str):
        return value
    text = str(value).upper() if isinstance(value, bool) else str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        text = f"{value:.0f}" if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
        pattern = _EXCEL_ONLY.sub(r"\1", form.split(";")[0]).replace('"', "'")
        if _BABEL_PATTERN.fullmatch(pattern):
            with suppress(ArithmeticError, ValueError), localcontext(rounding=ROUND_HALF_UP):
                text = format_decimal(Decimal(text), pattern, "en")
    return Shown(text, value, form)
