"""How a file was read, the controls that overrule it, and the question where that is in doubt."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from han_viz.data.layout import ONE_COLUMN, SEPARATORS
from han_viz.data.remarks import first_cell, separator_title
from han_viz.data.table import Table
from han_viz.i18n import _
from han_viz.render.wording import shorten
from han_viz.text.cleaning import composed
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.sheet import NO_LABELS, Question, Sheet
from han_viz.ui.widgets import literal, refusal

_ENCODINGS = ("utf-8", "cp949", "cp1252", "utf-16", "utf-16-le", "cp1250", "cp1251", "mac-roman")
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _HEADER_ROWS, _MOST_BUTTONS = 6, 30, 100, 8
_FLAG = re.compile(r" ?\(--[a-z-]+(?: \w+)?\)")  # which a notice names for those at a terminal


def choose_layout(sheet: Sheet, *, needs_labels: bool = False) -> bool:
    """Shows how the file is read. Returns whether it has rows, with nothing left to ask."""
    content, table = sheet.content, sheet.content.corpus.table
    question = content.question
    if needs_labels and content.rows and content.corpus.label is None:
        question = "label"
    notices = [_FLAG.sub("", each) for each in table.encoding_notices() + table.sentences()]
    if content.problem:
        refusal(content.problem, "layout")
    else:
        notes("layout", [content.corpus.describe() + "."] if content.rows else [], notices)
    with st.container():
        if question:
            _ask(sheet, question)
    is_open = bool(content.problem or question or table.doubts or table.remarks.damaged)
    with st.expander(_("Change how the file is read"), is_open, key=f"reading-{sheet.key}"):
        with st.container(horizontal=True):
            _choose_parts(sheet)
            _choose_columns(sheet)
        _preview(table)
    return bool(content.rows) and question is None


def _ask(sheet: Sheet, question: Question) -> None:
    """A sentence, and a button for each likely answer."""
    content, table = sheet.content, sheet.content.corpus.table
    with st.container(border=True, key="layout-question"):
        if question == "sheet" and table.workbook:
            st.markdown(_("**Which sheet holds the texts?**"))
            names = {name: literal(composed(name)) for name in table.workbook.likely_sheets}
            _answers(names, lambda name: sheet.set_layout(sheet=name))
        elif question == "text":
            st.markdown(_("**Which column holds the texts?**"))
            if not content.likely:
                st.caption(
                    _(
                        "None reads as Korean or English text. If the cells look wrong, set the "
                        "encoding or the separator below."
                    )
                )
            places = sorted(content.likely) or range(len(table.columns))
            _answers(_with_samples(table, places), sheet.set_text)
        elif others := [i for i in range(len(table.columns)) if i != content.corpus.text]:
            st.markdown(_("**Which column holds the labels?**"))
            sample = table.sample()
            others.sort(key=lambda place: len({*sample[place].cells}))  # labels repeat
            _answers(_with_samples(table, content.likely or others), sheet.set_label)
        else:
            st.markdown(
                _(
                    "Training needs a label for each text, and this file has only one column. "
                    "Add a column of labels, or set the separator below."
                )
            )


def _with_samples(table: Table, places: Sequence[int]) -> dict[int, str]:
    """These columns' titles in Markdown: the name, and then the first cell."""
    sample, titles = table.sample(), {}
    for place in places:
        name = literal(composed(shorten(table.columns[place], 40)))
        titles[place] = f"**{name}** · {literal(composed(first_cell(sample[place])))}"
    return titles


def _answers(titles: dict[Any, str], choose: Callable[[Any], None]) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for number, (answer, title) in enumerate([*titles.items()][:_MOST_BUTTONS]):
            st.button(title, key=f"answer-{number}", on_click=choose, args=[answer])
    if len(titles) > _MOST_BUTTONS:
        st.caption(_("The others are in the menus below."))


def _choose_parts(sheet: Sheet) -> None:
    """The controls for the parts of the layout that the file's format has."""
    table, wanted = sheet.content.corpus.table, sheet.wanted
    if encoding := wanted.encoding or table.layout.encoding:
        st.selectbox(
            _("Encoding"),
            [*dict.fromkeys([*_ENCODINGS, encoding])],
            format_func=str.upper,
            width=140,
            **bound("file-encoding", encoding, lambda name: sheet.set_layout(encoding=name)),
        )
    if separator := wanted.separator or table.layout.separator:
        separators = {each: separator_title(each).capitalize() for each in SEPARATORS.values()}
        separators[ONE_COLUMN] = _("One column")
        st.selectbox(
            _("Separator"),
            [*separators],
            format_func=separators.__getitem__,
            width=150,
            **bound("file-separator", separator, lambda mark: sheet.set_layout(separator=mark)),
        )
    if table.sheets:
        name = None if sheet.content.question == "sheet" else wanted.sheet or table.layout.sheet
        st.selectbox(
            _("Sheet"),
            table.sheets,
            placeholder=_("Choose"),
            width=200,
            **bound("file-sheet", name, lambda new: sheet.set_layout(sheet=new)),
        )
    if (header := table.layout.header_row) is not None:
        rows = range(max(header, min(len(table.head), _HEADER_ROWS)) + 1)
        titles = {row: _("Row {row}", row=row) if row else _("No header") for row in rows}
        st.selectbox(
            _("Header"),
            rows,
            format_func=titles.__getitem__,
            width=140,
            **bound("file-header", header, lambda row: sheet.set_layout(header_row=row)),
        )


def _choose_columns(sheet: Sheet) -> None:
    corpus, question = sheet.content.corpus, sheet.content.question
    names = enumerate(corpus.table.columns)
    titles = {i: f"{i + 1}. {shorten(composed(name), 80)}" for i, name in names}
    text = None if question in ("sheet", "text") else corpus.text
    st.selectbox(
        _("Text column"),
        [*titles],
        format_func=titles.__getitem__,
        placeholder=_("Choose"),
        width=220,
        **bound("text-column", text, sheet.set_text),
    )
    labels = {NO_LABELS: _("No labels")} | titles
    label = NO_LABELS if corpus.label is None else corpus.label
    st.selectbox(
        _("Label column"),
        [*labels],
        format_func=labels.__getitem__,
        placeholder=_("Choose"),
        width=220,
        **bound("label-column", None if question else label, sheet.set_label),
    )


def _preview(table: Table) -> None:
    """The first rows as they are in the file, from just above the header."""
    header = table.layout.header_row or 0
    rows = [(n, cells) for n, cells in enumerate(table.head, 1) if cells and n > header - 3]
    rows = rows[: min(header, 3) + _PREVIEW_ROWS]
    cells = [
        [shorten(composed(cell[:400]), 100) for cell in row[:_PREVIEW_COLUMNS]] for _n, row in rows
    ]
    preview = pd.DataFrame(cells, pd.Index([n for n, _row in rows], name=_("Row")), dtype=str)
    titles = [
        str(i + 1) if table.first_row else f"{i + 1}. {composed(table.columns[i][:60])}"
        for i in range(preview.shape[1])
    ]
    st.dataframe(
        preview.set_axis(titles, axis=1), placeholder="", alt=_("The first rows of the file")
    )
