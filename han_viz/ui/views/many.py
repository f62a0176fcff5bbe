"""The Many page: a run's epochs, or several seeds, on one text."""

from collections.abc import Sequence
from functools import partial
from operator import is_
from pathlib import Path

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.labels import same_label
from han_viz.render.html_files import to_html
from han_viz.render.many import many_pictures
from han_viz.render.markup import static, styles
from han_viz.render.print_style import named_notes
from han_viz.results.explanation import Explanation
from han_viz.results.many import (
    MAX_MODELS,
    MultiComparison,
    compare_many,
    in_natural_order,
    leader,
    series_numbers,
)
from han_viz.text.language import Language, detect_language
from han_viz.ui.models import all_names, names_for
from han_viz.ui.readings import Reading, read
from han_viz.ui.uploads import uploads
from han_viz.ui.views import together
from han_viz.ui.views.evidence import MethodChoice, show_method
from han_viz.ui.views.text_input import chosen_task
from han_viz.ui.widgets import choose_page, download, literal, progress_bar

MAX_READ_CHARACTERS = 300_000
"""The text's length times the number of models: each model's reading is kept in memory."""

_KEY = "many-models"
_ORDERS = {"ordered": N_("In order (epochs)"), "unordered": N_("In no order (seeds)")}
_MOUNT = Path(__file__).with_name("player.js").read_text(encoding="utf-8")


def many_page(typed: str, buttons: DeltaGenerator) -> None:
    together.open_at_top()
    names = _choose_models(typed)
    if len(names) < 2:
        st.info(
            _("Choose two models or more. Train keeps a run's epochs, and Your models takes yours.")
        )
        return
    if (text := together.shared_text(names, typed, _drop_saved)) is None:
        return
    _check_length(text, len(names))
    if len(readings := read(text, names)) < 2:
        return
    ordered = _choose_order(names)
    choice, evidence = together.choose_question(readings)
    shown = [reading.original.model.name for reading in readings]
    for note in named_notes(shown, (reading.notices for reading in readings)):
        with st.container(key=f"refusal-many-{hash(note)}"):
            st.warning(literal(note), icon=":material/warning:")
    many = _compared(_explained(readings, choice, ordered=ordered), ordered=ordered)
    page = choose_page(many.aligned[0], "many")
    _play(many_pictures(many, page, evidence=evidence))
    with buttons, st.container(horizontal=True, horizontal_alignment="right", key="downloads"):
        download(_("All as HTML"), partial(to_html, many), "models.html", "many-html")
        download(_("All as JSON"), many.to_json, "models.json", "many-json")
        together.figure_menu(many, "models", evidence=evidence)


def _choose_models(typed: str) -> list[str]:
    """Until the visitor or another page chooses, they follow the text's language and the task."""
    state, own = st.session_state, in_natural_order(uploads())
    names = [*own, *(name for name in all_names() if name not in own)]
    if _KEY not in state or state[_KEY] == state.get("many-usual"):
        state[_KEY] = state["many-usual"] = _usual(detect_language(typed))
    state[_KEY] = [name for name in state[_KEY] if name in names][:MAX_MODELS]
    if saved := together.newly_saved(state[_KEY]):
        together.put_in_box(saved, typed)
    return st.multiselect(
        _("Models, in their order"),
        names,
        key=_KEY,
        max_selections=MAX_MODELS,
        placeholder=_("Choose from 2 to {most} models", most=MAX_MODELS),
        on_change=lambda: together.forget_unchosen(state[_KEY]),
        persist_state="session",
    )


def _usual(language: Language) -> list[str]:
    """The visitor's own models, if they have several; or else all that serve the task."""
    names = names_for(language, chosen_task())
    own = in_natural_order(name for name in names if name in uploads())
    return own[:MAX_MODELS] if len(own) > 1 else names[:MAX_MODELS]


def _drop_saved() -> None:
    names = st.session_state[_KEY]
    st.session_state[_KEY] = [name for name in names if name not in together.saved_among(names)]


def _check_length(text: str, models: int) -> None:
    if len(text) * models > MAX_READ_CHARACTERS:
        raise HanVizError(
            _(
                "With {models} models, the page takes a text of up to {most:,} characters. Shorten "
                "it, choose fewer models, or use han-viz compare-many.",
                models=models,
                most=MAX_READ_CHARACTERS // models,
            )
        )


def _choose_order(names: Sequence[str]) -> bool:
    """A new choice of models is taken for a run if their names count up, and not for seeds."""
    state = st.session_state
    if state.get("many-ordered-for") != [*names] or "many-order" not in state:
        has_epochs = all("epoch" in name.lower() for name in names)
        is_run = series_numbers(names) and (has_epochs or "seed" not in names[0].lower())
        state["many-ordered-for"] = [*names]
        state["many-order"] = "ordered" if is_run or has_epochs else "unordered"
    order = st.segmented_control(
        _("Order"),
        [*_ORDERS],
        required=True,
        format_func=lambda order: _(_ORDERS[order]),
        key="many-order",
        label_visibility="collapsed",
        persist_state="session",
    )
    return order == "ordered"


def _explained(
    readings: Sequence[Reading], choice: MethodChoice, *, ordered: bool
) -> list[Explanation]:
    """All for one label, under one progress bar."""
    plain, place = [reading.explanation for reading in readings], st.empty()
    if choice.method == "attention":
        return plain
    wanted, found = (
        choice.target or plain[leader(plain, ordered=ordered)].label,
        list[Explanation](),
    )
    bar = progress_bar(_("Evidence for every model"), lambda: show_method("attention"))
    try:
        with place, bar as report:
            for reading in readings:
                labels = reading.current.labels if reading.current else ()
                target = same_label(wanted, labels) or reading.original.label
                against = same_label(choice.against, [each for each in labels if each != target])
                found.append(
                    reading.explain(
                        choice.method,
                        target,
                        against,
                        lambda share: report((len(found) + share) / len(readings)),
                    )
                )
                report(len(found) / len(readings))
    except HanVizError as error:
        with place.container(key="refusal-many-evidence"):
            st.info(literal(f"{plain[len(found)].model.name}: {error}"))
        return plain
    return found


def _compared(explanations: Sequence[Explanation], *, ordered: bool) -> MultiComparison:
    kept: MultiComparison | None = st.session_state.get("many-comparison")
    if (
        kept is None
        or (kept.ordered, len(kept.explanations)) != (ordered, len(explanations))
        or not all(map(is_, kept.explanations, explanations))
    ):
        kept = st.session_state["many-comparison"] = compare_many(explanations, ordered=ordered)
    return kept


def _play(markup: Markup) -> None:
    mount = st.components.v2.component(
        "player",
        html='<div class="hv"></div>\n',
        css=str(styles()),
        js=str(static("words.js") + static("many.js")) + _MOUNT,
    )
    mount(key="many-pictures", data={"markup": str(markup)})
