"""Edit and compare: an earlier wording beside the present one, under one model."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import streamlit as st
from markupsafe import Markup

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.heatmap import heatmap
from han_viz.render.rows import pages
from han_viz.render.shading import shade
from han_viz.render.summaries import change, verdict
from han_viz.results.explanation import Explanation
from han_viz.ui.readings import Edits, Reading, Readings
from han_viz.ui.views.text_input import earlier_texts, history_title
from han_viz.ui.widgets import picture, refusal


def pin_wording() -> None:
    """The last text that was explained becomes the earlier wording."""
    st.session_state.earlier = next(reversed(earlier_texts()), None)


def changed_tokens(before: Explanation, after: Explanation) -> tuple[set[int], set[int]]:
    words = ([each.text[t.start : t.end] for t in each.tokens] for each in (before, after))
    sides = [{*range(len(each.tokens))} for each in (before, after)]
    # Past a few thousand tokens, the matcher must pass over the commonest ones to stay quick.
    matcher = SequenceMatcher(None, next(words), next(words), autojunk=len(after.tokens) > 2_000)
    for *starts, size in matcher.get_matching_blocks():
        for side, start in zip(sides, starts, strict=True):
            side.difference_update(range(start, start + size))
    return sides[0], sides[1]


def wordings_view(text: str, readings: Sequence[Reading]) -> None:
    state, models = st.session_state, {r.original.model.name: r for r in readings if r.current}
    if not models:
        return
    if state.get("earlier") not in earlier_texts():
        state.earlier = next(iter(earlier_texts()))
    with st.container(border=True):
        left, right = st.columns(2, gap="large")
        earlier = left.selectbox(
            _("Earlier wording"),
            [*earlier_texts()],
            format_func=history_title,
            key="earlier",
            persist_state="session",
        )
        name = right.selectbox(_("Under the model"), [*models], key="wording-model")
        if earlier is None or earlier == text:
            st.info(_("Now change the text above, and press Explain."))
            return
        if (kept := state.get("earlier-readings")) is None or kept.text != earlier:
            kept = state["earlier-readings"] = Readings(earlier, state.get("breaks") == "lines")
        try:
            _side_by_side(kept.of(name, Edits()), models[name])
        except HanVizError as error:
            refusal(str(error), "earlier")


def _side_by_side(*readings: Reading) -> None:
    """Both by their evidence for the earlier verdict, where that is instant."""
    label = readings[0].original.label
    is_signed = all(each.current and each.current.offers("contribution") for each in readings)
    both = [each.explain("contribution" if is_signed else "attention", label) for each in readings]
    moved = change(both[0].probabilities, both[1])
    picture(Markup('<p class="hv-finding">{}</p>').format(moved), "wording-shift")
    columns = st.columns(2, gap="large")
    for side, (explanation, changed) in enumerate(zip(both, changed_tokens(*both), strict=True)):
        found = pages(explanation)
        page = next((p for p in found if min(changed, default=0) in p.tokens), found[0])
        with columns[side]:
            picture(verdict(explanation), f"wording-verdict-{side}")
            picture(heatmap(explanation, shade(explanation), page, changed), f"wording-{side}")
            if len(found) > 1:
                st.caption(_("This is the part of a long text in which the first change is."))
    st.caption(_("Framed words differ. Each picture has its own scale, so compare their numbers."))
