"""Text files as numbered records, with every cell as typed.

tests/test_corpus.py shows the ordinary files that pandas' own parsers misread.
"""

import codecs
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from itertools import chain, islice, takewhile, tee
from pathlib import Path
from typing import Any, BinaryIO, cast

from han_viz.data.layout import TEXT_NAMES, Record
from han_viz.errors import HanVizError
from han_viz.files import encoding_of, opened
from han_viz.i18n import _
from han_viz.labels import fold
from han_viz.limits import MAX_COLUMNS, MAX_ROW_CHARACTERS

Lines = Callable[[], Iterator[str]]
JSON_START = re.compile(r'\s*(?:\[\s*[\[{"\]]|\{\s*["}])')
_JSON_LINES = re.compile(r"\s*(?:[^\s\[{]|\{.*\}\s*\n\s*[^\s,}\]])")
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
_JSON = json.JSONDecoder(parse_float=Decimal)  # 1.50 stays 1.50


@contextmanager
def unpacked(data: Path | bytes, name: str) -> Iterator[BinaryIO]:
    with io.BytesIO(data) if isinstance(data, bytes) else opened(data) as stream:
        is_gzip, _start = stream.read(2) == b"\x1f\x8b", stream.seek(0)
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if is_gzip else stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise HanVizError(
                _("{name} is a damaged gzip file. Get it again.", name=name)
            ) from error


def guess_encoding(stream: BinaryIO) -> str:
    """The library needs its input in memory, so it gets the first lines that are not ASCII."""
    if (mark := stream.read(2)) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "utf-16"
    rest = takewhile(lambda line: len(line) < 2**22, iter(partial(stream.readline, 2**22), b""))
    lines = islice(chain([mark + next(rest, b"")], rest), 1_000_000)
    return encoding_of(b"".join(islice((line for line in lines if not line.isascii()), 100)))


def read_lines(data: Path | bytes, name: str, encoding: str) -> Iterator[str]:
    with unpacked(data, name) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding, "replace")
            while line := text.readline(MAX_ROW_CHARACTERS):
                yield _within_limit(line, name).removeprefix("\ufeff")  # files may be joined
        except (LookupError, UnicodeError) as error:
            raise HanVizError(
                _(
                    "{name} cannot be read as {encoding}. Try utf-8, cp949 or cp1252.",
                    name=name,
                    encoding=encoding,
                )
            ) from error


def _within_limit(text: str, name: str) -> str:
    if len(text) >= MAX_ROW_CHARACTERS:
        raise HanVizError(
            _(
                "{name} has a line or a JSON document of {limit:,} characters, which is the "
                "limit. Save it as CSV or JSON Lines, with one text in each row.",
                name=name,
                limit=MAX_ROW_CHARACTERS,
            )
        )
    return text


def delimited(lines: Lines, name: str, separator: str, width: int) -> Iterator[Record]:
    """Numbered as a spreadsheet would. Between tabs, a stray quotation mark is part of the text."""
    source, number, is_strict = lines(), 0, separator in ",;|"
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=is_strict, strict=True)
    while line := next(source, ""):
        (source, ahead), number = tee(source), number + 1
        try:
            cells = next(reader := parse(chain([line], ahead)))
            if reader.line_num > 1:
                source, ahead = tee(source)
                tabs = [each.count("\t") for each in (line, *islice(ahead, reader.line_num - 1))]
                ends = sorted([tabs[0], tabs[-1]])
                if not is_strict and ends[0] and ends[1] >= width - 1 and sum(tabs) >= len(cells):
                    raise csv.Error("two stray marks only seem to enclose whole rows")
                source = ahead
        except csv.Error as error:
            if is_strict:
                raise HanVizError(
                    _(
                        "{name}, row {row}, has a stray quotation mark. Put quotation marks "
                        "around the whole text, and double those inside it.",
                        name=name,
                        row=number,
                    )
                ) from error
            cells = line.rstrip("\n").split(separator)
        yield number, cells


def json_records(lines: Lines, name: str, columns: list[str]) -> Iterator[Record]:
    """A key that is new is added to `columns`."""
    places = {fold(column): index for index, column in enumerate(columns)}
    for number, item in _json_items(lines, name):
        row = dict(enumerate(item)) if isinstance(item, list) else item
        cells = dict[int, str]()
        for key, value in row.items() if isinstance(row, dict) else [("text", row)]:
            if (place := places.setdefault(fold(str(key)), len(columns))) == len(columns):
                columns.append(str(key).strip())
            if place >= MAX_COLUMNS:
                raise HanVizError(
                    _(
                        "{name} has over {limit:,} different keys, which is the limit. Keep only "
                        "those that you need.",
                        name=name,
                        limit=MAX_COLUMNS,
                    )
                )
            cells[place] = _as_cell(value)
        if cells:
            yield number, [cells.get(place, "") for place in range(len(columns))]


def _json_items(lines: Lines, name: str) -> Iterator[tuple[int, Any]]:
    number, whole = 0, io.StringIO()
    try:
        if _JSON_LINES.match("".join(islice(filter(str.strip, lines()), 2))):
            for number, line in enumerate(lines(), 1):
                yield number, _JSON.decode(line) if line.strip() else {}
            return
        for line in lines():
            if whole.write(line) and whole.tell() >= MAX_ROW_CHARACTERS:
                break
        yield from enumerate(_rows_in(_JSON.decode(_within_limit(whole.getvalue(), name))), 1)
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise HanVizError(
            _(
                "{name}, line {line}, is not whole JSON. Save it again, as one document or with "
                "one object on each line.",
                name=name,
                line=number or getattr(error, "lineno", 1),
            )
        ) from error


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
    kinds = {(type(part), len(part)) for part in parts}
    columns = [[*part.values()] if isinstance(part, dict) else part for part in parts]
    if (
        len(parts) < len(value)
        or len(kinds) > 1
        or any(isinstance(column[0], dict) for column in columns)
        or (len(parts) == 1 and isinstance(columns[0][0], list))
    ):
        return max(map(_rows_in, parts), key=lambda rows: len(str(rows)))
    if isinstance(parts[0], dict) and (all(map(str.isdigit, value)) or TEXT_NAMES & {*parts[0]}):
        return parts
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _as_cell(value: object) -> str:
    if value is None or isinstance(value, str | Decimal):
        return "" if value is None else str(value)
    return json.dumps(value, ensure_ascii=False, default=float)
