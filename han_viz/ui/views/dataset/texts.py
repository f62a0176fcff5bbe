"""The table of texts, the heatmap of the chosen one, and the downloads."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

import pandas as pd
import streamlit as st

from han_viz.data.findings import CONFIDENT, Filter, Findings, Kind
from han_viz.data.predictions import UNREAD
from han_viz.errors import HanVizError
from han_viz.limits import MAX_REPORT_ROWS
from han_viz.render.heatmap import heatmap
from han_viz.render.scores import Entry, report_page
from han_viz.render.shading import shade
from han_viz.render.sheets import ENCODING, csv_lines, prediction_rows
from han_viz.render.summaries import verdict
from han_viz.render.wording import shorten
from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import composed
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.widgets import choose_page, download, literal, picture, refusal

_KINDS: dict[Kind, str] = {
    "all": "All",
    "errors": "Errors",
    "confident": "Confident errors",
    "disagreements": "Disagreements",
    "unread": "Not read",
}
_SHOWN_CHARACTERS = 160

Opener = Callable[[str, Sequence[str]], None]
"""Goes to Inspect with a text and the names of models."""


def texts_view(sheet: Sheet, findings: Findings, open_in_inspect: Opener) -> None:
    chosen = _choose_filter(sheet, findings)
    kept = findings.kept(chosen)
    if not kept:
        st.info("No text passes these filters.")
        _downloads(sheet, findings, [], ticked=False)
        return
    confidence = st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100)
    selection = st.dataframe(
        _frame(findings, kept),
        height=min(350, 38 + 35 * len(kept)),
        hide_index=True,
        column_config={
            "Line": st.column_config.NumberColumn(width=60, alignment="left"),
            "Text": st.column_config.TextColumn(width=440 if findings.second else 680),
            "Confidence": confidence,
            "Its confidence": confidence,
        },
        key=f"texts-{sheet.key}-{hash(tuple(kept))}",
        on_select="rerun",
        selection_mode=["multi-row", "single-cell"],
        placeholder="",
        alt="The texts with their predictions",
    ).selection
    ticked = [kept[place] for place in selection.rows]
    _downloads(sheet, findings, ticked or kept, ticked=bool(ticked))
    shown = [*(kept[place] for place, _ in selection.cells), *reversed(ticked), kept[0]][0]
    with st.container(key="section-row"):
        _row(findings, shown, open_in_inspect)


def _choose_filter(sheet: Sheet, findings: Findings) -> Filter:
    key, labels = f"kind-{sheet.key}", findings.first.run.model.labels
    if st.session_state.get(key) not in findings.kinds:
        st.session_state[key] = "all"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("Texts", anchor=False, width="content")
        kind = st.segmented_control(
            "Rows",
            [*findings.kinds],
            required=True,
            format_func=lambda kind: f"{_KINDS[kind]} · {findings.kinds[kind].sum():,}",
            key=key,
            label_visibility="collapsed",
            persist_state="session",
            wrap=True,
        )
        search = st.text_input(
            "Search",
            placeholder="Search the texts",
            icon=":material/search:",
            key=f"search-{sheet.key}",
            label_visibility="collapsed",
            persist_state="session",
        )
    with st.container():
        if sheet.cell or sheet.word:
            label, other = sheet.cell or sheet.word or (0, "")
            title = (
                f"Only {literal(labels[label])} predicted as {literal(labels[other])}"
                if isinstance(other, int)
                else f"Only texts with {literal(other)}, predicted as {literal(labels[label])}"
            )
            st.button(title, icon=":material/close:", key="narrowed", on_click=_widen, args=[sheet])
    return Filter(kind or "all", search, sheet.cell, sheet.word)


def _widen(sheet: Sheet) -> None:
    sheet.cell = sheet.word = None


def _frame(findings: Findings, kept: list[int]) -> pd.DataFrame:
    rows = [findings.first.rows[index] for index in kept]
    columns: dict[str, list[object]] = {
        "Line": [row.line for row in rows],
        "Text": [
            shorten(composed(r.text[: 4 * _SHOWN_CHARACTERS]), _SHOWN_CHARACTERS) for r in rows
        ],
    }
    if meanings := findings.first.meanings:
        columns["Label"] = [composed(meanings.get(row.label) or row.label) for row in rows]
    titles = ("Prediction", "Confidence"), ("Second model", "Its confidence")
    for marked, (label, confidence) in zip(findings.models, titles, strict=False):
        run = marked.run
        predicted, percents = run.predicted[kept].tolist(), (100 * run.confidence[kept]).tolist()
        columns[label] = [None if top == UNREAD else run.model.labels[top] for top in predicted]
        columns[confidence] = [percent or None for percent in percents]
    return pd.DataFrame(columns)


def _downloads(sheet: Sheet, findings: Findings, chosen: Sequence[int], *, ticked: bool) -> None:
    stem, count = PurePath(sheet.table.name).stem, min(len(chosen), MAX_REPORT_ROWS)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "Click a text for its heatmap, a heading to sort, or tick rows for the report."
            + f" Confident is {CONFIDENT:.0%} or more." * ("confident" in findings.kinds)
        )
        for place, marked in enumerate(findings.models):
            name = marked.run.model.name
            make = partial(_predictions, sheet, findings, place)
            title = f"Predictions of {literal(name)}" if findings.second else "Predictions"
            download(f"{title} as CSV", make, f"{stem}-{name}.csv", f"predictions-{place}")
        if chosen:
            which = f"{'the first ' * (count < len(chosen))}{count}{' ticked' * ticked}"
            make = partial(_report, sheet, findings, chosen)
            title = f"Report of {which} row{'s' * (count > 1)}"
            download(title, make, f"{stem}-report.html", "report")


def _predictions(sheet: Sheet, findings: Findings, place: int) -> bytes:
    run = findings.models[place].run
    rows = ((row.cells, run.of(index)) for index, row in enumerate(findings.first.rows))
    lines = csv_lines(prediction_rows(sheet.table.columns, run.model.labels, rows))
    return "".join(lines).encode(ENCODING)


def _report(sheet: Sheet, findings: Findings, chosen: Sequence[int]) -> bytes:
    entries = [_entry(findings, index) for index in chosen[:MAX_REPORT_ROWS]]
    part = f"the first {len(entries)} of " * (len(entries) < len(chosen))
    title = f"{composed(sheet.table.name)}: {part}{len(chosen):,} chosen rows"
    return report_page(title, entries).encode()


def _entry(findings: Findings, index: int) -> Entry:
    row, found = findings.first.rows[index], list[Explanation | str]()
    for marked in findings.models:
        try:
            found.append(marked.run.model.explain(row.text))
        except HanVizError as error:
            found.append(str(error))
    return Entry(row.line, composed(findings.first.meanings.get(row.label) or row.label), found)


def _row(findings: Findings, index: int, open_in_inspect: Opener) -> None:
    entry = _entry(findings, index)
    read = [
        explanation.model.name
        for explanation in entry.found
        if isinstance(explanation, Explanation)
    ]
    with st.container(horizontal=True, vertical_alignment="center", key="row-title"):
        labelled = f", labelled {literal(entry.label)}" if entry.label else ""
        st.header(f"Line {entry.line:,}{labelled}", anchor=False)
        if read and st.button("Open in Inspect", icon=":material/ink_highlighter:"):
            open_in_inspect(findings.first.rows[index].text, read)
    for place, column in enumerate(st.columns(len(entry.found), gap="large")):
        with column:
            if isinstance(explanation := entry.found[place], str):
                refusal(explanation, f"row-{place}")
                continue
            picture(verdict(explanation), f"row-verdict-{place}")
            page = choose_page(explanation, f"row-{place}")
            picture(heatmap(explanation, shade(explanation), page), f"row-heatmap-{place}")
