"""What is said of a table: how it was read, and which rows need a look."""

from array import array
from collections.abc import Sequence

from han_viz.data.layout import ONE_COLUMN, Column, TableLayout
from han_viz.i18n import N_, _, ngettext
from han_viz.render.wording import shorten
from han_viz.results.table_notices import some_rows

SEPARATOR_TITLES = {
    ",": N_("commas"),
    ";": N_("semicolons"),
    "\t": N_("tabs"),
    "|": N_("bars"),
    " ": N_("spaces"),
}

_LEFT_OUT = N_(
    "Not read as data, being above the header or a header again: {rows}. If that is wrong, "
    "set the header row (--header-row)."
)
_DAMAGED = N_("Characters are broken in {rows}. Check them, or set the encoding (--encoding).")
_STRAY_MARKS = N_("A stray quotation mark was read as part of the text in {rows}.")
_REJOINED = N_(
    "There are more cells than columns in {rows}, so a separator with a space after it was read "
    "as punctuation."
)
_LONG = N_(
    "There are more cells than columns in {rows}. The surplus is kept in the last column, and no "
    "text is read from an earlier one. Put quotation marks around a cell that holds the separator."
)
_SHORT = N_(
    "There are fewer cells than columns in {rows}. Check that no line break has cut a text in two."
)
_UNCALCULATED = N_(
    "Formulas have no saved value in {rows}, and are read as empty. To get their values, open the "
    "workbook in a spreadsheet and save it."
)
_MOST_CHOICES = 12


class Remarks:
    """The rows that need a look, by their numbers. Arrays hold them, as there may be millions."""

    def __init__(self) -> None:
        self.left_out = array("L")
        self.damaged = array("L")
        self.stray_marks = array("L")
        self.rejoined = array("L")
        self.long = array("L")
        self.short = array("L")
        self.uncalculated = array("L")

    def sentences(self) -> list[str]:
        kinds = {
            _LEFT_OUT: self.left_out,
            _DAMAGED: self.damaged,
            _STRAY_MARKS: self.stray_marks,
            _REJOINED: self.rejoined,
            _LONG: self.long,
            _SHORT: self.short,
            _UNCALCULATED: self.uncalculated,
        }
        return [_(message, rows=some_rows(rows)) for message, rows in kinds.items() if rows]


def separator_title(separator: str) -> str:
    return _(SEPARATOR_TITLES[separator]) if separator in SEPARATOR_TITLES else repr(separator)


def layout_line(layout: TableLayout, count: int) -> str:
    """How a table was read. What its format does not have, or is not yet known, is not said."""
    parts = []
    if layout.encoding:
        parts.append(layout.encoding.upper())
    if layout.sheet:
        parts.append(_("Sheet {sheet}", sheet=layout.sheet))
    if layout.separator and layout.separator not in (",", ONE_COLUMN):
        parts.append(_("cut at {separators}", separators=separator_title(layout.separator)))
    if layout.header_row:
        parts.append(_("header in row {row}", row=layout.header_row))
    elif layout.header_row == 0:
        parts.append(_("no header"))
    if layout.text_column is not None:
        parts.append(_("text from '{column}'", column=shorten(layout.text_column, 60)))
    if layout.label_column is not None:
        parts.append(_("labels from '{column}'", column=shorten(layout.label_column, 60)))
    if count:
        parts.append(ngettext("{count:,} row", "{count:,} rows", count))
    return ", ".join(parts)


def header_doubt(number: int, cells: Sequence[str], is_header: bool) -> str:
    """What is said of a row that may be either a header or a text."""
    start = shorten(", ".join(cell[:100] for cell in cells if cell.strip()), 50)
    if is_header:
        return _(
            "Row {row} ('{start}') was taken as the header. If it is a text, set no header "
            "(--header-row none).",
            row=number,
            start=start,
        )
    return _(
        "Row {row} ('{start}') was taken as a text. If it is the header, set the header row "
        "(--header-row {row}).",
        row=number,
        start=start,
    )


def first_cell(column: Column) -> str:
    """The start of a column's first cell that is not empty."""
    cell = next(filter(str.strip, column.cells), "")
    return shorten(" ".join(cell[:200].split()), 40)


def choices(names: Sequence[str], columns: Sequence[Column]) -> str:
    """Columns to choose from, each with a sample."""
    listed = [
        f"'{shorten(name, 40)}' ({first_cell(column)})"
        for name, column in zip(names, columns, strict=True)
    ]
    if len(listed) > _MOST_CHOICES:
        return ", ".join([*listed[:_MOST_CHOICES], "…"])
    return ", ".join(listed)
