"""The rows of JSON and JSON Lines. json parses them, since pandas rounds long ids."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from typing import Any

from han_viz.data.layout import HEAD_ROWS, is_text_name
from han_viz.data.sources import TOO_LONG
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.labels import fold
from han_viz.limits import MAX_COLUMNS, MAX_ROW_CHARACTERS

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = re.compile(
    rf"""\s*+ (?: (?:```|//) .* \n \s*+ )?                     # a Markdown fence, or a note
    (?: [\[\s]* \{{ \s* {_STRING} \s* :                        # an object, perhaps in a list
      | \[ [\[\s]* (?:{_STRING}|null) \s* (?: , | \] \s* $ )   # a list of strings
      | \[ \s* \[ \s* [\d.]+ \s* , )                           # rows that start with a number
    """,
    re.VERBOSE | re.MULTILINE,
)
_JSON_LINES = re.compile(r"\s*(?:[^\s\[{]|[\[{].*[\]}]\s*\n\s*[^\s,}\]])")
# 1.50 stays 1.50, and the NaN that Python writes for a missing value is an empty cell.
_JSON = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda word: word.replace("NaN", ""))
_MOST_LEVELS = 4  # of objects whose keys become columns

_BAD_JSON = N_("{name}, line {line}, is not whole JSON. Mend that line, or save the file again.")
_MANY_KEYS = N_("{name} is over the limit of {limit:,} different keys. Keep those that you need.")


def is_json(head: Sequence[str]) -> bool:
    """Whether these first lines start as JSON does, or are mostly objects."""
    objects = sum(line.lstrip().startswith('{"') for line in head)
    return bool(_START.match("".join(head))) or 2 * objects >= len(head) > 0


def json_rows(lines: Iterator[str], name: str, columns: list[str]) -> Iterator[list[str]]:
    """Each item's cells. A key that is new is added to `columns`."""
    places = {fold(column): index for index, column in enumerate(columns)}

    @cache
    def place(key: str) -> int:
        if fold(key) not in places:
            if len(columns) == MAX_COLUMNS:
                raise HanVizError(_(_MANY_KEYS, name=name, limit=MAX_COLUMNS))
            places[fold(key)] = len(columns)
            columns.append(key.strip())
        return places[fold(key)]

    for item in _items(lines, name):
        if isinstance(item, list):
            item = dict(enumerate(item))
        elif not isinstance(item, dict):
            item = {"text": item}
        cells = {place(key): _as_cell(value) for key, value in _flattened(item)}
        yield [cells.get(index, "") for index in range(len(columns))] if cells else []


def _flattened(item: dict[Any, Any], path: Sequence[str] = ()) -> Iterator[tuple[str, object]]:
    """Each value of an object, and of those within it, by a name such as attributes.body."""
    for key, value in item.items():
        if isinstance(value, dict) and value and len(path) < _MOST_LEVELS:
            yield from _flattened(value, [*path, str(key)])
        else:
            yield ".".join([*path, str(key)]), value


def _items(lines: Iterator[str], name: str) -> Iterator[Any]:
    lines = ("\n" if line.startswith(("```", "//")) else line for line in lines)  # fences, notes
    head, number = [*islice(lines, HEAD_ROWS)], 0
    try:
        start = [*islice(filter(str.strip, head), 2)]
        is_one_line = len(start) == 1 and start[0][0] == "{" and ".jsonl" in name.lower()
        if is_one_line or _JSON_LINES.match("".join(start)):
            for line in chain(head, lines):
                number += 1
                yield _JSON.decode(line) if line.strip() else {}
        else:
            yield from _rows_in(_JSON.decode(_document(chain(head, lines), name)))
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        number = number or getattr(error, "lineno", 1)
        raise HanVizError(_(_BAD_JSON, name=name, line=number)) from error


def _document(lines: Iterator[str], name: str) -> str:
    whole = io.StringIO()
    for line in lines:
        whole.write(line)
        if whole.tell() >= MAX_ROW_CHARACTERS:
            raise HanVizError(_(TOO_LONG, name=name, limit=MAX_ROW_CHARACTERS))
    return whole.getvalue()


def _rows_in(value: Any) -> list[Any]:
    """The rows in a list, under a key, or in any orientation of `DataFrame.to_json`."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = [part for part in value.values() if isinstance(part, list | dict) and part]
    if not parts or _has_text(value):
        return [value]
    if isinstance(rows := value.get("data"), list):
        names = value.get("columns")
        return [dict(zip(names, row, strict=False)) for row in rows] if names else rows
    are_objects = all(isinstance(part, dict) for part in value.values())
    if are_objects and (all(map(_has_text, value.values())) or all(map(str.isdigit, value))):
        return parts  # rows by their ids
    columns: list[Any] = [p if isinstance(p, dict) else dict(enumerate(p)) for p in parts]
    are_even = len(parts) == len(value) and all(c.keys() == columns[0].keys() for c in columns)
    row_kinds = (dict, list) if len(parts) == 1 else dict
    holds_rows = any(isinstance(next(iter(column.values())), row_kinds) for column in columns)
    if are_even and not holds_rows:
        return [dict(zip(value, (c[key] for c in columns), strict=True)) for key in columns[0]]
    return max(map(_rows_in, parts), key=lambda rows: len(str(rows)))


def _has_text(item: dict[str, Any]) -> bool:
    """Whether an object is a row. An API's reply has a "message" too, beside its rows."""
    names = (fold(key) for key, value in item.items() if isinstance(value, str))
    return any(is_text_name(name) and name != "message" for name in names)


def _as_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str | Decimal) or type(value) is int:
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=float)
