"""The listed texts as files: the user's own table with predictions, and a report of pictures."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

import numpy as np
import streamlit as st
from markupsafe import Markup

from han_viz.data.findings import Findings
from han_viz.data.mentions import side_labels
from han_viz.data.predictions import Predictions
from han_viz.data.sheets import prediction_cells, prediction_names, write_table
from han_viz.data.strongest_phrases import StrongestPhrases
from han_viz.data.table import Table
from han_viz.errors import HanVizError
from han_viz.i18n import _, label_title, ngettext
from han_viz.limits import MAX_REPORT_ROWS
from han_viz.model import Model, explainer_of
from han_viz.render.draw import draw
from han_viz.render.html_files import embedded, html_page
from han_viz.render.scores import remarks
from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import composed
from han_viz.ui.views.dataset.controls import bound
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.views.dataset.study import Study
from han_viz.ui.widgets import download, literal, progress_bar

_MOST_PHRASED_TOKENS = 600  # a longer text is drawn with its attention alone, or a click would wait


def explained(models: Sequence[Model], text: str) -> tuple[list[Explanation], list[str]]:
    """A text's explanation from each model that can read it, and the others' refusals."""
    explanations, refusals = [], []
    for model in models:
        try:
            explainer = explainer_of(model, text)
            is_short = len(explainer.explanation.tokens) <= _MOST_PHRASED_TOKENS
            is_quick = is_short and not explainer.prediction.text.in_pieces
            explanations.append(explainer.explain("phrases" if is_quick else "attention"))
        except HanVizError as error:
            refusals.append(str(error))
    return explanations, [*dict.fromkeys(refusals)]


def row_title(findings: Findings, place: int, quote: Callable[[str], str] = str) -> str:
    line, label = findings.rows[place].line, composed(label_title(findings.label(place)))
    if not label:
        return _("Row {row}", row=line)
    return _("Row {row}, labelled {label}", row=line, label=quote(label))


def choose_download(
    sheet: Sheet, study: Study, findings: Findings, listed: list[int], sort: tuple[str, bool]
) -> None:
    with st.popover(_("Download"), icon=":material/download:", key="downloads-menu"):
        places = [*range(len(findings.rows))]
        if 0 < len(listed) < len(places) and st.checkbox(
            ngettext(
                "Only the {count:,} listed row", "Only the {count:,} listed rows", len(listed)
            ),
            key="only-listed",
            value=True,
        ):
            places = sorted(listed)
        choices = findings, places
        has_phrases = st.checkbox(
            _("With each row's strongest phrases"),
            **bound(
                "with-phrases",
                study.asked.get("phrases") == choices,
                lambda is_on: study.asked.update(phrases=choices if is_on else None),
            ),
        )
        for number, scored in enumerate(findings.models):
            phrases = None
            if has_phrases:
                make = partial(StrongestPhrases, scored.predictions)
                phrases = study.kept(f"phrases {number}", scored.predictions, make)
                with progress_bar(_("Finding the phrases")) as report:
                    phrases.finish(places, report)
            _offer_predictions(sheet, scored.predictions, places, phrases, number)
        _offer_report(sheet, study, findings, listed, sort)


def _offer_predictions(
    sheet: Sheet,
    predictions: Predictions,
    places: Sequence[int],
    phrases: StrongestPhrases | None,
    number: int,
) -> None:
    table, model = sheet.content.corpus.table, predictions.model.name
    forms = {"xlsx": "Excel", "csv": "CSV"} if table.sheets else {"csv": "CSV"}
    for suffix, form in forms.items():
        name = f"{PurePath(sheet.name).stem}-{model}.{suffix}"
        download(
            _("Predictions of {model} as {format}", model=literal(model), format=form),
            partial(_table_file, table, predictions, places, phrases, name),
            name,
            f"predictions-{number}-{suffix}",
        )


def _table_file(
    table: Table,
    predictions: Predictions,
    places: Sequence[int],
    phrases: StrongestPhrases | None,
    name: str,
) -> bytes:
    labels = predictions.model.labels
    added = [*prediction_names(labels)]
    if phrases:
        sides = ("positive", "negative") if side_labels(predictions.model) else ("for", "against")
        added += [f"phrase_{side}" for side in sides]

    def cells(place: int) -> list[object]:
        found = prediction_cells(labels, predictions.of(place))
        return [*found, *phrases.of(place)] if phrases else [*found]

    stream = io.BytesIO()
    write_table(table, added, ((predictions.rows[at], cells(at)) for at in places), stream, name)
    return stream.getvalue()


def _offer_report(
    sheet: Sheet, study: Study, findings: Findings, listed: list[int], sort: tuple[str, bool]
) -> None:
    """Offers a report of the ticked rows, which a filter may hide, or else of the listed ones."""
    if study.ticked:
        is_ticked = np.isin(np.arange(len(findings.rows)), [*study.ticked])
        listed = findings.sorted(is_ticked, *sort).tolist()
    count = len(listed)
    if count > MAX_REPORT_ROWS:
        title = _("Report of the first {most} of {count:,} rows", most=MAX_REPORT_ROWS, count=count)
    elif study.ticked:
        title = ngettext("Report of {count:,} ticked row", "Report of {count:,} ticked rows", count)
    else:
        title = ngettext("Report of {count:,} row", "Report of {count:,} rows", count)
    if count:
        heading = f"{composed(sheet.name)}: {title}"
        make = partial(_report, findings, listed[:MAX_REPORT_ROWS], heading)
        download(title, make, f"{PurePath(sheet.name).stem}-report.html", "report")
    if study.ticked:
        st.button(
            _("Clear the ticks"),
            key="clear-ticks",
            type="tertiary",
            icon=":material/close:",
            on_click=study.ticked.clear,
        )


def _report(findings: Findings, places: Sequence[int], title: str) -> str:
    models, sections = [scored.key.model for scored in findings.models], []
    for place in places:
        explanations, refusals = explained(models, findings.rows[place].text)
        sections.append(Markup('<h2 class="hv-title">{}</h2>').format(row_title(findings, place)))
        if refusals:
            sections.append(remarks([], refusals))
        if explanations:
            sections.append(embedded(draw(explanations)))
    return html_page(title, sections)
