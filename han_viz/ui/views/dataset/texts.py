"""The list of texts, the heatmap of the chosen one, and the downloads."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from uuid import uuid4

import streamlit as st

from han_viz.data.findings import CONFIDENT, Findings, Kind, Scored
from han_viz.data.predictions import UNREAD
from han_viz.explain.explainer import Explainer
from han_viz.i18n import N_, _, label_title, ngettext
from han_viz.limits import MAX_REPORT_ROWS
from han_viz.render.heatmap import heatmap
from han_viz.render.html_files import html_page
from han_viz.render.scores import Entry, Listed, entry_section, entry_title, listing
from han_viz.render.shading import shade
from han_viz.render.sheets import prediction_rows, write_table
from han_viz.render.summaries import reasons_line, verdict
from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import composed
from han_viz.ui.views.dataset.controls import bound
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.widgets import choose_page, download, literal, picture, refusal

_KINDS: dict[Kind, str] = {
    "all": N_("All"),
    "errors": N_("Errors"),
    "confident": N_("Confident errors"),
    "disagreements": N_("Disagreements"),
    "pictured": N_("Attention least alike"),
    "unscored": N_("Not scored"),
    "unread": N_("No prediction"),
}
_PAGE_ROWS = 10
_SCROLL = """
export default function ({ data, parentElement }) {
  if (!data.turn || document.querySelector("[role=combobox][aria-expanded=true]")) return;
  const behavior = matchMedia("(prefers-reduced-motion)").matches ? "auto" : "smooth";
  parentElement.closest(".st-key-section-texts").scrollIntoView({ behavior });
}
"""
_SCROLL_STYLE = """
.st-key-section-texts { scroll-margin-top: 3.5rem; }
.st-key-scroll-to-texts { display: none; }
"""

Opener = Callable[[str, Sequence[str]], None]
"""Goes to Inspect with a text and the names of models."""


def texts_view(sheet: Sheet, findings: Findings, open_in_inspect: Opener) -> None:
    _choose_filter(sheet, findings)
    kept = findings.kept(sheet.filter)
    pages = max(1, -(-len(kept) // _PAGE_ROWS))
    sheet.page = min(sheet.page, pages)
    shown = kept[(sheet.page - 1) * _PAGE_ROWS :][:_PAGE_ROWS].tolist()
    chosen = next(iter(shown), None) if sheet.chosen is None else sheet.chosen
    with st.container():
        if shown:
            table = listing(
                [_listed(findings, place) for place in shown],
                [marked.run.model.name for marked in findings.models],
                is_labelled=bool(sheet.content.labels),
                sort=(sheet.filter.sort, sheet.filter.descending),
                ticked=sheet.ticked,
                chosen=chosen,
            )
            picture(table, "listing", partial(_act, sheet))
        else:
            st.info(_("No text passes these filters."))
    with st.container(horizontal=True, vertical_alignment="center"):
        hints = [_("Click a text for its heatmap, a heading to sort, or tick rows for the report.")]
        if sheet.filter.kind == "confident":
            hints.append(_("Confident is {share:.0%} or more.", share=CONFIDENT))
        st.caption(" ".join(hints))
        if pages > 1:
            key = f"texts-page-{hash((sheet.key, sheet.filter, pages))}"
            st.pagination(
                pages,
                default=sheet.page,
                key=key,
                on_change=lambda: setattr(sheet, "page", st.session_state[key]),
            )
    _downloads(sheet, findings, kept[:MAX_REPORT_ROWS].tolist(), len(kept))
    with st.container(key="section-row"):
        if chosen is not None:
            _row(sheet, findings, chosen, open_in_inspect)
    scroll = st.components.v2.component(
        "scroll", js=_SCROLL, css=_SCROLL_STYLE, isolate_styles=False
    )
    scroll(key="scroll-to-texts", data={"turn": sheet.scrolls and uuid4().hex})
    sheet.scrolls = False


def _choose_filter(sheet: Sheet, findings: Findings) -> None:
    if sheet.filter.kind not in findings.kinds:
        sheet.narrow(kind="all")
    chosen, labels = (
        sheet.filter,
        [literal(label_title(label)) for label in findings.first.run.model.labels],
    )
    titles = {
        kind: f"{_(_KINDS[kind])} · {count:,}" for kind, count in findings.counts(chosen).items()
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(_("Texts"), anchor=False, width="content")
        st.segmented_control(
            _("Texts"),
            [*titles],
            required=True,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            wrap=True,
            **bound("texts-kind", chosen.kind, lambda kind: sheet.narrow(kind=kind or "all")),
        )
        st.text_input(
            _("Search the texts"),
            placeholder=_("Search the texts"),
            icon=":material/search:",
            label_visibility="collapsed",
            **bound("texts-search", chosen.search, lambda search: sheet.narrow(search=search)),
        )
    with st.container():
        if chosen.cell:
            title = _(
                "Only {label} predicted as {prediction}",
                label=labels[chosen.cell[0]],
                prediction=labels[chosen.cell[1]],
            )
        elif chosen.word:
            title = _(
                "Only texts with {word}, predicted as {prediction}",
                word=literal(chosen.word[1]),
                prediction=labels[chosen.word[0]],
            )
        else:
            return
        st.button(
            title,
            icon=":material/close:",
            key="narrowed",
            on_click=partial(sheet.narrow, cell=None, word=None),
        )


def _act(sheet: Sheet, action: Mapping[str, object]) -> None:
    value, before = str(action["value"]), sheet.filter
    if action["kind"] == "sort":
        sheet.narrow(sort=value, descending=before.sort == value and not before.descending)
    elif 0 <= int(value) < len(sheet.content.rows):
        if action["kind"] == "tick":
            sheet.ticked ^= {int(value)}
        else:
            sheet.chosen = int(value)


def _label(findings: Findings, place: int) -> str:
    label = findings.first.rows[place].label
    return findings.first.meanings.get(label) or label


def _listed(findings: Findings, place: int) -> Listed:
    def call(marked: Scored) -> tuple[str | None, float, bool]:
        run, truth = marked.run, marked.truth[place]
        label = None if (top := run.predicted[place]) == UNREAD else run.model.labels[top]
        return label, float(run.probabilities[place].max()), bool(0 <= truth != top)

    row = findings.first.rows[place]
    return Listed(place, row.line, row.text, _label(findings, place), [*map(call, findings.models)])


def _downloads(sheet: Sheet, findings: Findings, listed: Sequence[int], count: int) -> None:
    stem, table = PurePath(sheet.name).stem, sheet.content.corpus.table
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, marked in enumerate(findings.models):
            for suffix, form in [("xlsx", "Excel")] * bool(table.sheets) + [("csv", "CSV")]:
                name = f"{stem}-{marked.run.model.name}.{suffix}"
                title = (
                    _(
                        "Predictions of {model} as {format}",
                        model=literal(marked.run.model.name),
                        format=form,
                    )
                    if findings.second
                    else _("Predictions as {format}", format=form)
                )
                download(
                    title,
                    partial(_predictions, table.columns, marked, name),
                    name,
                    f"predictions-{place}-{suffix}",
                )
        if sheet.ticked:
            listed, count = (), len(sheet.ticked)
            title = ngettext(
                "Report of {count:,} ticked row", "Report of {count:,} ticked rows", count
            )
        else:
            title = ngettext("Report of {count:,} row", "Report of {count:,} rows", count)
        if count > MAX_REPORT_ROWS:
            title = _(
                "Report of the first {most} of {count:,} rows", most=MAX_REPORT_ROWS, count=count
            )
        if count:
            download(
                title,
                partial(_report, sheet, findings, listed, title),
                f"{stem}-report.html",
                "report",
            )
        if sheet.ticked:
            st.button(
                _("Clear the ticks"),
                key="clear-ticks",
                type="tertiary",
                icon=":material/close:",
                on_click=sheet.ticked.clear,
            )


def _predictions(columns: Sequence[str], marked: Scored, name: str) -> bytes:
    rows = ((row.cells, marked.run.of(place)) for place, row in enumerate(marked.rows))
    write_table(
        prediction_rows(columns, marked.run.model.labels, rows), stream := io.BytesIO(), name
    )
    return stream.getvalue()


def _report(sheet: Sheet, findings: Findings, listed: Sequence[int], title: str) -> bytes:
    """Of the listed rows, or else of the ticked ones, which a filter may hide, as sorted."""
    own = Findings(findings.first, findings.second)  # this is another thread
    if not listed:
        everything = own.kept(replace(sheet.filter, kind="all", search="", cell=None, word=None))
        listed = [place for place in everything.tolist() if place in sheet.ticked][:MAX_REPORT_ROWS]
    sections = [entry_section(_entry(sheet, own, place)) for place in listed]
    return html_page(f"{composed(sheet.name)}: {title}", sections).encode()


def _entry(sheet: Sheet, findings: Findings, place: int) -> Entry:
    def explained(explainer: Explainer | str) -> Explanation | str:
        if isinstance(explainer, str):
            return explainer
        is_signed = sheet.is_signed and explainer.offers("contribution")
        return explainer.explain("contribution" if is_signed else "attention")

    label = composed(label_title(_label(findings, place)))
    return Entry(
        findings.first.rows[place].line, label, [*map(explained, findings.explainers(place))]
    )


def _row(sheet: Sheet, findings: Findings, place: int, open_in_inspect: Opener) -> None:
    entry = _entry(sheet, findings, place)
    read = [each.model.name for each in entry.found if isinstance(each, Explanation)]
    with st.container(horizontal=True, vertical_alignment="center", key="row-title"):
        st.header(entry_title(entry.line, entry.label and literal(entry.label)), anchor=False)
        if read and any(marked.run.has_contributions for marked in findings.models):
            views = {False: _("Attention"), True: _("For and against")}
            st.segmented_control(
                _("Shading"),
                [*views],
                required=True,
                format_func=views.__getitem__,
                label_visibility="collapsed",
                **bound("row-view", sheet.is_signed, partial(setattr, sheet, "is_signed")),
            )
        if read and st.button(
            _("Open in Inspect"), key="open-row", icon=":material/ink_highlighter:"
        ):
            sheet.chosen = place
            open_in_inspect(findings.first.rows[place].text, read)
    for side, column in enumerate(st.columns(len(entry.found), gap="large")):
        with column:
            if isinstance(explanation := entry.found[side], str):
                refusal(explanation, f"row-{side}")
                continue
            picture(verdict(explanation), f"row-verdict-{side}")
            page = choose_page(explanation, f"row-{side}")
            words = heatmap(explanation, shade(explanation), page)
            is_signed = explanation.method == "contribution"
            picture(
                reasons_line(explanation) + words if is_signed else words, f"row-heatmap-{side}"
            )
