"""Choosing the file, the network and the start."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from han_viz.checkpoints.catalogue import bundled_models, metadata_of
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_CHARACTERS
from han_viz.model import StoredModel
from han_viz.render.score_charts import label_counts
from han_viz.render.terms import terms
from han_viz.text.language import LANGUAGE_NAMES, Language
from han_viz.training.dataset import check_enough
from han_viz.training.recipe import Recipe
from han_viz.training.review import cautions
from han_viz.training.runs import runs_ahead
from han_viz.ui.components import chart
from han_viz.ui.lifetime import lifetime_note
from han_viz.ui.uploads import size_of, uploads
from han_viz.ui.views.dataset.layout import choose_layout
from han_viz.ui.views.dataset.sheet import (
    Sheet,
    drop_sheet,
    open_sheet,
    open_sheets,
)
from han_viz.ui.views.train.settings import MAX_LABELS, MAX_START_BYTES, Settings
from han_viz.ui.views.train.starting import EXAMPLES, StartChoices, start_training
from han_viz.ui.widgets import literal, refusal

_AUTO, _SCRATCH = "/auto", "/none"  # no model's name has a slash
_HOPS, _PENALTIES = (1, 2, 4, 8, 16, 30), (0.0, 0.01, 0.1, 0.3, 1.0)
_OUR_WAY = -1.0  # in the place of a penalty


def training_form(settings: Settings) -> None:
    if (sheet := _choose_file(settings)) is None:
        return
    with st.container(key="section-train-file"):
        st.header(literal(sheet.name), anchor=False)
        if not choose_layout(sheet, needs_labels=True):
            return
    rows = [(row.text, row.label) for row in sheet.content.rows if row.label and row.text.strip()]
    rows = [row for row in rows if len(row[0]) <= MAX_CHARACTERS]
    counts, language = Counter(label for _text, label in rows), sheet.content.language
    _check(sheet.name, rows, counts, settings)
    found, form = st.columns([3, 2], gap="large")
    with found:
        st.markdown(
            _(
                "**{rows:,} rows** with a text and a label, **{labels} labels**, in {language}.",
                rows=len(rows),
                labels=len(counts),
                language=_(LANGUAGE_NAMES[language]),
            )
        )
        if left_out := len(sheet.content.rows) - len(rows):
            st.caption(
                _("Rows left out, for no label or no usable text: {count:,}.", count=left_out)
            )
        shown = dict(counts.most_common())
        chart(label_counts(shown), "train-labels", _("The number of rows with each label"))
        for index, caution in enumerate(cautions((row[0] for row in rows), counts, language)):
            with st.container(key=f"refusal-caution-{index}"):
                st.warning(literal(caution), icon=":material/warning:")
    with form, st.container(border=True):
        choices = _choose_network(language)
        if st.button(_("Start training"), key="train", type="primary", width="stretch"):
            try:
                start_training(sheet, rows, choices, settings)
                st.rerun()
            except HanVizError as error:
                refusal(str(error), "train-start")
        if ahead := runs_ahead(settings.workers):
            st.caption(_("Runs ahead of yours in the queue: {count}.", count=ahead))


def _choose_file(settings: Settings) -> Sheet | None:
    """An upload here leaves the Dataset page's file, and the work on it, alone."""
    label = _(
        "A file of labelled texts: up to {rows:,} rows, {labels} labels and {minutes} minutes of "
        "training. The command han-viz train has no such limits.",
        rows=settings.rows,
        labels=MAX_LABELS,
        minutes=settings.minutes,
    )

    dropped, examples = st.columns([3, 1], vertical_alignment="bottom")
    with dropped:
        drop_sheet(label, "train")
    with examples.container(horizontal=True, gap="xsmall"):
        for title, path in EXAMPLES.items():
            st.button(_(title), key=f"train-{path.name}", on_click=_take_example, args=[path])
    here, in_dataset = open_sheets().get("train"), open_sheets().get("dataset")
    if here and in_dataset:
        titles = {"here": _("The file dropped here"), "dataset": _("The file from Dataset")}
        chosen = st.segmented_control(
            _("File"),
            list(titles),
            required=True,
            format_func=titles.__getitem__,
            default="here",
            key=f"train-source-{here.key}",  # a new file is chosen at once
            label_visibility="collapsed",
            persist_state="session",
        )
        return in_dataset if chosen == "dataset" else here
    if not (here or in_dataset):
        st.info(
            _(
                "Train a model of your own, and watch its attention form. Try an example, or drop "
                "a table with a text and a label in each row. A few hundred rows are enough."
            )
        )
        st.caption(lifetime_note())
    return here or in_dataset


def _take_example(path: Path) -> None:
    open_sheet("train", path.name, path.read_bytes())
    open_sheets()["train"].set_label(1)


def _check(
    name: str, rows: Sequence[tuple[str, str]], counts: Counter[str], settings: Settings
) -> None:
    check_enough(name, [*counts], len(rows))
    if len(counts) > MAX_LABELS:
        raise HanVizError(
            _(
                "{name} has {count:,} labels, and the page takes {most}. Check the label column, "
                "or use han-viz train.",
                name=name,
                count=len(counts),
                most=MAX_LABELS,
            )
        )
    if len(rows) > settings.rows or sum(len(row[0]) for row in rows) > settings.characters:
        raise HanVizError(
            _(
                "{name} is too large to train on here: the limits are {rows:,} rows and "
                "{characters:,} characters. Use han-viz train.",
                name=name,
                rows=settings.rows,
                characters=settings.characters,
            )
        )


def _choose_network(language: Language) -> StartChoices:
    arch = st.segmented_control(
        _("Network"),
        ["han", "sase"],
        default="han",
        required=True,
        format_func=str.upper,
        key="train-arch",
        help=_("HAN attends to words and then to sentences. SASE has several hops over the text."),
        persist_state="session",
    )
    titles = {_AUTO: _("Automatic"), _SCRATCH: _("From scratch")}
    own = _own_starts(language, arch)
    start = st.selectbox(
        _("Start from"),
        [*titles, *own, *_bundled_starts(language, arch)],
        format_func=lambda name: titles.get(name, name),
        key=f"train-start-{language}-{arch}",
        persist_state="session",
    )
    notes = {
        _AUTO: _("Tries the bundled models on your texts, and takes the start that suits them."),
        _SCRATCH: _("Slower, and weak on few rows, but it shows attention forming from nothing."),
    }
    st.caption(notes.get(start, _("A model helps if it has learnt a like task, and harms if not.")))
    choices = StartChoices(arch, own.get(start) or start.removeprefix("/"))
    if arch == "sase":
        return _choose_hops(choices, keeps_its_hops=start not in titles)
    return choices


def _choose_hops(choices: StartChoices, *, keeps_its_hops: bool) -> StartChoices:
    usual = Recipe().hops
    hops = st.select_slider(
        _("Hops"),
        _HOPS,
        usual,
        key="train-hops",
        help=terms()[_("hop")] + " " + _("A model that you start from keeps its own number."),
        disabled=keeps_its_hops,
        persist_state="session",
    )
    penalty = st.select_slider(
        _("Penalty for hops that repeat"),
        [_OUR_WAY, *_PENALTIES],
        format_func=lambda value: _("Automatic") if value == _OUR_WAY else f"{value:g}",
        key="train-penalty",
        help=_(
            "The weight of the paper's penalty, ‖AAᵀ − I‖². At 0 the hops may all look at the same "
            "words, and at 1 each takes a word of its own. Automatic keeps them apart more gently."
        ),
        persist_state="session",
    )
    return choices._replace(
        hops=None if keeps_its_hops or hops == usual else hops,
        penalty=None if penalty == _OUR_WAY else penalty,
    )


@st.cache_resource(show_spinner=False)
def _bundled_starts(language: Language, arch: str) -> list[str]:
    found = {name: metadata_of(path) for name, path in bundled_models().items()}
    return [name for name, m in found.items() if (m.language, m.architecture) == (language, arch)]


def _own_starts(language: Language, arch: str) -> dict[str, StoredModel]:
    return {
        name: model
        for name, model in uploads().items()
        if isinstance(model, StoredModel)
        and (model.language, model.architecture) == (language, arch)
        and not (model.metadata.stands_in or model.metadata.encoder)
        and size_of(model) <= MAX_START_BYTES
    }
