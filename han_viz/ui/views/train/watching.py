"""A run as it goes: its progress, its curves, and attention on one text."""

from math import ceil

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import N_, _, page_language
from han_viz.render.draw import draw
from han_viz.render.training_charts import accuracy_curve, loss_curves
from han_viz.training.orders import Status
from han_viz.ui import viewer
from han_viz.ui.components import chart
from han_viz.ui.session import session
from han_viz.ui.views.train.state import Training
from han_viz.ui.widgets import literal, refusal

MAX_WATCHED_CHARACTERS = 3_000

_STAGES = {
    "Tokenizing": N_("Cutting the texts into words"),
    "Choosing a start": N_("Choosing a start"),
    "A pass of word2vec": N_("Learning word vectors"),
}


def live_view(training: Training) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(literal(training.name), anchor=False)
        st.button(
            _("Stop"),
            key="train-stop",
            icon=":material/stop:",
            help=_("The best epoch so far is kept."),
            disabled=bool(training.run.stopped_by),
            on_click=training.run.stop,
        )
    above = st.container()
    choose_text(training)
    with above:
        _follow(training)
    _follow_attention(training)


@st.fragment(run_every=1)
def _follow(training: Training) -> None:
    page_language.set(session().place.page_language)  # a fragment runs without the page's frame
    if training.run.state not in ("waiting", "working"):
        st.rerun()
    status = training.run.status
    st.progress(min(1, status.share), _doing(training, status))
    st.caption(status.reason or _("It goes on while you look at the other pages."))
    if status.history:
        curves(status)


@st.fragment(run_every=1)
def _follow_attention(training: Training) -> None:
    page_language.set(session().place.page_language)
    if history := training.run.status.history:
        attention(training, history[-1].epoch)


def _doing(training: Training, status: Status) -> str:
    place, length = training.run.place()
    if training.run.stopped_by:
        return _("Stopping")
    if place > 0:
        return _("Waiting: number {place} of {length} in the queue", place=place, length=length)
    if not status.history:
        return _(_STAGES[status.stage]) if status.stage in _STAGES else _("Getting ready")
    where = {"epoch": min(len(status.history), status.epochs), "epochs": status.epochs}
    if (left := status.seconds_left) is None:
        return _("Epoch {epoch} of {epochs}", **where)
    if left > 90:
        return _(
            "Epoch {epoch} of {epochs}, about {left} minutes left", **where, left=round(left / 60)
        )
    return _(
        "Epoch {epoch} of {epochs}, about {left} seconds left", **where, left=5 * ceil(left / 5)
    )


def curves(status: Status, best: int | None = None, linear: float | None = None) -> None:
    history, (left, right) = status.history, st.columns(2, gap="large")
    losses = [line.loss for line in history], [line.validation_loss for line in history]
    accuracies = [line.validation_accuracy for line in history]
    with left:
        chart(loss_curves(*losses, status.epochs), "train-loss", _("The loss after each epoch"))
    with right:
        figure = accuracy_curve(accuracies, status.epochs, best, linear)
        chart(figure, "train-accuracy", _("The validation accuracy after each epoch"))


def choose_text(training: Training) -> None:
    key = f"train-text-{training.run.folder.name}"
    st.session_state.setdefault(key, training.text)
    training.text = st.text_area(
        _("A text to watch"), key=key, height="content", persist_state="session"
    )


def attention(training: Training, epoch: int) -> None:
    if len(training.text) > MAX_WATCHED_CHARACTERS:
        message = _(
            "A text to watch may have {most:,} characters. Shorten it.", most=MAX_WATCHED_CHARACTERS
        )
        refusal(message, "train-text")
        return
    if epoch not in training.epochs():  # its files have just gone
        return
    try:
        if (asked := (epoch, training.text)) not in training.latest:
            training.latest = {asked: training.at_epoch(epoch).explain(training.text)}
    except HanVizError as error:
        refusal(str(error), "train-text")
        return
    st.caption(_("After epoch {epoch}", epoch=epoch) if epoch else _("Before the first step"))
    viewer.show(draw(training.latest[asked]), "train-heatmap", offers_evidence=False, exports=False)
