"""The models' verdicts, and the reasons to distrust them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import streamlit as st

from han_viz.render.export import Section
from han_viz.render.summaries import verdict
from han_viz.render.wording import CAVEAT
from han_viz.results.explanation import Explanation
from han_viz.results.notices import notices
from han_viz.ui.widgets import literal, picture


def verdicts(sections: Mapping[str, Section], *, sides: bool = False) -> None:
    """By their keys, which in a comparison are the letters of the sides."""
    keyed = list(sections.items())
    with st.container():
        for first in range(0, len(keyed), 2):
            for column, (key, section) in zip(st.columns(2), keyed[first:], strict=False):
                with column:
                    card = verdict(section.seen, section.description, key if sides else "")
                    picture(card, f"verdict-{key}")
        _warnings([section.seen for section in sections.values()])
        st.caption(CAVEAT)


def _warnings(explanations: Sequence[Explanation]) -> None:
    """Each once, naming its models unless it holds for all."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for seen in explanations:
        for notice in notices(seen):
            names[notice].append(literal(seen.model.name))
    for notice, whose in names.items():
        prefix = "" if len(whose) == len(explanations) else f"{', '.join(whose)}: "
        st.warning(prefix + notice, icon=":material/warning:")
