"""Labelled texts from CSV, TSV or JSON Lines, gzipped or not."""

import csv
import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from han_viz.errors import HanVizError
from han_viz.files import PathLike, decode, file_errors
from han_viz.names import fold

if TYPE_CHECKING:
    from _csv import Reader

_TEXT_NAMES = ("text", "document", "review", "sentence", "content", "본문", "리뷰", "텍스트")
_LABEL_NAMES = ("label", "sentiment", "class", "category", "라벨", "레이블", "분류")
_SEPARATORS = "\t,;|"
_TITLE_LINES = 20  # how far down the header may be
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')

_Record = tuple[int, dict[str, str]]  # a line number, and cells by folded column name


@dataclass(frozen=True)
class Row:
    line: int
    text: str
    label: str  # empty when the labels were not asked for
    cells: Mapping[str, str]  # by folded column name


def read_corpus(
    path: PathLike,
    text_column: str | None = None,
    label_column: str | None = None,
    *,
    labelled: bool = True,
) -> list[Row]:
    """The file's rows in order. Empty rows are skipped; a row with an empty text is kept."""
    name = Path(path).name
    wanted: dict[str, Sequence[str]] = {}
    wanted["--text-column"] = (text_column,) if text_column else _TEXT_NAMES
    if labelled:
        wanted["--label-column"] = (label_column,) if label_column else _LABEL_NAMES
    content = decode(_read_bytes(path), name)
    is_json = re.match(r"\s*(?:\[\s*)?\{", content)
    records = list(_json_lines(content, name) if is_json else _table(content, wanted, name))
    if not records:
        raise HanVizError(f"{name} has no rows. Give a CSV, TSV or JSON Lines file of texts.")
    columns = dict.fromkeys(column for _, cells in records for column in cells)
    text_key, *label_keys = (_choose(columns, names, flag, name) for flag, names in wanted.items())
    rows = [
        Row(line, cells.get(text_key, ""), cells.get(label_keys[0], "") if labelled else "", cells)
        for line, cells in records
    ]
    return _tidy_labels(rows, name) if labelled else rows


def _read_bytes(path: PathLike) -> bytes:
    with file_errors("read", path):
        data = Path(path).read_bytes()
    try:
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise HanVizError(f"{path} is a damaged gzip file ({error}). Get it again.") from error


def _json_lines(content: str, name: str) -> Iterator[_Record]:
    for line, source in enumerate(io.StringIO(content, newline=None), 1):
        if not source.strip():
            continue
        try:
            record = json.loads(source, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise HanVizError(
                f"{name}, line {line}, is not a JSON object. Put one whole object on each line."
            )
        yield line, {fold(key): _as_cell(value) for key, value in record.items()}


def _as_cell(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _table(content: str, wanted: Mapping[str, Sequence[str]], name: str) -> Iterator[_Record]:
    lines = io.StringIO(content, newline=None).readlines()
    if not content.strip():
        return
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    top, separator, header = _find_header(lines, wanted.values())
    for names in wanted.values():  # before the rows, whose faults would hide this one
        for column in {*map(fold, names)}:
            if header.count(column) > 1:
                raise HanVizError(f"{name} has two columns named '{column}'. Rename one.")
    for flag, names in wanted.items():
        _choose(header, names, flag, name)
    for line, cells in _split_rows(lines, top + 1, separator, len(header), name):
        if any(cell.strip() for cell in cells[len(header) :]):
            raise HanVizError(
                f"{name}, line {line}, has more cells than the header. "
                f"Put quotation marks around a text that contains {separator!r}."
            )
        if any(cell.strip() for cell in cells) and [*map(fold, cells)] != header:
            yield line, dict(zip(header, cells, strict=False))


def _find_header(lines: list[str], wanted: Iterable[Sequence[str]]) -> tuple[int, str, list[str]]:
    """The first line, and the separator, that give most of the wanted columns."""
    groups = [{*map(fold, names)} for names in wanted]
    candidates = [
        (top, separator, [*map(fold, next(_reader([line], separator), []))])
        for top, line in enumerate(lines[:_TITLE_LINES])
        for separator in _SEPARATORS
    ]

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, bool]:
        header = candidate[2]
        return sum(not names.isdisjoint(header) for names in groups), len(header) > 1

    return max(candidates, key=merit)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _split_rows(
    lines: list[str], first: int, separator: str, columns: int, name: str
) -> Iterator[tuple[int, list[str]]]:
    body = lines[first:]
    if separator == "\t" and all(row.count("\t") == columns - 1 for row in body if row.strip()):
        # One row a line, as NSMC has it: a stray quotation mark is part of the text.
        for line, row in enumerate(body, first + 1):
            yield line, [_unquote(cell) for cell in row.rstrip("\n").split("\t")]
        return
    reader = _reader(body, separator, strict=True)
    line = first + 1
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num + 1
    except csv.Error as error:
        raise HanVizError(
            f"{name}, line {line}, has a stray quotation mark ({error}). "
            "Put quotation marks around the whole text, and double those inside it."
        ) from error


def _unquote(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _choose(columns: Iterable[str], names: Sequence[str], flag: str, name: str) -> str:
    found = [column for column in map(fold, names) if column in columns]
    if len(found) == 1 or fold(names[0]) in found:
        return found[0]
    cause = f"both {' and '.join(found)} columns" if found else f"no '{names[0]}' column"
    listed = ", ".join(column[:40] for column in columns)
    raise HanVizError(f"{name} has {cause}. Its header gives: {listed}. Choose one with {flag}.")


def _tidy_labels(rows: list[Row], name: str) -> list[Row]:
    """Give each label its commonest spelling."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(row.label.strip() for row in rows).most_common():
        spellings.setdefault(fold(label), label)
    for row in rows:
        if not row.label.strip():
            raise HanVizError(f"{name}, line {row.line}, has no label. Add one, or delete the row.")
    return [replace(row, label=spellings[fold(row.label)]) for row in rows]
