"""The code base from the keys, if we know it, and the sizes from the shapes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import BinaryIO

from torch import Tensor

from han_viz.checkpoints.metadata import Architecture
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.importing.bert import ImportedBert, read_bert
from han_viz.importing.code_bases import FAMILIES, REFERENCE_BERT, UNKNOWN
from han_viz.importing.contents import LABEL_KEYS, Contents, Weights, no_model, read_contents
from han_viz.importing.encoders import find_encoders
from han_viz.importing.family import Family, Unfit, family_wiring
from han_viz.importing.wiring import Wiring, find_wirings
from han_viz.importing.word_lists import WordList, stored_words

_USUAL_ENTRIES = ("model", "state_dict", "model_state_dict")


@dataclass(frozen=True)
class Recognised:
    """The weights that we take for the model, and whatever else the file holds."""

    file_name: str
    theirs: Weights
    family: Family = UNKNOWN
    wiring: Wiring | None = None  # its family's, or the likeliest
    bert: ImportedBert | None = None  # in place of a wiring
    entry: str = ""  # where in the file the weights were, if it has several sets
    doubt: str = ""  # why it is not the family that it looks like
    words: WordList | None = None
    labels: list[str] | None = None
    lengths: tuple[int, int] | None = None  # the sentences and words that it pads to

    @cached_property
    def wirings(self) -> list[Wiring]:
        """Every way in which the tensors fit together, the likeliest first."""
        return [each for each in find_wirings(self.theirs) if each.rows == len(self.embedding)]

    @property
    def is_known(self) -> bool:
        return self.family is not UNKNOWN

    @property
    def embedding(self) -> Tensor:
        if self.wiring:
            return self.theirs[self.wiring.keys["embedding.weight"]].squeeze()
        assert self.bert
        return self.bert.embedding

    @property
    def classes(self) -> int:
        if self.wiring:
            return self.wiring.classes
        assert self.bert
        return self.bert.classes

    @property
    def architecture(self) -> Architecture:
        return "sase" if self.wiring and not self.wiring.parts.sentences else "han"


def recognise(stream: BinaryIO, name: str) -> Recognised:
    return recognise_contents(read_contents(stream, name), name)


def recognise_contents(contents: Contents, name: str) -> Recognised:
    if not contents.state_dicts:
        raise no_model(name)
    entries = sorted(
        _with_halves_joined(contents.state_dicts).items(),
        key=lambda entry: (entry[0] not in _USUAL_ENTRIES, -len(entry[1])),
    )[:8]
    entry, found = _first_model(entries, name)
    if found.wiring:
        check_values(found.theirs, found.wiring, name)
    has_rivals = sum(weights.keys() == found.theirs.keys() for _entry, weights in entries) > 1
    return replace(
        found,
        entry=entry if has_rivals else "",
        words=stored_words(contents.values, name, len(found.embedding)),
        labels=_stored_labels(contents.values, found.classes),
        lengths=_stored_lengths(contents.values) if found.family.padding.is_grid else None,
    )


def _first_model(entries: list[tuple[str, Weights]], name: str) -> tuple[str, Recognised]:
    """The first entry that is a known code base's, or else the first whose shapes fit together."""
    doubt = ""
    for entry, theirs in entries:
        try:
            if found := _known(theirs, name):
                return entry, found
        except Unfit as unfit:
            doubt = doubt or str(unfit)
    for entry, theirs in entries:
        if wirings := find_wirings(theirs):
            return entry, Recognised(name, theirs, wiring=wirings[0], doubt=doubt)
    raise _unrecognised(entries[0][1], name, doubt)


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
    if bert := read_bert(theirs, name):
        return Recognised(name, theirs, REFERENCE_BERT, bert=bert)
    for family, prefix in _likely_families(theirs):
        return Recognised(name, theirs, family, family_wiring(family, theirs, prefix, name))
    return None


def _likely_families(weights: Weights) -> list[tuple[Family, str]]:
    """The families whose layers the file has, each with the wrapper around its keys, as `model.`.

    The best match comes first. One layer may be missing, so that a message can name it.
    """
    matches = []
    for family in FAMILIES:
        layers = [theirs for theirs, ours in family.names.items() if ours not in family.optional]
        prefixes = [_prefix(weights, layer) for layer in layers]
        prefix = max({*prefixes} - {None}, key=prefixes.count, default=None)
        missing = len(layers) - prefixes.count(prefix)
        may_miss = 1 if len(layers) > 5 else 0  # a few names, such as lstm and fc, are anybody's
        if prefix is not None and missing <= may_miss:
            matches.append((missing, -len(layers), family, prefix))
    matches.sort(key=lambda match: match[:2])
    return [match[2:] for match in matches]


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
