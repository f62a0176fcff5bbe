"""The one reader of data files: for the page, predict, evaluate and train."""

import io
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from math import inf
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import pandas as pd

from han_viz.data.columns import Suggestion, suggest_label, suggest_text
from han_viz.data.delimited import read_delimited
from han_viz.data.grid import SAMPLE_ROWS, TITLE_LINES, Grid
from han_viz.data.json_rows import read_json
from han_viz.data.lines import Lines
from han_viz.data.workbook import read_workbook
from han_viz.errors import HanVizError
from han_viz.files import PathLike, opened
from han_viz.labels import fold, tidy
from han_viz.progress import Progress

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*(?:"[^"]*"\s*:|\}|$)')
_ARRAY_START = re.compile(r'\s*\[\s*\{\s*["}]')


class Row(NamedTuple):
    line: int
    text: str
    label: str  # as typed, without stray spaces; empty if it has none
    cells: Sequence[str]


class Table:
    """A file that has been gone through once, so that any fault in it has already shown."""

    def __init__(
        self,
        stream: BinaryIO,
        name: str,
        asked: Sequence[str] = (),
        most: tuple[float, float] = (inf, inf),
    ) -> None:
        """`asked` are the user's columns. Counting stops past the `most` rows or characters."""
        grid = _grid(stream, name, asked)
        self.name, self.columns, self.note = name, grid.columns, grid.note
        self.records = grid.records
        self.count, self.characters = 0, 0
        self.sample: list[list[str]] = []  # from all over, since files are often sorted by label
        chooser = random.Random(0)
        for _, cells in grid.records():
            if self.count > most[0] or self.characters > most[1]:
                break
            self.count += 1
            self.characters += sum(map(len, cells))
            if len(self.sample) < SAMPLE_ROWS:
                self.sample.append(cells)
            elif (place := chooser.randrange(self.count)) < SAMPLE_ROWS:
                self.sample[place] = cells
        if not self.count:
            raise HanVizError(
                f"{name} has no rows. Give CSV, TSV, JSON, xlsx, or a text on each line."
            )

    def keep_in_memory(self) -> None:
        """After this, the file is not needed."""
        self.records = [*self.records()].__iter__

    def place(self, column: str) -> int | None:
        return next((i for i, name in enumerate(self.columns) if fold(name) == fold(column)), None)

    def suggest_text(self) -> Suggestion:
        return suggest_text(self.columns, self.sample)

    def suggest_label(self, text: int) -> Suggestion:
        return suggest_label(self.columns, self.sample, text)


@dataclass(frozen=True)
class Corpus:
    """A table's rows, with its text and label columns chosen. One pass at a time."""

    table: Table
    text: int
    label: int | None

    def __len__(self) -> int:
        return self.table.count

    def __iter__(self) -> Iterator[Row]:
        for line, cells in self.table.records():
            label = "" if self.label is None else tidy(cells[self.label])
            yield Row(line, cells[self.text], label, cells)

    def respelt(self) -> Iterator[Row]:
        """The rows, each label in its commonest spelling."""
        counts, commonest = Counter(row.label for row in self), dict[str, str]()
        for label, _ in counts.most_common():
            commonest.setdefault(fold(label), label)
        spellings = {label: commonest[fold(label)] for label in counts if label}
        return (row._replace(label=spellings.get(row.label, "")) for row in self)


@contextmanager
def open_corpus(
    data: "PathLike | pd.DataFrame",
    text_column: str | None,
    label_column: str | None,
    progress: Progress,
    *,
    labelled: bool = True,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
) -> Iterator[Corpus]:
    """Columns that are not named are found. A choice that is not by name is said."""
    with ExitStack() as stack:
        if isinstance(data, pd.DataFrame):
            name, stream = (
                "The DataFrame",
                cast(BinaryIO, io.BytesIO(data.to_csv(index=False).encode())),
            )
        else:
            name, stream = Path(data).name, stack.enter_context(opened(data))
        if not stream.seekable():  # a pipe, and the file is gone through more than once
            shutil.copyfileobj(stream, copy := stack.enter_context(tempfile.TemporaryFile()))
            stream = cast(BinaryIO, copy)
        table = Table(stream, name, [*filter(None, (text_column, label_column))])
        if table.note:
            progress.say(f"{table.name}: {table.note}")
        text = _choose(table, "text", text_column, table.suggest_text(), progress)
        label = None
        if labelled:
            label = _choose(table, "label", label_column, table.suggest_label(text), progress)
        yield Corpus(table, text, label)


def _grid(stream: BinaryIO, name: str, asked: Sequence[str]) -> Grid:
    stream.seek(0)
    start = stream.read(4)
    if start == b"PK\x03\x04":
        return read_workbook(stream, name, asked)
    if start == b"\xd0\xcf\x11\xe0":
        raise HanVizError(f"{name} is an old or locked Excel file. Save it as plain xlsx or CSV.")
    lines = Lines(stream, name)
    top = [line for line in islice(lines, TITLE_LINES) if line.strip()]
    objects = [bool(_JSON_START.match(line)) for line in top]
    is_array = bool(_ARRAY_START.match("".join(top)))
    if is_array or objects[:1] == [True] or 2 * sum(objects) >= len(top) > 0:
        return read_json(lines, is_array=is_array)
    return read_delimited(lines, asked)


def _choose(
    table: Table, role: str, asked: str | None, suggested: Suggestion, progress: Progress
) -> int:
    found = suggested.columns
    if asked:
        found = [i for i, column in enumerate(table.columns) if fold(column) == fold(asked)]
    names = [table.columns[index] for index in found]
    if len(found) == 1:
        if not asked and not suggested.by_name:
            progress.say(
                f"{table.name}: taking '{names[0]}' as the {role}. --{role}-column sets it."
            )
        return found[0]
    if len({*map(fold, names)}) == 1:
        raise HanVizError(f"{table.name} has two columns named '{names[0]}'. Rename one.")
    cause = f"both {' and '.join(names)} as its {role}" if found else f"no '{asked or role}' column"
    listed = ", ".join(column[:40] for column in table.columns)
    raise HanVizError(
        f"{table.name} {'could have' if found else 'has'} {cause}. Its columns are: {listed}. "
        f"Choose one with --{role}-column."
    )
