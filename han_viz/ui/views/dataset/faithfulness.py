"""Whether attention explains the verdicts, measured on a sample of the visitor's texts."""

import random
from functools import partial
from pathlib import PurePath

import numpy as np
import streamlit as st

from han_viz.data.faithfulness import FaithfulnessTest, chosen_rankings, skipped_notices
from han_viz.data.findings import Findings
from han_viz.data.slices import Mask
from han_viz.errors import HanVizError
from han_viz.i18n import _, ngettext
from han_viz.outputs import CSV_ENCODING
from han_viz.render.faithfulness import RANKING_TITLES, faithfulness_section
from han_viz.results.faithfulness import Faithfulness
from han_viz.ui.components import picture
from han_viz.ui.views.dataset.controls import notes
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.views.dataset.study import Study
from han_viz.ui.widgets import download, progress_bar, refusal

_SIZES = (50, 200, 1_000)


def faithfulness_view(
    sheet: Sheet, study: Study, findings: Findings, rows: Mask
) -> Faithfulness | None:
    """Offers the measurement, and shows it once it is asked for. Returns what it shows."""
    titles = {name: _(title) for name, title in RANKING_TITLES.items() if name != "random"}
    sizes = {size: ngettext("{count:,} text", "{count:,} texts", size) for size in _SIZES}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = st.multiselect(
            _("Rankings to set against a random one"),
            [*titles],
            ["attention", "phrases", "occlusion"],
            format_func=titles.__getitem__,
            key="rankings",
            persist_state="session",
        )
        size = st.selectbox(
            _("Sample"),
            _SIZES,
            format_func=sizes.__getitem__,
            width=150,
            key="sample-size",
            persist_state="session",
        )
        choices = findings.first, study.filter, names, size
        st.button(
            _("Measure"),
            key="measure",
            disabled=not names,
            on_click=partial(study.asked.update, faithfulness=choices),
        )
    if study.asked.get("faithfulness") != choices:
        return None
    test = study.kept(
        "faithfulness test",
        choices,
        lambda: FaithfulnessTest(
            findings.first.key.model, sheet.content.corpus.table, chosen_rankings(names)
        ),
    )
    places = np.flatnonzero(rows & findings.mentions.is_read).tolist()
    sample = random.Random(0).sample(places, min(size, len(places)))
    stop = partial(study.asked.update, faithfulness=None)
    try:
        with progress_bar(_("Deleting words, and changing the attention"), stop) as report:
            for place in sample[test.count :]:
                test.add(findings.rows[place]._replace(label=findings.label(place)))
                report(test.count / len(sample))
    except HanVizError as error:
        refusal(str(error), "faithfulness")
        return None
    figures = study.kept("faithfulness", test, test.result)
    picture(faithfulness_section(figures), "faithfulness")
    notes("skipped", [], skipped_notices(figures))
    download(
        _("Each text's figures as CSV"),
        lambda: figures.to_frame().to_csv(index=False).encode(CSV_ENCODING),
        f"{PurePath(sheet.name).stem}-faithfulness.csv",
        "faithfulness-csv",
    )
    return figures
