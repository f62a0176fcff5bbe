"""A file that a visitor has dropped, and their choices about how it is read.

The choices are kept here and not in widgets, so that no visit to another page loses one.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple
from uuid import uuid4

import streamlit as st

from han_viz.data.corpus import Corpus, Row
from han_viz.data.layout import SEPARATORS, TableLayout
from han_viz.data.sources import unpacked
from han_viz.data.table import Table
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.limits import MAX_PAGE_BYTES, MAX_PAGE_CHARACTERS, MAX_PAGE_LINES, MAX_PAGE_ROWS
from han_viz.text.language import Language, commonest_language
from han_viz.ui.lifetime import lifetime_note
from han_viz.ui.models import labels_of, model_names
from han_viz.ui.session import session
from han_viz.ui.widgets import literal, take_file

NO_LABELS = -1
"""In place of the label column."""

Question = Literal["sheet", "text", "label"]

_EXAMPLES = {N_("English example"): "reviews-en.csv", "한국어 예시": "reviews-ko.csv"}
_FOLDER = Path(__file__).parents[2] / "example_files"
_PLAIN_NAME = re.compile(r"\w[\w .-]{0,40}")  # which any shell passes on


class Content(NamedTuple):
    """The rows under one layout. There are none while there is a `question` or a `problem`."""

    corpus: Corpus
    rows: list[Row]
    labels: Counter[str]
    unlabelled: list[int]
    language: Language
    question: Question | None  # what the visitor must choose
    likely: list[int]  # the columns that could answer it
    problem: str


@dataclass
class Sheet:
    """A visitor's file. `content` is a new object after each change to how it is read."""

    name: str
    data: bytes
    content: Content = field(init=False)
    # All but the columns, which may share a name.
    wanted: TableLayout = field(default_factory=TableLayout)
    text: int | None = None  # the column that the visitor chose
    label: int | None = None
    key: str = field(default_factory=lambda: uuid4().hex)  # so that a new file gets new widgets

    def __post_init__(self) -> None:
        _check_size(self.data, self.name)
        self.content = self._read(Table(self.data, self.name, self.wanted))

    def flags(self) -> dict[str, str]:
        """The flags, each with its value, with which a command reads the file as the page does."""
        corpus = self.content.corpus
        layout, flags = corpus.table.layout, {}
        if self.wanted.encoding:
            flags["--encoding"] = self.wanted.encoding
        for name, separator in SEPARATORS.items():
            if separator == self.wanted.separator:
                flags["--separator"] = name
        if layout.sheet and len(corpus.table.sheets) > 1:
            flags["--sheet"] = layout.sheet
        if self.wanted.header_row is not None or layout.header_row not in (None, 1):
            flags["--header-row"] = str(layout.header_row or "none")
        for flag, place in ("--text-column", corpus.text), ("--label-column", corpus.label):
            if place is not None:
                name = corpus.table.columns[place]
                is_plain = _PLAIN_NAME.fullmatch(name) and corpus.table.places(name) == [place]
                flags[flag] = name if is_plain else f"column {place + 1}"
        return flags

    def set_layout(self, **parts: Any) -> None:
        """Another sheet or separator gets its own guess at the header."""
        if "sheet" in parts or "separator" in parts:
            parts = {"header_row": None} | parts
        self.wanted = self.wanted._replace(**parts)
        try:
            table = Table(self.data, self.name, self.wanted)
            if table.columns != self.content.corpus.table.columns:
                self.text = self.label = None
            self.content = self._read(table)
        except HanVizError as error:
            self.content = self.content._replace(rows=[], question=None, problem=str(error))

    def set_text(self, place: int) -> None:
        self.text = place
        self.content = self._read(self.content.corpus.table)

    def set_label(self, place: int) -> None:
        self.label = place
        self.content = self._read(self.content.corpus.table)

    def _read(self, table: Table) -> Content:
        problem = _problem(table)
        empty = Content(Corpus(table, 0, None), [], Counter(), [], "en", None, [], problem)
        if table.workbook and len(table.workbook.likely_sheets) > 1:
            return empty._replace(question="sheet", problem="")
        if problem:
            return empty
        texts = table.likely_texts() if self.text is None else [self.text]
        if len(texts) != 1:
            return empty._replace(question="text", likely=texts)
        known = [label for name in model_names() for label in labels_of(name)]
        labels = table.likely_labels(texts[0], known) if self.label is None else [self.label]
        label = labels[0] if len(labels) == 1 and labels != [NO_LABELS] else None
        corpus = Corpus(table, texts[0], label)
        try:
            table.check_holds_texts(corpus.text)
        except HanVizError as error:
            return empty._replace(corpus=corpus, problem=str(error))
        if len(labels) > 1:
            return empty._replace(corpus=corpus, question="label", likely=labels)
        rows = [*corpus.respelt()]
        return empty._replace(
            corpus=corpus,
            rows=rows,
            labels=Counter(row.label for row in rows if row.label),
            unlabelled=[row.line for row in rows if not row.label and label is not None],
            language=commonest_language(row.text for row in rows[:: len(rows) // 200 + 1]),
        )


def _problem(table: Table) -> str:
    """A fault that another layout may mend. A table that is too large is refused outright."""
    characters, records = 0, enumerate(() if table.count else table.records(), 1)
    try:
        for count, record in records:
            characters += sum(map(len, record.cells))
            if count > MAX_PAGE_ROWS or characters > MAX_PAGE_CHARACTERS:
                break
        else:
            return ""
    except HanVizError as error:
        return str(error)
    raise HanVizError(
        _(
            "{name} is too large for the page, which takes {rows:,} rows and {characters:,} "
            "characters. Use the commands han-viz predict and han-viz evaluate.",
            name=table.name,
            rows=MAX_PAGE_ROWS,
            characters=MAX_PAGE_CHARACTERS,
        )
    )


def _check_size(data: bytes, name: str) -> None:
    """Refuses a file that unpacks to too much. Blocks are far quicker to count in than lines."""
    size = feeds = returns = 0
    with unpacked(data, name) as stream:
        for block in iter(partial(stream.read, 2**20), b""):
            size += len(block)
            feeds += block.count(b"\n")
            returns += block.count(b"\r")
            if size > MAX_PAGE_BYTES or max(feeds, returns) > MAX_PAGE_LINES:
                raise HanVizError(
                    _(
                        "{name} is too large for the page, which takes {lines:,} lines and {size} "
                        "GB unpacked. Use the commands han-viz predict and han-viz evaluate.",
                        name=name,
                        lines=MAX_PAGE_LINES,
                        size=MAX_PAGE_BYTES // 10**9,
                    )
                )


@dataclass
class _OpenSheets:
    """The part of a session that holds the visitor's files."""

    by_zone: dict[str, Sheet] = field(default_factory=dict)

    def file_names(self) -> list[str]:
        return [sheet.name for sheet in self.by_zone.values()]


def open_sheets() -> dict[str, Sheet]:
    """The visitor's files, by the drop zone that took each: "dataset" or "train"."""
    return session().part(_OpenSheets).by_zone


def open_sheet(zone: str, name: str, data: bytes) -> None:
    """The zone's last file goes first, so that its results never stand under this one's error."""
    open_sheets().pop(zone, None)
    open_sheets()[zone] = Sheet(name, data)


def drop_sheet(label: str, zone: str) -> None:
    """A drop zone for a table."""
    take_file(label, zone, lambda file: open_sheet(zone, file.name, file.getvalue()))


def example_sheets() -> dict[str, Path]:
    """The example files, by their titles in the visitor's language."""
    return {_(title): _FOLDER / name for title, name in _EXAMPLES.items()}


def _close_file() -> None:
    open_sheets().pop("dataset", None)


def choose_file() -> Sheet | None:
    """The name of the Dataset page's file, or a drop zone and examples while none is open."""
    if sheet := open_sheets().get("dataset"):
        with st.container(horizontal=True, vertical_alignment="center", key="section-file"):
            st.header(literal(sheet.name), anchor=False, width="content")
            st.button(
                _("Close the file"),
                key="close-file",
                type="tertiary",
                on_click=_close_file,
            )
        return sheet
    dropped, examples = st.columns([3, 1], vertical_alignment="bottom")
    with dropped:
        label = _(
            "CSV, TSV, JSON, xlsx or a text on each line: up to {rows:,} rows", rows=MAX_PAGE_ROWS
        )
        drop_sheet(label, "dataset")
    with examples.container(horizontal=True, gap="xsmall"):
        for title, path in example_sheets().items():
            st.button(
                title,
                key=path.name,
                on_click=lambda path: open_sheet("dataset", path.name, path.read_bytes()),
                args=[path],
            )
    invitation = _(
        "Drop a file of texts, or try an example, to see what people praise and blame, where and "
        "when. With labels, you can also check a model."
    )
    st.info(f"{invitation} {lifetime_note()}")
    return None
