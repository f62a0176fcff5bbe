"""A text file's rows, with every cell as typed.

csv and json parse it, since pandas merges rows at stray quotation marks, empties the rows below a
title with more commas, and rounds ids where one is missing. tests/test_corpus.py runs each case.
"""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache, partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, BinaryIO, cast

from han_viz.data.layout import HEAD_ROWS, TEXT_NAMES
from han_viz.errors import HanVizError
from han_viz.files import opened
from han_viz.i18n import N_, _
from han_viz.labels import fold
from han_viz.limits import MAX_COLUMNS, MAX_ROW_CHARACTERS

JSON_START = re.compile(r'\s*(?:(?:```|//).*\n\s*)?(?:\[\s*[\[{"\]]|\{\s*["}])')
_JSON_LINES = re.compile(r"\s*(?:[^\s\[{]|\{.*\}\s*\n\s*[^\s,}\]])")
# 1.50 stays 1.50, and the NaN that Python writes for a missing value is an empty cell.
_JSON = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda word: word.replace("NaN", ""))
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))

_BAD_GZIP = N_("{name} is a damaged gzip file. Get it again.")
_BAD_ENCODING = N_("{name} cannot be read as {encoding}. Try utf-8, cp949 or cp1252.")
_BAD_JSON = N_("{name}, line {line}, is not whole JSON. Mend that line, or save the file again.")
_MANY_KEYS = N_("{name} is over the limit of {limit:,} different keys. Keep those that you need.")
_LONG = N_(
    "{name} has a line or a JSON document of {limit:,} characters, which is the limit. Save it as "
    "CSV or JSON Lines, with one text in each row."
)
_STRAY = N_(
    "{name}, row {row}, has a stray quotation mark. Put quotation marks around the whole text, "
    "and double those inside it."
)


@contextmanager
def unpacked(data: Path | bytes, name: str) -> Iterator[BinaryIO]:
    with io.BytesIO(data) if isinstance(data, bytes) else opened(data) as stream:
        is_gzip, _start = stream.read(2) == b"\x1f\x8b", stream.seek(0)
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if is_gzip else stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise HanVizError(_(_BAD_GZIP, name=name)) from error


def read_lines(data: Path | bytes, name: str, encoding: str) -> Iterator[str]:
    with unpacked(data, name) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding, "replace")
            while line := text.readline(MAX_ROW_CHARACTERS):
                if len(line) == MAX_ROW_CHARACTERS:
                    raise HanVizError(_(_LONG, name=name, limit=MAX_ROW_CHARACTERS))
                yield line.removeprefix("\ufeff")  # on any line, since files may be joined
        except (LookupError, UnicodeError) as error:
            raise HanVizError(_(_BAD_ENCODING, name=name, encoding=encoding)) from error


def delimited(lines: Iterator[str], name: str, separator: str, width: int) -> Iterator[list[str]]:
    """Between tabs, and in one column, a stray quotation mark is part of the text."""
    number, is_strict = 0, separator in ",;|"
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=is_strict, strict=True)
    while line := next(lines, ""):
        (lines, ahead, again), number = tee(lines, 3), number + 1
        try:
            cells = next(reader := parse(chain([line], ahead)))
            if not is_strict and (more := [*islice(again, reader.line_num - 1)]):
                tabs = [each.count("\t") for each in (line, *more)]
                fewer, most = sorted([tabs[0], tabs[-1]])
                if fewer and most >= width - 1 and sum(tabs) >= len(cells):
                    raise csv.Error("two stray marks only seem to enclose whole rows")
            lines = ahead
        except csv.Error as error:
            if is_strict:
                raise HanVizError(_(_STRAY, name=name, row=number)) from error
            cells = line.rstrip("\n").split(separator)
        yield cells


def json_rows(lines: Iterator[str], name: str, columns: list[str]) -> Iterator[list[str]]:
    """A key that is new is added to `columns`."""

    @cache
    def place(key: str) -> int:
        if fold(key) not in places:
            if len(columns) == MAX_COLUMNS:
                raise HanVizError(_(_MANY_KEYS, name=name, limit=MAX_COLUMNS))
            places[fold(key)] = len(columns)
            columns.append(key.strip())
        return places[fold(key)]

    places = {fold(column): index for index, column in enumerate(columns)}
    for item in _json_items(lines, name):
        row = dict(enumerate(item)) if isinstance(item, list) else item
        pairs = row.items() if isinstance(row, dict) else [("text", row)]
        cells = {place(str(key)): _as_cell(value) for key, value in pairs}
        yield [cells.get(index, "") for index in range(len(columns))] if cells else []


def _json_items(lines: Iterator[str], name: str) -> Iterator[Any]:
    lines = ("\n" if line.startswith(("```", "//")) else line for line in lines)  # fences, notes
    start, number, whole = [*islice(lines, HEAD_ROWS)], 0, io.StringIO()
    is_lines = _JSON_LINES.match("".join(islice(filter(str.strip, start), 2)))
    try:
        for line in chain(start, lines):
            if is_lines:
                number += 1
                yield _JSON.decode(line) if line.strip() else {}
            elif whole.tell() + whole.write(line) >= MAX_ROW_CHARACTERS:
                raise HanVizError(_(_LONG, name=name, limit=MAX_ROW_CHARACTERS))
        yield from [] if is_lines else _rows_in(_JSON.decode(whole.getvalue()))
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        number = number or getattr(error, "lineno", 1)
        raise HanVizError(_(_BAD_JSON, name=name, line=number)) from error


def _rows_in(value: Any) -> list[Any]:
    """From a list, from under a key, or from any orientation of `DataFrame.to_json`."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = [part for part in value.values() if isinstance(part, list | dict) and part]
    if not parts or any(fold(key) in TEXT_NAMES and isinstance(value[key], str) for key in value):
        return [value]
    if isinstance(rows := value.get("data"), list):
        names = value.get("columns")
        return [dict(zip(names, row, strict=False)) for row in rows] if names else rows
    columns: list[Any] = [p if isinstance(p, dict) else dict(enumerate(p)) for p in parts]
    are_rows = all(any(isinstance(row.get(name), str) for name in TEXT_NAMES) for row in columns)
    if {*map(type, value.values())} == {dict} and (are_rows or all(map(str.isdigit, value))):
        return parts
    is_even = len(parts) == len(value) and all(c.keys() == columns[0].keys() for c in columns)
    row_kinds = (dict, list) if len(parts) == 1 else dict
    if not is_even or any(isinstance(next(iter(c.values())), row_kinds) for c in columns):
        return max(map(_rows_in, parts), key=lambda rows: len(str(rows)))
    return [dict(zip(value, (c[key] for c in columns), strict=True)) for key in columns[0]]


def _as_cell(value: object) -> str:
    if value is None or isinstance(value, str | Decimal) or type(value) is int:
        return "" if value is None else str(value)
    return json.dumps(value, ensure_ascii=False, default=float)
