"""The chosen models' readings of the text. Where one has none, the page says why and what fits."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from han_viz.errors import HanVizError, UnreadableTextError
from han_viz.i18n import _
from han_viz.render.headings import Cards
from han_viz.results.explanation import Explanation
from han_viz.text.cleaning import clean
from han_viz.text.language import language_or_other
from han_viz.text.words import split_words
from han_viz.ui.model_menu import chosen_names, pick_models
from han_viz.ui.models import all_names, card_of, find, usual_names
from han_viz.ui.place import Edits
from han_viz.ui.readings import ModelReading, Readings
from han_viz.ui.session import session
from han_viz.ui.widgets import literal, refusal


def available_names(page: str) -> list[str]:
    """The page's models that are here. No other takes the place of one that has gone."""
    chosen, known = chosen_names(page), all_names()
    names = [name for name in chosen if name in known]
    if gone := [name for name in chosen if name not in known]:
        with st.container(horizontal=True, vertical_alignment="center", key="refusal-gone"):
            st.warning(_("Not here: {names}.", names=", ".join(map(literal, gone))))
            st.button(
                _("Go on without it") if names else _("Use the task's models"),
                key="without-gone",
                on_click=pick_models,
                args=[page, names or None],
            )
    return names


def read_with(page: str, names: Sequence[str], edits: Edits) -> list[ModelReading]:
    """A reading by each model that can read the visitor's text, and a message for the others."""
    visitor = session()
    place, kept = visitor.place, visitor.part(Readings)
    with st.spinner(_("Reading the text")):
        models = [find(name) for name in names]
        if all(isinstance(model, Explanation) for model in models):
            return [kept.of(model, "", edits) for model in models]
        text = clean(place.text)
        wordings = [(text, edits)]
        if place.earlier:
            with suppress(HanVizError):  # Edit and compare says what is wrong with it
                wordings.append((clean(place.earlier.text), place.earlier.edits))
        kept.keep_only(models, wordings)
        readings, errors = list[ModelReading](), list[HanVizError]()
        has_words = any(split_words(text))
        for model in models if has_words else ():
            try:
                readings.append(kept.of(model, text, edits))
            except HanVizError as error:
                errors.append(error)
    if not readings and all(isinstance(error, UnreadableTextError) for error in errors):
        errors = errors[:1]  # the others would say the same under another name
    slot = st.empty()  # or the last text's message would stand until this run ends
    if not has_words:
        slot.info(_("Paste a text, drop a file or pick an example, then press Explain."))
    elif errors:
        with slot.container():
            _show_errors(page, text, names, edits, errors)
    return readings


def _show_errors(
    page: str, text: str, names: Sequence[str], edits: Edits, errors: Sequence[HanVizError]
) -> None:
    """Says why models have no reading, and offers a way on."""
    place = session().place
    for index, message in enumerate(dict.fromkeys(map(str, errors))):
        refusal(message, f"model-{index}")
    if edits.struck:
        whole = edits.changed(struck=())
        st.button(_("Put the struck words back"), key="unstrike", on_click=place.edit, args=[whole])
    elif any(isinstance(error, UnreadableTextError) for error in errors):
        _offer_fitting_models(page, text, names)


def _offer_fitting_models(page: str, text: str, names: Sequence[str]) -> None:
    language = language_or_other(text)
    if language == "other":
        return
    fitting = usual_names(language, session().place.task)
    if fitting != list(names):
        title = _("Use {names}", names=", ".join(map(literal, fitting)))
        st.button(title, key="use-fitting", type="primary", on_click=pick_models, args=[page, None])


def cards_of(readings: Sequence[ModelReading]) -> Cards:
    """What a click on each model's name shows."""
    return {reading.name: card_of(reading.name) for reading in readings}
