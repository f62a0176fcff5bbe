"""Choosing the columns, the models, and what the file's labels mean."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from han_viz.data.table import Row
from han_viz.labels import fold, match_labels
from han_viz.limits import MAX_MATCHED_LABELS
from han_viz.text.language import Language, commonest_language
from han_viz.ui.models import labels_of, model_names, names_for
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.widgets import literal

if TYPE_CHECKING:
    from han_viz.model import Model


class Choices(NamedTuple):
    text: int
    label: int | None
    language: Language
    names: tuple[str, ...]  # of one model or two


def choose(sheet: Sheet) -> Choices:
    table, places = sheet.table, st.columns(4)
    columns, texts = range(len(table.columns)), table.suggest_text().columns or [0]

    def column(place: int, title: str, key: str, default: int | None) -> int | None:
        options = [*columns] if place == 0 else [None, *columns]
        return places[place].selectbox(
            title,
            options,
            options.index(default),
            lambda index: "No labels" if index is None else _column_name(table.columns, index),
            key=f"{key}-{sheet.key}",
            persist_state="session",
        )

    text = column(0, "Text column", "text-column", texts[0]) or 0
    labels = table.suggest_label(text).columns
    label = column(1, "Label column", "label-column", labels[0] if labels else None)
    for role, found in (("text", texts), ("label", labels)):
        if len(found) > 1:
            named = " or ".join(literal(table.columns[index]) for index in found[:4])
            st.caption(f"The {role} could be in {named}. Check the choice above.")

    language = commonest_language(row[text] for row in table.sample)
    names, usual = model_names(), _usual_model(sheet, language, label)
    first = places[2].selectbox(
        "Model", names, names.index(usual), key=f"first-{sheet.key}", persist_state="session"
    )
    second = places[3].selectbox(
        "Second model",
        [name for name in names if name != first],
        None,
        placeholder="None",
        key=f"second-{sheet.key}",
        persist_state="session",
    )
    return Choices(text, label, language, (first, second) if second else (first,))


def _column_name(columns: Sequence[str], index: int) -> str:
    name = columns[index]
    return f"{name} (column {index + 1})" if columns.count(name) > 1 else name


def _usual_model(sheet: Sheet, language: Language, label: int | None) -> str:
    """The first of the file's language that has the file's labels."""
    sample = sheet.table.sample
    found = [] if label is None else [row[label] for row in sample if row[label].strip()]
    return max(
        names_for(language),
        key=lambda name: sum(map(bool, match_labels(found, labels_of(name)).values())),
    )


def choose_meanings(sheet: Sheet, rows: Sequence[Row], model: "Model") -> dict[str, str | None]:
    """The model's label for each of the file's. Those that differ in name can be changed."""
    meanings = match_labels(sorted({row.label for row in rows} - {""}), model.labels)
    others = [theirs for theirs, ours in meanings.items() if fold(ours or "") != fold(theirs)]
    if len(others) > MAX_MATCHED_LABELS:
        st.warning(
            f"The label column has {len(others):,} values that {literal(model.name)} does not "
            "know, so their rows are not scored. Check the column and the model."
        )
    elif others:
        is_complete = all(meanings.values())
        found = ", ".join(f"{theirs} = {meanings[theirs]}" for theirs in others)
        title = f"Labels for {literal(model.name)}: "
        title += f"taken as {literal(found)}" if is_complete else "say what they mean, to score it"
        with st.expander(title, expanded=not is_complete), st.container(horizontal=True):
            for theirs in others:
                options = [None, *model.labels]
                meanings[theirs] = st.selectbox(
                    f"{literal(theirs[:60])} means",
                    options,
                    options.index(meanings[theirs]),
                    lambda label: "Not scored" if label is None else label,
                    key=f"meaning-{sheet.key}-{hash((model.name, model.labels, theirs))}",
                    persist_state="session",
                    width=200,
                )
    return meanings
