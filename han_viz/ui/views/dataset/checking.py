"""The second view of a file: how well the model does on it, and what it goes by."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import cast

import numpy as np
import streamlit as st

from han_viz.data.agreement import SAMPLED_TEXTS, agreement
from han_viz.data.findings import PREDICTION, Filter, Findings
from han_viz.data.runner import run_notices
from han_viz.data.slices import Mask
from han_viz.data.telling_words import telling_words
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.html_files import html_page
from han_viz.render.report_latex import report_latex
from han_viz.render.score_charts import calibration_plot, label_counts
from han_viz.render.scores import (
    Headline,
    accuracy_by_group,
    accuracy_headline,
    attention_headline,
    confusion,
    headlines,
    report_fragment,
    word_lists,
)
from han_viz.render.wording import shorten
from han_viz.results.report import Report, TellingWord, WordKind
from han_viz.ui.components import chart, picture
from han_viz.ui.views.dataset.choices import choose_meanings, choose_second_model
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.faithfulness import faithfulness_view
from han_viz.ui.views.dataset.filters import describe
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.views.dataset.study import Preferences, Study
from han_viz.ui.widgets import download, progress_bar, refusal

_LEAST_ALIKE = 30


def check_view(sheet: Sheet, study: Study, findings: Findings, preferences: Preferences) -> None:
    rows, choices = findings.mask(study.filter), (findings, study.filter)
    reports, notices = study.kept("reports", choices, lambda: _reports(sheet, findings, rows))
    scores = st.container()
    tools = st.container(horizontal=True, vertical_alignment="center")
    with tools:
        choose_second_model(preferences, [scored.key.model for scored in findings.models])
        choose_meanings(study, findings)
        differences = _differences(study, findings, rows)
    with scores:
        if figures := [*map(accuracy_headline, filter(None, reports)), *differences]:
            picture(headlines(figures), "scores")
        notes("unscored", notices, [])
        if report := reports[0]:
            matrix, curve = st.columns([3, 2] if len(report.details.labels) <= 4 else [5, 2])
            with matrix:
                picture(confusion(report), "confusion", study.on_count)
            with curve:
                tallies = {each.model: each.details.tally for each in reports if each}
                chart(calibration_plot(tallies), "calibration", _("Accuracy at each confidence"))
        else:
            verdicts = findings.slices[PREDICTION]
            counts = zip(findings.first.key.model.labels, verdicts.count(rows), strict=False)
            st.caption(title := _("The number of texts for each predicted label"))
            chart(label_counts({label: int(n) for label, n in counts}), "distribution", title)
    if report and findings.columns:
        with st.expander(_("Accuracy by group"), key="open-slices"):
            _slices(study, findings, rows)
    with (words := st.expander(_("Telling words"), key="open-words", on_change="rerun")):
        if words.open:
            _words(study, findings, rows)
    with st.expander(_("Does attention explain?"), key="open-faithfulness"):
        faithfulness = faithfulness_view(sheet, study, findings, rows)
    if report:
        if filters := describe(study.filter, findings):
            line = _("Filters: {filters}.", filters="; ".join(filters))
            report = replace(report, notices=(line, *report.notices))
        with tools:
            _downloads(sheet, replace(report, faithfulness=faithfulness))


def _reports(sheet: Sheet, findings: Findings, rows: Mask) -> tuple[list[Report | None], list[str]]:
    """Each model's report on these rows, and what its key says of them."""
    reports, notices, corpus = list[Report | None](), list[str](), sheet.content.corpus
    for scored in findings.models:
        if report := scored.report(rows):
            run = run_notices(
                scored.key.model, findings.mentions.language, scored.predictions.unread
            )
            said = (*corpus.notices(), *run, *report.notices)
            report = replace(report, layout=corpus.describe(), notices=said)
        reports.append(report)
        if any(scored.key.meanings.values()):
            notices += scored.key.notices()
        if report and report.unread_lines:
            notices.append(_("A labelled row without a prediction counts as an error."))
    return reports, [*dict.fromkeys(notices)]


def _downloads(sheet: Sheet, report: Report) -> None:
    name = f"{PurePath(sheet.name).stem}-{report.model}"
    title = f"{sheet.name}: {report.model}"
    st.space("stretch")
    download(
        _("Scores as HTML"),
        lambda: html_page(title, [report_fragment(report)]),
        f"{name}.html",
        "scores-html",
    )
    download("LaTeX", partial(report_latex, report), f"{name}.tex", "scores-latex")


def _differences(study: Study, findings: Findings, rows: Mask) -> list[Headline]:
    """How two models differ: in their verdicts and, when it is asked for, in their attention."""
    if len(findings.models) < 2:
        return []
    if (differ := findings.disagreements) is None:
        found = [Headline(_("Disagreements"), "–", _("The two models have no label in common."))]
    else:
        count = int(np.count_nonzero(differ & rows))
        share = count / max(1, int(np.count_nonzero(rows)))
        reading = _("Their verdicts differ on {share:.1%} of the texts.", share=share)
        found = [Headline(_("Disagreements"), f"{count:,}", reading)]
    first, second = (scored.predictions for scored in findings.models)
    choices = first, second, study.filter
    if study.asked.get("attention") != choices:
        st.button(
            _("Compare their attention, on up to {count} texts", count=SAMPLED_TEXTS),
            key="compare-attention",
            on_click=partial(study.asked.update, attention=choices),
        )
        return found
    kept = [findings.rows[place] for place in np.flatnonzero(rows).tolist()]
    pairs = zip(first.beside(kept), second.beside(kept), strict=True)
    stop = partial(study.asked.update, attention=None)
    with progress_bar(_("Comparing their attention"), stop) as report:
        both = study.kept(
            "agreement", choices, lambda: agreement(first.model, second.model, pairs, report)
        )
    unlike = sorted(both.differences, key=lambda each: -(each.similarity.jensen_shannon or 0))
    lines = tuple(cast(int, each.row) for each in unlike[:_LEAST_ALIKE])
    st.button(
        _("List the least alike"),
        key="least-alike",
        on_click=partial(study.select, Filter(lines=lines)),
    )
    return [*found, attention_headline(both)]


def _slices(study: Study, findings: Findings, rows: Mask) -> None:
    columns = sorted(findings.columns, key=lambda c: (len(c.groups) > 50, c.is_verdict, c.is_time))
    column = next((each for each in columns if each.key == study.group), columns[0])
    titles = {c.key: _("By {column}", column=shorten(c.name, 40)) for c in findings.columns}
    st.selectbox(
        _("Group by"),
        [*titles],
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        width=190,
        **bound("accuracy-group", column.key, partial(setattr, study, "group")),
    )
    right = findings.first.right_by_group(column, rows)
    picture(accuracy_by_group(column.key, column.name, right), "slices", study.on_count)


def _words(study: Study, findings: Findings, rows: Mask) -> None:
    model, mentions = findings.first.key.model, findings.mentions
    titles: dict[WordKind, str] = {
        "attention": _("Most attended"),
        "contribution": _("Speak most for each label"),
    }
    if "errors" in findings.kinds:
        titles["errors"] = _("Behind the errors")
    kind = study.words if study.words in titles else "attention"
    st.segmented_control(
        _("Telling words"),
        [*titles],
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        wrap=True,
        **bound("word-kind", kind, partial(setattr, study, "words")),
    )

    def counted(word: TellingWord) -> TellingWord:
        """The word with all the texts that a click on it lists."""
        return word._replace(texts=int(rows[mentions.rows_with([(word.form,)])].sum()))

    def find() -> list[list[TellingWord]]:
        among = rows & mentions.is_read & findings.kinds["errors" if kind == "errors" else "all"]
        texts = [findings.rows[place].text for place in np.flatnonzero(among).tolist()]
        with progress_bar(_("Weighing the words")) as report:
            return [[*map(counted, words)] for words in telling_words(model, texts, kind, report)]

    try:
        words = study.kept(f"words {kind}", (findings.first, study.filter), find)
    except HanVizError as error:
        refusal(str(error), "words")
        return
    picture(word_lists(model.labels, words, kind), "words", study.on_count)
