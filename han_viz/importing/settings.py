"""What a file's weights do not say: what the user gives of it, and what is assumed without."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from pydantic import ValidationError

from han_viz.errors import HanVizError, describe
from han_viz.i18n import N_, _
from han_viz.importing.fitting import Fitted, padding_rows
from han_viz.importing.proposal import language_of, propose_rules
from han_viz.importing.recognition import Recognised
from han_viz.importing.wiring import Wiring
from han_viz.limits import MAX_GRID
from han_viz.models.assembled.layout import Choices, Padding, Parts
from han_viz.models.assembled.network import Extent
from han_viz.text.language import Language
from han_viz.text.rules import TextRules

NO_ROW = -1
"""As the row for unknown words: they are left out."""

_TANH, _RELU, _NONE = "tanh", "ReLU", N_("none")

QUESTIONS: dict[str, tuple[str, dict[str, str]]] = {
    "mask": (
        N_("Padding"),
        {
            "both": N_("masked, or there is none"),
            "none": N_("read and attended to"),
            "attention": N_("read, but masked in attention"),
            "encoder": N_("packed away, but its zeros are attended to"),
        },
    ),
    "side": (N_("Padding goes"), {"right": N_("after the words"), "left": N_("before the words")}),
    "state": (
        N_("Each sentence starts from"),
        {"fresh": N_("zeros"), "carried": N_("the state that ended the last")},
    ),
    "norm": (
        N_("LayerNorm feeds"),
        {"scores": N_("the scores only"), "states": N_("the scores and the sum")},
    ),
    "activation": (N_("Activation in attention"), {"tanh": _TANH, "none": _NONE, "relu": _RELU}),
    "query": (
        N_("The query"),
        {"final": N_("each direction's final state"), "last": N_("the last step's output")},
    ),
    "scores": (
        N_("Scores before softmax"),
        {"plain": N_("as they are"), "tanh": _TANH, "scaled": N_("divided by √size")},
    ),
    "hops": (N_("Hops are"), {"mean": N_("averaged"), "sum": N_("summed")}),
    "pooled": (N_("Activation after pooling"), {"none": _NONE, "relu": _RELU, "tanh": _TANH}),
    "head": (
        N_("Activation in the head"),
        {
            "relu": _RELU,
            "tanh": _TANH,
            "none": _NONE,
            "gelu": "GELU",
            "sigmoid": "sigmoid",
            "leaky_relu": "LeakyReLU",
        },
    ),
}
"""The title of each choice and of its answers, for the form and the summary."""


@dataclass(frozen=True, kw_only=True)
class Given:
    """The user's settings. What is None or missing is found from examples, or else assumed."""

    labels: Sequence[str] | None = None
    language: Language | None = None
    heads: int | None = None  # of a BERT
    max_sentences: int | None = None  # 0 for no limit
    max_words: int | None = None
    unknown_row: int | None = None
    padding_row: int | None = None
    text: Mapping[str, Any] = field(default_factory=dict)  # some of the fields of TextRules


class Check(NamedTuple):
    """What a setup rests on."""

    # A known code base's keys, the user's assumptions, examples already cut, or raw texts.
    basis: Literal["keys", "form", "examples", "texts"]
    raw_texts: int = 0
    not_shown: tuple[str, ...] = ()  # the topics of probes.py that those texts leave open


class Pipeline(NamedTuple):
    """All that it takes to get from a string to the numbers of a file's own code."""

    wiring: Wiring | None  # None for a BERT
    choices: Choices
    extent: Extent
    rules: TextRules
    unknown_id: int | None  # None: unknown words are left out
    check: Check


def open_choices(parts: Parts) -> dict[str, tuple[str, ...]]:
    """The choices that make a difference to such a network. The usual answer comes first."""
    matters = {
        "state": bool(parts.sentences),
        "norm": any(level.has_norm and level.pools == "states" for level in parts.levels),
        "query": any(not level.hops and level.directions != "one" for level in parts.levels),
        "hops": (parts.words.hops or 1) > 1 and not parts.joins_hops,
        "head": bool(parts.head),
    }
    return {
        name: get_args(field.annotation)
        for name, field in Choices.model_fields.items()
        if name in QUESTIONS and matters.get(name, True)
    }


def check_given(given: Given, words: Fitted, by_sentences: bool, is_grid: bool = False) -> None:
    """Refuse a setting that such a model cannot have."""
    if given.max_sentences and not by_sentences:
        raise HanVizError(_("This model does not read by sentences. Limit its words instead."))
    for length in (given.max_sentences, given.max_words):
        if length is not None and length < 1 and is_grid:
            raise HanVizError(
                _(
                    "A length of {length} cannot be used: this model pads every text to its two "
                    "lengths. Give those that it was trained with.",
                    length=length,
                )
            )
        if length is not None and not 0 <= length <= MAX_GRID:
            raise HanVizError(
                _(
                    "A length of {length} cannot be used. Give 1 to {most:,}, or 0 for no limit.",
                    length=length,
                    most=MAX_GRID,
                )
            )
    for row in (unknown_row(words, given), given.padding_row):
        if row is not None and not 0 <= row < len(words.forms):
            raise HanVizError(
                _(
                    "The embedding has no row {row}. Its rows are 0 to {last:,}.",
                    row=row,
                    last=len(words.forms) - 1,
                )
            )
    text_rules({"tokenizer": "whitespace", **given.text})


def text_rules(fields: Mapping[str, Any]) -> TextRules:
    """The rules with these fields, or a refusal that names the faulty one."""
    try:
        return TextRules.model_validate(fields)
    except ValidationError as error:
        message = _("A setting for the text cannot be used ({cause}).", cause=describe(error))
        raise HanVizError(message) from error


def language_for(words: Fitted, given: Given) -> Language:
    return given.language or language_of(words.forms)


def unknown_row(words: Fitted, given: Given) -> int | None:
    """The row for unknown words, as given or as the vocabulary suggests. None leaves them out."""
    if given.unknown_row is None:
        return words.unknown_id
    return None if given.unknown_row == NO_ROW else given.unknown_row


def padding_rows_for(words: Fitted, given: Given, usual: int = 0) -> list[int]:
    """The row that was given for padding, or else the likely ones."""
    return padding_rows(words, usual) if given.padding_row is None else [given.padding_row]


def assumed_rules(words: Fitted, given: Given, language: Language) -> TextRules:
    """The rules that were given, and for the rest what the vocabulary suggests."""
    if "tokenizer" in given.text:
        return text_rules(given.text)
    return text_rules({**dict(propose_rules(words.forms, language)), **given.text})


def usual_lengths(found: Recognised) -> tuple[int | None, int | None]:
    """The sentences and the words that the file says it reads, or else its code base."""
    return found.lengths or (found.family.max_sentences, found.family.max_words)


def family_setup(found: Recognised, words: Fitted, given: Given) -> Pipeline:
    """A known code base's setup, as it was published, apart from what the user gave."""
    family = found.family
    check_given(given, words, found.architecture == "han", family.padding.is_grid)
    sentences, width = usual_lengths(found)
    if given.max_sentences is not None:
        sentences = given.max_sentences or None
    if given.max_words is not None:
        width = given.max_words or None
    row = padding_rows_for(words, given, family.padding.id)[0]
    extent = Extent(sentences, width, family.padding.model_copy(update={"id": row}))
    rules = assumed_rules(words, given, language_for(words, given))
    unknown_id = unknown_row(words, given)
    return Pipeline(found.wiring, family.choices, extent, rules, unknown_id, Check("keys"))


def assumed_setup(
    wiring: Wiring, words: Fitted, given: Given, answers: Mapping[str, str]
) -> Pipeline:
    """The setup with these answers to QUESTIONS. Without a mask, it pads to any length given."""
    allowed = open_choices(wiring.parts) | {"side": ("right", "left")}
    for name, answer in answers.items():
        if answer not in allowed.get(name, ()):
            offered = ", ".join(f"{key}={'|'.join(values)}" for key, values in allowed.items())
            raise HanVizError(f"{name}={answer} is no choice of this network. It has: {offered}.")
    by_sentences = bool(wiring.parts.sentences)
    check_given(given, words, by_sentences)
    choices = Choices.model_validate({k: v for k, v in answers.items() if k != "side"})
    is_left, is_padded = answers.get("side") == "left", choices.mask != "both"
    padding = Padding(
        id=padding_rows_for(words, given)[0],
        side="left" if is_left else "right",
        to_max_words=is_padded and bool(given.max_words),
        to_max_sentences=is_padded and bool(given.max_sentences),
        keeps_end=is_left and not by_sentences,
    )
    extent = Extent(given.max_sentences or None, given.max_words or None, padding)
    rules = assumed_rules(words, given, language_for(words, given))
    return Pipeline(wiring, choices, extent, rules, unknown_row(words, given), Check("form"))
