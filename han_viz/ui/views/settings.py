"""The settings of a visitor's model, as fields: for the import form, and again on its card."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from han_viz.checkpoints.metadata import Metadata
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.conversion import is_grid, parse_labels, parse_stop_words, revised
from han_viz.importing.settings import NO_ROW, Given
from han_viz.importing.summary import CASES, stored_facts
from han_viz.model import StoredModel
from han_viz.models.batches import choose_device
from han_viz.render.markup import fill
from han_viz.text.language import LANGUAGE_NAMES
from han_viz.text.rules import NAMED_TOKENIZERS, SENTENCE_RULES
from han_viz.ui import uploads
from han_viz.ui.components import picture
from han_viz.ui.widgets import refusal

# Number fields have no bounds here, since the browser would put another number in silence.


def ask_labels(given: Given, key: str) -> Given:
    shown = "\n".join(given.labels or ())
    typed = st.text_area(
        _("Labels, one on each line, in the order of training"),
        shown,
        height="content",
        key=f"labels-{key}",
        persist_state="session",
    )
    return given if typed == shown else replace(given, labels=parse_labels(typed))


def ask_language(given: Given, key: str) -> Given:
    """The language, and for a BERT the count of its heads."""
    languages = list(LANGUAGE_NAMES)
    with st.container(horizontal=True):
        language = st.selectbox(
            _("Language"),
            languages,
            languages.index(given.language or "en"),
            format_func={code: _(name) for code, name in LANGUAGE_NAMES.items()}.__getitem__,
            key=f"language-{key}-{given.language}",
            persist_state="session",
        )
        if given.heads is None:
            return replace(given, language=language)
        heads = st.number_input(
            _("The BERT's attention heads"),
            value=given.heads,
            help=_("The file does not say. It is num_attention_heads in the BERT's config.json."),
            key=f"heads-{key}",
            persist_state="session",
        )
    return replace(given, language=language, heads=heads)


def ask_lengths(given: Given, key: str, *, by_sentences: bool, is_grid: bool, empty: str) -> Given:
    """The sentences and the words that are read. `empty` says what an empty field means."""
    advice = _("0 for all. If your code pads to a length, give that length.")
    if is_grid:
        advice = _("The numbers depend on it: give training's value.")
    if not by_sentences:
        words = _number(_("Words read of a text"), given.max_words, f"words-{key}", empty, advice)
        return replace(given, max_words=words)
    with st.container(horizontal=True):
        sentences = _number(
            _("Sentences read of a text"), given.max_sentences, f"sentences-{key}", empty, advice
        )
        words = _number(
            _("Words read of a sentence"), given.max_words, f"words-{key}", empty, advice
        )
    return replace(given, max_sentences=sentences, max_words=words)


def ask_text(given: Given, key: str, *, by_sentences: bool, empty: str) -> Given:
    """The way from a string to ids. A field that stays empty is not given."""
    old, text = given.text, dict[str, Any]()
    tokenizers = [*dict.fromkeys([*NAMED_TOKENIZERS, old.get("tokenizer", "english")])]
    with st.container(horizontal=True):
        text["tokenizer"] = st.selectbox(
            _("Tokenizer"),
            tokenizers,
            tokenizers.index(old["tokenizer"]) if "tokenizer" in old else None,
            placeholder=empty,
            accept_new_options=True,
            help=_("Choose one, or type the regular expression that your code finds words with."),
            key=f"tokenizer-{key}",
            persist_state="session",
        )
        text["case"] = _choice(_("Case"), CASES, old.get("case"), f"case-{key}", empty)
    if by_sentences:
        text["sentences"] = _choice(
            _("Sentences end"), SENTENCE_RULES, old.get("sentences"), f"ends-{key}", empty
        )
    with st.container(horizontal=True):
        for name, label in (
            ("deleted", _("Characters deleted")),
            ("blanked", _("Characters made spaces")),
        ):
            text[name] = st.text_input(
                label,
                old.get(name, ""),
                help=_("A regular expression, as in re.sub: `[^a-z ]` or `[^가-힣 ]`."),
                key=f"{name}-{key}",
                persist_state="session",
            )
    stop_words = st.text_area(
        _("Stop words"),
        " ".join(old.get("stop_words", ())),
        height="content",
        help=_("Paste your code's list. /Josa stands for every word with that tag."),
        key=f"stop-words-{key}",
        persist_state="session",
    )
    text["stop_words"] = parse_stop_words(stop_words)
    with st.container(horizontal=True):
        unknown = _number(
            _("Row of unknown words"),
            given.unknown_row,
            f"unknown-{key}",
            empty,
            _("The id that your code gives them, or -1 if it leaves them out."),
        )
        padding = _number(_("Row of padding"), given.padding_row, f"padding-{key}", empty)
        text["shortest"] = _number(
            _("Shortest word"),
            old.get("shortest"),
            f"shortest-{key}",
            empty,
            _("In characters. Your code leaves out any shorter word."),
        )
    text = {name: value for name, value in text.items() if value}
    return replace(given, text=text, unknown_row=unknown, padding_row=padding)


def _number(
    label: str, value: int | None, key: str, empty: str, advice: str | None = None
) -> int | None:
    typed = st.number_input(
        label, value=value, step=1, placeholder=empty, help=advice, key=key, persist_state="session"
    )
    return None if typed is None else int(typed)


def _choice(
    label: str, titles: Mapping[str, str], value: str | None, key: str, empty: str
) -> str | None:
    return st.selectbox(
        label,
        [*titles],
        None if value is None else [*titles].index(value),
        format_func={name: _(title) for name, title in titles.items()}.__getitem__,
        placeholder=empty,
        key=key,
        persist_state="session",
    )


def edit_settings(name: str, model: StoredModel) -> None:
    """The form on a model's card. A model of our own training has only its labels to change."""
    metadata, key = model.metadata, f"{name}-{id(model)}"
    by_sentences = metadata.architecture == "han"
    picture(fill("facts", facts=stored_facts(metadata)), f"facts-{hash(key)}")
    with st.form(f"settings-{key}", border=False):
        given = ask_labels(_as_given(metadata), key)
        if metadata.stands_in:
            given = ask_language(given, key)
            given = ask_lengths(
                given,
                key,
                by_sentences=by_sentences,
                is_grid=is_grid(metadata),
                empty=_("No limit"),
            )
        if metadata.text_rules:
            given = ask_text(given, key, by_sentences=by_sentences, empty="")
        is_saved = st.form_submit_button(_("Save"), key=f"save-{key}")
    if not is_saved:
        return
    try:
        metadata, network = revised(name, metadata, model.network, given)
    except HanVizError as error:
        refusal(str(error), "settings")
        return
    network = network.to(choose_device(uploads.device_name()))
    uploads.replace(name, StoredModel(name, metadata, network))
    st.toast(_("Saved."))
    st.rerun()


def _as_given(metadata: Metadata) -> Given:
    return Given(
        labels=metadata.labels,
        language=metadata.language,
        heads=metadata.encoder.heads if metadata.encoder else None,
        max_sentences=metadata.max_sentences,
        max_words=metadata.max_words,
        unknown_row=NO_ROW if metadata.unknown_id is None else metadata.unknown_id,
        padding_row=metadata.layout.padding.id if metadata.layout else None,
        text=dict(metadata.text_rules or {}),
    )
