"""Reading Excel's xlsx. calamine reads the values, whatever program wrote them."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, BinaryIO, NamedTuple
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from han_viz.data.layout import HEAD_ROWS, TableLayout, likeliest, sheet_merit
from han_viz.data.prose import Lexicon
from han_viz.data.remarks import Remarks
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.labels import same_label
from han_viz.limits import MAX_UNPACKED_BYTES

MAX_SHEET_CELLS = 20_000_000  # rows times columns: calamine takes memory for empty cells too

Element = Any  # of lxml, which has no types

BOOK_PART = "xl/workbook.xml"
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,7})"[^>/]{0,200}>')
_ERROR_OR_FORMULA = re.compile(rb"""t=["']e["']|[<:]f[ >/]""")
_DAMAGED = N_("{name} is an archive, but not a whole xlsx workbook. Save it as xlsx or CSV.")
_NO_SHEET = N_("{name} has no such sheet. Its sheets are: {sheets}.")
_LARGE = N_(
    "{name} unpacks to over {size} MB, or a sheet spans over {cells:,} cells. Those are the limits "
    "for a workbook. Delete any stray cell far from the table, or save it as CSV."
)


@dataclass(frozen=True)
class Workbook:
    """A workbook, and the values on one of its sheets."""

    data: bytes
    sheets: list[str]
    likely_sheets: list[str]  # the one that is read, then any that are about as likely
    rows: list[list[str]]  # from row 1, each up to its last value
    uncalculated: list[int]  # the rows with a formula whose value was not saved

    @property
    def sheet(self) -> str:
        return self.likely_sheets[0]

    def read_rows(self, remarks: Remarks) -> list[list[str]]:
        remarks.uncalculated.extend(self.uncalculated)
        return self.rows


class Relation(NamedTuple):
    """A part of the archive to which another part refers."""

    kind: str  # such as worksheet or table
    part: str


def read_workbook(stream: BinaryIO, name: str, wanted: TableLayout) -> Workbook:
    """The workbook, with the sheet that is wanted, or else the likeliest."""
    try:
        data = stream.read(MAX_UNPACKED_BYTES + 1)
        if len(data) > MAX_UNPACKED_BYTES or _is_too_large(archive := ZipFile(io.BytesIO(data))):
            megabytes = MAX_UNPACKED_BYTES // 10**6
            raise HanVizError(_(_LARGE, name=name, size=megabytes, cells=MAX_SHEET_CELLS))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sheets]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if wanted.sheet is None:
            likely = _likely_sheets(book, visible or titles, wanted)
        elif title := same_label(str(wanted.sheet), titles):
            likely = [title]
        else:
            raise HanVizError(_(_NO_SHEET, name=name, sheets=", ".join(titles)))
        rows = _values(book, likely[0])
        part = sheet_part(archive, likely[0])
        uncalculated = _fill_in_errors(rows, archive.read(part)) if part else []
        return Workbook(data, titles, likely, rows, uncalculated)
    except (HanVizError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise HanVizError(_(_DAMAGED, name=name)) from error


def _is_too_large(archive: ZipFile) -> bool:
    parts = archive.infolist()
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        return True
    return any(_span(archive.open(part)) > MAX_SHEET_CELLS for part in parts)


def _span(part: IO[bytes]) -> int:
    """A sheet's rows times its columns, up to the last cell that holds anything."""
    rows = columns = 0
    while cells := part.read(2**22):
        letters, numbers = zip((b"A", b"0"), *_FILLED_CELL.findall(cells), strict=True)
        rows = max(rows, *map(int, numbers))
        columns = max(columns, *(column_index_from_string(each.decode()) for each in {*letters}))
    return rows * columns


def _likely_sheets(book: CalamineWorkbook, titles: list[str], wanted: TableLayout) -> list[str]:
    if len(titles) == 1:
        return titles
    heads = {title: _values(book, title, HEAD_ROWS) for title in titles}
    likely = likeliest({title: sheet_merit(heads[title], wanted, Lexicon()) for title in titles})
    return likely or titles[:1]


def _values(book: CalamineWorkbook, title: str, most: int | None = None) -> list[list[str]]:
    found = []
    for values in book.get_sheet_by_name(title).to_python(skip_empty_area=False, nrows=most):
        row = [*map(_as_text, values)]
        while row and not row[-1].strip():
            row.pop()
        found.append(row)
    return found


def _as_text(value: object) -> str:
    """A cell's value, however it is displayed: Excel's 15 digits, and a date in ISO 8601."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    return str(value).removesuffix(" 00:00:00")


def _fill_in_errors(rows: list[list[str]], sheet: bytes) -> list[int]:
    """Puts in values such as #N/A, which calamine gives as empty.

    Returns the numbers of the rows that have a formula without a value.
    """
    uncalculated: dict[int, None] = {}
    if not _ERROR_OR_FORMULA.search(sheet):
        return []
    number = 0
    for _event, row in etree.iterparse(io.BytesIO(sheet), tag="{*}row", resolve_entities=False):
        number = int(row.get("r", number + 1))
        for column, cell in cells_of(row).items():
            value = cell.findtext("{*}v")
            if cell.get("t") == "e" and value:
                rows.extend([] for _missing in range(len(rows), number))
                cells = rows[number - 1]
                cells.extend([""] * (column - len(cells)))
                cells[column - 1] = value
            elif not value and cell.get("t") != "str" and cell.find("{*}f") is not None:
                uncalculated[number] = None
        row.clear()
    return [*uncalculated]


def cells_of(row: Element) -> dict[int, Element]:
    """A row's cells by their columns, counted from 1. One without an address follows the last."""
    cells, column = {}, 0
    for cell in row.iterfind("{*}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        column = column_index_from_string(letters) if letters else column + 1
        cells[column] = cell
    return cells


def parsed(archive: ZipFile, part: str) -> Element:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))


def relations(archive: ZipFile, part: str) -> Iterator[tuple[str, Relation]]:
    """The parts to which this one refers, each by its id."""
    folder, name = posixpath.split(part)
    if (listing := f"{folder}/_rels/{name}.rels") in archive.namelist():
        for entry in parsed(archive, listing).iterfind("{*}Relationship"):
            target = posixpath.normpath(posixpath.join(folder, entry.get("Target"))).lstrip("/")
            yield entry.get("Id"), Relation(entry.get("Type").rpartition("/")[2], target)


def sheet_part(archive: ZipFile, title: str) -> str | None:
    """The name of a sheet's XML in the archive. None in ods and xlsb, which calamine reads too."""
    if BOOK_PART not in archive.namelist():
        return None
    targets = dict(relations(archive, BOOK_PART))
    for sheet in parsed(archive, BOOK_PART).iterfind("{*}sheets/{*}sheet"):
        for key, value in sheet.items():
            is_ours = sheet.get("name") == title and key.endswith("}id")
            if is_ours and targets[value].part in archive.namelist():
                return targets[value].part
    return None
