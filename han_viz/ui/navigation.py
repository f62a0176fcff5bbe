"""Going from one page to another, perhaps with a text and models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import streamlit as st

from han_viz.results.explanation import Explanation
from han_viz.text.language import detect_language
from han_viz.ui.models import find, usual_names
from han_viz.ui.session import session
from han_viz.ui.texts import put_in_box, suit_example


@dataclass
class Route:
    """The path of the page that the visitor is on their way to. `main` takes them there."""

    destination: str | None = None


def switch_to(path: str) -> NoReturn:
    """Leave this page for the one at this path, such as "dataset"."""
    session().part(Route).destination = path
    st.rerun()


def open_inspect(names: Sequence[str], text: str | None = None) -> NoReturn:
    """Show these models on Inspect. Without a text, the visitor's own stays."""
    _prepare_text(names, text)
    session().place.inspected = list(names)
    switch_to("inspect")


def open_compare(
    names: Sequence[str], text: str | None = None, ordered: bool | None = None
) -> NoReturn:
    """Show these models on Compare. A single one gets the task's usual model beside it."""
    _prepare_text(names, text)
    place = session().place
    place.compared, place.ordered = list(names), ordered
    if len(names) == 1:
        model = find(names[0])
        language = detect_language(model.text if isinstance(model, Explanation) else place.text)
        if not isinstance(model, Explanation) and language not in model.languages:
            language = model.language
        others = [name for name in usual_names(language, place.task) if name not in names]
        place.compared += others[:1]
    switch_to("compare")


def _prepare_text(names: Sequence[str], text: str | None) -> None:
    first = find(names[0])
    if text is not None:
        put_in_box(text)
    elif isinstance(first, Explanation):
        put_in_box(first.text)
    elif detect_language(session().place.text) not in first.languages:
        suit_example(first.language)
