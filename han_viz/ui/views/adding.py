"""From a dropped file to a visitor's model, asking only for what the file lacks."""

from dataclasses import dataclass, field, replace
from uuid import uuid4

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from han_viz.checkpoints.metadata import Metadata, is_our_checkpoint
from han_viz.checkpoints.weights import read_checkpoint
from han_viz.errors import HanVizError
from han_viz.importing.conversion import Answers, convert, parse_labels, suggest
from han_viz.importing.fitting import Fitted, fit_words
from han_viz.importing.recognition import Recognised, recognise
from han_viz.importing.summary import network_facts, vocabulary_fact
from han_viz.importing.word_lists import WordList, read_word_list
from han_viz.limits import MAX_UPLOADS
from han_viz.model import StoredModel
from han_viz.models.batches import Network, choose_device
from han_viz.render.markup import fill
from han_viz.results.saved import is_json, read_explanation
from han_viz.text.document import STAND_INS
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.ui.models import all_names
from han_viz.ui.uploads import device_name, free_name, renamed, uploads
from han_viz.ui.widgets import picture, refusal, take_file


@dataclass
class _Pending:
    """A recognised network that waits for the visitor's answers."""

    found: Recognised
    key: str = field(default_factory=lambda: uuid4().hex)  # of its widgets
    words: Fitted | None = None
    source: str = ""
    suggested: Answers | None = None

    def take(self, listed: WordList) -> None:
        self.words, self.source = fit_words(listed, self.found), listed.source
        self.suggested = suggest(self.found, self.words)


def add_a_model() -> None:
    if len(uploads()) >= MAX_UPLOADS:
        st.info(f"You have {MAX_UPLOADS}, which is the limit. Remove one to add another.")
        return
    take_file("A checkpoint as you saved it, or an explanation in JSON", "checkpoint", _take)
    if pending := st.session_state.get("pending"):
        with st.container(border=True, key="pending"):
            _ask(pending)
        return
    st.markdown(
        "These open as they are:\n"
        "- a `.safetensors` file from `han-viz train` or `han-viz import`\n"
        "- a HAN from Hazoom/bert-han, sgrvinod or uvipen\n"
        "- a SASE in the reference layout, or from ExplorerFreda\n"
        "- an explanation in our JSON, from any framework"
    )
    st.caption(
        f"A file is read, and never run. For one over {st.get_option('server.maxUploadSize')} MB, "
        "run `han-viz import FILE -o mine.safetensors`, then "
        "`han-viz app --model mine.safetensors`."
    )


def _take(file: UploadedFile) -> None:
    if is_json(file):
        name = free_name(file.name, all_names())
        uploads()[name] = renamed(read_explanation(file, file.name), name)
    elif is_our_checkpoint(file, file.name):
        _keep(file.name, *read_checkpoint(file, file.name))
    else:
        pending = st.session_state.pending = _Pending(recognise(file, file.name))
        if pending.found.words:
            pending.take(pending.found.words)


def _keep(file_name: str, metadata: Metadata, network: Network) -> None:
    name = free_name(file_name, all_names())
    uploads()[name] = StoredModel(name, metadata, network.to(choose_device(device_name())))


def _ask(pending: _Pending) -> None:
    found, words = pending.found, pending.words
    facts = {"File": found.file_name, **network_facts(found)}
    if words:
        facts["Vocabulary"] = vocabulary_fact(words, pending.source)
    if found.labels:
        facts["Labels"] = ", ".join(found.labels)
    if found.lengths:
        facts["Lengths"] = "{} sentences of {} words".format(*found.lengths)
    picture(fill("facts", facts=facts), "recognised")
    if not (words and pending.source == found.file_name):
        take_file(
            f"{'Another' if words else 'Its'} vocabulary: JSON, a word on each line, or a GloVe or "
            "word2vec file",
            "vocabulary",
            lambda file: pending.take(read_word_list(file, file.name)),
        )
    answers = _answers(pending, pending.suggested) if pending.suggested else None
    with st.container(horizontal=True):
        add = st.button("Add model", type="primary", disabled=answers is None)
        st.button("Cancel", on_click=st.session_state.pop, args=["pending", None])
    if add and words and answers:
        try:
            _keep(found.file_name, *convert(found, words, answers))
        except HanVizError as error:
            refusal(str(error), "answers")
        else:
            del st.session_state.pending
            st.rerun()


def _answers(pending: _Pending, answers: Answers) -> Answers:
    found, key = pending.found, pending.key
    if not found.labels:
        typed = st.text_area(
            "Labels, one on each line, in the order of training",
            "\n".join(answers.labels),
            help="The file does not name its classes, so check these.",
            height="content",
            key=f"labels-{key}",
            persist_state="session",
        )
        answers = replace(answers, labels=parse_labels(typed))
    left, right = st.columns(2)
    language = left.selectbox(
        "Language",
        list(LANGUAGE_NAMES),
        list(LANGUAGE_NAMES).index(answers.language),
        format_func=LANGUAGE_NAMES.__getitem__,
        key=f"language-{key}-{answers.language}",
        persist_state="session",
    )
    if answers.heads:
        heads = right.number_input(
            "The BERT's attention heads",
            min_value=1,
            value=answers.heads,
            help="The file does not say. It is num_attention_heads in the BERT's config.json.",
            key=f"heads-{key}",
            persist_state="session",
        )
        return _lengths(pending, replace(answers, language=language, heads=heads))
    tokenizer = right.selectbox(
        "Tokenizer",
        list(STAND_INS),
        list(STAND_INS).index(answers.tokenizer),
        format_func=STAND_INS.__getitem__,
        help="The nearest to the one that it was trained with. Forms such as 영화/Noun work too.",
        key=f"tokenizer-{key}-{answers.tokenizer}",
        persist_state="session",
    )
    answers = replace(answers, language=language, tokenizer=tokenizer)
    return answers if found.lengths else _lengths(pending, answers)


def _lengths(pending: _Pending, answers: Answers) -> Answers:
    family = pending.found.family
    note = (
        "The numbers depend on it: give training's value."
        if family.padded
        else "This is its family's."
    )

    def length(label: str, usual: int | None) -> int:
        return st.number_input(
            label if family.padded else f"{label} (0 for all)",
            min_value=int(family.padded),
            value=usual or 0,
            help=f"The file does not say. {note}",
            key=f"{label}-{pending.key}",
            persist_state="session",
        )

    if family.architecture == "sase":
        return replace(answers, max_words=length("Words read of a text", answers.max_words))
    with st.container(horizontal=True):
        sentences = length("Sentences read of a text", answers.max_sentences)
        words = length("Words read of a sentence", answers.max_words)
    return replace(answers, max_sentences=sentences, max_words=words)
