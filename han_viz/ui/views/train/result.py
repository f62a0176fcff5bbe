"""A run that has ended: its score, its model, and where to go with it."""

from dataclasses import replace
from math import sqrt
from typing import Any

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _, label_title
from han_viz.model import StoredModel
from han_viz.render.wording import shorten
from han_viz.training.orders import MODEL
from han_viz.ui.navigation import open_compare, open_inspect
from han_viz.ui.uploads import keep, uploads
from han_viz.ui.views.train.settings import Settings
from han_viz.ui.views.train.state import (
    Training,
    keep_epochs,
    plain_name,
    playable_epochs,
    train_state,
)
from han_viz.ui.views.train.watching import attention, choose_text, curves
from han_viz.ui.widgets import download, literal, refusal


def result_view(training: Training, settings: Settings) -> None:
    st.header(literal(training.name), anchor=False)
    if training.model is None:
        refusal(_failure(training, settings), "train-failed")
        _again()
    else:
        _success(training, training.model, settings)
    st.caption(_("The same run on the command line:"))
    st.code(training.command, language=None, wrap_lines=True)
    for index, (name, path) in enumerate(training.needed_files.items()):
        label = _("Download {name}, which it reads", name=literal(name))
        download(label, path.read_bytes, name, f"train-needs-{index}")


def _again() -> None:
    """The button for a new run. It is not where Stop was, or a late click would hit it."""
    st.button(
        _("Train another"),
        key="train-again",
        icon=":material/refresh:",
        help=_("Your models stay. Epochs that you have not played go."),
        on_click=train_state().end,
    )


def _failure(training: Training, settings: Settings) -> str:
    if training.run.stopped_by == "visitor":
        return _("You stopped it before the first epoch ended, so there is no model.")
    if training.run.stopped_by == "time":
        return _(
            "The limit of {minutes} minutes passed before there was a model. Use fewer rows, or "
            "the command below.",
            minutes=settings.minutes,
        )
    return training.run.status.problem or _(
        "The training process ended unexpectedly, perhaps for lack of memory. Your file and your "
        "models are still here. Try again, or use the command below."
    )


def _success(training: Training, model: StoredModel, settings: Settings) -> None:
    record: dict[str, Any] = model.metadata.training
    status, beside, best = training.run.status, record["baselines"], record["best_epoch"]
    accuracy, count = model.metadata.figures["validation_accuracy"], record["validation_texts"]
    _scores(accuracy, count, best, beside)
    notes = [status.reason, _noise(accuracy, count)]
    if (last := status.history[-1].epoch) < status.epochs:
        notes.append(
            _("It was stopped after epoch {epoch}.", epoch=last)
            if training.run.stopped_by == "visitor"
            else _("It reached the limit of {minutes} minutes.", minutes=settings.minutes)
        )
    st.caption(" ".join(notes))
    for notice in status.notices:
        st.warning(literal(notice))
    _actions(training, model)
    curves(replace(status, epochs=last), best, beside["linear"])
    choose_text(training)
    attention(training, best)


def _scores(accuracy: float, count: int, epoch: int, baselines: dict[str, Any]) -> None:
    commonest = literal(shorten(label_title(baselines["commonest_label"]), 40))
    held_out = _("On {texts:,} held-out texts, at epoch {epoch}.", texts=count, epoch=epoch)
    scores = [
        (_("Validation accuracy"), accuracy, held_out),
        (_("Linear baseline"), baselines["linear"], _("An SVM on TF-IDF, with the same rows.")),
        (
            _("Commonest label"),
            baselines["commonest"],
            _("Always answering “{label}”.", label=commonest),
        ),
    ]
    with st.container(horizontal=True, key="train-scores"):
        for title, score, meaning in scores:
            if score is not None:
                st.metric(title, f"{score:.1%}", help=meaning, border=True)


def _noise(accuracy: float, count: int) -> str:
    """Half the width of the Agresti-Coull interval."""
    share = (accuracy * count + 2) / (count + 4)
    return _(
        "On {count:,} texts, a score is good to about {points:.0f} points either way, and the kept "
        "epoch was chosen on them.",
        count=count,
        points=max(1, 196 * sqrt(share * (1 - share) / (count + 4))),
    )


def _actions(training: Training, model: StoredModel) -> None:
    epochs, total = playable_epochs(training, model), len(training.epochs())
    with st.container(horizontal=True, vertical_alignment="center"):
        inspects = st.button(_("Open in Inspect"), key="train-inspect", type="primary")
        plays = st.button(_("Play the epochs"), key="train-play", icon=":material/play_arrow:")
        compares = st.button(_("Open in Compare"), key="train-compare")
        _again()
        path, name = training.run.folder / MODEL, f"{plain_name(model.name)}.safetensors"
        download(_("Download the model"), path.read_bytes, name, "train-download")
    if len(epochs) < total:
        st.caption(
            _("There is room to play {some} of its {all} checkpoints.", some=len(epochs), all=total)
        )
    if model.name in uploads():
        st.caption(_("It is among Your models until you close or reload this tab."))
    elif training.no_room:
        refusal(training.no_room, "train-room")
    try:
        if plays:
            open_compare(keep_epochs(training, epochs), training.text, ordered=True)
        if (inspects or compares) and model.name not in uploads():
            keep(model.name, model)
        if inspects:
            open_inspect([model.name], training.text)
        if compares:
            open_compare([model.name], training.text)
    except HanVizError as error:
        refusal(str(error), "train-action")
