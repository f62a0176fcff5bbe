"""The filter that narrows the whole page, and filters in words."""

from functools import partial

import streamlit as st

from han_viz.data.findings import PREDICTION, Filter, Findings
from han_viz.i18n import _, label_title, ngettext
from han_viz.render.wording import shorten
from han_viz.results.subjects import group_title
from han_viz.ui.views.dataset.controls import bound
from han_viz.ui.views.dataset.study import Study
from han_viz.ui.widgets import literal


def choose_filter(study: Study, findings: Findings) -> None:
    """A search, and the groups to keep of any column. Each narrows what the others leave."""
    slices = findings.slices
    for key, groups in study.filter.where.items():
        if key not in slices or not {*groups} <= {*slices[key].groups}:
            study.filter_by(key, [])  # they were another model's labels, or another period's
    column = slices.get(study.filtered_column, slices[PREDICTION])
    names = {
        key: _("Filter: {column}", column=shorten(each.name, 40)) for key, each in slices.items()
    }
    titles = {group: group_title(group) for group in column.groups}
    with st.container(horizontal=True, vertical_alignment="center", key="filters"):
        st.text_input(
            _("Search the texts"),
            placeholder=_("Search the texts"),
            icon=":material/search:",
            label_visibility="collapsed",
            **bound("texts-search", study.filter.search, lambda typed: study.narrow(search=typed)),
        )
        st.selectbox(
            _("Filter by"),
            [*names],
            format_func=names.__getitem__,
            label_visibility="collapsed",
            width=200,
            **bound("filter-column", column.key, partial(setattr, study, "filtered_column")),
        )
        st.multiselect(
            _("Values to keep"),
            column.groups,
            format_func=titles.__getitem__,
            placeholder=_("Any value"),
            label_visibility="collapsed",
            **bound(
                f"filter-{column.key}",
                study.filter.where.get(column.key, []),
                partial(study.filter_by, column.key),
            ),
        )
    others = {key: groups for key, groups in study.filter.where.items() if key != column.key}
    with st.container(horizontal=True):
        for key, groups in others.items():
            st.button(
                literal(describe(Filter(where={key: groups}), findings)[0]),
                icon=":material/close:",
                key=f"clear-{key}",
                on_click=partial(study.filter_by, key, []),
            )


def describe(chosen: Filter, findings: Findings) -> list[str]:
    """Each part of a filter in a few words."""
    parts, labels = [], [*map(label_title, findings.first.key.model.labels)]
    if chosen.subject:
        sides = {
            None: _("Speaks of “{subject}”", subject=chosen.subject),
            "negative": _("Blames “{subject}”", subject=chosen.subject),
            "positive": _("Praises “{subject}”", subject=chosen.subject),
        }
        parts.append(sides[chosen.side])
    for key, groups in chosen.where.items():
        if key in findings.slices:
            named = ", ".join(map(group_title, groups))
            parts.append(f"{findings.slices[key].name}: {named}")
    parts += [_("Has “{word}”", word=word) for word in (chosen.search, chosen.word) if word.strip()]
    if chosen.cell and max(chosen.cell) < len(labels):
        true, predicted = (labels[place] for place in chosen.cell)
        parts.append(_("{label}, predicted {prediction}", label=true, prediction=predicted))
    if chosen.lines is not None:
        parts.append(ngettext("{count:,} chosen row", "{count:,} chosen rows", len(chosen.lines)))
    return parts
