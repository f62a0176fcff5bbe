"""A known code base as data, and the wiring that its keys give to a file's tensors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from pydantic import ValidationError

from han_viz.checkpoints.weights import without_memory
from han_viz.errors import HanVizError, describe
from han_viz.i18n import _
from han_viz.importing.contents import Weights
from han_viz.importing.encoders import checked_encoder
from han_viz.importing.wiring import Role, Wiring
from han_viz.models.assembled.layout import Choices, LevelParts, Padding, Parts
from han_viz.models.assembled.network import Assembled


@dataclass(frozen=True, kw_only=True)
class Family:
    """What we know of a code base's checkpoints that their shapes do not tell."""

    title: str
    names: Mapping[str, str]  # the start of each of its keys, and of the assembled network's
    transposed: tuple[str, ...] = ()  # our layers, for which it computes x·W
    without_bias: tuple[str, ...] = ()  # our layers; a context vector never needs one
    optional: tuple[str, ...] = ()  # our layers, which a setting of its code turns off
    unused: tuple[str, ...] = ()  # the starts of its keys that its own code never reads
    is_generic: bool = False  # other networks may well have the same keys
    maths: str = ""  # for the user: where it departs from the paper

    joins_hops: bool = True  # the head takes them end to end
    choices: Choices = Choices()  # noqa: RUF009, it is frozen
    padding: Padding = Padding()  # noqa: RUF009

    tokenizer: str = ""  # what its own code cuts text with
    max_sentences: int | None = None
    max_words: int | None = None
    unknown: Literal["first", "last", "left out"] = "left out"  # unless the vocabulary names a row
    reads_glove: bool = False  # its vocabulary is a GloVe file's words, numbered from 1

    def our_key(self, key: str) -> str | None:
        return _renamed(key, self.names)

    def their_key(self, key: str) -> str:
        return _renamed(key, {ours: theirs for theirs, ours in self.names.items()}) or key

    def has(self, layer: str) -> bool:
        return any(ours.startswith(layer) for ours in self.names.values())


def _renamed(key: str, names: Mapping[str, str]) -> str | None:
    for old, new in names.items():
        if key == old or key.startswith(f"{old}."):
            return new + key.removeprefix(old)
    return None


class Unfit(HanVizError):
    """A file has a family's keys, but not its network."""

    def __init__(self, name: str, family: Family, key: str, fault: str) -> None:
        super().__init__(
            _(
                "{name} looks like {family}, but {key} {fault}.",
                name=name,
                family=_(family.title),
                key=family.their_key(key)[:100],
                fault=fault,
            )
        )


def past_a_limit(name: str, error: ValidationError) -> HanVizError:
    return HanVizError(
        _(
            "{name} is past a limit ({cause}). Use a smaller model.",
            name=name,
            cause=describe(error),
        )
    )


def family_wiring(family: Family, theirs: Weights, prefix: str, name: str) -> Wiring:
    """The roles of the tensors whose keys start with `prefix`. Raises `Unfit` if one is amiss."""
    keys = {}
    for key in theirs:
        own = key.removeprefix(prefix)
        if key.startswith(prefix) and not own.startswith(family.unused):
            ours = family.our_key(own)
            if ours is None:
                raise Unfit(name, family, own, _("is no part of this network"))
            keys[ours] = key
    try:
        return _Tensors(family, name, theirs, keys).wiring()
    except ValidationError as error:
        raise past_a_limit(name, error) from error


@dataclass(frozen=True)
class _Tensors:
    """A file's tensors under the assembled network's keys."""

    family: Family
    name: str
    theirs: Weights
    keys: Mapping[str, str]  # theirs, by ours

    def wiring(self) -> Wiring:
        rows, embedding = self._matrix("embedding")
        words = self._level("words")
        layers = [layer for layer in ("head.0", "head.1") if self.family.has(layer)]
        *hidden, outputs = (self._matrix(layer)[0] for layer in layers)
        parts = Parts(
            embedding=embedding,
            words=words,
            sentences=self._level("sentences") if self.family.has("sentences") else None,
            joins_hops=self.family.joins_hops and (words.hops or 1) > 1,
            head=tuple(hidden),
        )
        self._check_head(parts)
        roles = self._roles(without_memory(partial(Assembled, parts, rows, outputs)))
        return Wiring(roles, dict(parts), rows, outputs, oddness=0)

    def _unfit(self, key: str, fault: str) -> Unfit:
        return Unfit(self.name, self.family, key, fault)

    def _is_transposed(self, key: str) -> bool:
        return key.removesuffix(".weight") in self.family.transposed

    def _matrix(self, layer: str) -> tuple[int, int]:
        """The shape of a layer's weight, as nn.Linear would hold it."""
        key = f"{layer}.weight"
        if key not in self.keys:
            raise self._unfit(key, _("is missing"))
        tensor = self.theirs[self.keys[key]]
        if layer.endswith("context") and tensor.squeeze().dim() == 1:  # lying either way
            return 1, tensor.numel()
        if tensor.dim() != 2 or not tensor.numel():
            raise self._unfit(key, _("is {shape}, not a matrix", shape=[*tensor.shape]))
        rows, columns = tensor.shape
        return (columns, rows) if self._is_transposed(key) else (rows, columns)

    def _level(self, level: str) -> LevelParts:
        start = f"{level}.encoder."
        own = {k.removeprefix(start): v for k, v in self.keys.items() if k.startswith(start)}
        encoder = checked_encoder(own, self.theirs)
        if encoder is None:
            raise self._unfit(f"{level}.encoder", _("is not a whole GRU or LSTM"))
        fields: dict[str, Any] = {
            "cell": encoder.cell,
            "hidden": encoder.hidden,
            "layers": encoder.layers,
            "directions": "joined" if encoder.ways == 2 else "one",
            "has_norm": f"{level}.norm.weight" in self.keys,
            "hops": None,
        }
        if self.family.has(f"{level}.projection"):
            fields["projection"] = self._matrix(f"{level}.projection")[0]
        if self.family.has(f"{level}.context"):
            fields["hops"] = self._matrix(f"{level}.context")[0]
        return LevelParts(**fields)

    def _check_head(self, parts: Parts) -> None:
        """The reference SASE's code sizes the head for twice what it feeds it, and cannot run."""
        given, inputs = (parts.words.hops or 1) * parts.words.width, self._matrix("head.0")[1]
        if self.family.their_key("head.0") == "fc.0" and inputs == 2 * given:
            raise HanVizError(
                _(
                    "The head does not fit the model: fc.0 takes {inputs:,} inputs, and the "
                    "hops give {given:,}. The published code has this fault, and cannot run. "
                    "Size fc.0 for hops × 2 × hidden, and train again.",
                    inputs=inputs,
                    given=given,
                )
            )

    def _roles(self, empty: Assembled) -> tuple[Role, ...]:
        """A role for each tensor, once it is known to suit the network."""
        expected = empty.state_dict()
        for key in self.keys:
            if key not in expected:
                raise self._unfit(key, _("is no part of this network"))
        may_lack = [*self.family.without_bias, "words.context", "sentences.context"]
        roles = []
        for key, wanted in expected.items():
            if key not in self.keys:
                if key.removesuffix(".bias") in may_lack:
                    continue
                raise self._unfit(key, _("is missing"))
            tensor, is_transposed = self.theirs[self.keys[key]], self._is_transposed(key)
            have, want = [*tensor.shape], [*wanted.shape]
            if is_transposed:
                want.reverse()
            if [size for size in have if size != 1] != [size for size in want if size != 1]:
                fault = _(
                    "is {have}, and the network's sizes call for {want}", have=have, want=want
                )
                raise self._unfit(key, fault)
            if not tensor.is_floating_point():
                fault = _("holds {kind}, not floating-point numbers", kind=tensor.dtype)
                raise self._unfit(key, fault)
            roles.append(Role(key, self.keys[key], is_transposed))
        return tuple(roles)
