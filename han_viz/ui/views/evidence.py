"""Choosing between attention and evidence, and working out evidence without holding up a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.labels import same_label
from han_viz.render.charts import deletion_curve
from han_viz.render.summaries import trust_summary
from han_viz.render.wording import CAVEAT
from han_viz.results.explanation import Explanation, Method
from han_viz.ui.readings import Reading
from han_viz.ui.widgets import chart, literal, picture, progress_bar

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
class MethodChoice:
    """What the visitor chose to see."""

    method: Method
    target: str | None
    later: list[Callable[[], object]] = field(default_factory=list)
    """Slow work, each in a place kept for it, to be done once everything else is drawn."""

    def view(self, reading: Reading, key: str, usual: str | None = None) -> Explanation:
        """With evidence if that is at hand or instant. If not, attention for now.

        The target is the visitor's, or else `usual`, if the model has such a label; or its verdict.
        """
        place, explainer = st.empty(), reading.current
        if explainer is None or self.method == "attention":
            return reading.explanation
        target = same_label(self.target or usual, explainer.labels) or reading.original.label
        try:
            explainer.check(self.method)
        except HanVizError as error:
            with place.container(horizontal=True, vertical_alignment="center"):
                st.info(f"{literal(explainer.explanation.model.name)} {error}")
                st.button("Use gradients", key=f"gradients-{key}", on_click=_use_gradients)
            return reading.explanation
        if explainer.is_instant(self.method, target):
            return explainer.explain(self.method, target)

        def work() -> None:
            with (
                place,
                progress_bar(f"Evidence for {literal(explainer.explanation.model.name)}") as report,
            ):
                explainer.explain(self.method, target, None, report)
            st.rerun()

        self.later.append(work)
        return reading.explanation

    def finish(self) -> None:
        for work in self.later:
            work()


def choose_method(readings: Sequence[Reading]) -> MethodChoice:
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
        choice = MethodChoice(chosen or "attention", None)
        if choice.method != "attention":
            choice.target = st.selectbox(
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
        st.caption(_READINGS[choice.method])
    return choice


def _use_gradients() -> None:
    st.session_state.method = "gradients"


def trust_view(reading: Reading, choice: MethodChoice, key: str) -> None:
    if (explainer := reading.current) is None:
        return
    panel = st.expander(
        "Can I trust this picture?",
        icon=":material/fact_check:",
        key=f"trust-{key}",
        on_change="rerun",
    )

    def work() -> None:
        from han_viz.explain.occlusion import occlusion_cost  # it needs torch

        method = (
            "gradients"
            if choice.method == "gradients" or occlusion_cost(explainer.prediction) > 1
            else "occlusion"
        )
        with panel:
            with progress_bar("Deleting words") as report:
                trust = explainer.curves(method, report)
            explanation = explainer.explain(method)
            words, curve = st.columns([5, 4], gap="large")
            with words:
                picture(trust_summary(explanation, trust), f"findings-{key}")
            with curve:
                alt = "The verdict's probability as the top words of each ranking are deleted"
                chart(deletion_curve(explanation, trust), f"curve-{key}", alt)

    if panel.open:
        choice.later.append(work)
