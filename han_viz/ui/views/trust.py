"""Can I trust this picture? Each model is asked again, without the words that it ranks highest."""

from collections.abc import Sequence

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.render.charts import deletion_curve
from han_viz.render.headings import all_notices
from han_viz.render.summaries import trust_summary
from han_viz.render.wording import headline
from han_viz.ui.components import chart, picture
from han_viz.ui.readings import ModelReading
from han_viz.ui.session import session
from han_viz.ui.widgets import literal, progress_bar


def trust_switch() -> None:
    """A toggle, whose state the browser sends again. A click on a button can be lost in a run."""
    place = session().place
    st.session_state.setdefault("trust", place.shows_trust)
    place.shows_trust = st.toggle(_("Can I trust this picture?"), key="trust")


def _switch_off() -> None:
    st.session_state.trust = False


def trust_panel(readings: Sequence[ModelReading], method: str) -> None:
    """The findings and the deletion curve of each model, two abreast."""
    for index, reading in enumerate(readings):
        if index % 2 == 0:
            columns = st.columns(min(2, len(readings)), gap="large")
        with columns[index % 2]:
            _one_model(reading, method, index)


def _one_model(reading: ModelReading, method: str, index: int) -> None:
    if (explainer := reading.explainer) is None:
        return
    st.header(literal(reading.name), anchor=False)
    try:
        title = _("Deleting words")
        with progress_bar(title, _switch_off, key=f"trust-{index}") as report:
            curves = explainer.curves(method, report)
    except HanVizError as error:
        st.info(literal(str(error)))
        return
    explanation = explainer.explain(method, explainer.explanation.label)
    picture(trust_summary(explanation, curves), f"findings-{index}")
    chart(
        deletion_curve(explanation, curves),
        f"curve-{index}",
        _("The verdict's probability as the top words of each ranking are deleted"),
        notes=[headline(explanation), *all_notices(explanation)],
    )
