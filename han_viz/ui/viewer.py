"""Mounts the viewer in the page, hands on its events, and answers its Export menu.

An event has its "kind", the "view" at that time, and the fields of that kind: strike and restore
have start, end and model; split and join, start and model; flip, model; and choose, name and value.
undo, reset, evidence, export and link need no more. render/viewer/page.js is the other end.
"""

import base64
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.browser import FOLDER, Json, drawing_json
from han_viz.render.drawing import Drawing, View
from han_viz.render.export import SUFFIXES, drawing_source, file_bytes, offers
from han_viz.ui.mounting import Event, compact_json, mount, served

_USUAL_VIEW = View()


class Editing(NamedTuple):
    """Lets a click strike words out."""

    text_id: str  # comes back with each event as "of", so that a late click on another text shows
    can_undo: bool
    can_reset: bool
    message: str = ""
    copy: str = ""  # the edited text, which gets a Copy button


class Choice(NamedTuple):
    """A menu under More whose options need the server, such as the method."""

    name: str
    title: str
    options: Mapping[Any, str]  # by each value, its title
    chosen: Any
    note: str = ""
    is_about_evidence: bool = True  # so that choosing from it shows For and against


@dataclass
class _State:
    """What the server remembers of one viewer."""

    questions: list[Event] = field(default_factory=list)  # exports and links
    digest: str = ""  # of what was last shown
    has_exports: bool = True


def show(
    drawing: Drawing,
    key: str,
    *,
    view: View = _USUAL_VIEW,
    on_event: Callable[[Event], None] | None = None,
    editing: Editing | None = None,
    choices: Sequence[Choice] = (),
    link: Callable[[], str] | None = None,
    offers_evidence: bool = False,
    exports: bool = True,
) -> None:
    """Show a drawing.

    Args:
        drawing: What to show. Its exports are made from it too.
        key: Tells the viewers of a page apart.
        view: The browser changes to it whenever it differs from what the events have told.
        on_event: Gets each event once and in order, before the page is drawn.
        editing: Without it, the picture is read-only.
        choices: More menus under More.
        link: Makes the address that the Export menu offers.
        offers_evidence: Whether For and against may be asked for while the drawing has none.
        exports: Whether there is an Export menu.
    """
    state: _State = st.session_state.setdefault(f"{key}-state", _State())

    def hand_on(sent: Event) -> None:
        event = {**sent, "view": View.from_json(sent.get("view"))}
        if event["kind"] in ("export", "link"):
            state.questions.append(event)
        if on_event:
            on_event(event)

    host = {
        "editing": editing and _editing_json(editing),
        "choices": [*map(_choice_json, choices)],
        "hasLink": link is not None,
        "offersEvidence": offers_evidence,
    }
    state.has_exports = exports
    content = _content(drawing, state)
    state.digest = hashlib.sha256(compact_json([content, host["choices"]])).hexdigest()[:16]
    answers = [{"id": event["id"], **_answer(drawing, event, link)} for event in state.questions]
    state.questions.clear()
    message = {"digest": state.digest, "view": asdict(view), "host": host, "answers": answers}
    mount(f"{address()}/page.js", key, content | message, hand_on)


def update(key: str, drawing: Drawing) -> None:
    """Later in the same run, give the viewer with this key a fuller drawing of the same result."""
    state: _State = st.session_state[f"{key}-state"]
    message = _content(drawing, state) | {"viewerKey": key, "follows": state.digest}
    mount(f"{address()}/page.js", f"{key}-update", message)


def address() -> str:
    """Where the viewer's modules and styles are served."""
    return served(FOLDER)


def _choice_json(choice: Choice) -> Json:
    return {
        "name": choice.name,
        "title": choice.title,
        "options": [*choice.options.items()],
        "chosen": choice.chosen,
        "note": choice.note,
        "isAboutEvidence": choice.is_about_evidence,
    }


def _editing_json(editing: Editing) -> Json:
    return {
        "textId": editing.text_id,
        "canUndo": editing.can_undo,
        "canReset": editing.can_reset,
        "message": editing.message,
        "copy": editing.copy,
    }


def _content(drawing: Drawing, state: _State) -> Json:
    exports = [
        {
            "figure": offer.figure,
            "title": offer.title,
            "forms": [(form, "LaTeX" if form == "latex" else form.upper()) for form in offer.forms],
            "sides": offer.sides,
        }
        for offer in (offers(drawing) if state.has_exports else ())
    ]
    return {"drawing": drawing_json(drawing), "exports": exports}


def _answer(drawing: Drawing, event: Event, link: Callable[[], str] | None) -> Json:
    """A link, a file, or why there is none."""
    try:
        if event["kind"] == "link":
            return {"link": link() if link else ""}
        return {"file": _file(drawing, event["figure"], event["form"], event["view"])}
    except HanVizError as error:
        return {"error": str(error)}


def _file(drawing: Drawing, figure: str, form: str, view: View) -> Json:
    for offer in offers(drawing):
        if offer.figure == figure and form in offer.forms and drawing.side(view) in offer.sides:
            content = file_bytes(drawing_source(drawing, form, figure, view), form)
            name = re.sub(r"[^\w.-]+", "-", offer.file_stem) + SUFFIXES[form]
            return {"name": name, "base64": base64.b64encode(content).decode()}
    raise HanVizError(_("The picture has changed meanwhile. Choose the file again."))
