"""The Train page: a form, and then the run."""

import streamlit as st

from han_viz.i18n import _
from han_viz.ui.views.train.form import training_form
from han_viz.ui.views.train.result import result_view
from han_viz.ui.views.train.settings import host_settings
from han_viz.ui.views.train.state import train_state
from han_viz.ui.views.train.watching import live_view


def train_page() -> None:
    settings, state = host_settings(), train_state()
    if not settings.workers:
        st.info(
            _("The host has turned training off here. On your own computer, use han-viz train.")
        )
    elif state.training is None:
        with st.container(key="train-form"):
            training_form(settings)
    elif state.training.run.state in ("waiting", "working"):
        with st.container(key="train-live"):
            live_view(state.training)
    else:
        state.refresh()  # it may have finished since the frame looked
        with st.container(key="train-result"):
            result_view(state.training, settings)
