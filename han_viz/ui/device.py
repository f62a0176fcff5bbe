"""Where a visitor's models run: on the server's device, until that runs out of memory."""

import streamlit as st

from han_viz.results.explanation import Explanation
from han_viz.ui.launch import page_settings
from han_viz.ui.shelf import uploads


def device_name() -> str:
    return "cpu" if st.session_state.get("on_cpu") else page_settings().device


def move_to_cpu() -> bool:
    """False if they were there already."""
    if device_name() == "cpu":
        return False
    st.session_state.on_cpu = True
    for item in uploads().values():
        if not isinstance(item, Explanation):
            item._network.cpu()  # no other visitor has it
    return True


def device_notice() -> None:
    if st.session_state.get("on_cpu"):
        st.info("The GPU ran out of memory, so this tab goes on with the CPU.")
