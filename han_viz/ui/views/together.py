"""What the pages that set models side by side share: one text, and one question for all."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.export import file_bytes, rendered
from han_viz.render.html_files import Result
from han_viz.render.print_style import check_size
from han_viz.render.shading import View
from han_viz.results.explanation import Explanation, Method, has_evidence
from han_viz.results.many import MultiComparison
from han_viz.results.targets import evidence_title
from han_viz.text.cleaning import clean
from han_viz.ui.examples import is_example
from han_viz.ui.readings import Reading
from han_viz.ui.uploads import uploads
from han_viz.ui.views.evidence import MethodChoice, choose_method
from han_viz.ui.views.text_input import readable
from han_viz.ui.widgets import download, literal

_TOP_SCRIPT = Path(__file__).with_name("top.js").read_text(encoding="utf-8")
_FIGURES = {"SVG": "svg", "PNG": "png", "PDF": "pdf", "LaTeX": "tex", "CSV": "csv"}


def open_at_top() -> None:
    """Streamlit keeps the scroll position from page to page, which on a phone hides the inputs."""
    st.html("<style>.st-key-open-at-top { display: none; }</style>")
    st.components.v2.component("top", js=_TOP_SCRIPT)(key="open-at-top")


def saved_among(names: Iterable[str]) -> dict[str, Explanation]:
    return {name: item for name in names if isinstance(item := uploads().get(name), Explanation)}


def newly_saved(names: Sequence[str]) -> Explanation | None:
    """A saved explanation that has just been chosen. It is given only once."""
    met: set[int] = st.session_state.setdefault("saved-met", set())
    saved = [*saved_among(names).values()]
    is_new = saved and id(saved[0]) not in met
    met.update(map(id, saved))
    return saved[0] if is_new else None


def forget_unchosen(names: Iterable[str]) -> None:
    """So that choosing one of them again brings back its text."""
    st.session_state["saved-met"] &= {*map(id, saved_among(names).values())}


def put_in_box(saved: Explanation, typed: str) -> None:
    if typed != (text := clean(saved.text)):
        st.session_state["text-set-aside"] = "" if is_example(typed) else typed
        st.session_state["next-text"] = text
        st.rerun()


def shared_text(names: Sequence[str], typed: str, drop_saved: Callable[[], None]) -> str | None:
    """The text in the box. If a saved explanation is of another, the page offers a way on."""
    if not (saved := saved_among(names)):
        return readable(typed)
    name, explanation = next(iter(saved.items()))
    text, state = clean(explanation.text), st.session_state

    def go_back() -> None:
        drop_saved()
        state["next-text"] = state.pop("text-set-aside", "")

    with st.container(horizontal=True, vertical_alignment="center", key="saved-text"):
        if clean(typed) == text:
            st.caption(_("The box holds the saved explanation's text."), width="content")
            if state.get("text-set-aside", "").strip():
                st.button(_("Back to my text"), key="saved-back", on_click=go_back, type="tertiary")
            return text
        st.info(
            _(
                "{name} is a saved explanation of another text, and cannot read this one.",
                name=literal(name),
            )
        )
        if st.button(_("Show its text"), key="saved-show"):
            put_in_box(explanation, typed)
        st.button(_("Go on without it"), key="saved-drop", on_click=drop_saved)
    return None


def choose_question(readings: Sequence[Reading]) -> tuple[MethodChoice, bool]:
    """And whether evidence is wanted. A saved explanation decides the method and the labels."""
    saved = [reading.original for reading in readings if reading.current is None]
    if not saved:
        choice = choose_method(readings)
        if choice.method != "attention" and any(
            choice.method_for(reading) != choice.method for reading in readings
        ):
            choice.method = "occlusion"
            st.caption(_("One of these models lacks that method, so all are shown by occlusion."))
        return choice, choice.method != "attention"
    if lacking := next((each for each in saved if not has_evidence(each)), None):
        name = literal(lacking.model.name)
        st.caption(_("{name} has no evidence, so only attention is compared.", name=name))
        return MethodChoice("attention", None), False
    first = saved[0]
    titles = {"attention": _("Attention"), "evidence": literal(evidence_title(first))}
    shown = st.segmented_control(
        _("Method"),
        [*titles],
        default="evidence",
        required=True,
        format_func=titles.__getitem__,
        key="saved-method",
        label_visibility="collapsed",
        wrap=True,
    )
    methods: Sequence[Method] = get_args(Method) if shown == "evidence" else ()
    method: Method = next((each for each in methods if each == first.method), "attention")
    return MethodChoice(method, first.target or first.label, first.against), shown == "evidence"


def figure_menu(result: Result, stem: str, figure: str = "heatmap", *, evidence: bool) -> None:
    """The figure is the one on the page."""
    view: View = "evidence" if evidence else "text"

    def make(form: str) -> bytes:
        return file_bytes(
            rendered(result, form, "heatmap" if form == "csv" else figure, view), form
        )

    menu = st.popover(_("Figures"), type="tertiary", key=f"{stem}-figures", on_change="rerun")
    forms: Mapping[str, str] = _FIGURES if menu.open else {}
    try:
        if forms and isinstance(result, MultiComparison):
            check_size(result)
    except HanVizError as error:
        menu.info(str(error))
        forms = {"CSV": "csv"}
    with menu.container(gap=None):
        for kind, suffix in forms.items():
            title = _("Words as CSV") if suffix == "csv" else _("Heatmap as {kind}", kind=kind)
            form = "latex" if suffix == "tex" else suffix
            download(title, partial(make, form), f"{stem}.{suffix}", f"{stem}-{suffix}")
