"""The visitor's file, their choices about it, and all that has been worked out from it.

The choices are kept here and not in widgets, so that no filter or visit to another page loses one.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import pandas as pd
import streamlit as st

from han_viz.data.findings import Filter, Findings
from han_viz.data.layout import Layout
from han_viz.data.predictions import Predictions
from han_viz.data.sources import unpacked
from han_viz.data.table import Corpus, Row, Table
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.limits import MAX_PAGE_BYTES, MAX_PAGE_CHARACTERS, MAX_PAGE_LINES, MAX_PAGE_ROWS
from han_viz.results.report import WordKind
from han_viz.text.language import Language, commonest_language
from han_viz.ui.models import labels_of, model_names
from han_viz.ui.widgets import literal, take_file

_EXAMPLES = {N_("English example"): "reviews-en.csv", "한국어 예시": "reviews-ko.csv"}
_FOLDER = Path(__file__).parents[2] / "example_files"


class Content(NamedTuple):
    """The rows under one layout, or why there are none."""

    corpus: Corpus
    rows: list[Row]
    labels: Counter[str]
    unlabelled: list[int]
    language: Language
    doubts: tuple[list[int], list[int]]  # the likeliest columns of the text, and of the label
    problem: str


@dataclass
class Sheet:
    name: str
    data: bytes
    content: Content = field(init=False)
    wanted: Layout = field(default_factory=Layout)  # its encoding, sheet and header row
    key: str = field(default_factory=lambda: uuid4().hex)  # so that a new file gets new widgets
    first: str | None = None  # None leaves the model to suit the file
    second: str | None = None
    corrections: dict[str, list[str | None]] = field(default_factory=dict)  # the latest first
    runs: dict[str, Predictions] = field(default_factory=dict)  # by the model's name
    findings: tuple[object, Findings] | None = None  # with the choices that they are for
    words: WordKind = "attention"
    compares_pictures: bool = False
    filter: Filter = field(default_factory=Filter)
    page: int = 1
    ticked: set[int] = field(default_factory=set)
    chosen: int | None = None
    is_signed: bool = False
    scrolls: bool = False  # to the list, on the next run

    def __post_init__(self) -> None:
        _check_size(self.data, self.name)
        self.content = _content(Table(self.data, self.name, self.wanted))

    def frame(self) -> pd.DataFrame:
        """The texts and labels, under the visitor's layout. A missing label is empty."""
        rows = [(row.text, row.label) for row in self.content.rows]
        return pd.DataFrame(rows, columns=["text", "label"])

    def set_layout(self, **parts: Any) -> None:
        """Another sheet gets its own guess at the header."""
        self.wanted = self.wanted._replace(
            **({"header_row": None} if "sheet" in parts else {}) | parts
        )
        try:
            content = _content(Table(self.data, self.name, self.wanted))
        except HanVizError as error:
            self.content = self.content._replace(rows=[], problem=str(error))
            return
        if "sheet" in parts:
            self.ticked, self.chosen = set(), None
        before, table = self.content.corpus, content.corpus.table
        if table.columns == before.table.columns and before != replace(
            content.corpus, table=before.table
        ):
            content = _content(table, (before.text, before.label))
        self._take(content)

    def set_columns(self, text: int, label: int | None) -> None:
        self._take(_content(self.content.corpus.table, (text, label)))

    def _take(self, content: Content) -> None:
        before, self.content, self.findings = self.content, content, None
        if [row.text for row in before.rows] != [row.text for row in content.rows]:
            self.runs = {}
        if [row.line for row in before.rows] != [row.line for row in content.rows]:
            self.ticked, self.chosen = set(), None
        if before.labels.keys() != content.labels.keys():
            self.corrections = {}

    def narrow(self, **parts: Any) -> None:
        self.filter, self.page = replace(self.filter, **parts), 1


def _content(table: Table, columns: tuple[int, int | None] | None = None) -> Content:
    problem = _problem(table)
    known = [label for name in model_names() for label in labels_of(name)]
    texts = table.likely_texts()
    text = columns[0] if columns else next(iter(texts), 0)
    labels = table.likely_labels(text, known)
    corpus = Corpus(table, text, columns[1] if columns else next(iter(labels), None))
    rows = [] if problem else [*corpus.respelt()]
    return Content(
        corpus,
        rows,
        Counter(row.label for row in rows if row.label),
        [row.line for row in rows if not row.label and corpus.label is not None],
        commonest_language(row.text for row in rows[:: len(rows) // 200 + 1]) if rows else "en",
        ([], []) if columns else (texts, labels),
        problem,
    )


def _problem(table: Table) -> str:
    """One that another layout may solve. A table that is too large is refused outright."""
    characters, records = 0, enumerate(() if table.count else table.records(), 1)
    try:
        for count, (_line, cells) in records:
            if (
                count > MAX_PAGE_ROWS
                or (characters := characters + sum(map(len, cells))) > MAX_PAGE_CHARACTERS
            ):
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
    """When unpacked. It reads in blocks, which is far quicker than any pass over the lines."""
    size = feeds = returns = 0
    with unpacked(data, name) as stream:
        for block in iter(partial(stream.read, 2**20), b""):
            size, feeds, returns = (
                size + len(block),
                feeds + block.count(b"\n"),
                returns + block.count(b"\r"),
            )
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


def choose_file() -> Sheet | None:
    dropped, examples = st.columns([3, 1], vertical_alignment="bottom")
    with dropped:
        label = _(
            "CSV, TSV, JSON, xlsx or a text on each line: up to {rows:,} rows", rows=MAX_PAGE_ROWS
        )
        take_file(label, "dataset", lambda file: _take(file.name, file.getvalue()))
    with examples.container(horizontal=True, gap="xsmall"):
        for title, name in _EXAMPLES.items():
            st.button(
                _(title),
                key=name,
                on_click=lambda name: _take(name, (_FOLDER / name).read_bytes()),
                args=[name],
            )
    sheet: Sheet | None = st.session_state.get("sheet")
    if sheet is None:
        st.info(
            _(
                "Drop a file of texts, or try an example. With labels, you get scores and the "
                "errors; without, the predictions. Nobody else sees your file."
            )
        )
        return None
    with st.container(horizontal=True, vertical_alignment="center", key="section-file"):
        st.header(literal(sheet.name), anchor=False, width="content")
        st.button(
            _("Close the file"),
            key="close-file",
            type="tertiary",
            on_click=st.session_state.pop,
            args=["sheet"],
        )
    return sheet


def _take(name: str, data: bytes) -> None:
    st.session_state.sheet = Sheet(name, data)
