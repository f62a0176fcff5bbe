"""The page where a visitor adds models of their own, changes their settings, and removes them."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.navigation.page import Page

from han_viz.i18n import _, label_title
from han_viz.render.wording import architecture_name
from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import clean
from han_viz.text.language import LANGUAGE_NAMES, detect_language
from han_viz.ui.examples import is_example
from han_viz.ui.models import names_for
from han_viz.ui.readings import forget
from han_viz.ui.uploads import (
    MAX_UPLOADED_BYTES,
    Upload,
    in_order,
    put_back,
    remove,
    size_of,
    uploads,
)
from han_viz.ui.views.text_input import chosen_task, suit_example
from han_viz.ui.widgets import download, literal

if TYPE_CHECKING:
    from han_viz.model import StoredModel


def upload_page(inspect: Page, compare: Page) -> None:
    from han_viz.ui.views.adding import add_a_model  # it needs torch, and the first page does not

    adding, kept = st.columns([3, 2], gap="large")
    with adding:
        st.header(_("Add a model"), anchor=False)
        add_a_model()
    with kept:
        st.header(_("Yours: {count}", count=len(uploads())), anchor=False)
        _offer_many()
        for index, (name, item) in enumerate(in_order().items()):
            with st.container(border=True, key=f"upload-{index}"):
                _card(name, item, inspect, compare)
        st.caption(
            _(
                "They take {used:,.0f} of your {limit:,.0f} MB. Nobody else sees them, and no "
                "file stays on the server. They go when you close or reload this tab, so download "
                "a converted file to keep it.",
                used=sum(map(size_of, uploads().values())) / 1e6,
                limit=MAX_UPLOADED_BYTES / 1e6,
            )
        )


def _offer_many() -> None:
    """It stays, even when it cannot be used, so that the cards below it never move."""
    state = st.session_state
    if not (added := [name for name in state.get("added-together", ()) if name in in_order()]):
        return
    names = [name for name in added if name in uploads()]
    title = _("See these {count} together", count=max(2, len(names)))
    if st.button(title, key="see-many", icon=":material/timeline:", disabled=len(names) < 2):
        _suit_example(uploads()[names[0]])
        state["many-models"] = names
        st.switch_page(state["pages"]["many"])


def _card(name: str, item: Upload, inspect: Page, compare: Page) -> None:
    """A removed one keeps its place and its rows, so the rest of a double click hits nothing."""
    from han_viz.model import StoredModel  # these need torch
    from han_viz.ui.views.settings import edit_settings

    is_kept = name in uploads()
    st.markdown(f"**{literal(name)}**" if is_kept else f"~~**{literal(name)}**~~")
    if isinstance(item, Explanation):
        st.text(_("A saved explanation of {count:,} tokens", count=len(item.tokens)))
    else:
        st.text(
            f"{architecture_name(item.architecture)}, {_(LANGUAGE_NAMES[item.language])}: "
            f"{', '.join(map(label_title, item.labels))}"
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if not is_kept:
            st.button(_("Undo"), key=f"undo-{name}", on_click=put_back, args=[name])
            st.caption(_("Removed."), width="content")
            return
        if st.button(_("Compare"), key=f"compare-{name}", type="primary"):
            _aim_compare(name, item)
            st.switch_page(compare)
        if st.button(_("Inspect"), key=f"inspect-{name}"):
            _suit_example(item)
            st.session_state.inspected = [name]
            st.switch_page(inspect)
        st.button(_("Remove"), key=f"remove-{name}", on_click=_remove, args=[name])
    if not isinstance(item, StoredModel):
        return
    if item.caution and item.metadata.stands_in:
        st.caption(_("Not checked against its own code."))
    settings = st.expander(_("Settings"), key=f"open-settings-{name}", on_change="rerun")
    if settings.open:
        with settings:
            edit_settings(name, item)
    title = _("Converted file") if item.metadata.stands_in else _("Checkpoint")
    download(title, partial(_file, item), f"{name}.safetensors", f"file-{name}")


def _aim_compare(name: str, item: Upload) -> None:
    """Only the pair of its own language changes."""
    state = st.session_state
    _suit_example(item)
    typed = state.get("text") or ""
    if isinstance(item, Explanation):
        language = detect_language(item.text)
        if typed != (text := clean(item.text)):
            state.update({"text-set-aside": "" if is_example(typed) else typed, "next-text": text})
    elif detect_language(typed) != (language := item.language):
        st.toast(
            _(
                "{name} is in the pair for {language}. Give a text in that language to see it.",
                name=literal(name),
                language=_(LANGUAGE_NAMES[language]),
            ),
            duration="long",
        )
    task = chosen_task()
    state[f"model-A-{language}-{task}"] = name
    state[f"model-B-{language}-{task}"] = next(
        other for other in names_for(language, task) if other not in uploads()
    )


def _suit_example(item: Upload) -> None:
    if not isinstance(item, Explanation):
        suit_example(item.language)


def _remove(name: str) -> None:
    remove(name)
    st.session_state.inspected = [n for n in st.session_state.get("inspected", []) if n != name]
    forget()


def _file(model: "StoredModel") -> bytes:
    from han_viz.checkpoints.weights import checkpoint_bytes

    return checkpoint_bytes(model.metadata, model.network)
