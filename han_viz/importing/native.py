"""A known code base's weights, as those of one of our own two networks."""

import re
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import torch
from pydantic import ValidationError
from torch import Tensor

from han_viz.checkpoints.metadata import Encoder, Sizes
from han_viz.checkpoints.weights import empty_network, first_mismatch
from han_viz.errors import HanVizError, describe
from han_viz.i18n import _
from han_viz.importing.bert import bert_sizes
from han_viz.importing.contents import Weights
from han_viz.importing.family import Family
from han_viz.models.layers import Cell, NetworkConfig

_CELLS: dict[float, Cell] = {3: "gru", 4: "lstm"}  # by their count of gates

# Our layers whose first axis gives each size, and the encoders.
_WIDTHS = {
    "han": {
        "words": "word_attention.embedding",
        "attention": "word_attention.word_weight",
        "sentence_attention": "sentence_attention.sentence_weight",
        "classifier": "mlp.0",
        "classes": "mlp.3",
    },
    "sase": {
        "words": "embedder.embedding",
        "attention": "attention.att_score.0",
        "hops": "attention.att_score.2",
        "classifier": "fc.0",
        "classes": "fc.2",
    },
}
_ENCODERS = {
    "han": {"": "word_attention.encoder", "sentence_": "sentence_attention.encoder"},
    "sase": {"": "embedder.lstm"},
}


class Native(NamedTuple):
    config: NetworkConfig
    weights: Weights  # under our names
    embedding: Tensor
    unused: list[str]


class Unfit(HanVizError):
    """It has a family's keys, but not its network."""


def as_native(theirs: Weights, family: Family, name: str, unused: list[str]) -> Native:
    weights = _in_our_layout(theirs, family)
    _check_head(weights)
    config = _config(weights, family, name)
    if fault := first_mismatch(empty_network(family.architecture, config), weights):
        raise _unfit(name, family, *fault)
    widths = _widths(family)
    if config.classes == 1:  # one logit under a sigmoid is the second of two, beside a 0
        for key in (f"{widths['classes']}.weight", f"{widths['classes']}.bias"):
            weights[key] = torch.cat([torch.zeros_like(weights[key]), weights[key]])
        config = replace(config, classes=2)
    return Native(config, weights, weights[f"{widths['words']}.weight"], unused)


def _widths(family: Family) -> dict[str, str]:
    return _WIDTHS[family.architecture] | {"words": next(iter(family.names.values()))}


def _unfit(name: str, family: Family, key: str, fault: str) -> Unfit:
    return Unfit(
        _(
            "{name} looks like {family}, but {key} {fault}.",
            name=name,
            family=_(family.title),
            key=family.their_key(key)[:100],
            fault=fault,
        )
    )


def _in_our_layout(theirs: Weights, family: Family) -> Weights:
    weights = {family.our_key(key): tensor for key, tensor in theirs.items()}
    for key, tensor in weights.items():
        if key.startswith(family.transposed) and tensor.dim() == 2:
            weights[key] = tensor.flatten() if key.endswith(".bias") else tensor.t()
    for layer in family.without_bias:
        if (weight := weights.get(f"{layer}.weight")) is not None and weight.numel():
            weights.setdefault(f"{layer}.bias", torch.zeros(weight.shape[:1]))
    return weights


def _check_head(weights: Weights) -> None:
    """The reference SASE's code sizes the head for twice what it feeds it, and so cannot run."""
    layers = (_WIDTHS["sase"][size] for size in ("attention", "hops", "classifier"))
    match [weights.get(f"{layer}.weight") for layer in layers]:
        case [
            Tensor(shape=(_, width)),
            Tensor(shape=(hops, _)),
            Tensor(shape=(_, inputs)),
        ]:
            if inputs == 2 * hops * width:
                raise HanVizError(
                    _(
                        "The head does not fit the model: fc.0 takes {inputs:,} inputs, and the "
                        "hops give {given:,}. The published code has this fault, and cannot run. "
                        "Size fc.0 for hops × 2 × hidden, and train again.",
                        inputs=inputs,
                        given=hops * width,
                    )
                )


def _config(weights: Weights, family: Family, name: str) -> NetworkConfig:
    def shape(key: str) -> torch.Size:
        if key not in weights:
            raise _unfit(name, family, key, _("is missing"))
        if weights[key].dim() != 2 or not weights[key].numel():
            raise _unfit(
                name, family, key, _("is {shape}, not a matrix", shape=[*weights[key].shape])
            )
        return weights[key].shape

    widths = _widths(family)
    has_hidden_layer = widths["classifier"] in family.names.values()
    sizes: dict[str, Any] = {
        size: shape(f"{layer}.weight")[0] if size != "classifier" or has_hidden_layer else 0
        for size, layer in widths.items()
    }
    sizes["embedding"] = shape(f"{widths['words']}.weight")[1]
    for level, encoder in _ENCODERS[family.architecture].items():
        if family.has_bert and not level:
            continue
        gates, sizes[f"{level}hidden"] = shape(f"{encoder}.weight_hh_l0")
        sizes.setdefault("cell", _CELLS.get(gates / sizes[f"{level}hidden"], "lstm"))
        layers = re.findall(rf"(?m)^{re.escape(encoder)}\.\w+?_l(\d\d?)", "\n".join(weights))
        sizes[f"{level}layers"] = 1 + max(map(int, layers))
    bert = bert_sizes(weights, shape) if family.has_bert else None
    sizes.setdefault("hidden", sizes.get("sentence_hidden"))
    try:
        Sizes.model_validate(sizes)
        if bert:
            Encoder.model_validate(asdict(bert) | {"tokenizer": ""})
    except ValidationError as error:
        raise HanVizError(
            _(
                "{name} is past a limit ({cause}). Use a smaller model.",
                name=name,
                cause=describe(error),
            )
        ) from error
    return NetworkConfig(**sizes, activation=family.activation, bert=bert)
