"""Tables for a spreadsheet, in which no cell is run as a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, BinaryIO

from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.labels import fold
from han_viz.outputs import named_format

ENCODING = "utf-8-sig"  # without the mark, Excel reads Hangul in the system's own encoding

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_AMOUNT = re.compile(r"-[$€£₩]?[0-9,.]+[%원]?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767


class Shown(str):
    """A workbook's number or date as it was shown. Written to a workbook, it is that again."""

    value: Any
    number_format: str

    def __new__(cls, text: str, value: object = None, number_format: str = "") -> "Shown":
        shown = super().__new__(cls, text)
        shown.value, shown.number_format = value, number_format
        return shown


def table_format(path: PathLike) -> str:
    form = named_format(path)
    return form if form in ("xlsx", "json") else "csv"


def write_table(rows: Iterator[Sequence[object]], stream: BinaryIO, name: PathLike) -> None:
    """A header and its rows, in the format that the name's suffix promises."""
    form, suffix = table_format(name), PurePath(name).suffix.lower()
    if form == "xlsx":
        _write_workbook(rows, stream)
    elif form == "json":
        _write_json(rows, stream, as_array=suffix == ".json")
    else:
        stream.write("".encode(ENCODING))
        lines = csv_lines(rows, "\t" if suffix == ".tsv" else ",")
        stream.writelines(line.encode() for line in lines)


def _write_json(rows: Iterator[Sequence[object]], stream: BinaryIO, *, as_array: bool) -> None:
    keys: list[str] = []
    for name in next(rows):  # a table may have two columns of one name, and an object may not
        options = (
            f"{name} ({count})" if count > 1 else str(name) for count in range(1, len(keys) + 2)
        )
        keys.append(next(key for key in options if key not in keys))
    stream.write(b"[" * as_array)
    for index, row in enumerate(rows):
        line = json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False)
        stream.write(f"{',' * (as_array and index > 0)}{line}\n".encode(errors="replace"))
    stream.write(b"]\n" * as_array)


def _write_workbook(rows: Iterator[Sequence[object]], stream: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Predictions")

    def as_text(value: str) -> object:
        if isinstance(value, Shown):
            cell = WriteOnlyCell(sheet, value.value)
            if value.number_format != "General":
                cell.number_format = value.number_format
            elif len(value) > 11 and isinstance(value.value, float) and value.isdigit():
                cell.number_format = "0"  # or Excel would show a long id as 1.2E+11
            return cell
        cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        cell.data_type = "s"  # never a formula
        return cell

    for number, row in enumerate(rows, 1):
        if number > _EXCEL_ROWS or max(len(str(value)) for value in row) > _EXCEL_CHARACTERS:
            sheet.close()
            raise HanVizError(
                f"Row {number:,} does not fit in Excel, which holds {_EXCEL_ROWS:,} rows and "
                f"{_EXCEL_CHARACTERS:,} characters in a cell. Write to a .csv file."
            )
        sheet.append([as_text(value) if isinstance(value, str) else value for value in row])
    book.save(stream)


def csv_lines(rows: Iterable[Iterable[object]], delimiter: str = ",") -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter)
    for row in rows:
        writer.writerow(map(_inert, row))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _inert(cell: object) -> object:
    if not isinstance(cell, str) or (isinstance(cell, Shown) and _AMOUNT.fullmatch(cell)):
        return cell
    cell = cell.encode(errors="replace").decode()  # JSON may hold a lone surrogate
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def prediction_header(columns: Iterable[object], labels: Sequence[str]) -> list[object]:
    added = ["prediction", *(f"probability_{label}" for label in labels)]
    taken = {*map(fold, added)}
    return [*(f"{name} (input)" if fold(str(name)) in taken else name for name in columns), *added]


def prediction_rows(
    columns: Sequence[str],
    labels: Sequence[str],
    rows: Iterable[tuple[Sequence[str], Mapping[str, float] | None]],
) -> Iterator[Sequence[object]]:
    """The input's cells, then the prediction and each label's probability: empty if unread."""
    yield prediction_header(columns, labels)
    for cells, found in rows:
        if found is None:
            yield [*cells, *[""] * (1 + len(labels))]
        else:
            yield [
                *cells,
                max(found, key=found.__getitem__),
                *(round(p, 6) for p in found.values()),
            ]
