"""Can I trust this picture? Worked out only when the visitor opens it."""

import streamlit as st

from han_viz.render.charts import deletion_curve
from han_viz.render.trust import trust_summary
from han_viz.ui.charts import chart
from han_viz.ui.readings import Reading
from han_viz.ui.views.evidence import Lens
from han_viz.ui.widgets import picture, progress_bar


def trust_view(reading: Reading, lens: Lens, key: str) -> None:
    if (study := reading.current) is None:
        return
    panel = st.expander(
        "Can I trust this picture?",
        icon=":material/fact_check:",
        key=f"trust-{key}",
        on_change="rerun",
    )

    def work() -> None:
        from han_viz.evidence.occlusion import load  # it needs torch

        method = "gradients" if lens.method == "gradients" or load(study.case) > 1 else "occlusion"
        with panel:
            with progress_bar("Deleting words") as report:
                trust = study.trust(method, report)
            seen = study.explain(method)
            words, curve = st.columns([5, 4], gap="large")
            with words:
                picture(trust_summary(seen, trust), f"findings-{key}")
            with curve:
                alt = "The verdict's probability as the top words of each ranking are deleted"
                chart(deletion_curve(seen, trust), f"curve-{key}", alt)

    if panel.open:
        lens.later.append(work)
