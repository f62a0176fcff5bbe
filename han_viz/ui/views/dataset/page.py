"""From the visitor's choices to the findings."""

from dataclasses import replace

import streamlit as st

from han_viz.data.findings import Findings, Scored
from han_viz.data.predictions import Predictions
from han_viz.i18n import _
from han_viz.model import Model
from han_viz.ui.models import find
from han_viz.ui.views.dataset.choices import choose_meanings, choose_models
from han_viz.ui.views.dataset.controls import notes
from han_viz.ui.views.dataset.layout import choose_layout
from han_viz.ui.views.dataset.overview import overview
from han_viz.ui.views.dataset.sheet import Sheet, choose_file
from han_viz.ui.views.dataset.texts import Opener, texts_view
from han_viz.ui.widgets import literal, progress_bar

_RUNS_KEPT = 4


def dataset_page(open_in_inspect: Opener) -> None:
    with st.container():
        if (sheet := choose_file()) is None:
            return
        choose_layout(sheet)
    if not (rows := sheet.content.rows):
        return
    with st.container():
        models = [model for name in choose_models(sheet) if isinstance(model := find(name), Model)]
        meanings = choose_meanings(sheet, models)
        for model in models:
            _check_language(sheet, model)
        notes("cautions", [], [f"{m.name}: {_(m.caution)}" for m in models if m.caution])
    runs = [_run(sheet, model) for model in models]
    if waiting := next((run for run in runs if not run.is_finished), None):
        # The bar takes the place of the last results, which are for other choices.
        with progress_bar(
            _("{model} is reading the texts", model=literal(waiting.model.name))
        ) as report:
            waiting.finish(report)
        st.rerun()
    if sheet.findings is None or sheet.findings[0] != (runs, meanings):
        if sheet.findings is None or sheet.findings[1].first.run is not runs[0]:
            sheet.filter = replace(sheet.filter, cell=None, word=None)
        first, *second = map(Scored, runs, [rows] * 2, meanings)
        sheet.findings = (runs, meanings), Findings(first, next(iter(second), None))
    with st.container():
        overview(sheet, sheet.findings[1])
        with st.container(key="section-texts"):
            texts_view(sheet, sheet.findings[1], open_in_inspect)


def _check_language(sheet: Sheet, model: Model) -> None:
    if (language := sheet.content.language) not in model.languages:
        name = literal(model.name)
        st.warning(
            _("The texts look Korean, and {model} reads English.", model=name)
            if language == "ko"
            else _("The texts look English, and {model} reads Korean.", model=name)
        )


def _run(sheet: Sheet, model: Model) -> Predictions:
    run = sheet.runs.pop(model.name, None) or Predictions(
        model, [row.text for row in sheet.content.rows]
    )
    sheet.runs[model.name] = run  # last, as the most recent
    if len(sheet.runs) > _RUNS_KEPT:
        del sheet.runs[next(iter(sheet.runs))]
    return run
