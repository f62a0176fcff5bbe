"""What stands above every page: the navigation and, on Inspect and Compare, the text box.

static/frame.js draws it. It also keeps the visitor's place in their own tab, and hands it back
to a new session after a reload or a restart.
"""

import base64
import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import cast, get_args

import streamlit as st
from pydantic import ValidationError

from han_viz.errors import HanVizError
from han_viz.files import read_text_file
from han_viz.i18n import N_, _, page_language
from han_viz.limits import MAX_TEXT_BYTES
from han_viz.text.language import LANGUAGE_NAMES, Language
from han_viz.ui.components import mount_module
from han_viz.ui.examples import TASKS
from han_viz.ui.host import host
from han_viz.ui.links import unpacked
from han_viz.ui.model_menu import choose_model, choose_task, model_menu
from han_viz.ui.mounting import Event
from han_viz.ui.navigation import Route
from han_viz.ui.place import Place, Wording
from han_viz.ui.session import session
from han_viz.ui.texts import TextBox, offered_examples, put_in_box, suit_example, take_typed

_TEXT_PAGES = ("inspect", "compare")
_LABELS = {
    "tagline": N_("See where a text classifier looks, and which words decide its verdict."),
    "pages": N_("Pages"),
    "text": N_("Text"),
    "placeholder": N_("Paste Korean or English text, or drop a text file here"),
    "explain": N_("Explain"),
    "examples": N_("Examples"),
    "earlier": N_("Earlier texts"),
    "open": N_("Open a text file…"),
    "editing": N_("Edit and compare"),
    "dismiss": N_("Dismiss"),
}
_EXAMPLE_GROUPS = {"en": N_("In English"), "ko": N_("In Korean")}


@dataclass
class Frame:
    """A session has its place once a link has given one, or the tab has said what it kept."""

    is_welcomed: bool = False
    has_place: bool = False
    followed_link: bool = False
    notice: str = ""


def welcome() -> None:
    """Give a new visitor their language and an example, or the place that their link names."""
    visitor = session()
    is_new = not visitor.part(Frame).is_welcomed
    if is_new:
        visitor.place.page_language = "ko" if (st.context.locale or "").startswith("ko") else "en"
    page_language.set(visitor.place.page_language)
    if (code := st.query_params.get("at")) is not None:
        _follow_link(code)
        del st.query_params["at"]  # the text leaves the address again
    if is_new and not visitor.place.text:
        suit_example(_starting_language())
    visitor.part(Frame).is_welcomed = True


def _starting_language() -> Language:
    """The page's language, unless the host brought models and none of them reads it."""
    own = session().place.page_language
    read = [language for model in host.models.values() for language in model.languages]
    return read[0] if read and own not in read else own


def _follow_link(code: str) -> None:
    visitor = session()
    frame = visitor.part(Frame)
    try:
        place = unpacked(code)
    except HanVizError as error:
        frame.notice = str(error)
        return
    place.page_language = visitor.place.page_language
    visitor.place = place
    frame.has_place = frame.followed_link = True


def _act(event: Event) -> None:
    """Take in what was done in the frame. What another session heard is sent again if need be."""
    visitor = session()
    place, frame = visitor.place, visitor.part(Frame)
    if event.get("session") != visitor.id:
        return
    page_language.set(place.page_language)  # events come before the page's script
    if event["kind"] != "hello":
        frame.notice = ""
    match event:
        case {"kind": "hello"}:
            _restore(event.get("place"), event.get("files") or [])
        case {"kind": "text", "text": str(text)}:
            take_typed(text)
        case {"kind": "example", "index": int(index)}:
            examples = offered_examples()
            put_in_box(examples[index % len(examples)].text)
        case {"kind": "file", "name": str(name), "data": str(data)}:
            frame.notice = _open_file(name, base64.b64decode(data))
        case {"kind": "task", "page": str(page), "task": str(task)} if task in TASKS:
            choose_task(page, task)
        case {"kind": "model", "page": str(page), "name": str(name), "chosen": bool(chosen)}:
            choose_model(page, name, is_chosen=chosen)
        case {"kind": "editing", "on": bool(on)}:
            place.earlier = Wording(text=place.text, history=[place.edits]) if on else None
        case {"kind": "language", "language": str(code)} if code in get_args(Language):
            _change_language(cast(Language, code))
        case {"kind": "go", "path": str(path)}:
            visitor.part(Route).destination = path


def _restore(kept: object, files: list[str]) -> None:
    visitor = session()
    frame = visitor.part(Frame)
    if kept and not frame.has_place:
        with suppress(ValidationError):  # another release wrote it; the box still has the text
            visitor.place = Place.model_validate(kept)
        page_language.set(visitor.place.page_language)
    if files:
        frame.notice = _(
            "Your text and choices were kept, but not your files: {names}. Add them again.",
            names=", ".join(map(str, files)),
        )
    frame.has_place = True


def _open_file(name: str, data: bytes) -> str:
    """Put a file's text in the box. Returns what the visitor should know of it."""
    try:
        file = read_text_file(io.BytesIO(data), name)
    except HanVizError as error:
        return str(error)
    put_in_box(file.text)
    return " ".join(file.notices)


def _change_language(language: Language) -> None:
    place = session().place
    place.page_language = language
    page_language.set(language)
    if place.inspected is None and place.compared is None:  # chosen models keep their example
        suit_example(language)


def show_frame(titles: Mapping[str, str], path: str) -> bool:
    """Draw the frame of the page at `path`. Returns whether that page can be drawn yet.

    Args:
        titles: Of the pages in the navigation, by their paths.
        path: Of the present page.
    """
    visitor = session()
    place, frame = visitor.place, visitor.part(Frame)
    other: Language = "ko" if place.page_language == "en" else "en"
    data = {
        "session": visitor.id,
        "followedLink": frame.followed_link,
        "place": place.model_dump(mode="json"),
        "replacements": visitor.part(TextBox).replacements,
        "files": visitor.file_names(),
        "notice": frame.notice,
        "labels": {name: _(label) for name, label in _LABELS.items()},
        "pages": list(titles.items()),
        "page": path,
        "otherLanguage": [other, {"ko": "한국어", "en": "English"}[other]],
        "mostBytes": MAX_TEXT_BYTES,
    }
    if path in _TEXT_PAGES:
        data |= {"examples": _example_menu(), "models": model_menu(path)}
    mount_module("frame.js", "frame", data, _act)
    return frame.has_place


def _example_menu() -> list[dict[str, object]]:
    """A group for each language, the page's own first."""
    examples, groups = list(enumerate(offered_examples())), list[dict[str, object]]()
    for language in sorted(LANGUAGE_NAMES, key=lambda code: code != page_language.get()):
        items = [[index, each.title] for index, each in examples if each.language == language]
        if items:
            groups.append({"title": _(_EXAMPLE_GROUPS[language]), "items": items})
    return groups
