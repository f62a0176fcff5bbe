"""From dropped files to a visitor's models, asking only for what the files lack."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from han_viz.errors import HanVizError
from han_viz.i18n import _, ngettext
from han_viz.importing.conversion import Answers, convert, suggest
from han_viz.importing.examples import lines_to_run, read_examples
from han_viz.importing.fitting import Fitted
from han_viz.importing.readings import (
    QUESTIONS,
    Lengths,
    Reading,
    assumed_reading,
    known_reading,
    open_choices,
    usual_lengths,
)
from han_viz.importing.search import Unsettled, settle
from han_viz.importing.summary import network_facts, roles_fact, vocabulary_fact
from han_viz.importing.wiring import Wiring
from han_viz.importing.word_lists import read_word_list
from han_viz.render.markup import fill
from han_viz.ui.views.dropping import Pending, keep_model, take_files
from han_viz.ui.views.settings import ask_labels, ask_lengths, ask_tokenizer
from han_viz.ui.widgets import literal, picture, progress_bar, refusal, take_file

_MOST_ROLES = 12

_Settle = Callable[[Fitted, Lengths], Reading]


def add_a_model() -> None:
    _drop_zone()
    if pending := st.session_state.get("pending"):
        with st.container(border=True, key="pending"):
            _ask(pending)
        return
    st.markdown(
        _(
            "These open:\n"
            "- anybody's PyTorch HAN, SASE or RNN with attention, whatever its keys are called, "
            "with its vocabulary\n"
            "- a `.safetensors` file from `han-viz train` or `han-viz import`\n"
            "- several epochs or seeds of one run at once\n"
            "- an explanation in our JSON, from any framework"
        )
    )
    st.caption(
        _(
            "A file is read, and never run. For one over {limit} MB, run `han-viz import FILE -o "
            "mine.safetensors`, then `han-viz app --model mine.safetensors`.",
            limit=st.get_option("server.maxUploadSize"),
        )
    )


def _drop_zone() -> None:
    """It hands its files over once, and then frees them and is empty again."""
    state = st.session_state
    with st.container(key="drop-checkpoint"):
        files = st.file_uploader(
            _("Checkpoints as you saved them, with their vocabulary, or explanations in JSON"),
            accept_multiple_files=True,
            key=f"checkpoint-{state.setdefault('checkpoint-turn', 0)}",
        )
    for index, problem in enumerate(state.pop("checkpoint-problems", ())):
        refusal(problem, f"checkpoint-{index}")
    if not files:
        return
    with st.spinner(_("Reading the files")):
        state["checkpoint-turn"] += 1
        state["checkpoint-problems"] = take_files(files)
        context = get_script_run_ctx()  # Streamlit would hold the bytes until the session ends
        if context and isinstance(held := context.uploaded_file_mgr, MemoryUploadedFileManager):
            for file in files:
                held.remove_file(context.session_id, file.file_id)
    st.rerun()


def _ask(pending: Pending) -> None:
    found, words, count = pending.last, pending.words, len(pending.files)
    names = ", ".join(each.file_name for each in pending.files)
    facts = {ngettext("File", "Files", count): names, **network_facts(found)}
    if words:
        facts[_("Vocabulary")] = vocabulary_fact(words, pending.source)
    if found.labels:
        facts[_("Labels")] = ", ".join(found.labels)
    if found.lengths:
        sentences, width = found.lengths
        facts[_("Lengths")] = _("{count} sentences of {words} words", count=sentences, words=width)
    picture(fill("facts", facts=facts), "recognised")
    if not words:
        take_file(
            _("Its vocabulary: JSON, a pickle, a word on each line, or a GloVe or word2vec file"),
            "vocabulary",
            lambda file: pending.take(read_word_list(file, file.name)),
        )
    add = _form(pending, words, pending.suggested) if words and pending.suggested else None
    with st.container(horizontal=True):
        title = ngettext("Add model", "Add {count} models", count)
        is_added = st.button(title, type="primary", disabled=add is None, key="add-model")
        st.button(
            _("Cancel"), key="add-cancel", on_click=st.session_state.pop, args=["pending", None]
        )
    if problem := st.session_state.pop("answers-problem", None):
        refusal(problem, "answers")
    if not (is_added and add):
        return
    try:
        add()
        del st.session_state.pending
    except HanVizError as error:
        if isinstance(error, Unsettled):
            pending.texts += [text for text in error.texts if text not in pending.texts]
        st.session_state["answers-problem"] = str(error)
    st.rerun()


def _form(pending: Pending, words: Fitted, suggested: Answers) -> Callable[[], None]:
    """Returns what Add does."""
    found, key = pending.last, pending.key
    answers = ask_tokenizer(suggested if found.labels else ask_labels(suggested, key), key)
    lengths = Lengths()
    if not found.lengths:
        lengths = ask_lengths(
            usual_lengths(found),
            key,
            has_sentences=found.architecture == "han",
            is_grid=found.family.padding.is_grid,
            empty=None if found.is_known else _("Not sure"),
        )
    find_reading = _ask_how(pending, answers)

    def add() -> None:
        reading, final = find_reading(words, lengths), answers
        if reading.wiring and answers.labels == suggested.labels:  # the examples know the classes
            usual = suggest(found, words, answers.language, reading.wiring.classes)
            final = replace(answers, labels=usual.labels)
        names = []
        for each in [*pending.files]:
            names.append(keep_model(each.file_name, *convert(each, words, final, reading)))
            pending.files = pending.files[1:] or pending.files  # so that none is added twice
        if len(names) > 1:
            st.session_state["added-together"] = names

    return add


def _ask_how(pending: Pending, answers: Answers) -> _Settle:
    found = pending.last
    if found.is_known:
        is_open = found.family.is_generic or bool(pending.examples)
        with st.expander(_("Check it against your own code (optional)"), expanded=is_open):
            typed = _ask_examples(pending)
        if not typed.strip():
            return partial(known_reading, found)
        return partial(_checked, pending, typed, answers.heads)
    st.markdown(_("**Its shapes do not show its activations or its padding.**"))
    titles = {"examples": _("Find them from examples"), "form": _("Assume them, unchecked")}
    how = st.segmented_control(
        _("How to settle them"),
        [*titles],
        default="examples",
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        key=f"how-{pending.key}",
        persist_state="session",
        wrap=True,
    )
    if how == "form":
        return _ask_choices(pending)
    return partial(_checked, pending, _ask_examples(pending), None)


def _ask_examples(pending: Pending) -> str:
    st.caption(
        _(
            "Run these lines where your model is, with the weights of {name}. "
            "`prepare` stands for your own code.",
            name=literal(pending.last.file_name),
        )
    )
    st.code(lines_to_run(pending.texts), language="python", wrap_lines=True)
    return st.text_area(
        _("What they print"),
        pending.examples,
        placeholder='[{"sentences": [["a", "fine", "film"]], "logits": [-0.7431, 1.2085]}]',
        key=f"examples-{pending.key}-{hash(pending.examples)}",
        persist_state="session",
    )


def _checked(
    pending: Pending, typed: str, heads: int | None, words: Fitted, lengths: Lengths
) -> Reading:
    if not typed.strip():
        raise HanVizError(_("Paste what the lines print, or choose to assume the settings."))
    examples = read_examples(typed, _("The pasted text"))
    with progress_bar(_("Trying readings of the weights")) as report:
        return settle(pending.last, words, lengths, examples, report, heads)


def _ask_choices(pending: Pending) -> _Settle:
    wirings, key = pending.last.wirings[:_MOST_ROLES], pending.key
    st.caption(_("Every picture and export will say that the model was not checked."))
    roles: dict[str, Wiring] = {}
    for wiring in wirings:
        note = "; " + _("it pools the projections")
        roles.setdefault(roles_fact(wiring) + note * (wiring.parts.words.pools != "states"), wiring)
    wiring = wirings[0]
    if len(roles) > 1:
        wiring = roles[st.selectbox(_("The tensors' roles"), [*roles], key=f"roles-{key}")]
    answers: dict[str, str] = {}
    asked = open_choices(wiring.parts)
    for name, (title, options) in QUESTIONS.items():
        if name in asked or (name == "side" and answers["mask"] in ("none", "attention")):
            if not len(answers) % 2:  # row by row, so that a phone keeps their order
                columns = st.columns(2)
            answers[name] = columns[len(answers) % 2].selectbox(
                _(title),
                [*options],
                format_func={option: _(text) for option, text in options.items()}.__getitem__,
                key=f"choice-{name}-{key}",
                persist_state="session",
            )
    return partial(assumed_reading, wiring, answers=answers)
