"""The family from the keys, and the sizes from the shapes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, BinaryIO

import torch
from pydantic import ValidationError

from han_viz.checkpoints.metadata import Encoder, Sizes
from han_viz.checkpoints.weights import empty_network, first_mismatch
from han_viz.errors import HanVizError, describe
from han_viz.importing.bert import bert_sizes
from han_viz.importing.contents import Contents, Weights, read_contents
from han_viz.importing.families import FAMILIES
from han_viz.importing.families.reference_bert import BERT
from han_viz.importing.family import Family
from han_viz.importing.word_lists import WordList, stored_words
from han_viz.models.layers import Cell, NetworkConfig

_USUAL_ENTRIES = ("model", "state_dict", "model_state_dict")
_CELLS: dict[float, Cell] = {3: "gru", 4: "lstm"}  # by their count of gates
_OTHER_ROUTES = "docs/importing.md shows how to rename keys, or to give an explanation as JSON."
_NOT_CONVERTED = {
    "encoder.encoder.weight": "ExplorerFreda's mean- or max-pooling model, which has no attention",
    "linear_first.weight": "kaushalshetty's SASE, which is not converted",
}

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


@dataclass(frozen=True)
class Recognised:
    """A network that fits its family, and whatever else the file holds."""

    file_name: str
    family: Family
    entry: str  # where in the file the weights were, if it has several sets
    config: NetworkConfig
    weights: Weights  # under our names
    words: WordList | None
    labels: list[str] | None
    lengths: tuple[int, int] | None  # the sentences and words that it pads to

    @property
    def embedding(self) -> torch.Tensor:
        return self.weights[f"{_widths(self.family)['words']}.weight"]


def _widths(family: Family) -> dict[str, str]:
    return _WIDTHS[family.architecture] | {"words": next(iter(family.names.values()))}


def recognise(stream: BinaryIO, name: str) -> Recognised:
    contents = read_contents(stream, name)
    matches = sorted(_matches(contents), key=lambda match: match[0] not in _USUAL_ENTRIES)
    if not matches:
        raise _unrecognised(contents, name)
    entry, family, theirs = matches[0]
    weights = _in_our_layout(theirs, family)
    config = _config(weights, family, name)
    if fault := first_mismatch(empty_network(family.architecture, config), weights):
        raise _unfit(name, family, *fault)
    if config.classes == 1:  # one logit under a sigmoid is the second of two, beside a 0
        last = _WIDTHS[family.architecture]["classes"]
        for key in (f"{last}.weight", f"{last}.bias"):
            weights[key] = torch.cat([torch.zeros_like(weights[key]), weights[key]])
        config = replace(config, classes=2)
    has_rivals = any(not other.startswith(f"{entry}._modules") for other, *_ in matches[1:])
    return Recognised(
        file_name=name,
        family=family,
        entry=entry if has_rivals else "",
        config=config,
        weights=weights,
        words=stored_words(contents.values, name),
        labels=_stored_labels(contents.values, config.classes),
        lengths=_stored_lengths(contents.values) if family.padded else None,
    )


def _matches(contents: Contents) -> Iterator[tuple[str, Family, Weights]]:
    """A family matches if most of its layers are there, perhaps inside a wrapper such as model."""
    for entry, weights in contents.state_dicts.items():
        has_bert = any(f"{BERT}." in key for key in weights)
        for family in (family for family in FAMILIES if family.has_bert == has_bert):
            found = [_prefix(weights, layer) for layer in family.names]
            prefix = max({*found} - {None}, key=found.count, default=None)
            if prefix is not None and found.count(prefix) > len(found) / 2:
                yield entry, family, {k.removeprefix(prefix): v for k, v in weights.items()}


def _prefix(weights: Weights, layer: str) -> str | None:
    pattern = re.compile(rf"(.*\.)??{re.escape(layer)}(\.\w+)?")
    return next((found[1] or "" for key in weights if (found := pattern.fullmatch(key))), None)


def _unrecognised(contents: Contents, name: str) -> HanVizError:
    keys = [*max(contents.state_dicts.values(), key=len)]
    for marker, what in _NOT_CONVERTED.items():
        if any(marker in key for key in keys):
            return HanVizError(f"{name} is {what}. {_OTHER_ROUTES}")
    attends = any(re.search(r"(?i)att|context|query|score|ws\d", key) for key in keys)
    cause = "has a layout that we do not know" if attends else "seems to have no attention layer"
    return HanVizError(
        f"{name} {cause}: its keys begin {', '.join(key[:60] for key in keys[:4])}. The known "
        f"layouts are {', '.join(family.title for family in FAMILIES)}. {_OTHER_ROUTES}"
    )


def _unfit(name: str, family: Family, key: str, fault: str) -> HanVizError:
    return HanVizError(
        f"{name} looks like {family.title}, but {family.their_key(key)[:100]} {fault}. Use a whole "
        f"checkpoint of a sound run. If you changed the network, {_OTHER_ROUTES}"
    )


def _in_our_layout(theirs: Weights, family: Family) -> Weights:
    weights = family.reshape({family.our_key(key): w.detach() for key, w in theirs.items()})
    for layer in family.without_bias:
        if (weight := weights.get(f"{layer}.weight")) is not None and weight.numel():
            weights.setdefault(f"{layer}.bias", torch.zeros(weight.shape[:1]))
    return weights


def _config(weights: Weights, family: Family, name: str) -> NetworkConfig:
    def shape(key: str) -> torch.Size:
        if key not in weights:
            raise _unfit(name, family, key, "is missing")
        if weights[key].dim() != 2 or not weights[key].numel():
            raise _unfit(name, family, key, f"is {[*weights[key].shape]}, not a matrix")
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
            f"{name} is past a limit ({describe(error)}). Use a smaller model."
        ) from error
    return NetworkConfig(**sizes, activation=family.activation, bert=bert)


def _stored_labels(values: Mapping[str, object], classes: int) -> list[str] | None:
    for key in ("labels", "classes", "label_names", "class_names"):
        match values.get(key):
            case [*labels] if len(labels) == classes and all(isinstance(x, str) for x in labels):
                return [*map(str, labels)]
    return None


def _stored_lengths(values: Mapping[str, object]) -> tuple[int, int] | None:
    match values:
        case {"max_sent_length": int(sentences), "max_word_length": int(words)}:
            return sentences, words
    return None
