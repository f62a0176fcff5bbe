"""A table given back, with columns added at its right: as CSV, JSON or a workbook."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import BinaryIO

from han_viz.data.corpus import Row
from han_viz.data.table import Table
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.i18n import _
from han_viz.labels import fold
from han_viz.outputs import CSV_ENCODING, csv_lines

AddedRows = Iterable[tuple[Row, Sequence[object]]]
"""Some or all of a table's rows, each with the cells to add to it. None is an empty cell."""

_WORKBOOKS, _JSON = {".xlsx", ".xlsm"}, {".json", ".jsonl", ".ndjson"}
_OTHER_FORMATS = {".xls", ".ods", ".parquet", ".gz", ".zip", ".html", ".pdf", ".safetensors"}


def check_format(table: Table, name: PathLike) -> None:
    """Refuses a name whose suffix promises a format that cannot be written."""
    suffix = PurePath(name).suffix.lower()
    if suffix in _OTHER_FORMATS or (suffix == ".xlsm" and not _copies(table, name)):
        raise HanVizError(
            f"A table cannot be written as {suffix}. End the name in .csv, .tsv, .xlsx, .json or "
            ".jsonl."
        )


def write_table(
    table: Table, names: Sequence[str], rows: AddedRows, stream: BinaryIO, file_name: PathLike
) -> list[str]:
    """Writes the rows with the added columns `names`, in the format of `file_name`'s suffix.

    A workbook is written as a copy of itself. Returns notices of what could not be so.
    """
    suffix = PurePath(file_name).suffix.lower()
    if suffix in _WORKBOOKS:
        return _write_workbook(table, names, rows, stream, file_name)
    if suffix in _JSON:
        _write_json(joined_rows(table, names, rows), stream, as_array=suffix == ".json")
    else:
        stream.write("".encode(CSV_ENCODING))
        lines = csv_lines(joined_rows(table, names, rows), "\t" if suffix == ".tsv" else ",")
        stream.writelines(line.encode() for line in lines)
    return []


def joined_rows(table: Table, names: Sequence[str], rows: AddedRows) -> Iterator[Sequence[object]]:
    """The header, and then each row's own cells and its added ones."""
    yield _header(table.columns, names)
    for row, added in rows:
        yield [*row.cells, *added]


def _header(columns: Iterable[object], names: Sequence[str]) -> list[object]:
    """The input's columns give way to the added ones, where their names are the same."""
    taken = {*map(fold, names)}
    return [*(f"{name} (input)" if fold(str(name)) in taken else name for name in columns), *names]


def _unique(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after each that is `taken` or has come before."""
    found, used = [], {*map(fold, taken)}
    for name in names:
        free, number = name, 1
        while fold(free) in used:
            number += 1
            free = f"{name} ({number})"
        used.add(fold(free))
        found.append(free)
    return found


def _write_json(rows: Iterator[Sequence[object]], stream: BinaryIO, *, as_array: bool) -> None:
    keys = _unique(map(str, next(rows)))
    if as_array:
        stream.write(b"[")
    for index, row in enumerate(rows):
        if as_array and index > 0:
            stream.write(b",")
        line = json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False)
        stream.write(f"{line}\n".encode(errors="replace"))
    if as_array:
        stream.write(b"]\n")


def _copies(table: Table, file_name: PathLike) -> bool:
    from han_viz.data.workbook_output import can_copy  # slow to import

    suffix = PurePath(file_name).suffix.lower()
    return table.workbook is not None and can_copy(table.workbook, suffix)


def _write_workbook(
    table: Table, names: Sequence[str], rows: AddedRows, stream: BinaryIO, file_name: PathLike
) -> list[str]:
    from han_viz.data.workbook_output import write_copy, write_new  # slow to import

    if table.workbook is None:
        write_new(joined_rows(table, names, rows), stream)
        return []
    if not _copies(table, file_name):
        write_new(joined_rows(table, names, rows), stream)
        return [
            _(
                "{name} is not a plain xlsx workbook, so the output holds only its table's values, "
                "as text: no formulas, formats, macros or other sheets. To keep those, save it as "
                "xlsx first.",
                name=table.name,
            )
        ]
    header_row, names = table.layout.header_row or 0, _unique(names, taken=table.columns)
    added = {row.line: cells for row, cells in rows}
    first = write_copy(table.workbook, header_row, names, added, stream)
    if header_row:
        return []
    return [
        _(
            "The sheet has no header. From column {column} on, the new columns are: {names}.",
            column=first,
            names=", ".join(names),
        )
    ]


def prediction_names(labels: Sequence[str]) -> list[str]:
    """The names of the columns that hold a prediction."""
    return ["prediction", *(f"probability_{label}" for label in labels)]


def prediction_cells(
    labels: Sequence[str], probabilities: Mapping[str, float] | None
) -> list[object]:
    """The verdict and each label's probability; empty cells for a text that was not read."""
    if probabilities is None:
        return [None] * (1 + len(labels))
    verdict = max(labels, key=probabilities.__getitem__)
    return [verdict, *(round(probabilities[label], 6) for label in labels)]


def prediction_header(columns: Iterable[object], labels: Sequence[str]) -> list[object]:
    """The names of a table's own columns, and then of those that hold a prediction."""
    return _header(columns, prediction_names(labels))
