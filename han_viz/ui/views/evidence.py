"""For and against: which evidence is wanted, and working it out without holding up the heatmap."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import N_, _, label_title, page_language
from han_viz.labels import fold, same_label
from han_viz.render.drawing import Drawing, View
from han_viz.results.explanation import Explanation
from han_viz.results.targets import default_sides
from han_viz.ui import viewer
from han_viz.ui.links import link_to_here
from han_viz.ui.mounting import Event
from han_viz.ui.place import EvidenceMethod
from han_viz.ui.readings import EvidenceRequest, ModelReading
from han_viz.ui.session import session
from han_viz.ui.widgets import literal, progress_bar

MOST_UNASKED_TOKENS = 3_000
"""Up to so many, over all models, phrases are worked out at once, so that the switch is instant."""

_METHODS: dict[EvidenceMethod, tuple[str, str]] = {
    "phrases": (N_("Phrases"), N_("What each phrase changes, found by deleting it in many ways.")),
    "contribution": (N_("Contribution"), N_("Each word's contribution: instant, and it adds up.")),
    "occlusion": (N_("Occlusion"), N_("By occlusion: slower, and exact for a single word.")),
    "gradients": (N_("Gradients"), N_("By integrated gradients: slower, and they add up.")),
}


def chosen_method(readings: Sequence[ModelReading]) -> EvidenceMethod:
    """The visitor's method if all these models have it, or else phrases, which every model has."""
    method = session().place.method
    return method if method in _shared_methods(readings) else "phrases"


def _shared_methods(readings: Sequence[ModelReading]) -> list[EvidenceMethod]:
    explainers = [reading.explainer for reading in readings if reading.explainer]
    return [method for method in _METHODS if all(each.offers(method) for each in explainers)]


def chosen_request(method: str, leader: Explanation) -> EvidenceRequest:
    """The visitor's labels if this explanation's model has them, or else its usual two."""
    place, labels = session().place, list(leader.probabilities)
    if (target := same_label(place.target, labels)) is None:
        return EvidenceRequest(method, *default_sides(leader.probabilities))
    others = [label for label in labels if label != target]
    return EvidenceRequest(method, target, same_label(place.against, others))


def request_like(wanted: EvidenceRequest, reading: ModelReading) -> EvidenceRequest:
    """The same request in this model's spelling, or its own usual one if it lacks those labels."""
    labels = list(reading.explanation.probabilities)
    if reading.explainer is None:
        return wanted
    target, against = same_label(wanted.target, labels), same_label(wanted.against, labels)
    if target is None or (wanted.against and against is None):
        return chosen_request(wanted.method, reading.explanation)
    return EvidenceRequest(wanted.method, target, against)


def evidence_choices(readings: Sequence[ModelReading]) -> list[viewer.Choice]:
    """The menus for the method and its labels, which wait under the viewer's More."""
    place, method = session().place, chosen_method(readings)
    labels: dict[str, str] = {}
    for reading in readings:
        for label in reading.explainer.labels if reading.explainer else ():
            labels.setdefault(fold(label), label)
    titles = {label: label_title(label) for label in labels.values()}
    methods = {each: _(_METHODS[each][0]) for each in _shared_methods(readings)}
    target = same_label(place.target, list(titles)) or ""
    choices = [
        viewer.Choice("method", _("For and against by"), methods, method, _(_METHODS[method][1])),
        viewer.Choice("target", _("Evidence for"), {"": _("the usual two sides")} | titles, target),
    ]
    if target and len(titles) > 2:
        others = {label: title for label, title in titles.items() if label != target}
        usual = _("its usual rival") if method == "phrases" else _("all the others")
        against = same_label(place.against, list(others)) or ""
        choices.append(
            viewer.Choice("against", _("Weigh it against"), {"": usual} | others, against)
        )
    return choices


@dataclass
class _Wishes:
    """What the visitor's last clicks said about evidence that they have not asked to see."""

    has_stopped: bool = False  # so it is not worked out unasked, until they ask for some again
    is_exporting: bool = False  # so the file waits for it, and has both sides


@dataclass
class EvidenceView:
    """A viewer that shows attention at once, and gets the evidence when that is worked out.

    Call `show`, draw the rest of the page, and then call `finish`.
    """

    key: str
    readings: Sequence[ModelReading]
    requests: Sequence[EvidenceRequest]  # one for each reading; none if no evidence is offered
    draw: Callable[[list[Explanation]], Drawing]
    on_event: Callable[[Event], None] | None = None

    def show(self, *, waits: bool = False, **options: Any) -> None:
        """Shows the picture, with `viewer.show`'s options. With `waits`, evidence comes first."""
        wishes = session().part(_Wishes)
        is_wanted = self._is_asked() or (wishes.is_exporting and self._is_small())
        if is_wanted and (waits or wishes.is_exporting or self._is_instant()):
            self._work_out()
        wishes.is_exporting = False
        with st.container(key=f"refusal-{self.key}"):
            self._refusals()
        viewer.show(
            self._drawing(),
            self.key,
            view=self._view(),
            on_event=self._take,
            offers_evidence=bool(self._missing()),
            **options,
        )

    def finish(self) -> None:
        """Work out what `show` lacked, and send it to the viewer."""
        is_welcome = self._is_small() and not session().part(_Wishes).has_stopped
        if not self._missing() or not (self._is_asked() or is_welcome):
            return
        self._work_out()
        if self._refused():
            st.rerun()  # to say so above the picture
        with st.container(key=f"hidden-{self.key}"):
            viewer.update(self.key, self._drawing())

    def link(self) -> str:
        """The address of this view."""
        return link_to_here(self.key, [reading.name for reading in self.readings])

    def _view(self) -> View:
        return View.from_json({"side": "attention"} | session().place.views.get(self.key, {}))

    def _is_asked(self) -> bool:
        return self._view().side == "evidence"

    def _is_small(self) -> bool:
        tokens = sum(len(reading.explanation.tokens) for reading in self.readings)
        is_quick = all(each.method in ("phrases", "contribution") for each in self.requests)
        return is_quick and tokens <= MOST_UNASKED_TOKENS

    def _is_instant(self) -> bool:
        return len(self.readings) <= 2 and all(
            reading.explainer and reading.explainer.is_instant(*request)
            for reading, request in self._missing()
        )

    def _pairs(self) -> list[tuple[ModelReading, EvidenceRequest]]:
        return list(zip(self.readings, self.requests, strict=False))

    def _missing(self) -> list[tuple[ModelReading, EvidenceRequest]]:
        return [
            (reading, request)
            for reading, request in self._pairs()
            if reading.explainer and request not in reading.evidence | reading.refusals
        ]

    def _refused(self) -> Mapping[str, str]:
        """By a model's name, why it gave no evidence."""
        return {
            reading.name: reading.refusals[request]
            for reading, request in self._pairs()
            if request in reading.refusals
        }

    def _drawing(self) -> Drawing:
        if self._missing() or not self.requests:
            return self.draw([reading.explanation for reading in self.readings])
        return self.draw(
            [each.evidence.get(wanted, each.explanation) for each, wanted in self._pairs()]
        )

    def _work_out(self) -> None:
        missing = self._missing()
        title = _("Working out what is for and against")
        with progress_bar(title, self._stop, key=self.key) as report:
            for done, (reading, request) in enumerate(missing):

                def report_all(share: float, done: int = done) -> None:
                    report((done + share) / len(missing))

                try:
                    reading.explain(request, report_all)
                except HanVizError as error:
                    reading.refusals[request] = str(error)
                report_all(1)

    def _refusals(self) -> None:
        place = session().place
        for name, message in self._refused().items():
            st.info(literal(f"{name}: {message}"))
        if self._refused() and place.method != "phrases":
            key = f"use-phrases-{self.key}"
            st.button(_("Use phrases"), key, on_click=setattr, args=[place, "method", "phrases"])

    def _stop(self) -> None:
        session().part(_Wishes).has_stopped = True
        session().place.views[self.key] = asdict(replace(self._view(), side="attention"))

    def _take(self, event: Event) -> None:
        visitor = session()
        place, wishes = visitor.place, visitor.part(_Wishes)
        page_language.set(place.page_language)  # events come before the page's script
        place.views[self.key] = asdict(event["view"])
        match event:
            case {"kind": "evidence"}:
                wishes.has_stopped = False
            case {"kind": "export", "form": "html"}:
                wishes.is_exporting = True
            case {"kind": "choose", "name": "method", "value": method} if method in get_args(
                EvidenceMethod
            ):
                place.method = method
            case {"kind": "choose", "name": "target", "value": str(label)}:
                place.target, place.against = label or None, None
            case {"kind": "choose", "name": "against", "value": str(label)}:
                place.against = label or None
            case _ if self.on_event:
                self.on_event(event)
