"""What the models made of a visitor's last text, kept so that a new view of it costs nothing."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.progress import OnProgress, unreported
from han_viz.results.explanation import Explanation
from han_viz.results.notices import notices
from han_viz.results.what_if import laid_over, shortened
from han_viz.text.document import Document, SentenceBreaks, Tokenizer
from han_viz.ui.models import find
from han_viz.ui.widgets import refusal

if TYPE_CHECKING:
    from han_viz.explain.explainer import Explainer
    from han_viz.model import Model

_SAVED = N_("A saved explanation: it shows its own text, and cannot read another.")


class Edits(NamedTuple):
    """What the visitor has done to the text in a heatmap. All models share it."""

    struck: frozenset[int] = frozenset()  # offsets of characters
    starts: tuple[int, ...] | None = None  # of the sentences, once one has been corrected


@dataclass
class Reading:
    """One model on the text. Nothing more can be asked of a saved explanation."""

    original: Explanation
    description: str
    current: "Explainer | None" = None  # of the text without what is struck out
    struck: frozenset[int] = frozenset()
    _laid_over: dict[int, Explanation] = field(default_factory=dict)

    @property
    def notices(self) -> list[str]:
        return notices(self.explanation)

    @property
    def explanation(self) -> Explanation:
        return self.explain("attention")

    def explain(
        self,
        method: str,
        target: str | None = None,
        against: str | None = None,
        on_progress: OnProgress = unreported,
    ) -> Explanation:
        if self.current is None:
            return self.original
        found = self.current.explain(method, target, against, on_progress)
        if self.struck and id(found) not in self._laid_over:  # the explainer keeps `found` alive
            self._laid_over[id(found)] = laid_over(found, self.original, self.struck)
        return self._laid_over.get(id(found), found)


@dataclass
class Readings:
    text: str
    by_lines: bool = False
    history: list[Edits] = field(default_factory=lambda: [Edits()])
    message: tuple[str, str] = ("", "")  # a model's name, and a line on the last thing tried there
    flipping: str = ""  # the model whose verdict is to be flipped
    id: str = field(default_factory=lambda: uuid4().hex)  # so that a late click cannot go astray
    _documents: dict[tuple[Tokenizer, Edits], Document] = field(default_factory=dict)
    _readings: dict[tuple[str, Edits], Reading] = field(default_factory=dict)

    def of(self, name: str, edits: Edits) -> Reading:
        model = find(name)
        if isinstance(model, Explanation):
            return Reading(model, _SAVED)
        if (name, edits) not in self._readings:
            whole = edits._replace(struck=frozenset())
            kept = edits, whole, self.history[-1]
            self._readings = {key: each for key, each in self._readings.items() if key[1] in kept}
            self._documents = {key: each for key, each in self._documents.items() if key[1] in kept}
            if (model.tokenizer, edits) not in self._documents:
                self._documents[model.tokenizer, edits] = self.document(model, edits)
            from han_viz.model import explainer_of  # it needs torch

            explainer = explainer_of(model, self._documents[model.tokenizer, edits])
            original = self.of(name, whole).original if edits.struck else explainer.explanation
            self._readings[name, edits] = Reading(
                original, model.description, explainer, edits.struck
            )
        return self._readings[name, edits]

    def document(self, model: "Model", edits: Edits) -> Document:
        """What is left of the text is read afresh, just as if it had been pasted in."""
        text, starts = self.text, edits.starts
        if edits.struck:
            text, origins = shortened(text, edits.struck)
            starts = starts and tuple(bisect_left(origins, start) for start in starts)
        breaks: SentenceBreaks = starts or ("lines" if self.by_lines else "auto")
        return model.tokenizer.read(text, breaks)


def readings_of(text: str) -> Readings:
    kept: Readings | None = st.session_state.get("readings")
    by_lines = st.session_state.get("breaks") == "lines"
    if kept is None or (kept.text, kept.by_lines) != (text, by_lines):
        kept = st.session_state.readings = Readings(text, by_lines)
    return kept


def read(text: str, names: Sequence[str], *, what_if: bool = False) -> list[Reading]:
    """A reading for each model that can read the text, and a message for each that cannot."""
    readings, found, problems = readings_of(text), [], []
    edits = readings.history[-1]
    whole = edits._replace(struck=frozenset())
    status = st.empty()  # always there, so that the pictures below it keep their places
    with status, st.spinner(_("Reading the text")):
        for name in names:
            try:
                found.append(readings.of(name, edits if what_if else whole))
            except HanVizError as error:
                problems.append(str(error))
    if problems:
        with status.container():
            for index, problem in enumerate(dict.fromkeys(problems)):
                refusal(problem, f"model-{index}")
            if what_if and edits.struck:
                st.button(
                    _("Put the struck words back"), on_click=readings.history.append, args=[whole]
                )
    return found


def forget() -> None:
    """When a model goes, since another may take its name."""
    st.session_state.pop("readings", None)
    if sheet := st.session_state.get("sheet"):
        sheet.runs, sheet.findings = {}, None
