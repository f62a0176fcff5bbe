"""Excel's xlsx."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, BinaryIO

from han_viz.data.grid import (
    SAMPLE_ROWS,
    TITLE_LINES,
    Grid,
    Record,
    header_merit,
    is_data,
    named,
)
from han_viz.errors import HanVizError
from han_viz.limits import MAX_UNPACKED_BYTES


def read_workbook(stream: BinaryIO, name: str, asked: Sequence[str]) -> Grid:
    """The first sheet of those that name most of the wanted columns."""
    from openpyxl import load_workbook

    with _errors(name):
        if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > MAX_UNPACKED_BYTES:
            raise HanVizError(
                f"{name} would unpack to more than {MAX_UNPACKED_BYTES // 10**6} MB, which is the "
                "limit for a workbook. Save it as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            sheets = load_workbook(stream, read_only=True, data_only=True).worksheets
    starts = [[*islice(_records(sheet, name), SAMPLE_ROWS)] for sheet in sheets]
    tops = [
        (sheet, start, index)
        for sheet, start in zip(sheets, starts, strict=True)
        for index in range(min(TITLE_LINES, len(start)))
    ]
    if not tops:
        return Grid([], lambda: iter(()))

    def merit(top: tuple[Any, list[Record], int]) -> tuple[int, bool]:
        cells = top[1][top[2]][1]
        return header_merit(cells, asked), sum(map(bool, cells)) > 1

    sheet, start, index = best = max(tops, key=merit)
    width = max(len(cells) for _, cells in _records(sheet, name))
    first, *below = (cells for _, cells in start[index:])
    has_header = bool(merit(best)[0]) or (width > 1 and not is_data(first, below))

    def records() -> Iterator[Record]:
        for number, cells in islice(_records(sheet, name), index + has_header, None):
            yield number, (cells + [""] * width)[:width]

    columns = named((first * has_header + [""] * width)[:width])
    note = f"Read the sheet '{sheet.title}', one of several." if sum(map(bool, starts)) > 1 else ""
    return Grid(["text"] if width == 1 and not has_header else columns, records, note)


def _records(sheet: Any, name: str) -> Iterator[Record]:
    from openpyxl.utils.escape import unescape

    with _errors(name):
        sheet.reset_dimensions()  # some programs write wrong ones
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if value is None else unescape(str(value)) for value in values]
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield number, cells


@contextmanager
def _errors(name: str) -> Iterator[None]:
    try:
        yield
    except HanVizError:
        raise
    except Exception as error:  # openpyxl raises many kinds
        raise HanVizError(
            f"{name} is an archive, but not a whole xlsx workbook. Save it as xlsx or CSV."
        ) from error
