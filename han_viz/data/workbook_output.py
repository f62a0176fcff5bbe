"""Writing xlsx: columns added to a copy of the user's workbook, or a new workbook.

The cells go straight into the sheet's XML. Saving through openpyxl would drop the values of
formulas, and charts and pictures; and it keeps the rows in a temporary file meanwhile.
"""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from lxml import etree
from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname, range_boundaries

from han_viz.data.workbook import (
    BOOK_PART,
    Element,
    Workbook,
    cells_of,
    parsed,
    relations,
    sheet_part,
)
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_MOST_SHEET_BYTES = 2_000_000_000  # past this, an archive needs a form that Excel may refuse
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as A
_KEEPS_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}
_CONTENT_TYPES = {".xlsx": b"spreadsheetml.sheet.main+xml", ".xlsm": b"macroEnabled.main+xml"}
_NEW_SHEET = "xl/worksheets/sheet1.xml"
_DOES_NOT_FIT = N_(
    "Row {row:,} does not fit in Excel, which holds {rows:,} rows, {columns:,} columns, and "
    "{characters:,} characters in a cell. Write to a .csv file."
)


def can_copy(book: Workbook, suffix: str) -> bool:
    """Whether the workbook is of the kind that this suffix promises."""
    archive = ZipFile(io.BytesIO(book.data))
    if sheet_part(archive, book.sheet) is None or "[Content_Types].xml" not in archive.namelist():
        return False
    return _CONTENT_TYPES[suffix] in archive.read("[Content_Types].xml")


def write_new(rows: Iterable[Sequence[object]], stream: BinaryIO) -> None:
    """A workbook of these rows, which are not held in memory."""
    book, empty = openpyxl.Workbook(), io.BytesIO()
    book.worksheets[0].title = "Predictions"
    book.save(empty)
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        _copy_parts(ZipFile(empty), archive, but=[_NEW_SHEET])
        with archive.open(_NEW_SHEET, "w") as sheet:
            size = sheet.write(
                b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
                b"<sheetData>"
            )
            for number, values in enumerate(rows, 1):
                row = etree.Element("row", r=str(number))
                _append_cells(row, number, 1, values)
                size += sheet.write(etree.tostring(row, encoding="utf-8"))
                if size > _MOST_SHEET_BYTES:
                    raise _does_not_fit(number)
            sheet.write(b"</sheetData></worksheet>")


def write_copy(
    book: Workbook,
    header_row: int,
    names: Sequence[str],
    added: Mapping[int, Sequence[object]],
    stream: BinaryIO,
) -> str:
    """The workbook as it was, with the columns `names` at the right of its table.

    `added` has their values, by the rows' numbers. `header_row` is 0 if there is none.
    Returns the letters of the first new column.
    """
    source = ZipFile(io.BytesIO(book.data))
    part = sheet_part(source, book.sheet) or ""
    sheet = parsed(source, part)
    rows, number = {}, 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 1))
        rows[number] = row
    first = 1 + _last_column(sheet, rows, header_row)
    last = first + len(names) - 1
    for number, values in added.items():
        _put_cells(rows[number], number, first, values)
    if header_row in rows:
        beside = cells_of(rows[header_row]).get(first - 1)
        style = None if beside is None else beside.get("s")
        _put_cells(rows[header_row], header_row, first, names, style)
    _set_widths(sheet, first, names)
    for dimension in sheet.findall("{*}dimension"):  # optional, and no longer true
        sheet.remove(dimension)
    changed = {part: sheet}
    # A filter or an Excel table takes in the new columns, or sorting it would leave them behind.
    for kind, table in dict(relations(source, part)).values():
        if kind == "table" and _widen(root := parsed(source, table), header_row, first, last):
            _add_table_columns(root, names)
            changed[table] = root
    for root in [*changed.values()]:
        for auto_filter in root.iterfind("{*}autoFilter"):
            if _widen(auto_filter, header_row, first, last) and root is sheet:
                changed[BOOK_PART] = _with_filter_range(source, book.sheet, auto_filter.get("ref"))
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        _copy_parts(source, archive, but=[*changed])
        for name, root in changed.items():
            archive.writestr(name, etree.tostring(root, encoding="UTF-8", standalone=True))
    return get_column_letter(first)


def _copy_parts(source: ZipFile, archive: ZipFile, but: Sequence[str]) -> None:
    for name in source.namelist():
        if name not in but:
            archive.writestr(name, source.read(name))


def _bounds(element: Element) -> tuple[int, int, int, int]:
    """The left column, top row, right column and bottom row of an element's range."""
    left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
    return left or 1, top or 1, right or _MOST_COLUMNS, bottom or _MOST_ROWS


def _last_column(sheet: Element, rows: Mapping[int, Element], header_row: int) -> int:
    """The last column that a value, a formula or a merged cell takes, from the header down."""
    last = 0
    for number, row in rows.items():
        if number >= header_row:
            last = max([last, *(column for column, cell in cells_of(row).items() if len(cell))])
    for merged in sheet.iterfind("{*}mergeCells/{*}mergeCell"):
        _left, _top, right, bottom = _bounds(merged)
        if bottom >= header_row:
            last = max(last, right)
    return last


def _put_cells(
    row: Element, number: int, first: int, values: Sequence[object], style: str | None = None
) -> None:
    """Puts values into a row from column `first` on, where it has at most empty cells."""
    row.attrib.pop("spans", None)  # optional, and no longer true
    after = []
    for column, cell in cells_of(row).items():
        cell.set("r", f"{get_column_letter(column)}{number}")
        if column >= first + len(values):
            after.append(cell)
        elif column >= first:
            row.remove(cell)
    _append_cells(row, number, first, values, style)
    row.extend(after + row.findall("{*}extLst"))  # which moves them to the end


def _append_cells(
    row: Element, number: int, first: int, values: Sequence[object], style: str | None = None
) -> None:
    """Each value becomes a number or a string, and so never a formula."""
    namespace = row.tag.removesuffix("row")
    for column, value in enumerate(values, first):
        if value is None or value == "":
            continue
        if number > _MOST_ROWS or column > _MOST_COLUMNS or len(str(value)) > _MOST_CHARACTERS:
            raise _does_not_fit(number)
        cell = etree.SubElement(row, f"{namespace}c", r=f"{get_column_letter(column)}{number}")
        if style is not None:
            cell.set("s", style)
        if isinstance(value, int | float):
            etree.SubElement(cell, f"{namespace}v").text = str(float(value)).removesuffix(".0")
        else:
            cell.set("t", "inlineStr")
            string = etree.SubElement(cell, f"{namespace}is")
            etree.SubElement(string, f"{namespace}t", _KEEPS_SPACES).text = _escaped(str(value))


def _escaped(text: str) -> str:
    return _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("\ufffd", text))


def _does_not_fit(row: int) -> HanVizError:
    return HanVizError(
        _(
            _DOES_NOT_FIT,
            row=row,
            rows=_MOST_ROWS,
            columns=_MOST_COLUMNS,
            characters=_MOST_CHARACTERS,
        )
    )


def _set_widths(sheet: Element, first: int, names: Sequence[str]) -> None:
    """Makes the new columns visible, and as wide as their names. No two ranges may overlap."""
    namespace, last = sheet.tag.removesuffix("worksheet"), first + len(names) - 1
    if (columns := sheet.find("{*}cols")) is None:
        columns = etree.SubElement(sheet, f"{namespace}cols")
        sheet.find("{*}sheetData").addprevious(columns)
    for old in columns.findall("{*}col"):
        start, end = int(old.get("min")), int(old.get("max"))
        for low, high in (start, min(end, first - 1)), (max(start, last + 1), end):
            if low <= high:
                columns.append(rest := deepcopy(old))
                rest.attrib.update({"min": str(low), "max": str(high)})
        columns.remove(old)
    for column, name in enumerate(names, first):
        place, width = str(column), str(min(len(name) + 4, 40))
        etree.SubElement(
            columns, f"{namespace}col", min=place, max=place, width=width, customWidth="1"
        )
    columns[:] = sorted(columns.findall("{*}col"), key=lambda column: int(column.get("min")))


def _widen(element: Element, header_row: int, first: int, last: int) -> bool:
    """Extends a range to column `last`, if it starts at the header and ends just before `first`."""
    left, top, right, bottom = _bounds(element)
    if top != header_row or right != first - 1:
        return False
    element.set("ref", f"{get_column_letter(left)}{top}:{get_column_letter(last)}{bottom}")
    return True


def _with_filter_range(source: ZipFile, title: str, cells: str) -> Element:
    """The workbook's own part, which names each sheet's filtered range once more."""
    book = parsed(source, BOOK_PART)
    titles = [sheet.get("name") for sheet in book.iterfind("{*}sheets/{*}sheet")]
    for name in book.iterfind("{*}definedNames/{*}definedName[@name='_xlnm._FilterDatabase']"):
        if name.get("localSheetId") == str(titles.index(title)):
            name.text = f"{quote_sheetname(title)}!{absolute_coordinate(cells)}"
    return book


def _add_table_columns(table: Element, names: Sequence[str]) -> None:
    columns = table.find("{*}tableColumns")
    highest = max(int(column.get("id")) for column in columns)
    for number, name in enumerate(names, highest + 1):
        etree.SubElement(columns, columns[0].tag, id=str(number), name=_escaped(name))
    columns.set("count", str(len(columns)))
