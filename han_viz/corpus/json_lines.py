"""JSON Lines: an object on each line."""

import json
from collections.abc import Iterator

from han_viz.corpus.grid import Grid, Record
from han_viz.corpus.lines import Lines
from han_viz.errors import HanVizError
from han_viz.limits import MAX_COLUMNS
from han_viz.names import fold


def read_json_lines(lines: Lines) -> Grid:
    keys: dict[str, None] = {}
    for number, record in _objects(lines):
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
        for number, record in _objects(lines):
            cells = [""] * len(spellings)
            for key, value in record.items():
                cells[places[key]] = _as_cell(value)
            yield number, cells

    return Grid([*spellings.values()], records)


class _Number(float):
    """Keeps its spelling, so that 1.50 stays as typed."""

    def __init__(self, typed: str) -> None:
        self.typed = typed


def _objects(lines: Lines) -> Iterator[tuple[int, dict[str, object]]]:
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
