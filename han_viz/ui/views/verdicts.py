"""The models' verdicts, and the reasons to distrust them."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import streamlit as st

from han_viz.render.summaries import verdict
from han_viz.ui.readings import Reading
from han_viz.ui.widgets import literal, picture


def verdicts(readings: Mapping[str, Reading], *, sides: bool = False) -> None:
    """By their keys, which in a comparison are the letters of the sides."""
    keyed = list(readings.items())
    with st.container(key="verdicts"):
        for first in range(0, len(keyed), 2):
            for column, (key, reading) in zip(st.columns(2), keyed[first:], strict=False):
                with column:
                    card = verdict(reading.explanation, reading.description, key if sides else "")
                    picture(card, f"verdict-{key}")
        _warnings(readings.values())


def _warnings(readings: Collection[Reading]) -> None:
    """Each once, naming its models unless it holds for all."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for reading in readings:
        for notice in reading.notices:
            names[notice].append(literal(reading.original.model.name))
    for notice, whose in names.items():
        prefix = "" if len(whose) == len(readings) else f"{', '.join(whose)}: "
        with st.container(key=f"refusal-notice-{hash(notice)}"):
            st.warning(prefix + literal(notice), icon=":material/warning:")
