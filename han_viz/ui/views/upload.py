"""The page where a visitor adds models of their own, changes their settings, and removes them."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from han_viz.i18n import _, label_title
from han_viz.render.wording import architecture_name
from han_viz.results.explanation import Explanation
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.ui.lifetime import lifetime_note
from han_viz.ui.navigation import open_compare, open_inspect
from han_viz.ui.session import Upload, session
from han_viz.ui.uploads import MAX_UPLOADED_BYTES, in_order, put_back, remove, size_of, uploads
from han_viz.ui.widgets import download, literal

if TYPE_CHECKING:
    from han_viz.model import StoredModel


def upload_page() -> None:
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
                _card(name, item)
        room = _(
            "They take {used:,.0f} of your {limit:,.0f} MB. Download a converted file to keep it.",
            used=sum(map(size_of, uploads().values())) / 1e6,
            limit=MAX_UPLOADED_BYTES / 1e6,
        )
        st.caption(f"{room} {lifetime_note()}")


def _offer_many() -> None:
    """The button stays when it cannot be used, so that the cards below it never move."""
    from han_viz.ui.views.dropping import Adding  # it needs torch

    added = [name for name in session().part(Adding).added_together if name in in_order()]
    if not added:
        return
    names = [name for name in added if name in uploads()]
    title = _("See these {count} together", count=max(2, len(names)))
    if st.button(title, key="see-many", icon=":material/timeline:", disabled=len(names) < 2):
        open_compare(names)


def _card(name: str, item: Upload) -> None:
    """A removed upload keeps its place and its rows, so the rest of a double click hits nothing."""
    from han_viz.importing.summary import check_fact  # these need torch
    from han_viz.model import StoredModel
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
            open_compare([name])
        if st.button(_("Inspect"), key=f"inspect-{name}"):
            open_inspect([name])
        st.button(_("Remove"), key=f"remove-{name}", on_click=remove, args=[name])
    if not isinstance(item, StoredModel):
        return
    if item.metadata.stands_in:
        title, fact = check_fact(item.metadata)
        st.caption(f"**{title}.** {fact}")
    settings = st.expander(_("Settings"), key=f"open-settings-{name}", on_change="rerun")
    if settings.open:
        with settings:
            edit_settings(name, item)
    title = _("Converted file") if item.metadata.stands_in else _("Checkpoint")
    download(title, partial(_file, item), f"{name}.safetensors", f"file-{name}")


def _file(model: "StoredModel") -> bytes:
    from han_viz.checkpoints.weights import checkpoint_bytes

    return checkpoint_bytes(model.metadata, model.network)
