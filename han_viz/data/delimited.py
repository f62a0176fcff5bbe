"""CSV, TSV and their kin, and a text on each line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from han_viz.data.grid import (
    SAMPLE_ROWS,
    TITLE_LINES,
    Grid,
    Record,
    header_merit,
    is_data,
    named,
)
from han_viz.data.lines import Lines
from han_viz.errors import HanVizError
from han_viz.labels import fold
from han_viz.limits import MAX_ROW_CHARACTERS

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # as the separator: no text has it
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_MARKDOWN_RULE = re.compile(r"[ :]*---[ :-]*")
_MOSTLY = 0.8


class _Layout(NamedTuple):
    top: int  # the lines above the first row
    separator: str
    first: list[str]
    below: list[list[str]]

    @property
    def is_regular(self) -> bool:
        same = sum(len(row) == len(self.first) for row in self.below)
        return len(self.first) > 1 and same >= _MOSTLY * len(self.below) > 0


def read_delimited(lines: Lines, asked: Sequence[str]) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    # Prose has commas too, so a file's name counts when its lines could be either.
    suffixes = {*PurePath(lines.name.lower()).suffixes}
    is_table, is_prose = bool(suffixes & {".csv", ".tsv"}), ".txt" in suffixes
    layouts = _layouts([*islice(lines, TITLE_LINES + SAMPLE_ROWS)])
    if not layouts:
        return Grid([], lambda: iter(()))

    def merit(layout: _Layout) -> int:
        is_plausible = layout.is_regular or not is_prose or layout.top == layouts[0].top
        return header_merit(layout.first, asked) * is_plausible

    def is_unnamed_table(layout: _Layout) -> bool:
        """Only a few lines may be passed over as a title, and many more must follow."""
        return layout.is_regular and 4 * (layout.top - layouts[0].top) <= len(layout.below) + 8

    best = max(layouts, key=lambda layout: (merit(layout), is_unnamed_table(layout)))
    is_named = merit(best) > 0
    may_be_prose = best.separator != "\t" and is_prose
    if len(best.first) == 1 or not (is_named or (is_unnamed_table(best) and not may_be_prose)):
        best = best._replace(separator=_ONE_COLUMN)
    if best.separator == _ONE_COLUMN:
        columns, skipped = (named(best.first), best.top + 1) if is_named else (["text"], 0)
        if not is_table:
            return Grid(columns, lambda: _plain(lines, skipped))
    elif is_named or not is_data(best.first, best.below):
        columns, skipped = named(best.first), best.top + 1
    else:
        columns, skipped = named([""] * len(best.first)), best.top
    is_a_guess = skipped and best.top > layouts[0].top and not is_named
    note = f"The table is taken to start on line {best.top + 1}." if is_a_guess else ""
    return Grid(columns, _Rows(lines, skipped, best.separator, columns), note)


def _layouts(start: list[str]) -> list[_Layout]:
    """Every way in which the first lines could be the top of a table."""
    found = []
    for top, line in enumerate(start[:TITLE_LINES]):
        for separator in _SEPARATORS if line.strip(f"{_SEPARATORS} \n") else "":
            with suppress(csv.Error):
                below = [row for row in _reader(start[top + 1 :], separator) if any(row)]
                first = next(_reader([line], separator))
                # A title that a spreadsheet padded with separators is no header.
                is_padded = len(first) > 1 and not any(cell.strip() for cell in first[1:])
                if not is_padded or header_merit(first, ()):
                    found.append(_Layout(top, separator, first, below))
    return found


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _plain(lines: Lines, skipped: int) -> Iterator[Record]:
    numbered = islice(enumerate(lines, 1), skipped, None)
    return ((number, [line.rstrip("\n")]) for number, line in numbered if line.strip())


class _Rows:
    def __init__(self, lines: Lines, skipped: int, separator: str, columns: list[str]) -> None:
        self.lines, self.skipped, self.separator, self.columns = lines, skipped, separator, columns
        # One row a line, as NSMC has it: a stray quotation mark is then part of the text.
        self.is_literal = separator == "\t" and all(
            cells[0].count("\t") == len(columns) - 1 for _, cells in _plain(lines, skipped)
        )

    def __call__(self) -> Iterator[Record]:
        width, header = len(self.columns), [*map(fold, self.columns)]
        for number, cells in self._literal() if self.is_literal else self._quoted():
            if any(cell.strip() for cell in cells[width:]):
                raise HanVizError(
                    f"{self.lines.name}, line {number}, has more cells than the header. "
                    f"Put quotation marks around a text that contains {self.separator!r}."
                )
            repeats_header = width > 1 and all(
                len(cell) < 200 and fold(cell) == name
                for cell, name in zip(cells, header, strict=False)
            )
            is_an_empty_text = width == 1 and cells == [""]  # written "", unlike an empty row
            is_a_rule = self.separator == "|" and _MARKDOWN_RULE.fullmatch("".join(cells))
            is_filled = any(cell.strip() for cell in cells)
            if is_an_empty_text or (is_filled and not repeats_header and not is_a_rule):
                yield number, (cells + [""] * width)[:width]

    def _literal(self) -> Iterator[Record]:
        for number, (line,) in _plain(self.lines, self.skipped):
            yield number, [*map(_unquote, line.split("\t"))]

    def _quoted(self) -> Iterator[Record]:
        reader = _reader(islice(self.lines, self.skipped, None), self.separator, strict=True)
        number = self.skipped + 1
        try:
            for cells in reader:
                yield number, cells
                number = self.skipped + reader.line_num + 1
        except csv.Error as error:
            raise HanVizError(
                f"{self.lines.name}, line {number}, has a stray quotation mark ({error}). "
                "Put quotation marks around the whole text, and double those inside it."
            ) from error


def _unquote(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
