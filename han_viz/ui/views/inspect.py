"""The Inspect page: one text, and each model's verdict above its heatmap."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.draw import draw, draw_wordings
from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import clean
from han_viz.ui import viewer
from han_viz.ui.model_menu import chosen_names
from han_viz.ui.models import find
from han_viz.ui.mounting import Event
from han_viz.ui.navigation import switch_to
from han_viz.ui.place import Edits
from han_viz.ui.readings import ModelReading, Readings
from han_viz.ui.session import session
from han_viz.ui.views.chosen import available_names, cards_of, read_with
from han_viz.ui.views.evidence import (
    EvidenceView,
    chosen_method,
    chosen_request,
    evidence_choices,
)
from han_viz.ui.views.trust import trust_panel, trust_switch
from han_viz.ui.what_if import apply_edit, flip, text_to_copy
from han_viz.ui.widgets import progress_bar, refusal


@dataclass
class _LastEdit:
    """What came of the visitor's last click in a heatmap."""

    text_id: str = ""
    message: str = ""
    flipping: str = ""  # the model whose verdict is to be flipped, once the pictures are up


def inspect_page() -> None:
    """Draw the page. The slow work comes last, each part in a place that was kept for it."""
    place = session().place
    with st.container(key="messages"):
        names = available_names("inspect")
        if not chosen_names("inspect"):
            st.info(_("Choose a model under Models."))
        readings = read_with("inspect", names, place.edits)
    if not readings:
        return
    live = [reading for reading in readings if reading.explainer]
    with st.container(key="two-wordings"):
        wordings = _show_wordings(live) if place.earlier and live else None
    heatmaps = _show_heatmaps(readings, live)
    if not live:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="further"):
        trust_switch()
        if st.button(_("See how the network computes this"), key="how", icon=":material/school:"):
            place.lesson_text, place.lesson_model = live[0].whole.text, live[0].name
            switch_to("how")
    trust_place = st.container(key="trust-panel")
    _flip_if_asked(live)
    if wordings:
        wordings.finish()
    heatmaps.finish()
    if place.shows_trust:
        with trust_place:
            trust_panel(live, chosen_method(live))


def _show_heatmaps(readings: Sequence[ModelReading], live: Sequence[ModelReading]) -> EvidenceView:
    place, method = session().place, chosen_method(live)
    requests = [
        chosen_request(method, (reading if reading.explainer else live[0]).explanation)
        for reading in (readings if live else ())
    ]
    draw_all = partial(draw, cards=cards_of(readings))
    view = EvidenceView("inspect", readings, requests, draw_all, partial(_take_event, live))
    if not live:
        view.show(link=view.link)
        return view
    last, edits = session().part(_LastEdit), place.edits
    is_edited = edits != Edits(by_lines=edits.by_lines)
    editing = viewer.Editing(
        _text_id(),
        can_undo=len(place.history) > 1,
        can_reset=is_edited,
        message=last.message if last.text_id == _text_id() else "",
        copy=text_to_copy(live[0], edits) if is_edited else "",
    )
    breaks = viewer.Choice(
        "breaks",
        _("Sentences"),
        {"auto": _("Find the sentences"), "lines": _("One sentence on each line")},
        "lines" if edits.by_lines else "auto",
        is_about_evidence=False,
    )
    view.show(editing=editing, choices=[*evidence_choices(live), breaks], link=view.link)
    return view


def _text_id() -> str:
    """An id that goes to the browser and back, so that a late click cannot edit another text."""
    visitor = session()
    return hashlib.sha256(f"{visitor.id}{visitor.place.text}".encode(errors="replace")).hexdigest()


def _take_event(live: Sequence[ModelReading], event: Event) -> None:
    place, last = session().place, session().part(_LastEdit)
    if not live or event.get("of") != _text_id() or event["kind"] in ("export", "link"):
        return
    last.text_id, last.message = _text_id(), ""
    shown = next((each for each in live if each.name == event.get("model")), live[0])
    if event["kind"] == "flip":
        last.flipping = shown.name
    elif event["kind"] == "choose":
        place.edit(place.edits.changed(by_lines=event["value"] == "lines", starts=None))
    elif not apply_edit(place, shown, event):
        last.message = _("A model needs at least one word, so that stays.")


def _flip_if_asked(live: Sequence[ModelReading]) -> None:
    place, last = session().place, session().part(_LastEdit)
    name, last.flipping = last.flipping, ""  # so that Stop, or any other click, ends the search
    for reading in live:
        if reading.name == name and not isinstance(model := find(name), Explanation):
            title = _("Looking for words that flip the verdict")
            with progress_bar(title, on_stop=lambda: None, key="flip") as report:
                last.message = flip(place, model, reading, report)
            st.rerun()


def _show_wordings(live: Sequence[ModelReading]) -> EvidenceView | None:
    """Edit and compare: the earlier wording as it was shown, beside the present one."""
    visitor = session()
    place, earlier = visitor.place, visitor.place.earlier
    if earlier is None or (earlier.text, earlier.edits) == (place.text, place.edits):
        st.info(_("Now change the text above, and press Explain."))
        return None
    after = next((each for each in live if each.name == place.earlier_model), live[0])
    try:
        before = visitor.part(Readings).of(find(after.name), clean(earlier.text), earlier.edits)
    except HanVizError as error:
        refusal(_("The earlier wording: {problem}", problem=error), "earlier")
        return None

    def choose_model(event: Event) -> None:
        if event["kind"] == "choose":
            session().place.earlier_model = str(event["value"])

    request = chosen_request(chosen_method(live), before.explanation)
    view = EvidenceView(
        "wordings", [before, after], [request] * 2, lambda both: draw_wordings(*both), choose_model
    )
    names = {each.name: each.name for each in live}
    model = viewer.Choice("model", _("Under the model"), names, after.name, is_about_evidence=False)
    with st.container(border=True):
        view.show(choices=[model] if len(names) > 1 else [])
    return view
