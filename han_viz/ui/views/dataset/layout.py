"""How the file was read, and the controls that overrule it, beside its first rows."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from han_viz.i18n import _
from han_viz.render.wording import shorten
from han_viz.text.cleaning import composed
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.widgets import refusal

_ENCODINGS = ("utf-8", "cp949", "cp1252", "utf-16", "utf-16-le", "cp1250", "cp1251", "mac-roman")
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _HEADER_ROWS = 6, 30, 100
_NONE = -1


def choose_layout(sheet: Sheet) -> None:
    content, table = sheet.content, sheet.content.corpus.table
    doubts, remarks = _doubts(sheet), table.remarks.sentences()
    notes("layout", [content.corpus.describe() + "."], [] if content.problem else doubts + remarks)
    with st.container():
        if content.problem:
            refusal(content.problem, "layout")
    is_open = bool(content.problem or doubts or table.remarks.damaged)
    with st.expander(_("Change how the file is read"), is_open, key=f"reading-{sheet.key}"):
        with st.container(horizontal=True):
            _parts(sheet)
            _columns(sheet)
        header = table.layout.header_row or 0
        head = [(n, cells) for n, cells in enumerate(table.head, 1) if cells and header - 3 < n][
            : min(header, 3) + _PREVIEW_ROWS
        ]
        cells = [
            [shorten(composed(cell[:400]), 100) for cell in row[:_PREVIEW_COLUMNS]]
            for _n, row in head
        ]
        preview = pd.DataFrame(cells, pd.Index([n for n, _row in head], name=_("Row")), dtype=str)
        titles = [
            str(i + 1) if table.first_row else f"{i + 1}. {composed(table.columns[i][:60])}"
            for i in range(preview.shape[1])
        ]
        st.dataframe(
            preview.set_axis(titles, axis=1), placeholder="", alt=_("The first rows of the file")
        )


def _doubts(sheet: Sheet) -> list[str]:
    table, (texts, labels), found = sheet.content.corpus.table, sheet.content.doubts, []

    def listed(names: Sequence[str]) -> str:
        return ", ".join(f"'{shorten(name, 40)}'" for name in names[:4])

    if len(table.likely_sheets) > 1:
        found.append(
            _(
                "Any of the sheets {names} could hold the texts. Check the choice below.",
                names=listed(table.likely_sheets),
            )
        )
    if len(texts) > 1:
        found.append(
            _(
                "Any of the columns {names} could be the text. Check the choice below.",
                names=listed([table.columns[i] for i in texts]),
            )
        )
    if len(labels) > 1:
        found.append(
            _(
                "Any of the columns {names} could be the label. Check the choice below.",
                names=listed([table.columns[i] for i in labels]),
            )
        )
    return found


def _parts(sheet: Sheet) -> None:
    table, wanted = sheet.content.corpus.table, sheet.wanted
    if encoding := wanted.encoding or table.layout.encoding:
        st.selectbox(
            _("Encoding"),
            [*dict.fromkeys([*_ENCODINGS, encoding])],
            format_func=str.upper,
            width=150,
            **bound("file-encoding", encoding, lambda name: sheet.set_layout(encoding=name)),
        )
    if table.sheets:
        st.selectbox(
            _("Sheet"),
            table.sheets,
            width=200,
            **bound(
                "file-sheet",
                wanted.sheet or table.layout.sheet,
                lambda name: sheet.set_layout(sheet=name),
            ),
        )
    if (header := table.layout.header_row) is not None:
        rows = range(max(header, min(len(table.head), _HEADER_ROWS)) + 1)
        titles = {row: _("Row {row}", row=row) if row else _("No header") for row in rows}
        st.selectbox(
            _("Header"),
            rows,
            format_func=titles.__getitem__,
            width=150,
            **bound("file-header", header, lambda row: sheet.set_layout(header_row=row)),
        )


def _columns(sheet: Sheet) -> None:
    corpus = sheet.content.corpus
    names, label = corpus.table.columns, _NONE if corpus.label is None else corpus.label
    titles = {i: f"{i + 1}. {shorten(composed(name), 80)}" for i, name in enumerate(names)}
    st.selectbox(
        _("Text column"),
        [*titles],
        format_func=titles.__getitem__,
        width=240,
        **bound("text-column", corpus.text, lambda text: sheet.set_columns(text, corpus.label)),
    )
    labels = {_NONE: _("No labels")} | titles
    st.selectbox(
        _("Label column"),
        [*labels],
        format_func=labels.__getitem__,
        width=240,
        **bound(
            "label-column",
            label,
            lambda new: sheet.set_columns(corpus.text, None if new == _NONE else new),
        ),
    )
