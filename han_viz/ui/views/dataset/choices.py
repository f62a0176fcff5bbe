"""Choosing the models, and what the file's labels mean to them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import streamlit as st

from han_viz.data.findings import Findings
from han_viz.data.scoring import AnswerKey
from han_viz.i18n import _, label_title
from han_viz.labels import match_labels
from han_viz.limits import MAX_MATCHED_LABELS
from han_viz.model import Model
from han_viz.results.table_notices import some_labels
from han_viz.text.language import Language
from han_viz.ui.models import find, labels_of, model_names, names_for, usual_names
from han_viz.ui.views.dataset.controls import bound
from han_viz.ui.views.dataset.study import Preferences, Study
from han_viz.ui.widgets import literal

_LEFT_OUT = ""


def chosen_models(preferences: Preferences, language: Language) -> list[Model]:
    """The first model, and the second if there is one."""
    names = model_names()
    first = preferences.first if preferences.first in names else usual_names(language)[0]
    chosen = [name for name in dict.fromkeys([first, preferences.second]) if name in names]
    return [model for name in chosen if isinstance(model := find(str(name)), Model)]


def choose_first_model(preferences: Preferences, models: Sequence[Model]) -> None:
    st.selectbox(
        _("Model"),
        model_names(),
        label_visibility="collapsed",
        width=220,
        **bound("first-model", models[0].name, partial(setattr, preferences, "first")),
    )


def choose_second_model(preferences: Preferences, models: Sequence[Model]) -> None:
    second = models[1].name if len(models) > 1 else None
    st.selectbox(
        _("Second model"),
        [name for name in model_names() if name != models[0].name],
        None,
        placeholder=_("Compare with another model"),
        label_visibility="collapsed",
        width=260,
        **bound("second-model", second, partial(setattr, preferences, "second")),
    )


def answer_key(study: Study, labels: Counter[str], model: Model) -> AnswerKey:
    """The key under the visitor's corrections: for each label, the latest that fits the model."""
    if len(labels) > MAX_MATCHED_LABELS + len(model.labels):
        return AnswerKey(model, Counter(), {})
    given = {}
    for theirs, said in study.corrections.items():
        for ours in said:
            if ours is None or match_labels([theirs], model.labels, {theirs: ours})[theirs]:
                given[theirs] = ours
                break
    return AnswerKey(model, labels, given)


def label_advice(labels: Counter[str], key: AnswerKey, language: Language) -> str:
    """What to do when a file has labels and none is the model's. Otherwise, nothing."""
    if not labels or any(key.meanings.values()):
        return ""
    if not key.meanings:
        return _(
            "The label column has {count:,} different values, so nothing is scored. Check the "
            "column.",
            count=len(labels),
        )
    advice = _(
        "The file's labels ({labels}) are not those of {model}, so nothing is scored. Say what "
        "they mean under Check the model, or teach them to a model in Train.",
        labels=some_labels([*key.meanings]),
        model=key.model.name,
    )
    for name in names_for(language):
        if all(match_labels(labels, labels_of(name)).values()):
            return advice + " " + _("Or choose {model}, which has them.", model=name)
    return advice


def choose_meanings(study: Study, findings: Findings) -> None:
    """Lets the visitor say what each of the file's labels means. It holds for every model."""
    keys = {scored.key.model.labels: scored.key for scored in findings.models}
    if not findings.first.key.meanings:
        return
    with st.popover(_("What the labels mean"), key="meanings"):
        for place, key in enumerate(keys.values()):
            if len(keys) > 1:
                st.caption(literal(key.model.name))
            _correct(study, place, key)


def _correct(study: Study, place: int, key: AnswerKey) -> None:
    def say(theirs: str, ours: str) -> None:
        study.corrections.setdefault(theirs, []).insert(0, ours or None)

    titles = {label: label_title(label) for label in key.model.labels} | {_LEFT_OUT: _("Leave out")}
    with st.container(horizontal=True):
        for number, (theirs, ours) in enumerate(key.meanings.items()):
            st.selectbox(
                _("{label} means", label=literal(theirs[:60])),
                [*titles],
                format_func=titles.__getitem__,
                width=180,
                **bound(f"meaning-{place}-{number}", ours or _LEFT_OUT, partial(say, theirs)),
            )
