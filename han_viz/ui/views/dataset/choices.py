"""Choosing the models, and what the file's labels mean to them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from han_viz.i18n import _, label_title
from han_viz.labels import match_labels
from han_viz.limits import MAX_MATCHED_LABELS
from han_viz.model import Model
from han_viz.render.remarks import match_line
from han_viz.ui.models import labels_of, model_names, names_for, task_of
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.widgets import literal

Meanings = dict[str, str | None]
_LEFT_OUT = ""
_MOST_LABELS = 1_000  # more are ids, and not worth matching to every model


def choose_models(sheet: Sheet) -> list[str]:
    names = model_names()
    first = sheet.first if sheet.first in names else _usual_model(sheet)
    others = [name for name in names if name != first]
    second = sheet.second if sheet.second in others else None
    with st.container(horizontal=True):
        st.selectbox(
            _("Model"),
            names,
            width=260,
            **bound("first-model", first, partial(setattr, sheet, "first")),
        )
        st.selectbox(
            _("Second model"),
            others,
            None,
            placeholder=_("To compare with"),
            width=260,
            **bound("second-model", second, partial(setattr, sheet, "second")),
        )
    return [name for name in (first, second) if name]


def _usual_model(sheet: Sheet) -> str:
    """Of the file's language: the one that scores most rows, with the fewest labels to spare."""
    counts = sheet.content.labels if len(sheet.content.labels) <= _MOST_LABELS else {}

    def fit(name: str) -> tuple[int, int, bool, bool]:
        meanings = match_labels(counts, labels_of(name))
        scored = sum(counts[theirs] for theirs, ours in meanings.items() if ours)
        spare = len({*labels_of(name)} - {*meanings.values()}) if scored else 0
        return scored, -spare, task_of(name) is None, task_of(name) == "Everyday"

    return max(names_for(sheet.content.language) or model_names(), key=fit)


def choose_meanings(sheet: Sheet, models: Sequence[Model]) -> list[Meanings]:
    """Each model's label for each of the file's. A correction holds for every model."""
    theirs = sheet.content.labels
    if len(theirs) > MAX_MATCHED_LABELS + max(len(model.labels) for model in models):
        notes(
            "meanings",
            [],
            [
                _(
                    "The label column has {count:,} different values, so nothing is scored. Check "
                    "the column.",
                    count=len(theirs),
                )
            ],
        )
        return [{} for _model in models]
    found = {model.labels: _meanings(sheet, model.labels) for model in models}
    notes("meanings", [*dict.fromkeys(map(match_line, found.values()))], [])
    if theirs:
        is_open = not all(any(meanings.values()) for meanings in found.values())
        with st.expander(_("Change what the labels mean"), is_open, key=f"meanings-{sheet.key}"):
            for place, (labels, meanings) in enumerate(found.items()):
                if len(found) > 1:
                    st.caption(literal(models[place].name))
                _correct(sheet, place, labels, meanings)
    return [found[model.labels] for model in models]


def _meanings(sheet: Sheet, labels: Sequence[str]) -> Meanings:
    def fitting(theirs: str, said: Sequence[str | None]) -> str | None:
        fits = (
            ours
            for ours in said
            if ours is None or match_labels([theirs], labels, {theirs: ours})[theirs]
        )
        return next(fits, None)

    given = {theirs: fitting(theirs, said) for theirs, said in sheet.corrections.items()}
    return match_labels(sorted(sheet.content.labels), labels, given)


def _correct(sheet: Sheet, place: int, labels: Sequence[str], meanings: Meanings) -> None:
    def say(theirs: str, ours: str) -> None:
        sheet.corrections.setdefault(theirs, []).insert(0, ours or None)

    titles = {label: label_title(label) for label in labels} | {_LEFT_OUT: _("Leave out")}
    with st.container(horizontal=True):
        for number, (theirs, ours) in enumerate(meanings.items()):
            st.selectbox(
                _("{label} means", label=literal(theirs[:60])),
                [*titles],
                format_func=titles.__getitem__,
                width=180,
                **bound(f"meaning-{place}-{number}", ours or _LEFT_OUT, partial(say, theirs)),
            )
