"""A table's texts and labels: the way in for predict, evaluate, subjects and train."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from han_viz.data.layout import SEPARATORS, TableLayout
from han_viz.data.remarks import layout_line
from han_viz.data.table import Table, TableData
from han_viz.errors import HanVizError
from han_viz.files import (
    PathLike,
    file_errors,
    opened,
)
from han_viz.labels import fold, tidy
from han_viz.progress import Progress

if TYPE_CHECKING:
    from han_viz.model import Model


class Row(NamedTuple):
    """One text of a table, with its label and the other cells of its row."""

    line: int  # the row that a spreadsheet shows; in JSON, the line or the item's place
    text: str
    label: str  # as typed, without stray spaces; empty if it has none
    cells: Sequence[str]


@dataclass(frozen=True)
class Corpus:
    """A table's rows, with its text and label columns chosen."""

    table: Table
    text: int
    label: int | None

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Row]:
        tidied = lru_cache(tidy)
        for line, cells, is_long in self.table.records():
            if is_long and self.text < len(cells) - 1:
                yield Row(line, "", "", cells)
            else:
                label = "" if self.label is None else tidied(cells[self.label])
                yield Row(line, cells[self.text], label, cells)

    def respelt(self) -> Iterator[Row]:
        """The rows, each label in its commonest spelling."""
        rows = [*iter(self)]  # without iter, a pass would be spent on their number
        commonest = {"": ""}
        counts = Counter(row.label for row in rows).most_common()
        spelt = {label: commonest.setdefault(fold(label), label) for label, _count in counts}
        return (r if spelt[r.label] == r.label else r._replace(label=spelt[r.label]) for r in rows)

    def notices(self) -> list[str]:
        """All that should be said of how the file was read, once its rows have passed."""
        table = self.table
        return table.encoding_notices() + [f"{table.name}: {each}" for each in table.sentences()]

    def describe(self) -> str:
        """The layout, in one line."""
        table = self.table
        label = None if self.label is None else table.columns[self.label]
        found = table.layout._replace(text_column=table.columns[self.text], label_column=label)
        return layout_line(found, table.count)


@contextmanager
def open_corpus(
    data: PathLike | pd.DataFrame,
    text_column: str | None,
    label_column: str | None,
    progress: Progress,
    *,
    labelled: bool = True,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    separator: str | None = None,
    known_labels: Sequence[str] = (),
    model: "Model | None" = None,
    checked: bool = True,
) -> Iterator[Corpus]:
    """The corpus in a file or DataFrame. What is None is guessed, and a doubt is refused.

    The layout is said through `progress`; the caller shows the corpus's notices. `checked` reads
    all of it at the start. The words and language of `model` help to find the text column.
    """
    wanted = TableLayout(
        encoding=encoding,
        sheet=sheet,
        header_row=_header_row(header_row),
        text_column=None if text_column is None else str(text_column),  # a frame's may be a number
        label_column=None if label_column is None else str(label_column),
        separator=_separator(separator),
    )
    with ExitStack() as stack:
        table = Table(*_rereadable(data, stack), wanted)
        try:
            if table.workbook and len(likely := table.workbook.likely_sheets) > 1:
                raise HanVizError(
                    f"{table.name} could have its texts on the sheets {' or '.join(likely)}. "
                    "Choose one with --sheet."
                )
            # In JSON, a key may first come far down.
            may_come_late = not table.first_row and table.place(label_column or "label") is None
            is_empty = not any(column.cells for column in table.sample())
            if checked or is_empty or (labelled and may_come_late):
                len(table)
            text = _text_column(table, model)
            label = _label_column(table, text, known_labels) if labelled else None
            corpus = Corpus(table, text, label)
            progress.say(f"{table.name}: {corpus.describe()}.")
            yield corpus
        except HanVizError as error:  # a wrong encoding may be why a column or a label is unknown
            error.args = (" ".join([str(error), *table.encoding_notices()]),)
            raise


def _header_row(given: int | str | None) -> int | None:
    row = 0 if given == "none" else given
    if not isinstance(row, int | None) or (row or 0) < 0:
        raise HanVizError(f'The header row is {given!r}. Give its number from 1, or "none".')
    return row


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    separator = "\t" if given == "\\t" else SEPARATORS.get(str(given).lower(), str(given))
    if len(separator) != 1 or separator in '"\r\n':
        raise HanVizError(
            f"The separator is {given!r}. Give one character, or one of: {', '.join(SEPARATORS)}."
        )
    return separator


def _rereadable(data: PathLike | pd.DataFrame, stack: ExitStack) -> tuple[TableData, str]:
    """The data and its name. A pipe is copied to a file, which lasts as long as `stack`."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return pd.DataFrame(data), "The DataFrame"
    if not isinstance(data, str | os.PathLike):
        raise HanVizError(f"The data is a {type(data).__name__}. Give a path or a DataFrame.")
    path = Path(data)
    with opened(path) as stream:
        if stream.seekable():
            return path, path.name
        with file_errors("write", "a temporary copy of the input"):
            copy = Path(stack.enter_context(TemporaryDirectory()), "pipe")
            with copy.open("wb") as kept:
                shutil.copyfileobj(stream, kept)
    return copy, path.name


def _text_column(table: Table, model: "Model | None") -> int:
    asked = table.wanted.text_column
    found = table.likely_texts(model) if asked is None else table.places(asked)
    if not found and asked is None:
        every = range(len(table.columns))
        for place in every:
            table.check_holds_texts(place)
        remedy = "Choose one with --text-column"
        if table.layout.encoding:
            remedy += ", or set --encoding or --separator if the cells look wrong"
        raise HanVizError(
            f"{table.name} has no column that reads as Korean or English text. "
            f"Its columns are: {table.choices(every)}. {remedy}."
        )
    place = _only(table, "text", asked, found)
    table.check_holds_texts(place)
    return place


def _label_column(table: Table, text: int, known: Sequence[str]) -> int:
    asked = table.wanted.label_column
    if asked is not None:
        return _only(table, "label", asked, table.places(asked))
    found = table.likely_labels(text, known)
    if not found and not known:  # with no model to say what labels look like, few values will do
        found = table.likely_labels(text, named=False)
    return _only(table, "label", None, found)


def _only(table: Table, role: str, asked: str | None, found: Sequence[int]) -> int:
    """The one column that was found for the text or the label. None, or several, are refused."""
    if len(found) == 1:
        return found[0]
    if not found:
        raise HanVizError(
            f"{table.name} has no '{asked or role}' column. Its columns are: "
            f"{', '.join(name[:40] for name in table.columns)}. Choose one with --{role}-column."
        )
    flag = f"--{role}-column"
    if len(table.places(table.columns[found[0]])) > 1:
        flag += f' "column {found[0] + 1}", by its place'
    raise HanVizError(
        f"{table.name} could have its {role}s in more than one column: {table.choices(found)}. "
        f"Choose one with {flag}."
    )
