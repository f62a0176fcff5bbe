"""The page where a visitor adds models of their own, and removes them."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.navigation.page import Page

from han_viz.limits import MAX_UPLOADS
from han_viz.render.wording import architecture_name
from han_viz.results.explanation import Explanation
from han_viz.text.language import LANGUAGE_NAMES, detect_language
from han_viz.ui.models import names_for
from han_viz.ui.readings import forget
from han_viz.ui.uploads import Upload, uploads
from han_viz.ui.views.text_input import chosen_task, suit_example
from han_viz.ui.widgets import download, literal

if TYPE_CHECKING:
    from han_viz.model import StoredModel


def upload_page(inspect: Page, compare: Page) -> None:
    from han_viz.ui.views.adding import add_a_model  # it needs torch, and the first page does not

    adding, kept = st.columns([3, 2], gap="large")
    with adding:
        st.header("Add a model", anchor=False)
        add_a_model()
    with kept:
        st.header(f"Yours: {len(uploads())} of {MAX_UPLOADS}", anchor=False)
        for index, (name, item) in enumerate(uploads().items()):
            with st.container(border=True, key=f"upload-{index}"):
                _card(name, item, index, inspect, compare)
        st.caption(
            "Nobody else sees them, and no file stays on the server. They go when you close "
            "or reload this tab, so download a converted file to keep it."
        )


def _card(name: str, item: Upload, index: int, inspect: Page, compare: Page) -> None:
    from han_viz.model import StoredModel  # it needs torch

    st.markdown(f"**{literal(name)}**")
    if isinstance(item, Explanation):
        st.text(f"A saved explanation of {len(item.tokens):,} tokens")
    else:
        st.text(
            f"{architecture_name(item.architecture)}, {LANGUAGE_NAMES[item.language]}: "
            f"{', '.join(item.labels)}"
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Compare", key=f"compare-{index}", type="primary"):
            _suit_example(item)
            for language in LANGUAGE_NAMES:
                own = detect_language(item.text) if isinstance(item, Explanation) else language
                st.session_state[f"model-A-{language}-{chosen_task()}"] = name
                st.session_state[f"model-B-{language}-{chosen_task()}"] = next(
                    other for other in names_for(own, chosen_task()) if other not in uploads()
                )
            st.switch_page(compare)
        if st.button("Inspect", key=f"inspect-{index}"):
            _suit_example(item)
            st.session_state.inspected = [name]
            st.switch_page(inspect)
        st.button("Remove", key=f"remove-{index}", on_click=_remove, args=[name])
        if isinstance(item, StoredModel) and item.metadata.stands_in:
            download("Converted file", partial(_file, item), f"{name}.safetensors", f"file-{index}")


def _suit_example(item: Upload) -> None:
    if not isinstance(item, Explanation):
        suit_example(item.language)


def _remove(name: str) -> None:
    uploads().pop(name, None)
    st.session_state.inspected = [n for n in st.session_state.get("inspected", []) if n != name]
    forget()


def _file(model: "StoredModel") -> bytes:
    from han_viz.checkpoints.weights import checkpoint_bytes

    return checkpoint_bytes(model.metadata, model.network)
