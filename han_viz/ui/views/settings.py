"""The settings of a visitor's model, as fields: for the import form, and again on its card."""

from dataclasses import replace

import streamlit as st

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.conversion import Answers, is_grid, parse_labels, revised
from han_viz.importing.readings import Lengths
from han_viz.importing.summary import stored_facts
from han_viz.model import StoredModel
from han_viz.models.batches import choose_device
from han_viz.render.markup import fill
from han_viz.text.document import STAND_INS
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.ui.readings import forget
from han_viz.ui.uploads import device_name, uploads
from han_viz.ui.widgets import picture, refusal


def ask_labels(answers: Answers, key: str) -> Answers:
    shown = "\n".join(answers.labels)
    typed = st.text_area(
        _("Labels, one on each line, in the order of training"),
        shown,
        height="content",
        key=f"labels-{key}",
        persist_state="session",
    )
    return answers if typed == shown else replace(answers, labels=parse_labels(typed))


def ask_tokenizer(answers: Answers, key: str) -> Answers:
    """Or, for a BERT, which has its own, the count of its heads."""
    left, right = st.columns(2)
    language = left.selectbox(
        _("Language"),
        list(LANGUAGE_NAMES),
        list(LANGUAGE_NAMES).index(answers.language),
        format_func={code: _(name) for code, name in LANGUAGE_NAMES.items()}.__getitem__,
        key=f"language-{key}-{answers.language}",
        persist_state="session",
    )
    if answers.heads:
        heads = right.number_input(
            _("The BERT's attention heads"),
            value=answers.heads,
            help=_("The file does not say. It is num_attention_heads in the BERT's config.json."),
            key=f"heads-{key}",
            persist_state="session",
        )
        return replace(answers, language=language, heads=heads)
    titles = {answers.tokenizer: answers.tokenizer} | {k: _(v) for k, v in STAND_INS.items()}
    tokenizer = right.selectbox(
        _("Tokenizer"),
        list(dict.fromkeys([*STAND_INS, answers.tokenizer])),
        [*STAND_INS, answers.tokenizer].index(answers.tokenizer),
        format_func=titles.__getitem__,
        help=_(
            "Choose the one that it was trained with. We propose the one that finds most of a "
            "sample's words in its vocabulary. Forms such as 영화/NNG work too."
        ),
        key=f"tokenizer-{key}-{answers.tokenizer}",
        persist_state="session",
    )
    return replace(answers, language=language, tokenizer=tokenizer)


def ask_lengths(
    usual: Lengths, key: str, *, has_sentences: bool, is_grid: bool, empty: str | None = None
) -> Lengths:
    """With `empty`, which says what that means, a field may stay empty.

    The fields have no bounds, since the browser would put another number in silence.
    """

    def length(label: str, part: str, value: int | None) -> int | None:
        typed = st.number_input(
            label,
            value=value if empty else value or 0,
            step=1,
            placeholder=empty,
            help=_("The numbers depend on it: give training's value.")
            if is_grid
            else _("0 for all. If your code pads to a length, give that length."),
            key=f"{part}-{key}",
            persist_state="session",
        )
        return None if typed is None else int(typed)

    if not has_sentences:
        return Lengths(None, length(_("Words read of a text"), "words", usual.words))
    with st.container(horizontal=True):
        return Lengths(
            length(_("Sentences read of a text"), "sentences", usual.sentences),
            length(_("Words read of a sentence"), "words", usual.words),
        )


def edit_settings(name: str, model: StoredModel) -> None:
    """A model of our own training has only its labels to change."""
    metadata, key = model.metadata, f"{name}-{id(model)}"
    picture(fill("facts", facts=stored_facts(metadata)), f"facts-{hash(key)}")
    heads = metadata.encoder.heads if metadata.encoder else None
    answers = Answers(metadata.labels, metadata.language, metadata.tokenizer, heads)
    lengths = Lengths(metadata.max_sentences, metadata.max_words)
    with st.form(f"settings-{key}", border=False):
        answers = ask_labels(answers, key)
        if metadata.stands_in:
            answers = ask_tokenizer(answers, key)
            has_sentences = metadata.architecture == "han"
            lengths = ask_lengths(
                lengths,
                key,
                has_sentences=has_sentences,
                is_grid=is_grid(metadata),
                empty=_("No limit"),
            )
        is_saved = st.form_submit_button(_("Save"), key=f"save-{key}")
    if not is_saved:
        return
    try:
        metadata, network = revised(name, metadata, model.network, answers, lengths)
    except HanVizError as error:
        refusal(str(error), "settings")
        return
    uploads()[name] = StoredModel(name, metadata, network.to(choose_device(device_name())))
    forget()
    st.toast(_("Saved."))
    st.rerun()
