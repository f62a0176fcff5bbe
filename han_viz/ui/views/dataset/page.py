"""From the visitor's choices to the findings."""

import streamlit as st

from han_viz.data.findings import Findings, Scored
from han_viz.data.predictions import Predictions
from han_viz.model import Model
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.ui.models import find
from han_viz.ui.views.dataset.choices import choose, choose_meanings
from han_viz.ui.views.dataset.overview import overview
from han_viz.ui.views.dataset.sheet import Sheet, choose_file
from han_viz.ui.views.dataset.texts import Opener, texts_view
from han_viz.ui.widgets import literal, progress_bar

_RUNS_KEPT = 4


def dataset_page(open_in_inspect: Opener) -> None:
    with st.container():
        sheet = choose_file()
    if sheet is None:
        return
    with st.container():
        choices = choose(sheet)
        rows = sheet.rows(choices.text, choices.label)
        models = [model for name in choices.names if isinstance(model := find(name), Model)]
        meanings = [choose_meanings(sheet, rows, model) for model in models]
        for model in models:
            if model.language != choices.language:
                st.warning(
                    f"The texts look {LANGUAGE_NAMES[choices.language]}, and "
                    f"{literal(model.name)} reads {LANGUAGE_NAMES[model.language]}."
                )
    runs = [_run(sheet, model, choices.text, [row.text for row in rows]) for model in models]
    if waiting := next((run for run in runs if not run.is_finished), None):
        # The bar takes the place of the last results, which are for other choices.
        with progress_bar(f"{literal(waiting.model.name)} is reading the texts") as report:
            waiting.finish(report)
        st.rerun()
    if sheet.findings is None or sheet.findings[0] != (choices, runs, meanings):
        findings = Findings(*map(Scored, runs, [rows] * 2, meanings))
        sheet.findings, sheet.cell, sheet.word = ((choices, runs, meanings), findings), None, None
    with st.container():
        overview(sheet, sheet.findings[1])
        with st.container(key="section-texts"):
            texts_view(sheet, sheet.findings[1], open_in_inspect)


def _run(sheet: Sheet, model: Model, column: int, texts: list[str]) -> Predictions:
    run = sheet.runs.pop((model.name, column), None) or Predictions(model, texts)
    sheet.runs[model.name, column] = run  # last, as the most recent
    if len(sheet.runs) > _RUNS_KEPT:
        del sheet.runs[next(iter(sheet.runs))]
    return run
