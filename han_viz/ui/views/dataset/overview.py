"""The scores, and the pictures whose parts lead to their texts."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from han_viz.data.findings import Findings
from han_viz.limits import UNREADABLE
from han_viz.progress import some_lines
from han_viz.render.agreement import Figure
from han_viz.render.score_charts import calibration_plot, distribution
from han_viz.render.scores import attended_words, confusion, figure_row, score_figures
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.widgets import chart, literal, picture


def overview(sheet: Sheet, findings: Findings) -> None:
    run, tally = findings.first.run, findings.first.tally
    labels, act = run.model.labels, partial(_act, sheet, findings)
    tallies = {marked.run.model.name: marked.tally for marked in findings.models if marked.tally}
    with st.container():
        _unread(findings)
        if figures := [*map(score_figures, tallies, tallies.values()), *_differences(findings)]:
            picture(figure_row(figures), "scores")
    if tally:
        matrix, curve = st.columns([3, 2] if len(labels) <= 4 else [5, 2], gap="large")
        with matrix:
            picture(confusion(labels, tally, sheet.cell), "confusion", act)
        with curve:
            chart(calibration_plot(tallies), "calibration", "Accuracy at each confidence")
    else:
        counts = {label: int((run.predicted == index).sum()) for index, label in enumerate(labels)}
        chart(distribution(counts), "distribution", "The number of texts for each predicted label")
    st.header(f"{literal(run.model.name)} Words that it attends to", anchor=False)
    picture(attended_words(labels, run.top_words(), sheet.word), "attended", act)


def _unread(findings: Findings) -> None:
    if (unread := findings.kinds.get("unread")) is not None:
        lines = [row.line for row, lost in zip(findings.first.rows, unread, strict=True) if lost]
        counted = " If labelled, they count as errors." * bool(findings.first.tally)
        st.warning(f"Texts that are {UNREADABLE}: {some_lines(lines)}.{counted}")


def _differences(findings: Findings) -> list[Figure]:
    if findings.second is None:
        return []
    if (differ := findings.disagreements) is None:
        return [Figure("Disagreements", "–", "The two models have no label in common.")]
    return [Figure("Disagreements", f"{differ.sum():,}", f"{differ.mean():.1%} of the texts.")]


def _act(sheet: Sheet, findings: Findings, action: Mapping[str, object]) -> None:
    """A second click lets the filter go."""
    label, other = map(int, str(action["value"]).split())
    if action["kind"] == "cell":
        sheet.cell, sheet.word = None if sheet.cell == (label, other) else (label, other), None
    else:
        word = label, findings.first.run.top_words()[label][other].form
        sheet.cell, sheet.word = None, None if sheet.word == word else word
    st.session_state[f"kind-{sheet.key}"] = "all"
