"""What the models made of a visitor's last text, kept so that a new view of it costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.render.export import Section
from han_viz.results.explanation import Explanation
from han_viz.text.document import Document, Tokenizer
from han_viz.ui.models import find
from han_viz.ui.widgets import refusal

_SAVED = "A saved explanation: it shows its own text, and cannot read another."


@dataclass
class _Readings:
    text: str
    documents: dict[Tokenizer, Document] = field(default_factory=dict)
    sections: dict[str, Section] = field(default_factory=dict)

    def section(self, name: str) -> Section:
        if name not in self.sections:
            model = find(name)
            if isinstance(model, Explanation):
                return Section(model, description=_SAVED)
            if model._tokenizer not in self.documents:
                self.documents[model._tokenizer] = model._tokenizer.read(self.text)
            seen = model._explain(self.documents[model._tokenizer])
            self.sections[name] = Section(seen, description=model.description)
        return self.sections[name]


def read(text: str, names: Sequence[str]) -> list[Section]:
    """A section for each model that can read the text, and a message for each that cannot."""
    readings: _Readings | None = st.session_state.get("readings")
    if readings is None or readings.text != text:
        readings = st.session_state.readings = _Readings(text)
    sections, problems = [], []
    status = st.empty()  # always there, so that the pictures below it keep their places
    with status, st.spinner("Reading the text"):
        for name in names:
            try:
                sections.append(readings.section(name))
            except HanVizError as error:
                problems.append(str(error))
    if problems:
        with status.container():
            for index, problem in enumerate(dict.fromkeys(problems)):
                refusal(problem, f"model-{index}")
    return sections


def forget() -> None:
    """When a model goes, since another may take its name."""
    st.session_state.pop("readings", None)
