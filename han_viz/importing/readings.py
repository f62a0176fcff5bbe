"""One way to run a file's weights: their roles, the choices, and the lengths that it reads."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.importing.fitting import Fitted, padding_ids
from han_viz.importing.recognition import Recognised
from han_viz.importing.wiring import Wiring
from han_viz.limits import MAX_GRID
from han_viz.models.assembled.layout import Choices, Padding, Parts
from han_viz.models.assembled.network import Extent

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


class Lengths(NamedTuple):
    """As the user gave them. None: not given. 0: no limit."""

    sentences: int | None = None
    words: int | None = None


class Reading(NamedTuple):
    wiring: Wiring | None  # None: for a BERT
    choices: Choices
    extent: Extent
    basis: Literal["keys", "examples", "form"]


def open_choices(parts: Parts) -> dict[str, tuple[str, ...]]:
    """Those that make a difference to such a network, with their answers, the usual one first."""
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


def check_lengths(lengths: Lengths, has_sentences: bool, is_grid: bool = False) -> None:
    if lengths.sentences and not has_sentences:
        raise HanVizError(_("This model does not read by sentences. Limit its words instead."))
    for length in lengths:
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


def usual_lengths(found: Recognised) -> Lengths:
    return Lengths(*found.lengths or (found.family.max_sentences, found.family.max_words))


def known_reading(found: Recognised, words: Fitted, given: Lengths) -> Reading:
    """Its family's, with the file's own lengths or the usual ones where none are given."""
    family = found.family
    pairs = zip(given, usual_lengths(found), strict=True)
    lengths = Lengths(*(usual if length is None else length for length, usual in pairs))
    check_lengths(lengths, found.architecture == "han", family.padding.is_grid)
    padding = family.padding.model_copy(update={"id": padding_ids(words, family.padding.id)[0]})
    extent = Extent(lengths.sentences or None, lengths.words or None, padding)
    return Reading(found.wiring, family.choices, extent, "keys")


def assumed_reading(
    wiring: Wiring, words: Fitted, lengths: Lengths, answers: Mapping[str, str]
) -> Reading:
    """From the form. A network that does not mask pads to any length that is given."""
    allowed = open_choices(wiring.parts) | {"side": ("right", "left")}
    for name, answer in answers.items():
        if answer not in allowed.get(name, ()):
            offered = ", ".join(f"{key}={'|'.join(values)}" for key, values in allowed.items())
            raise HanVizError(f"{name}={answer} is no choice of this network. It has: {offered}.")
    has_sentences = bool(wiring.parts.sentences)
    check_lengths(lengths, has_sentences)
    choices = Choices.model_validate({k: v for k, v in answers.items() if k != "side"})
    is_left, is_padded = answers.get("side") == "left", choices.mask != "both"
    padding = Padding(
        id=padding_ids(words)[0],
        side="left" if is_left else "right",
        to_max_words=is_padded and bool(lengths.words),
        to_max_sentences=is_padded and bool(lengths.sentences),
        keeps_end=is_left and not has_sentences,
    )
    extent = Extent(lengths.sentences or None, lengths.words or None, padding)
    return Reading(wiring, choices, extent, "form")
