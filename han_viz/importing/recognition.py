"""The code base from the keys, if we know it, and the sizes from the shapes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import BinaryIO

from torch import Tensor

from han_viz.checkpoints.metadata import Architecture
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.code_bases import BERT, FAMILIES, UNKNOWN
from han_viz.importing.contents import LABEL_KEYS, Contents, Weights, no_model, read_contents
from han_viz.importing.encoders import find_encoders
from han_viz.importing.family import Family
from han_viz.importing.native import Native, Unfit, as_native
from han_viz.importing.wiring import Wiring, find_wirings
from han_viz.importing.word_lists import WordList, stored_words

_USUAL_ENTRIES = ("model", "state_dict", "model_state_dict")


@dataclass(frozen=True)
class Recognised:
    """The weights that we take for the model, and whatever else the file holds."""

    file_name: str
    theirs: Weights
    family: Family = UNKNOWN
    native: Native | None = None  # if its family runs on one of our own networks
    wiring: Wiring | None = None  # otherwise its family's, or the likeliest
    entry: str = ""  # where in the file the weights were, if it has several sets
    doubt: str = ""  # why it is not the family that it looks like
    words: WordList | None = None
    labels: list[str] | None = None
    lengths: tuple[int, int] | None = None  # the sentences and words that it pads to

    @cached_property
    def wirings(self) -> list[Wiring]:
        return [each for each in find_wirings(self.theirs) if each.rows == len(self.embedding)]

    @property
    def is_known(self) -> bool:
        return self.family is not UNKNOWN

    @property
    def embedding(self) -> Tensor:
        if self.wiring:
            return self.theirs[self.wiring.keys["embedding.weight"]].squeeze()
        assert self.native
        return self.native.embedding

    @property
    def classes(self) -> int:
        if self.wiring:
            return self.wiring.classes
        assert self.native
        return self.native.config.classes

    @property
    def architecture(self) -> Architecture:
        if self.wiring:
            return "han" if self.wiring.parts.sentences else "sase"
        return self.family.architecture


def recognise(stream: BinaryIO, name: str) -> Recognised:
    return recognise_contents(read_contents(stream, name), name)


def recognise_contents(contents: Contents, name: str) -> Recognised:
    if not contents.state_dicts:
        raise no_model(name)
    entries = sorted(
        _with_halves_joined(contents.state_dicts).items(),
        key=lambda entry: (entry[0] not in _USUAL_ENTRIES, -len(entry[1])),
    )[:8]
    found, entry, doubt = None, "", ""
    for entry, theirs in entries:  # noqa: B007
        try:
            if found := _known(theirs, name):
                break
        except Unfit as unfit:
            doubt = doubt or str(unfit)
    else:
        for entry, theirs in entries:  # noqa: B007
            if wirings := find_wirings(theirs):
                found = Recognised(name, theirs, wiring=wirings[0], doubt=doubt)
                break
    if found is None:
        raise _unrecognised(entries[0][1], name, doubt)
    if found.wiring:
        check_values(found.theirs, found.wiring, name)
    has_rivals = sum(weights.keys() == found.theirs.keys() for _entry, weights in entries) > 1
    return replace(
        found,
        entry=entry if has_rivals else "",
        words=stored_words(contents.values, name),
        labels=_stored_labels(contents.values, found.classes),
        lengths=_stored_lengths(contents.values) if found.family.padded else None,
    )


def check_values(theirs: Weights, wiring: Wiring, name: str) -> None:
    for key in wiring.keys.values():
        if not theirs[key].float().isfinite().all():
            raise HanVizError(
                _(
                    "In {name}, {key} holds values that are not finite. "
                    "Use a checkpoint from before its training diverged.",
                    name=name,
                    key=key[:100],
                )
            )


def _with_halves_joined(state_dicts: dict[str, Weights]) -> dict[str, Weights]:
    """A model may be several modules, saved side by side: {"word": …, "sent": …}."""
    siblings: dict[str, dict[str, Weights]] = {}
    for entry, weights in state_dicts.items():
        parent, _dot, own = entry.rpartition(".")
        if own and own not in _USUAL_ENTRIES:
            siblings.setdefault(parent, {})[own] = weights
    return {
        parent: {f"{own}.{key}": w for own, weights in halves.items() for key, w in weights.items()}
        for parent, halves in siblings.items()
        if len({frozenset(weights) for weights in halves.values()}) == len(halves) > 1
    } | state_dicts


def _known(theirs: Weights, name: str) -> Recognised | None:
    wirings = None
    for family, prefix in _matches(theirs):
        own = {key.removeprefix(prefix): w for key, w in theirs.items() if key.startswith(prefix)}
        own = {key: w for key, w in own.items() if not key.startswith(family.unused)}
        if not family.choices:
            unused = [key for key in theirs if key.removeprefix(prefix) not in own]
            return Recognised(name, theirs, family, native=as_native(own, family, name, unused))
        roles = {family.our_key(key): prefix + key for key in own}
        wirings = wirings or find_wirings(theirs)
        for wiring in wirings:
            if wiring.keys == roles and _is_as_published(wiring, family, theirs):
                return Recognised(name, theirs, family, wiring=wiring)
    return None


def _is_as_published(wiring: Wiring, family: Family, theirs: Weights) -> bool:
    return all(
        level.pools == "states" and level.directions != "summed" for level in wiring.parts.levels
    ) and all(
        is_transposed == ours.startswith(family.transposed)
        for ours, key, is_transposed in wiring.roles
        if theirs[key].squeeze().dim() == 2
    )


def _matches(weights: Weights) -> Iterator[tuple[Family, str]]:
    """With the wrapper that its keys are in, such as model. One of ours may lack a few layers."""
    has_bert = any(f"{BERT}." in key for key in weights)
    for family in (family for family in FAMILIES if family.has_bert == has_bert):
        layers = [theirs for theirs, ours in family.names.items() if not ours.endswith(".norm")]
        found = [_prefix(weights, layer) for layer in layers]
        prefix = max({*found} - {None}, key=found.count, default=None)
        least = len(found) if family.choices else len(found) // 2 + 1
        if prefix is not None and found.count(prefix) >= least:
            yield family, prefix


def _prefix(weights: Weights, layer: str) -> str | None:
    pattern = re.compile(rf"(.*\.)??{re.escape(layer)}(\.\w+)?")
    keys = (key for key in weights if len(key) < 500 and layer in key)
    return next((found[1] or "" for key in keys if (found := pattern.fullmatch(key))), None)


def _unrecognised(theirs: Weights, name: str, doubt: str) -> HanVizError:
    keys = ", ".join(key[:60] for key in [*theirs][:4])
    if doubt:
        cause = doubt
    elif find_encoders(theirs):
        cause = _(
            "{name} has a recurrent encoder, but its other tensors do not fit round it as an "
            "embedding, attention and a head. Its keys begin {keys}.",
            name=name,
            keys=keys,
        )
    else:
        cause = _(
            "{name} has no GRU or LSTM that we can find, by PyTorch's names for their tensors or "
            "by their order. Its keys begin {keys}.",
            name=name,
            keys=keys,
        )
    return HanVizError(f"{cause} {other_routes()}")


def other_routes() -> str:
    return _(
        "han_viz.wrap runs your own module, whatever its class: see docs/live-models.md. "
        "An explanation in JSON opens too."
    )


def _stored_labels(values: Mapping[str, object], classes: int) -> list[str] | None:
    for key in LABEL_KEYS:
        match values.get(key):
            case [*labels] if len(labels) == classes and all(isinstance(x, str) for x in labels):
                return [str(label).encode(errors="replace").decode() for label in labels]
    return None


def _stored_lengths(values: Mapping[str, object]) -> tuple[int, int] | None:
    match values:
        case {"max_sent_length": int(sentences), "max_word_length": int(words)}:
            return sentences, words
    return None
