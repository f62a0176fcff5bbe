"""The Dataset page: from the visitor's file and choices to the findings, and their two views."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

import streamlit as st

from han_viz.data.findings import Findings, Scored
from han_viz.data.mentions import Mentions, side_labels
from han_viz.data.predictions import Predictions
from han_viz.data.runner import Survey, run_notices
from han_viz.data.slices import table_slices
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.model import Model
from han_viz.ui.session import session
from han_viz.ui.views.dataset.checking import check_view
from han_viz.ui.views.dataset.choices import (
    answer_key,
    choose_first_model,
    choose_second_model,
    chosen_models,
    label_advice,
)
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.filters import choose_filter
from han_viz.ui.views.dataset.layout import choose_layout
from han_viz.ui.views.dataset.sheet import Sheet, choose_file
from han_viz.ui.views.dataset.study import Preferences, Study, Tab
from han_viz.ui.views.dataset.subjects import subjects_view
from han_viz.ui.views.dataset.texts import texts_view
from han_viz.ui.widgets import literal, progress_bar, refusal


def dataset_page() -> None:
    with st.container():
        if sheet := choose_file():
            choose_layout(sheet)
    study, preferences = _study_of(sheet), session().part(Preferences)
    if sheet is None or not sheet.content.rows:
        return
    survey = study.kept("survey", None, lambda: Survey(sheet.content.rows))
    models = chosen_models(preferences, survey.language)
    with st.container(horizontal=True, horizontal_alignment="distribute", key="section-tabs"):
        tab = _choose_tab(study, models[0])
        choose_first_model(preferences, models)
    try:
        study.kept("readable", models, lambda: [*map(survey.check_readable, models)])
    except HanVizError as error:
        refusal(str(error), "language")
        if len(models) > 1:
            choose_second_model(preferences, models)
        return
    findings = _findings(sheet, study, survey, models, preferences)
    with st.container():
        _show(sheet, study, survey, findings, tab)


def _show(sheet: Sheet, study: Study, survey: Survey, findings: Findings, tab: Tab) -> None:
    warnings = [label_advice(survey.labels, findings.first.key, survey.language)]
    for scored in findings.models:
        warnings += run_notices(scored.key.model, survey.language, scored.predictions.unread)
    notes("notices", [column.notice for column in findings.columns], [*dict.fromkeys(warnings)])
    choose_filter(study, findings)
    with st.container(key=f"view-{tab}"):
        view = subjects_view if tab == "subjects" else check_view
        view(sheet, study, findings, session().part(Preferences))
    with st.container(key="section-texts"):
        texts_view(sheet, study, findings)


def _study_of(sheet: Sheet | None) -> Study:
    """Another file or layout starts a new study, so that nothing of the last one stays."""
    content = sheet.content if sheet else None
    if session().part(Study).content is not content:
        session().parts[Study] = Study(content)
    return session().part(Study)


def _choose_tab(study: Study, model: Model) -> Tab:
    titles: dict[Tab, str] = {"subjects": _("Subjects"), "check": _("Check the model")}
    tab = study.tab or ("subjects" if side_labels(model) else "check")
    st.segmented_control(
        _("View"),
        [*titles],
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **bound("dataset-tab", tab, partial(setattr, study, "tab")),
    )
    return tab


def _findings(
    sheet: Sheet, study: Study, survey: Survey, models: Sequence[Model], preferences: Preferences
) -> Findings:
    rows, corpus, themes = sheet.content.rows, sheet.content.corpus, preferences.themes
    runs = [
        study.kept(f"predictions {place}", model, partial(Predictions, model, rows))
        for place, model in enumerate(models)
    ]
    mentions = study.kept("mentions", models[0], lambda: Mentions(models[0], rows, survey.language))
    jobs: list[Predictions | Mentions] = [runs[0], mentions, *runs[1:]]
    for job in jobs:
        if not job.is_finished:
            st.empty()  # in the place of the last results, which are for other choices
            title = _("{model} is reading the texts", model=literal(job.model.name))
            with progress_bar(_("Finding the subjects") if job is mentions else title) as report:
                job.finish(report)
            st.rerun()
    scored = study.kept(
        "scored",
        (runs, deepcopy(study.corrections)),
        lambda: [Scored(run, answer_key(study, survey.labels, run.model)) for run in runs],
    )
    subjects = study.kept(
        "subjects", (mentions, deepcopy(themes)), lambda: mentions.subjects(themes)
    )
    columns = study.worded(
        "columns", study.period, lambda: table_slices(corpus, rows, study.period)
    )
    return study.worded(
        "findings",
        (id(scored), id(subjects), id(columns)),  # the last findings keep these from being reused
        lambda: Findings(scored, mentions, subjects, columns),
    )
