"""A run that has ended: its score, its model, and where to go with it."""

from math import sqrt
from typing import Any

import streamlit as st
from streamlit.navigation.page import Page

from han_viz.errors import HanVizError
from han_viz.i18n import _, label_title
from han_viz.model import StoredModel
from han_viz.render.training_charts import final_scores
from han_viz.ui.models import names_for
from han_viz.ui.uploads import keep, uploads
from han_viz.ui.views.text_input import chosen_task, show_text
from han_viz.ui.views.train.settings import Settings
from han_viz.ui.views.train.visit import KEY, Training, keep_epochs, plain_name, playable
from han_viz.ui.views.train.watching import attention, choose_text, curves
from han_viz.ui.widgets import download, literal, picture, refusal


def result_view(training: Training, settings: Settings, compare: Page, many: Page) -> None:
    st.header(literal(training.name), anchor=False)
    if training.model is None:
        refusal(_failure(training, settings), "train-failed")
        _again(training)
    else:
        _success(training, training.model, settings, compare, many)
    st.caption(_("The same run on the command line:"))
    st.code(training.command, language=None, wrap_lines=True)


def _again(training: Training) -> None:
    """Not where Stop was, or a late click on that would delete the epochs."""
    st.button(
        _("Train another"),
        key="train-again",
        icon=":material/refresh:",
        help=_("Your models stay. Epochs that you have not played go."),
        on_click=_forget,
        args=[training],
    )


def _forget(training: Training) -> None:
    training.run.close()
    st.session_state.pop(KEY, None)


def _failure(training: Training, settings: Settings) -> str:
    if training.run.stopped == "visitor":
        return _("You stopped it before the first epoch ended, so there is no model.")
    if training.run.stopped == "time":
        return _(
            "The limit of {minutes} minutes passed before there was a model. Use fewer rows, or "
            "the command below.",
            minutes=settings.minutes,
        )
    return training.run.status().problem or _(
        "The training process ended unexpectedly, perhaps for lack of memory. Your file and your "
        "models are still here. Try again, or use the command below."
    )


def _success(
    training: Training, model: StoredModel, settings: Settings, compare: Page, many: Page
) -> None:
    record: dict[str, Any] = model.metadata.training
    status, beside, best = training.run.status(), record["baselines"], record["best_epoch"]
    accuracy, count = model.metadata.figures["validation_accuracy"], record["validation_texts"]
    commonest = label_title(beside["commonest_label"]), beside["commonest"]
    picture(final_scores(accuracy, count, best, beside["linear"], commonest), "train-scores")
    notes = [status.reason, _noise(accuracy, count)]
    if (last := status.history[-1].epoch) < status.epochs:
        notes.append(
            _("It was stopped after epoch {epoch}.", epoch=last)
            if training.run.stopped == "visitor"
            else _("It reached the limit of {minutes} minutes.", minutes=settings.minutes)
        )
    st.caption(" ".join(notes))
    if accuracy <= beside["commonest"]:
        st.warning(_("It does no better than the commonest label. Add rows, or try another start."))
    _actions(training, model, compare, many)
    curves(status.model_copy(update={"epochs": last}), best, beside["linear"])
    choose_text(training)
    attention(training, best)


def _noise(accuracy: float, count: int) -> str:
    """Half the width of the Agresti-Coull interval."""
    share = (accuracy * count + 2) / (count + 4)
    return _(
        "On {count:,} texts, a score is good to about {points:.0f} points either way, and the kept "
        "epoch was chosen on them.",
        count=count,
        points=max(1, 196 * sqrt(share * (1 - share) / (count + 4))),
    )


def _actions(training: Training, model: StoredModel, compare: Page, many: Page) -> None:
    epochs, total = playable(training, model), len(training.epochs())
    with st.container(horizontal=True, vertical_alignment="center"):
        plays = st.button(
            _("Play the epochs"), key="train-play", type="primary", icon=":material/play_arrow:"
        )
        compares = st.button(_("Open in Compare"), key="train-compare")
        _again(training)
        data, name = training.run.checkpoint or b"", f"{plain_name(model.name)}.safetensors"
        download(_("Download the model"), lambda: data, name, "train-download")
        if model.name in uploads():
            st.caption(_("It is among Your models until you close or reload this tab."))
    if len(epochs) < total:
        st.caption(
            _("There is room to play {some} of its {all} checkpoints.", some=len(epochs), all=total)
        )
    if training.no_room and model.name not in uploads():
        refusal(training.no_room, "train-room")
    try:
        if plays:
            st.session_state["many-models"] = keep_epochs(training, epochs)
        if compares:
            _aim_compare(model)
        if plays or compares:
            show_text(training.text, training.language)
            st.switch_page(many if plays else compare)
    except HanVizError as error:
        refusal(str(error), "train-action")


def _aim_compare(model: StoredModel) -> None:
    if model.name not in uploads():
        keep(model.name, model)
    language, task = model.language, chosen_task()
    other = next(name for name in names_for(language, task) if name not in uploads())
    for side, name in ("A", model.name), ("B", other):
        st.session_state[f"model-{side}-{language}-{task}"] = name
