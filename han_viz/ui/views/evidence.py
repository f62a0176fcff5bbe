"""Choosing between attention and evidence, and working out evidence without holding up a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.render.wording import CAVEAT
from han_viz.results.explanation import Explanation, Method
from han_viz.ui.readings import Reading
from han_viz.ui.widgets import literal, progress_bar

_METHODS: dict[Method, str] = {
    "attention": "Attention",
    "occlusion": "Evidence: occlusion",
    "gradients": "Evidence: gradients",
}
_READINGS: dict[Method, str] = {
    "attention": CAVEAT,
    "occlusion": "How far the log-odds fall when each word or sentence is deleted. It is exact.",
    "gradients": "The log-odds, shared out among the words by integrated gradients.",
}


@dataclass
class Lens:
    """What the visitor chose to see."""

    method: Method
    target: str | None
    later: list[Callable[[], object]] = field(default_factory=list)
    """Slow work, each in a place kept for it, to be done once everything else is drawn."""

    def view(self, reading: Reading, key: str, usual: str | None = None) -> Explanation:
        """With evidence if that is at hand or instant. If not, attention for now.

        The target is the visitor's, or else `usual`, if the model has such a label; or its verdict.
        """
        place, study = st.empty(), reading.current
        if study is None or self.method == "attention":
            return reading.seen
        from han_viz.evidence.occlusion import check_length  # it needs torch

        target = study.label_like(self.target or usual) or reading.original.label
        try:
            if self.method == "occlusion":
                check_length(study.case)
        except HanVizError as error:
            with place.container(horizontal=True, vertical_alignment="center"):
                st.info(f"{literal(study.seen.model.name)} {error}")
                st.button("Use gradients", key=f"gradients-{key}", on_click=_use_gradients)
            return reading.seen
        if study.is_instant(self.method, target):
            return study.explain(self.method, target)

        def work() -> None:
            with place, progress_bar(f"Evidence for {literal(study.seen.model.name)}") as report:
                study.explain(self.method, target, report)
            st.rerun()

        self.later.append(work)
        return reading.seen

    def finish(self) -> None:
        for work in self.later:
            work()


def choose_lens(readings: Sequence[Reading]) -> Lens:
    labels = dict.fromkeys(label for r in readings if r.current for label in r.current.labels)
    st.session_state.setdefault("method", "attention")
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.segmented_control(
            "Show",
            list(_METHODS),
            required=True,
            format_func=_METHODS.__getitem__,
            key="method",
            label_visibility="collapsed",
            persist_state="session",
            wrap=True,
        )
        lens = Lens(chosen or "attention", None)
        if lens.method != "attention":
            lens.target = st.selectbox(
                "Evidence for",
                list(labels),
                index=None,
                format_func="for {}".format,
                placeholder="for the verdict",
                key="target",
                label_visibility="collapsed",
                persist_state="session",
                width=200,
            )
        st.caption(_READINGS[lens.method])
    return lens


def _use_gradients() -> None:
    st.session_state.method = "gradients"
