"""The scores, and the pictures whose parts lead to their texts."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from han_viz.data.findings import MOST_PICTURED, Findings
from han_viz.i18n import _
from han_viz.render.agreement import Figure
from han_viz.render.remarks import unscored
from han_viz.render.score_charts import calibration_plot, label_counts
from han_viz.render.scores import confusion, figure_row, picture_figure, score_figures, word_lists
from han_viz.results.report import WordKind
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.widgets import chart, literal, picture, progress_bar


def overview(sheet: Sheet, findings: Findings) -> None:
    run, tally = findings.first.run, findings.first.tally
    labels, act = run.model.labels, partial(_act, sheet, findings)
    tallies = {marked.run.model.name: marked.tally for marked in findings.models if marked.tally}
    with st.container():
        differences = _differences(sheet, findings)
    with st.container():
        if figures := [*map(score_figures, tallies, tallies.values()), *differences]:
            picture(figure_row(figures), "scores")
    notes("unscored", [], _unscored(sheet, findings))
    if tally:
        matrix, curve = st.columns([3, 2] if len(labels) <= 4 else [5, 2], gap="large")
        with matrix:
            picture(confusion(labels, tally, sheet.filter.cell), "confusion", act)
        with curve:
            chart(calibration_plot(tallies), "calibration", _("Accuracy at each confidence"))
    else:
        counts = {
            label: int(np.count_nonzero(run.predicted == at)) for at, label in enumerate(labels)
        }
        st.caption(title := _("The number of texts for each predicted label"))
        chart(label_counts(counts), "distribution", title)
    _choose_words(sheet, findings)
    with progress_bar(_("Weighing the words")) as report:
        words = findings.words(sheet.words, report)
    picture(word_lists(labels, words, sheet.words, sheet.filter.word), "attended", act)


def _choose_words(sheet: Sheet, findings: Findings) -> None:
    run = findings.first.run
    titles: dict[WordKind, str] = {"attention": _("Most attended")}
    if run.has_contributions:
        titles["contribution"] = _("Speak most for each label")
        if findings.first.tally:
            titles["errors"] = _("Behind the errors")
    sheet.words = sheet.words if sheet.words in titles else "attention"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(f"{literal(run.model.name)} {_('Telling words')}", anchor=False, width="content")
        st.segmented_control(
            _("Telling words"),
            [*titles],
            required=True,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            wrap=True,
            **bound("word-kind", sheet.words, partial(setattr, sheet, "words")),
        )


def _unscored(sheet: Sheet, findings: Findings) -> list[str]:
    content, found = sheet.content, list[str]()
    for marked in findings.models:
        left_out = {
            label: content.labels[label] for label, ours in marked.meanings.items() if not ours
        }
        alike = [
            each.run.model.name for each in findings.models if each.meanings == marked.meanings
        ]
        found += unscored(", ".join(alike), left_out, content.unlabelled, marked.unread_lines)
    return [*dict.fromkeys(found)]


def _differences(sheet: Sheet, findings: Findings) -> list[Figure]:
    if findings.second is None:
        return []
    st.toggle(
        _("Compare their attention too, on up to {count} texts", count=MOST_PICTURED),
        **bound(
            "compares-pictures",
            sheet.compares_pictures,
            partial(setattr, sheet, "compares_pictures"),
        ),
    )
    with progress_bar(_("Comparing their attention")) as report:
        if sheet.compares_pictures:
            findings.compare_pictures(report)
        else:
            findings.pictures.clear()
    if (differ := findings.disagreements) is None:
        verdicts = Figure(_("Disagreements"), "–", _("The two models have no label in common."))
    else:
        share = _("Their verdicts differ on {share:.1%} of the texts.", share=differ.mean())
        verdicts = Figure(_("Disagreements"), f"{np.count_nonzero(differ):,}", share)
    return [
        verdicts,
        *([picture_figure([*findings.pictures.values()])] if findings.pictures else []),
    ]


def _act(sheet: Sheet, findings: Findings, action: Mapping[str, object]) -> None:
    """A second click lets the filter go."""
    (label, other), before = map(int, str(action["value"]).split()), sheet.filter
    if action["kind"] == "cell":
        sheet.narrow(
            kind="all",
            search="",
            word=None,
            cell=None if before.cell == (label, other) else (label, other),
        )
    elif words := findings.words(sheet.words)[label][other : other + 1]:
        word = None if before.word == (label, words[0].form) else (label, words[0].form)
        sheet.narrow(
            kind="errors" if word and sheet.words == "errors" else "all",
            search="",
            cell=None,
            word=word,
        )
    if sheet.filter.cell or sheet.filter.word:
        sheet.scrolls, sheet.chosen = True, None
