"""JSON objects as rows: one on each line, or all in one array."""

import io
import json
from collections.abc import Iterator
from functools import partial

from han_viz.data.grid import Grid, Record
from han_viz.data.lines import Lines
from han_viz.errors import HanVizError
from han_viz.labels import fold
from han_viz.limits import MAX_COLUMNS, MAX_ROW_CHARACTERS

_Object = tuple[int, dict[str, object]]


def read_json(lines: Lines, *, is_array: bool) -> Grid:
    objects = _items(lines).__iter__ if is_array else partial(_objects, lines)
    keys: dict[str, None] = {}
    for number, record in objects():
        keys.update(dict.fromkeys(record))
        if len(keys) > MAX_COLUMNS:
            raise HanVizError(
                f"{lines.name} has over {MAX_COLUMNS:,} different keys by line {number}, which is "
                "the limit. Keep only those that you need."
            )
    spellings: dict[str, str] = {}
    for key in keys:
        spellings.setdefault(fold(key), key.strip())
    places = {key: list(spellings).index(fold(key)) for key in keys}

    def records() -> Iterator[Record]:
        for number, record in objects():
            cells = [""] * len(spellings)
            for key, value in record.items():
                cells[places[key]] = _as_cell(value)
            yield number, cells

    return Grid([*spellings.values()], records)


class _Number(float):
    """Keeps its spelling, so that 1.50 stays as typed."""

    def __init__(self, typed: str) -> None:
        self.typed = typed


def _items(lines: Lines) -> list[_Object]:
    """An array may be all on one line, so an item's place stands for its line."""
    source = io.StringIO()
    for line in lines:
        source.write(line)
        if source.tell() >= MAX_ROW_CHARACTERS:
            raise HanVizError(
                f"{lines.name} is a JSON array of {MAX_ROW_CHARACTERS:,} characters or more, which "
                "is the limit. Save it as JSON Lines, with one object on each line."
            )
    try:
        items = json.loads(source.getvalue(), parse_float=_Number)
    except (ValueError, RecursionError) as error:
        raise HanVizError(f"{lines.name} is not whole JSON ({error}). Save it again.") from error
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            raise HanVizError(
                f"{lines.name}, item {number}, is not a JSON object. Make each row one, as in "
                '{"text": "…", "label": "…"}.'
            )
    return [(number, item) for number, item in enumerate(items, 1) if item]


def _objects(lines: Lines) -> Iterator[_Object]:
    decoder = json.JSONDecoder(parse_float=_Number)
    for number, source in enumerate(lines, 1):
        if not source.strip():
            continue
        try:
            record = decoder.decode(source)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise HanVizError(
                f"{lines.name}, line {number}, is not a JSON object. Put one whole object on each "
                "line, and nothing else in the file."
            )
        if record:
            yield number, record


def _as_cell(value: object) -> str:
    if isinstance(value, _Number):
        return value.typed
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
