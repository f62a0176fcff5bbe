"""The visitor's file, and all that has been worked out from it."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from uuid import uuid4

import pandas as pd
import streamlit as st

from han_viz.data.lines import is_larger
from han_viz.data.table import Corpus, Row, Table
from han_viz.errors import HanVizError
from han_viz.limits import MAX_PAGE_BYTES, MAX_PAGE_CHARACTERS, MAX_PAGE_LINES, MAX_PAGE_ROWS
from han_viz.ui.widgets import literal, take_file

if TYPE_CHECKING:
    from han_viz.data.findings import Findings
    from han_viz.data.predictions import Predictions

_EXAMPLES = {"English example": "reviews-en.csv", "한국어 예시": "reviews-ko.csv"}
_FOLDER = Path(__file__).parents[2] / "example_files"


@dataclass
class Sheet:
    table: Table
    key: str = field(default_factory=lambda: uuid4().hex)  # so that a new file gets new widgets
    runs: "dict[tuple[str, int], Predictions]" = field(
        default_factory=dict
    )  # by model and text column
    findings: "tuple[object, Findings] | None" = None  # with the choices that they are for
    cell: tuple[int, int] | None = None
    word: tuple[int, str] | None = None
    _rows: tuple[tuple[int, int | None], list[Row]] | None = None

    @property
    def name(self) -> str:
        return self.table.name

    def frame(self) -> pd.DataFrame:
        """The texts and labels, under the visitor's layout. A missing label is empty."""
        rows = self._rows[1] if self._rows else []
        return pd.DataFrame([(row.text, row.label) for row in rows], columns=["text", "label"])

    def rows(self, text: int, label: int | None) -> list[Row]:
        if self._rows is None or self._rows[0] != (text, label):
            self._rows = (text, label), [*Corpus(self.table, text, label).respelt()]
        return self._rows[1]


def choose_file() -> Sheet | None:
    dropped, examples = st.columns([3, 1], vertical_alignment="bottom")
    with dropped:
        label = f"CSV, TSV, JSON, xlsx or a text on each line: up to {MAX_PAGE_ROWS:,} rows"
        take_file(label, "dataset", lambda file: _take(file, file.name))
    with examples.container(horizontal=True, gap="xsmall"):
        for title, name in _EXAMPLES.items():
            st.button(title, on_click=_take_example, args=[name])
    sheet: Sheet | None = st.session_state.get("sheet")
    if sheet is None:
        st.info(
            "Drop a file of texts, or try an example. With labels, you get scores and the "
            "errors; without, the predictions. Nobody else sees your file."
        )
        return None
    with st.container(horizontal=True, vertical_alignment="center", key="section-file"):
        rows = f"{sheet.table.count:,} row{'s' * (sheet.table.count > 1)}"
        st.header(f"{literal(sheet.table.name)} {rows}", anchor=False, width="content")
        st.button("Close", type="tertiary", on_click=st.session_state.pop, args=["sheet"])
    if sheet.table.note:
        st.text(sheet.table.note)
    return sheet


def _take(stream: BinaryIO, name: str) -> None:
    if is_larger(stream, name, MAX_PAGE_BYTES, MAX_PAGE_LINES):
        raise _too_large(
            name, f"{MAX_PAGE_LINES:,} lines and {MAX_PAGE_BYTES // 10**9} GB unpacked"
        )
    table = Table(stream, name, most=(MAX_PAGE_ROWS, MAX_PAGE_CHARACTERS))
    if table.count > MAX_PAGE_ROWS or table.characters > MAX_PAGE_CHARACTERS:
        raise _too_large(name, f"{MAX_PAGE_ROWS:,} rows and {MAX_PAGE_CHARACTERS:,} characters")
    table.keep_in_memory()
    st.session_state.sheet = Sheet(table)


def _too_large(name: str, limit: str) -> HanVizError:
    return HanVizError(
        f"{name} is too large for the page, which takes {limit}. The commands han-viz predict and "
        "han-viz evaluate take a file of any size."
    )


def _take_example(name: str) -> None:
    _take(io.BytesIO((_FOLDER / name).read_bytes()), name)
