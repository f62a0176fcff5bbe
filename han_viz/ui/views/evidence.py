"""Choosing between attention and evidence, and working out evidence without holding up a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import N_, _, label_title
from han_viz.labels import fold, same_label
from han_viz.render.charts import deletion_curve
from han_viz.render.print_style import chart_notes
from han_viz.render.summaries import trust_summary
from han_viz.render.wording import CAVEAT
from han_viz.results.explanation import Explanation, Method
from han_viz.ui.readings import Reading
from han_viz.ui.widgets import chart, literal, picture, progress_bar

_TITLES: dict[Method, str] = {
    "attention": N_("Attention"),
    "contribution": N_("Contribution"),
    "occlusion": N_("Occlusion"),
    "gradients": N_("Gradients"),
}
_READINGS: dict[Method, str] = {
    "attention": CAVEAT,
    "contribution": N_("Attention with a sign: instant, and it adds up to the log-odds."),
    "occlusion": N_("How far the log-odds fall when each token is deleted: slower, and exact."),
    "gradients": N_("The log-odds, shared out among the words by integrated gradients: slower."),
}


@dataclass
class MethodChoice:
    """What the visitor chose to see."""

    method: Method
    target: str | None
    against: str | None = None
    is_wanted: bool = True  # or else evidence is worked out only if that is instant
    later: list[Callable[[], object]] = field(default_factory=list)
    """Slow work, each in a place kept for it, to be done once everything else is drawn."""

    def method_for(self, reading: Reading) -> Method:
        """Occlusion needs nothing of a model, so it stands in for a method that one lacks."""
        return (
            self.method if reading.current and reading.current.offers(self.method) else "occlusion"
        )

    def view(self, reading: Reading, key: str, usual: str | None = None) -> Explanation:
        """With evidence if that is at hand or instant. If not, attention for now.

        The target is the visitor's, or else `usual`, if the model has such a label; or its verdict.
        """
        place, explainer = st.empty(), reading.current
        if explainer is None or self.method == "attention":
            return reading.explanation
        method, name = self.method_for(reading), literal(reading.original.model.name)
        target = same_label(self.target or usual, explainer.labels) or explainer.explanation.label
        against = same_label(self.against, [x for x in explainer.labels if x != target])
        try:
            explainer.check(method)
            if explainer.is_instant(method, target, against):
                return reading.explain(method, target, against)
        except HanVizError as error:
            if self.is_wanted:
                with place.container(horizontal=True, vertical_alignment="center"):
                    st.info(f"{name} {error}")
                    if method == "occlusion" and explainer.offers("gradients"):
                        chosen = ["gradients"]
                        st.button(
                            _("Use gradients"),
                            f"gradients-{key}",
                            on_click=show_method,
                            args=chosen,
                        )
            return reading.explanation

        def work() -> None:
            with place, progress_bar(_("Evidence for {name}", name=name), _stop) as on_progress:
                explainer.explain(method, target, against, on_progress)
            st.rerun()

        if self.is_wanted:
            self.later.append(work)
        return reading.explanation

    def finish(self) -> None:
        for work in self.later:
            work()


def show_method(method: Method) -> None:
    """From the server's side. A new revision overrules the switch in the browser."""
    st.session_state.update({"method": method, "view-revision": uuid4().hex})
    if method != "attention":
        st.session_state.evidence = method


def _stop() -> None:
    st.session_state.evidence = "contribution"
    show_method("attention")


def choose_method(readings: Sequence[Reading]) -> MethodChoice:
    """Among attention and each kind of evidence."""
    return _choose(readings, "method", [*_TITLES])


def choose_evidence(readings: Sequence[Reading]) -> MethodChoice:
    """For a page whose switch, between attention and this evidence, is in the browser."""
    choice = _choose(readings, "evidence", [*_TITLES][1:])
    choice.is_wanted = st.session_state.get("method", "attention") != "attention"
    return choice


def _choose(readings: Sequence[Reading], key: str, methods: Sequence[Method]) -> MethodChoice:
    state, labels = st.session_state, dict[str, str]()
    for label in (label for each in readings if each.current for label in each.current.labels):
        labels.setdefault(fold(label), label)
    state.setdefault(key, methods[0])
    if state.get("chosen-on") != state.get("page"):
        # To Streamlit these are new widgets on each page, which it would start empty or stale.
        state.update({name: state.get(name) for name in (key, "target", "against")})
        state["chosen-on"] = state.get("page")
    with st.container(horizontal=True, vertical_alignment="center", key="methods"):
        if key == "evidence":
            st.caption(_("For and against by"), width="content")
        method = st.segmented_control(
            _("Method"),
            methods,
            required=True,
            format_func=lambda method: _(_TITLES[method]),
            key=key,
            on_change=lambda: show_method(state[key]),
            label_visibility="collapsed",
            persist_state="session",
            wrap=True,
        )
        choice = MethodChoice(method or methods[0], None)
        if choice.method != "attention":
            choice.target = _choose_label(
                "target",
                _("Evidence for"),
                [*labels.values()],
                N_("for {label}"),
                _("for the verdict"),
            )
            if len(labels) > 2:
                others = [label for label in labels.values() if label != choice.target]
                choice.against = _choose_label(
                    "against",
                    _("Weigh it against"),
                    others,
                    N_("against {label}"),
                    _("against all others"),
                )
        st.caption(_(_READINGS[choice.method]))
    return choice


def _choose_label(key: str, title: str, labels: list[str], pattern: str, usual: str) -> str | None:
    state = st.session_state
    if state.get(key) not in (None, *labels):
        state[key] = None
    return st.selectbox(
        title,
        labels,
        index=None,
        format_func=lambda label: _(pattern, label=label_title(label)),
        placeholder=usual,
        key=key,
        on_change=lambda: show_method(state.get("evidence", "contribution")),
        label_visibility="collapsed",
        persist_state="session",
        width=190,
    )


def trust_view(reading: Reading, choice: MethodChoice, key: str) -> None:
    """Worked out only when the visitor opens it."""
    if (explainer := reading.current) is None:
        return
    panel = st.expander(
        _("Can I trust this picture?"),
        icon=":material/fact_check:",
        key=f"trust-{key}",
        on_change="rerun",
    )

    def work() -> None:
        method = choice.method_for(reading)
        with panel:
            try:
                with progress_bar(
                    _("Deleting words"), lambda: st.session_state.update({f"trust-{key}": False})
                ) as on_progress:
                    curves = explainer.curves(method, on_progress)
            except HanVizError as error:
                st.info(literal(str(error)))
                return
            explanation = explainer.explain(method)
            words, curve = st.columns([5, 4], gap="large")
            with words:
                picture(trust_summary(explanation, curves), f"findings-{key}")
            with curve:
                alt = _("The verdict's probability as the top words of each ranking are deleted")
                chart(
                    deletion_curve(explanation, curves),
                    f"curve-{key}",
                    alt,
                    notes=chart_notes(explanation),
                )

    if panel.open:
        choice.later.append(work)
