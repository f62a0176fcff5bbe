"""What the models made of a visitor's last text, kept so that a new view of it costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.results.explanation import Explanation
from han_viz.results.notices import notices
from han_viz.text.document import Document, Tokenizer
from han_viz.ui.models import find
from han_viz.ui.widgets import refusal

if TYPE_CHECKING:
    from han_viz.explain.explainer import Explainer

_SAVED = "A saved explanation: it shows its own text, and cannot read another."


@dataclass
class Reading:
    """One model on the text. Nothing more can be asked of a saved explanation."""

    original: Explanation
    description: str
    whole: "Explainer | None" = None
    current: "Explainer | None" = None  # without what is struck out
    struck: frozenset[int] = frozenset()  # its tokens
    message: str = ""  # on the last thing that the visitor tried

    @cached_property
    def notices(self) -> list[str]:
        return notices(self.original)

    @property
    def explanation(self) -> Explanation:
        return self.current.explanation if self.current else self.original


@dataclass
class Readings:
    text: str
    history: list[frozenset[int]] = field(default_factory=lambda: [frozenset()])
    """The offsets of the characters that are struck out, after each step. All models share them."""
    _documents: dict[Tokenizer, Document] = field(default_factory=dict)
    _by_name: dict[str, Reading] = field(default_factory=dict)

    def of(self, name: str, struck: frozenset[int]) -> Reading:
        model = find(name)
        if isinstance(model, Explanation):
            return Reading(model, _SAVED)
        if name not in self._by_name:
            from han_viz.model import explainer_of  # it needs torch

            if model.tokenizer not in self._documents:
                self._documents[model.tokenizer] = model.tokenizer.read(self.text)
            explainer = explainer_of(model, self._documents[model.tokenizer])
            self._by_name[name] = Reading(
                explainer.explanation, model.description, explainer, explainer
            )
        reading = self._by_name[name]
        tokens = tokens_at(reading.original, struck)
        if reading.whole and tokens != reading.struck:
            reading.current, reading.struck = reading.whole, frozenset()
            if tokens:
                try:
                    reading.current, reading.struck = reading.whole.without(tokens), tokens
                except HanVizError as error:
                    reading.message = f"{error} This is its reading of the whole text."
        return reading


def tokens_at(explanation: Explanation, offsets: frozenset[int]) -> frozenset[int]:
    spans = (range(token.start, token.end) for token in explanation.tokens) if offsets else ()
    return frozenset(index for index, span in enumerate(spans) if not offsets.isdisjoint(span))


def readings_of(text: str) -> Readings:
    kept: Readings | None = st.session_state.get("readings")
    if kept is None or kept.text != text:
        kept = st.session_state.readings = Readings(text)
    return kept


def read(text: str, names: Sequence[str], *, what_if: bool = False) -> list[Reading]:
    """A reading for each model that can read the text, and a message for each that cannot."""
    readings, found, problems = readings_of(text), [], []
    status = st.empty()  # always there, so that the pictures below it keep their places
    with status, st.spinner("Reading the text"):
        for name in names:
            try:
                found.append(readings.of(name, readings.history[-1] if what_if else frozenset()))
            except HanVizError as error:
                problems.append(str(error))
    if problems:
        with status.container():
            for index, problem in enumerate(dict.fromkeys(problems)):
                refusal(problem, f"model-{index}")
    return found


def forget() -> None:
    """When a model goes, since another may take its name."""
    st.session_state.pop("readings", None)
    if sheet := st.session_state.get("sheet"):
        sheet.runs, sheet.findings = {}, None
