"""The list of texts, and the picture of the chosen one."""

from collections.abc import Mapping
from functools import partial
from uuid import uuid4

import numpy as np
import streamlit as st

from han_viz.data.findings import Filter, Findings, Kind, Scored
from han_viz.data.predictions import UNREAD
from han_viz.data.shortcuts import remove_word
from han_viz.data.slices import Mask
from han_viz.i18n import N_, _, ngettext
from han_viz.render.draw import draw
from han_viz.render.listing import Listed, Verdict, listing
from han_viz.ui import viewer
from han_viz.ui.components import mount_module, picture
from han_viz.ui.navigation import open_inspect
from han_viz.ui.views.dataset.controls import bound, notes
from han_viz.ui.views.dataset.downloads import choose_download, explained, row_title
from han_viz.ui.views.dataset.filters import describe
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.views.dataset.study import Study
from han_viz.ui.widgets import literal, progress_bar

_KINDS: dict[Kind, str] = {
    "all": N_("All"),
    "scored": N_("Scored"),
    "errors": N_("Errors"),
    "confident": N_("Confident errors"),
    "disagreements": N_("Disagreements"),
    "unscored": N_("Not scored"),
    "unread": N_("No prediction"),
}
_PAGE_ROWS = 10


def texts_view(sheet: Sheet, study: Study, findings: Findings) -> None:
    filtered = findings.mask(study.filter)
    selected = filtered & findings.mask(study.selection)
    kind = study.kind if study.kind in findings.kinds else "all"
    usual = ("confidence-0", True) if kind in ("errors", "confident") else ("row", False)
    sort = study.sort if study.sort[0] else usual
    places = findings.sorted(selected & findings.kinds[kind], *sort).tolist()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(_("Texts"), anchor=False, width="content")
        _choose_kind(study, findings, kind, selected)
        if parts := describe(study.selection, findings):
            st.button(
                literal(" · ".join(parts)[:120]),
                icon=":material/close:",
                key="selection",
                on_click=partial(study.select, Filter()),
            )
        st.space("stretch")
        choose_download(sheet, study, findings, places, sort)
    with st.container():
        if study.tab == "check" or study.selection.word:
            _shortcut(study, findings, filtered)
    pages = max(1, -(-len(places) // _PAGE_ROWS))
    study.page = min(study.page, pages)
    shown = places[(study.page - 1) * _PAGE_ROWS :][:_PAGE_ROWS]
    chosen = next(iter(shown), None) if study.chosen is None else study.chosen
    with st.container():
        if shown:
            table = listing(
                [_listed(findings, place) for place in shown],
                [scored.key.model.name for scored in findings.models],
                is_labelled=bool(sheet.content.labels),
                sort=study.sort,
                ticked=study.ticked,
                chosen=chosen,
            )
            picture(table, "listing", partial(_on_list, study, len(findings.rows)))
        else:
            st.info(_("No text passes these filters."))
        if pages > 1:
            key = f"texts-page-{hash((sheet.key, repr(study.filter), len(places), kind, sort))}"
            st.pagination(
                pages,
                default=study.page,
                key=key,
                on_change=lambda: setattr(study, "page", st.session_state[key]),
            )
    with st.container(key="section-row"):
        if chosen is not None:
            _row(study, findings, chosen)
    with st.container(key="hidden-scroll"):
        message = {"turn": study.scrolls and uuid4().hex, "target": "section-texts"}
        mount_module("scroll.js", "scroll-to-texts", message, None)
    study.scrolls = False


def _choose_kind(study: Study, findings: Findings, kind: Kind, selected: Mask) -> None:
    def change(new: Kind) -> None:
        study.kind, study.page, study.chosen = new, 1, None

    titles = {
        name: f"{_(_KINDS[name])} · {np.count_nonzero(rows & selected):,}"
        for name, rows in findings.kinds.items()
    }
    st.selectbox(
        _("Kind of text"),
        [*titles],
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        width=210,
        **bound("texts-kind", kind, change),
    )


def _shortcut(study: Study, findings: Findings, rows: Mask) -> None:
    """Offers to remove the chosen or searched word from every text, and says what that did."""
    word = study.selection.word or study.filter.search.strip()
    mentions, predictions = findings.mentions, findings.first.predictions
    if not word or not len(mentions.rows_with(mentions.spellings(word))):
        return
    choices = word, predictions, study.filter
    if study.asked.get("removal") != choices:
        st.button(
            _(
                "Remove {word} from every text, and count the verdicts that flip",
                word=literal(word),
            ),
            icon=":material/content_cut:",
            key="remove-word",
            on_click=partial(study.asked.update, removal=choices),
        )
        return
    stop = partial(study.asked.update, removal=None)
    with progress_bar(_("Reading the texts again"), stop) as report:
        removal = study.kept(
            "removal", choices, lambda: remove_word(word, predictions, mentions, rows, report)
        )
    flipped = Filter(word=study.selection.word, lines=removal.flipped)
    st.button(
        ngettext(
            "Without {word}, the verdict flips in {flipped:,} of {count:,} text",
            "Without {word}, the verdict flips in {flipped:,} of {count:,} texts",
            removal.texts,
            word=literal(word),
            flipped=len(removal.flipped),
        ),
        icon=":material/swap_horiz:",
        key="flipped",
        on_click=partial(study.select, flipped),
    )


def _on_list(study: Study, rows: int, action: Mapping[str, object]) -> None:
    value = str(action["value"])
    if action["kind"] == "sort":
        study.sort, study.page = (value, study.sort == (value, False)), 1
    elif 0 <= int(value) < rows:
        if action["kind"] == "tick":
            study.ticked ^= {int(value)}
        else:
            study.chosen = int(value)


def _listed(findings: Findings, place: int) -> Listed:
    def verdict(scored: Scored) -> Verdict:
        predictions = scored.predictions
        predicted = predictions.predicted[place]
        label = None if predicted == UNREAD else predictions.model.labels[predicted]
        confidence = float(predictions.probabilities[place].max())
        return Verdict(label, confidence, bool(scored.is_wrong[place]))

    row = findings.rows[place]
    return Listed(
        place, row.line, row.text, findings.label(place), [*map(verdict, findings.models)]
    )


def _row(study: Study, findings: Findings, place: int) -> None:
    models = [scored.key.model for scored in findings.models]
    explanations, refusals = study.worded(
        "row", (models, place), lambda: explained(models, findings.rows[place].text)
    )
    with st.container(horizontal=True, vertical_alignment="center", key="row-title"):
        st.header(row_title(findings, place, literal), anchor=False)
        if explanations and st.button(
            _("Open in Inspect"), key="open-row", icon=":material/ink_highlighter:"
        ):
            study.chosen, study.scrolls = place, True
            open_inspect([each.model.name for each in explanations], findings.rows[place].text)
    notes("row-refusals", [], refusals)
    if explanations:
        viewer.show(draw(explanations), "row", exports=False)
