"""Choosing the file, the network and the start."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from han_viz.checkpoints.catalogue import bundled_models, metadata_of
from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.errors import HanVizError
from han_viz.files import file_errors
from han_viz.i18n import _, page_language
from han_viz.limits import MAX_CHARACTERS
from han_viz.model import StoredModel
from han_viz.render.score_charts import label_counts
from han_viz.text.language import LANGUAGE_NAMES, Language
from han_viz.training.dataset import check_enough
from han_viz.training.review import cautions
from han_viz.ui.uploads import size_of, uploads
from han_viz.ui.views.dataset.layout import choose_layout
from han_viz.ui.views.dataset.sheet import Sheet
from han_viz.ui.views.train.runs import Run, waiting
from han_viz.ui.views.train.settings import MAX_LABELS, MAX_START_BYTES, Settings
from han_viz.ui.views.train.status import ORDER, Order
from han_viz.ui.views.train.visit import KEY, Training, new_name, plain_name
from han_viz.ui.widgets import chart, literal, refusal, take_file

_Rows = Sequence[tuple[str, str]]
_AUTO, _SCRATCH = "/auto", "/scratch"  # no model's name has a slash
_WATCHED_LENGTH, _LONGEST_WATCHED = 200, 600


def training_form(settings: Settings) -> None:
    if (sheet := _choose_file(settings)) is None:
        return
    with st.container(key="section-train-file"):
        st.header(literal(sheet.name), anchor=False)
        choose_layout(sheet)
    if sheet.content.problem:
        return
    rows = [(row.text, row.label) for row in sheet.content.rows if row.label and row.text.strip()]
    rows = [row for row in rows if len(row[0]) <= MAX_CHARACTERS]
    counts, language = Counter(label for _text, label in rows), sheet.content.language
    _check(sheet.name, rows, counts, settings)
    found, choices = st.columns([3, 2], gap="large")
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
    with choices, st.container(border=True):
        arch, start = _choose_network(language)
        if st.button(_("Start training"), key="train", type="primary", width="stretch"):
            try:
                _begin(sheet, rows, arch, start, settings)
                st.rerun()
            except HanVizError as error:
                refusal(str(error), "train-start")
        if ahead := waiting(settings):
            st.caption(_("Runs ahead of yours in the queue: {count}.", count=ahead))


def _choose_file(settings: Settings) -> Sheet | None:
    """An upload here leaves the Dataset page's file, and the work on it, alone."""
    state = st.session_state
    label = _(
        "A file of labelled texts: up to {rows:,} rows, {labels} labels and {minutes} minutes of "
        "training. The command han-viz train has no such limits.",
        rows=settings.rows,
        labels=MAX_LABELS,
        minutes=settings.minutes,
    )

    def take(name: str, data: bytes) -> None:
        state.update({"train-sheet": Sheet(name, data), "train-source": "train-sheet"})

    take_file(label, "train", lambda file: take(file.name, file.getvalue()))
    sheets: dict[str, Sheet] = {k: state[k] for k in ("train-sheet", "sheet") if state.get(k)}
    if len(sheets) > 1:
        titles = {"train-sheet": _("The file dropped here"), "sheet": _("The file from Dataset")}
        chosen = st.segmented_control(
            _("File"),
            [*titles],
            required=True,
            format_func=titles.__getitem__,
            key="train-source",
            label_visibility="collapsed",
            persist_state="session",
        )
        return sheets[chosen or "train-sheet"]
    if not sheets:
        st.info(
            _(
                "Drop a CSV, TSV, JSON or xlsx file with a text and a label in each row, or open "
                "one in Dataset. A few hundred rows are enough. Nobody else sees your file."
            )
        )
    return next(iter(sheets.values()), None)


def _check(name: str, rows: _Rows, counts: Counter[str], settings: Settings) -> None:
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


def _choose_network(language: Language) -> tuple[str, str]:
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
    start = st.selectbox(
        _("Start from"),
        [*titles, *_own_starts(language, arch), *_bundled_starts(language, arch)],
        format_func=lambda name: titles.get(name, name),
        key=f"train-start-{language}-{arch}",
        persist_state="session",
    )
    notes = {
        _AUTO: _("Tries the bundled models on your texts, and takes the start that suits them."),
        _SCRATCH: _("Slower, and weak on few rows, but it shows attention forming from nothing."),
    }
    st.caption(notes.get(start, _("A model helps if it has learnt a like task, and harms if not.")))
    return arch, start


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


def _begin(sheet: Sheet, rows: _Rows, arch: str, start: str, settings: Settings) -> None:
    language, name = sheet.content.language, new_name(sheet.name, arch)
    typed = given = {_AUTO: "auto", _SCRATCH: None}.get(start, start)
    with file_errors("write", "the run's files"):
        run = Run(settings, _presence())
        if own := _own_starts(language, arch).get(start):
            typed = f"{plain_name(start)}.safetensors"
            (path := run.folder / "start" / typed).parent.mkdir()
            path.write_bytes(checkpoint_bytes(own.metadata, own.network))
            given = str(path)
        order = Order(
            rows=[*rows],
            arch=arch,
            language=language,
            start_from=given,
            description=_("Trained on {name}.", name=sheet.name),
            page_language=page_language.get(),
        )
        (run.folder / ORDER).write_bytes(order.model_dump_json().encode())
    watched = min((row[0] for row in rows), key=lambda text: abs(len(text) - _WATCHED_LENGTH))
    if len(watched) > _LONGEST_WATCHED:
        watched = watched[:_LONGEST_WATCHED].rsplit(" ", 1)[0]
    training = Training(run, name, language, _command(sheet, arch, typed, name), watched)
    run.start()
    st.session_state[KEY] = training


def _presence() -> Callable[[], bool]:
    if (context := get_script_run_ctx()) is None or not runtime.exists():
        return lambda: True
    return partial(runtime.get_instance().is_active_session, context.session_id)


def _command(sheet: Sheet, arch: str, start: str | None, name: str) -> str:
    corpus, wanted, stem = sheet.content.corpus, sheet.wanted, plain_name(name)
    flags = {
        "--encoding": wanted.encoding,
        "--sheet": corpus.table.layout.sheet,
        "--header-row": "none" if wanted.header_row == 0 else wanted.header_row,
        "--text-column": corpus.table.columns[corpus.text],
        "--label-column": corpus.table.columns[corpus.label or 0],
        "--language": sheet.content.language,
        "--arch": arch,
        "--from": start,
        "--keep-epochs": f"{stem}-epochs",
    }
    words = ["han-viz", "train", f"./{sheet.name}" if sheet.name.startswith("-") else sheet.name]
    for flag, value in flags.items():
        if value is not None:
            words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return shlex.join([*words, "-o", f"{stem}.safetensors"])
