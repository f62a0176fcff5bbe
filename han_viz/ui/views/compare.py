"""The Compare page: two models or more on one text, such as a run's epochs or several seeds."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.draw import draw
from han_viz.render.drawing import Drawing
from han_viz.results.comparison import MultiComparison, compare_many, find_leader
from han_viz.results.explanation import Explanation, has_evidence
from han_viz.results.series import series_numbers
from han_viz.ui import viewer
from han_viz.ui.model_menu import pick_models
from han_viz.ui.mounting import Event
from han_viz.ui.place import EvidenceMethod
from han_viz.ui.readings import EvidenceRequest, ModelReading
from han_viz.ui.session import session
from han_viz.ui.texts import put_in_box
from han_viz.ui.views.chosen import available_names, cards_of, read_with
from han_viz.ui.views.evidence import (
    EvidenceView,
    chosen_method,
    chosen_request,
    evidence_choices,
    request_like,
)
from han_viz.ui.widgets import literal

MAX_READ_CHARACTERS = 300_000
"""The text's length times the number of models: each model's reading is kept in memory."""


def compare_page() -> None:
    """Draw the page. Struck words belong to Inspect, but corrected sentences hold here too."""
    place = session().place
    with st.container(key="messages"):
        names = available_names("compare")
        if len(names) < 2:
            st.info(
                _(
                    "Choose two models or more under Models. Train keeps a run's epochs, and Your "
                    "models takes yours."
                )
            )
            return
        if not _saved_ones_fit(names):
            return
        _check_length(len(names))
        readings = read_with("compare", names, place.edits.changed(struck=()))
    if len(readings) < 2:
        return
    ordered = looks_like_a_run(names) if place.ordered is None else place.ordered
    saved = [reading.whole for reading in readings if reading.explainer is None]

    def draw_all(explanations: list[Explanation]) -> Drawing:
        many = session().part(_LastComparison).of(explanations, ordered=ordered)
        return draw(many.pair if many.pair and not ordered else many, cards_of(readings))

    wanted = _saved_request(saved) if saved else _leaders_request(readings, ordered=ordered)
    requests = [request_like(wanted, reading) for reading in readings] if wanted else []
    view = EvidenceView("compare", readings, requests, draw_all, _choose_order)
    order = viewer.Choice(
        "order",
        _("Order"),
        {"unordered": _("In no order (seeds)"), "ordered": _("In order (epochs)")},
        "ordered" if ordered else "unordered",
        is_about_evidence=False,
    )
    choices = [order] if saved else [*evidence_choices(readings), order]
    view.show(waits=bool(saved), choices=choices, link=view.link)
    view.finish()


def looks_like_a_run(names: Sequence[str]) -> bool:
    """Whether these are named as epochs, or count up and are not named as seeds."""
    if all("epoch" in name.lower() for name in names):
        return True
    return series_numbers(names) is not None and "seed" not in names[0].lower()


def _choose_order(event: Event) -> None:
    if event["kind"] == "choose":
        session().place.ordered = event["value"] == "ordered"


def _leaders_request(readings: Sequence[ModelReading], *, ordered: bool) -> EvidenceRequest:
    plain = [reading.explanation for reading in readings]
    return chosen_request(chosen_method(readings), plain[find_leader(plain, ordered=ordered)])


def _saved_request(saved: Sequence[Explanation]) -> EvidenceRequest | None:
    """A saved explanation cannot be asked again, so the models take its method and labels."""
    first = saved[0]
    if not all(map(has_evidence, saved)) or first.method not in get_args(EvidenceMethod):
        return None
    return EvidenceRequest(first.method, first.target or first.label, first.against)


def _saved_ones_fit(names: Sequence[str]) -> bool:
    """Whether the box holds the text of the saved explanations. If not, this offers a way on."""
    visitor = session()
    saved = {
        name: item for name in names if isinstance(item := visitor.uploads.get(name), Explanation)
    }
    if not saved or any(each.text == visitor.place.text for each in saved.values()):
        return True
    name, explanation = next(iter(saved.items()))
    with st.container(horizontal=True, vertical_alignment="center", key="refusal-saved"):
        st.info(
            _(
                "{name} is a saved explanation of another text, and cannot read this one.",
                name=literal(name),
            )
        )
        st.button(_("Show its text"), "saved-show", on_click=put_in_box, args=[explanation.text])
        others = [each for each in names if each not in saved]
        st.button(
            _("Go on without it"),
            "saved-drop",
            on_click=pick_models,
            args=["compare", others if len(others) > 1 else None],
        )
    return False


def _check_length(models: int) -> None:
    if len(session().place.text) * models > MAX_READ_CHARACTERS:
        raise HanVizError(
            _(
                "With {models} models, the page takes a text of up to {most:,} characters. Shorten "
                "it, choose fewer models, or use han-viz compare-many.",
                models=models,
                most=MAX_READ_CHARACTERS // models,
            )
        )


@dataclass
class _LastComparison:
    """Aligning fifty models takes a while, and an export or a link needs the same result again."""

    kept: MultiComparison | None = None

    def of(self, explanations: Sequence[Explanation], *, ordered: bool) -> MultiComparison:
        kept = self.kept
        if (
            kept is None
            or (kept.ordered, len(kept.explanations)) != (ordered, len(explanations))
            or not all(map(operator.is_, kept.explanations, explanations))
        ):
            kept = self.kept = compare_many(explanations, ordered=ordered)
        return kept
