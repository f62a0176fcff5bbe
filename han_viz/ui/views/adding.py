"""From dropped files to a visitor's models, asking only for what the files lack."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _, ngettext
from han_viz.importing.checking import checked_setup
from han_viz.importing.conversion import convert, usual_labels
from han_viz.importing.examples import read_examples
from han_viz.importing.fitting import Fitted
from han_viz.importing.probes import lines_to_run
from han_viz.importing.proposal import language_of
from han_viz.importing.settings import (
    QUESTIONS,
    Given,
    Pipeline,
    assumed_rules,
    assumed_setup,
    family_setup,
    language_for,
    open_choices,
    usual_lengths,
)
from han_viz.importing.summary import network_facts, roles_fact, tokenizer_fact, vocabulary_fact
from han_viz.importing.wiring import Wiring
from han_viz.importing.word_lists import read_word_list
from han_viz.render.markup import fill
from han_viz.ui.components import picture
from han_viz.ui.session import session
from han_viz.ui.views.dropping import Adding, Pending, keep_model, take_files
from han_viz.ui.views.settings import ask_labels, ask_language, ask_lengths, ask_text
from han_viz.ui.widgets import literal, progress_bar, refusal, take_file

_MOST_ROLES = 6

_FindSetup = Callable[[Fitted, Given], Pipeline]


def add_a_model() -> None:
    """The drop zone, and the questions about whatever waits there."""
    label = _("Checkpoints as you saved them, with their vocabulary, or explanations in JSON")
    take_file(label, "checkpoint", take_files, multiple=True)
    adding = session().part(Adding)
    for index, problem in enumerate(adding.problems):
        refusal(problem, f"checkpoint-{index}")
    adding.problems = []
    if adding.pending:
        with st.container(border=True, key="pending"):
            _ask(adding, adding.pending)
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


def _ask(adding: Adding, pending: Pending) -> None:
    _show_facts(pending)
    add = None
    if pending.words:
        add = _form(adding, pending, pending.words)
    else:
        take_file(
            _("Its vocabulary: JSON, a pickle, a word on each line, or a GloVe or word2vec file"),
            "vocabulary",
            lambda file: pending.take(read_word_list(file, file.name)),
        )
    with st.container(horizontal=True):
        title = ngettext("Add model", "Add {count} models", len(pending.files))
        is_added = st.button(title, type="primary", disabled=add is None, key="add-model")
        st.button(_("Cancel"), key="add-cancel", on_click=adding.cancel)
    if not (is_added and add):
        return
    try:
        add()
    except HanVizError as error:
        refusal(str(error), "answers")
        return
    adding.pending = None
    st.rerun()


def _show_facts(pending: Pending) -> None:
    found, words = pending.last, pending.words
    names = ", ".join(each.file_name for each in pending.files)
    facts = {ngettext("File", "Files", len(pending.files)): names, **network_facts(found)}
    if words:
        facts[_("Vocabulary")] = vocabulary_fact(words, pending.source)
    if found.labels:
        facts[_("Labels")] = ", ".join(found.labels)
    if found.lengths:
        sentences, width = found.lengths
        facts[_("Lengths")] = _("{count} sentences of {words} words", count=sentences, words=width)
    picture(fill("facts", facts=facts), "recognised")
    for notice in pending.notices:
        st.warning(literal(notice))


def _form(adding: Adding, pending: Pending, words: Fitted) -> Callable[[], None]:
    """Ask for the settings, and return what Add does."""
    found, key = pending.last, pending.key
    by_sentences = found.architecture == "han"
    labels = usual_labels(found, found.classes)
    given = Given(
        labels=labels,
        language=language_of(words.forms),
        heads=found.bert.sizes.heads if found.bert else None,
    )
    if not found.labels:
        given = ask_labels(given, key)
    if given.labels == labels:  # examples may show another count of classes
        given = replace(given, labels=None)
    given = ask_language(given, key)
    find_setup = _ask_how(pending, words, given)
    if not found.lengths:
        sentences, width = usual_lengths(found)
        usual = replace(given, max_sentences=sentences, max_words=width)
        typed = ask_lengths(
            usual,
            key,
            by_sentences=by_sentences,
            is_grid=found.family.padding.is_grid,
            empty=_("Not sure"),
        )
        if typed != usual:  # otherwise examples may overrule the code base's
            given = typed
    if not found.bert:
        with st.expander(_("How your code reads a text (optional)")):
            rules = assumed_rules(words, Given(), language_for(words, given))
            remark = _(
                "Examples find all of this but a list of stop words. Without them we go by the "
                "vocabulary, which points to this tokenizer: {tokenizer}",
                tokenizer=literal(tokenizer_fact(rules)),
            )
            st.caption(remark)
            given = ask_text(given, key, by_sentences=by_sentences, empty=_("Not sure"))

    def add() -> None:
        setup, names = find_setup(words, given), []
        for each in [*pending.files]:
            names.append(keep_model(each.file_name, *convert(each, words, given, setup)))
            pending.files = pending.files[1:] or pending.files  # so that none is added twice
        if len(names) > 1:
            adding.added_together = names

    return add


def _ask_how(pending: Pending, words: Fitted, given: Given) -> _FindSetup:
    found = pending.last
    if found.is_known:
        is_open = bool(found.family.is_generic or pending.examples or words.doubt)
        with st.expander(_("Check it against your own code (optional)"), expanded=is_open):
            typed = _ask_examples(pending, words, given)
        return partial(_checked, pending, typed) if typed.strip() else partial(family_setup, found)
    st.markdown(_("**Its shapes do not show its activations, its padding or its tokenizer.**"))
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
    return partial(_checked, pending, _ask_examples(pending, words, given))


def _ask_examples(pending: Pending, words: Fitted, given: Given) -> str:
    st.caption(
        _(
            "Run these lines where your model is, with the weights of {name}. "
            "`predict` stands for your own code, from a string to the scores.",
            name=literal(pending.last.file_name),
        )
    )
    lines = lines_to_run(words, language_for(words, given), pending.last.architecture == "han")
    st.code(lines, language="python", wrap_lines=True, height=220)
    return st.text_area(
        _("What they print"),
        pending.examples,
        placeholder='[{"text": "A fine film.", "scores": [-0.7431, 1.2085]}]',
        key=f"examples-{pending.key}-{hash(pending.examples)}",
        persist_state="session",
    )


def _checked(pending: Pending, typed: str, words: Fitted, given: Given) -> Pipeline:
    if not typed.strip():
        raise HanVizError(_("Paste what the lines print, or choose to assume the settings."))
    examples = read_examples(typed, _("The pasted text"))
    with progress_bar(_("Trying ways to run the weights")) as report:
        return checked_setup(pending.last, words, given, examples, report)


def _ask_choices(pending: Pending) -> _FindSetup:
    st.caption(_("Every picture and export will say that the model was not checked."))
    wiring = _ask_roles(pending)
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
                key=f"choice-{name}-{pending.key}",
                persist_state="session",
            )
    return partial(assumed_setup, wiring, answers=answers)


def _ask_roles(pending: Pending) -> Wiring:
    """The wirings are radio buttons, whose long titles wrap."""
    wirings: dict[str, Wiring] = {}
    for wiring in pending.last.wirings[:_MOST_ROLES]:
        title = roles_fact(wiring)
        if wiring.parts.words.pools == "projections":
            title += "; " + _("it pools the projections")
        wirings.setdefault(title, wiring)
    if len(wirings) == 1:
        return pending.last.wirings[0]
    with st.expander(_("The tensors' roles")):
        chosen = st.radio(
            _("The tensors' roles"),
            [*wirings],
            format_func=literal,
            label_visibility="collapsed",
            key=f"roles-{pending.key}",
            persist_state="session",
        )
    return wirings[chosen]
