"""The Train page: a form, and then the run."""

import streamlit as st
from streamlit.navigation.page import Page

from han_viz.i18n import _
from han_viz.ui.views.train.form import training_form
from han_viz.ui.views.train.result import result_view
from han_viz.ui.views.train.settings import host_settings
from han_viz.ui.views.train.visit import KEY, collect, current
from han_viz.ui.views.train.watching import live_view


def train_page(compare: Page, many: Page) -> None:
    if not (settings := host_settings()).workers:
        st.info(
            _("The host has turned training off here. On your own computer, use han-viz train.")
        )
        return
    if (training := current()) and training.run.state == "closed":
        collect()
        del st.session_state[KEY]
        st.info(
            _(
                "Your connection was down for a while, so your run was ended and its epochs "
                "deleted. If it had finished, its model is among Your models."
            )
        )
    if (training := current()) is None:
        with st.container(key="train-form"):
            training_form(settings)
    elif training.run.state in ("waiting", "working"):
        with st.container(key="train-live"):
            live_view(training)
    else:
        collect()
        with st.container(key="train-result"):
            result_view(training, settings, compare, many)
