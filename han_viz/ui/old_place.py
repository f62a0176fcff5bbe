"""A visitor's place: their text and choices. A link carries it, and their own tab keeps it."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Annotated, Literal
from uuid import uuid4

import streamlit as st
from pydantic import BaseModel, Field, NonNegativeInt

from han_viz.errors import HanVizError
from han_viz.i18n import _, page_language
from han_viz.limits import MAX_LINK_CHARACTERS, MAX_TEXT_BYTES
from han_viz.render.markup import fill
from han_viz.results.explanation import Method
from han_viz.results.what_if import spans_of
from han_viz.text.cleaning import clean
from han_viz.text.language import Language
from han_viz.ui.examples import Task
from han_viz.ui.models import all_names
from han_viz.ui.readings import Edits, readings_of
from han_viz.ui.uploads import uploads
from han_viz.ui.views.evidence import show_method
from han_viz.ui.widgets import literal, picture, script

_Name = Annotated[str, Field(max_length=300)]
_PairKey = Annotated[str, Field(pattern=r"^model-[AB]-(en|ko)-\w{1,20}$")]


class Place(BaseModel):
    """The fields that are not None go into the session under their own names."""

    text: str | None = None
    task: Task | None = None
    language: Language | Literal["auto"] | None = None
    breaks: Literal["auto", "lines"] | None = None
    inspected: list[_Name] | None = None
    evidence: Literal["contribution", "occlusion", "gradients"] | None = None
    method: Method | None = None
    target: _Name | None = None
    against: _Name | None = None
    shading: dict[_Name, _Name] | None = None
    page_language: Language | None = None

    pair: dict[_PairKey, _Name] = {}
    pair_view: Literal["side", "difference"] | None = None
    struck: list[tuple[NonNegativeInt, NonNegativeInt]] = []
    starts: list[NonNegativeInt] | None = None


_APART = {"pair", "pair_view", "struck", "starts"}


def _current() -> Place:
    state = st.session_state
    readings = state.get("readings")
    edits = readings.history[-1] if readings and readings.text == state.get("text") else Edits()
    return Place.model_construct(
        **{key: state.get(key) for key in Place.model_fields.keys() - _APART},
        pair={k: state[k] for k in map(str, state) if k.startswith(("model-A-", "model-B-"))},
        pair_view=state.get("pair-view"),
        struck=[*spans_of(edits.struck)],
        starts=edits.starts and [*edits.starts],
    )


def _go_to(place: Place) -> list[str]:
    """Returns the models that it names, and that are not here."""
    state, known = st.session_state, all_names()
    state.update(place.model_dump(exclude=_APART, exclude_none=True))
    state.update({key: name for key, name in place.pair.items() if name in known})
    state.inspected = [name for name in place.inspected or () if name in known]
    if place.pair_view:
        state["pair-view"] = place.pair_view
    show_method(place.method or "attention")
    if place.text and (place.struck or place.starts):
        size = len(text := clean(place.text))
        spans = sorted(place.struck)
        ends = [0, *(end for _start, end in spans)]
        struck = frozenset(
            offset
            for (start, end), last in zip(spans, ends, strict=False)
            for offset in range(max(start, last), min(end, size))
        )
        starts = place.starts and tuple(start for start in place.starts if start <= size)
        readings_of(text).history.append(Edits(struck, starts or None))
    return sorted({*(place.inspected or ()), *place.pair.values()} - {*known})


def packed(place: Place) -> str:
    data = zlib.compress(place.model_dump_json(exclude_defaults=True).encode(), 9)
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def unpacked(code: str) -> Place:
    """Raises ValueError or zlib.error."""
    unzip = zlib.decompressobj()
    data = unzip.decompress(base64.urlsafe_b64decode(code + "=="), MAX_TEXT_BYTES)
    if not unzip.eof:
        raise ValueError("it is cut short, or too long")
    return Place.model_validate_json(data)


def follow_link() -> None:
    """Before any widget is drawn. The text then leaves the address again."""
    if (code := st.query_params.pop("at", None)) is None:
        return
    st.session_state["place-known"] = True
    try:
        missing = _go_to(unpacked(code))
    except (ValueError, zlib.error, HanVizError):
        st.session_state["place-notice"] = "damaged", []
    else:
        st.session_state["place-notice"] = "missing", missing


def link_button(text: str, names: Sequence[str]) -> None:
    """The text enters an address only here, on a click."""
    menu = st.popover(_("Copy link"), type="tertiary", key="link", on_change="rerun")
    if not menu.open:
        return
    place = _current()
    place.text, place.page_language = text, None
    place.pair = {key: name for key, name in place.pair.items() if name in names}
    place.inspected = [name for name in place.inspected or () if name in names] or None
    code = packed(place)
    with menu:
        if own := [name for name in names if name in uploads()]:
            message = _(
                "Only you have {names}, so a link could not show it. Send the HTML file instead.",
                names=", ".join(map(literal, own)),
            )
            st.info(message)
        elif len(code) > MAX_LINK_CHARACTERS:
            st.info(_("This text is too long for a link. Send the HTML file instead."))
        else:
            picture(fill("link", address=f"{st.context.url or ''}?at={code}"), "link-address")


def keep_place() -> None:
    """Hands the place to the tab. A new session, after a reload or a restart, gets it back."""
    state = st.session_state
    session = state.setdefault("session-id", uuid4().hex)

    def restore() -> None:
        saved = state["keeper"].get("saved")
        if state.get("place-known") or not saved or saved.get("for") != session:
            return
        state["place-known"] = True
        try:
            _go_to(Place.model_validate(saved["place"]))
        except (ValueError, HanVizError):
            return
        state["place-notice"] = "lost", [*map(str, saved["files"])]

    sheet = state.get("sheet")
    files = [*uploads(), *([sheet.name] if sheet else [])]
    mount = st.components.v2.component("keeper", js=script("keeper.js"), isolate_styles=False)
    mount(
        key="keeper",
        data={
            "session": session,
            "known": state.get("place-known", False),
            "place": json.loads(_current().model_dump_json(exclude_defaults=True)),
            "files": files,
            "language": page_language.get(),
        },
        on_saved_change=restore,
        on_ping_change=lambda: None,
    )


def place_notice() -> None:
    kind, names = st.session_state.get("place-notice") or ("", [])
    listed = ", ".join(map(literal, names))
    with st.container(key="refusal-place"):
        if kind == "damaged":
            st.warning(_("This link is damaged or cut short. Ask its sender to copy it again."))
        elif names and kind == "missing":
            st.warning(
                _(
                    "The link names {names}, which this server lacks. Other models are shown.",
                    names=listed,
                )
            )
        elif names:
            st.warning(
                _(
                    "Your text and choices were kept, but not your files: {names}. Add them again.",
                    names=listed,
                )
            )
        else:
            return
        st.button(
            _("Dismiss"), type="tertiary", on_click=st.session_state.pop, args=["place-notice"]
        )
