"""Every way in which a file's tensors fit together as an embedding, levels and a head.

Names are never needed. Where they pair a weight with its bias, fewer ways are left; and the ways
that suit the names and the tensors' order come first.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, permutations
from typing import Any, NamedTuple

import torch

from han_viz.checkpoints.weights import without_memory
from han_viz.importing.contents import Weights
from han_viz.importing.encoders import Recurrent, find_encoders
from han_viz.limits import MAX_HOPS
from han_viz.models.assembled.layout import MOST_HEAD_LAYERS, LevelParts, Parts
from han_viz.models.assembled.network import Assembled

MAX_WIRINGS = 100_000
MAX_LOOSE_TENSORS = 40
"""The ways that are listed, and the tensors beside the encoders that may take a role."""

_MOST_ODDNESS = 5  # beyond the least odd
_MOST_RANKED = 5_000
_BIAS = re.compile(r"(?i)bias|(?<![a-z])b\d*(?![a-z])")
_NAME_PART = re.compile(r"[A-Za-z][a-z]*")
_OF_ATTENTION = re.compile(r"(?i)att|context|ctx|query|score|energy")
_OF_HEAD = re.compile(r"(?i)classif|out|pred|final|label|logit|decod|head|(?<![a-z])fc")
_STAGES = ("words", "sentences", "head")


class Role(NamedTuple):
    """What one of the file's tensors is in the assembled network."""

    ours: str
    theirs: str
    is_transposed: bool = False


@dataclass(frozen=True)
class Wiring:
    """One way in which a file's tensors make up an assembled network."""

    roles: tuple[Role, ...]
    described: Mapping[str, Any]  # the fields of `parts`
    rows: int
    outputs: int
    oddness: int  # how far it is from the papers' form with every tensor in use

    @cached_property
    def parts(self) -> Parts:
        return Parts.model_validate(self.described)

    @cached_property
    def keys(self) -> dict[str, str]:
        return {role.ours: role.theirs for role in self.roles}

    @cached_property
    def encoder_keys(self) -> tuple[str, ...]:
        """The tensors that make the words' states, which many wirings have in common."""
        below = ("embedding", "words.encoder")
        return tuple(role.theirs for role in self.roles if role.ours.startswith(below))

    @property
    def classes(self) -> int:
        """One logit under a sigmoid is the second of two, beside a 0."""
        return max(2, self.outputs)

    def unused(self, theirs: Weights) -> list[str]:
        used = {*self.keys.values()}
        return [key for key in theirs if key not in used]

    def network(self, theirs: Weights) -> Assembled:
        """The network shares the memory of float32 tensors. A bias that the file lacks is 0."""
        network = without_memory(partial(Assembled, self.parts, self.rows, self.classes))
        shapes = {key: tensor.shape for key, tensor in network.state_dict().items()}
        weights = {key: torch.zeros(shape) for key, shape in shapes.items() if key not in self.keys}
        for ours, key, is_transposed in self.roles:
            tensor = (theirs[key].squeeze().T if is_transposed else theirs[key]).float()
            if self.outputs == 1 and ours.startswith(f"head.{len(self.parts.head)}."):
                tensor = torch.cat([torch.zeros(tensor.numel()), tensor.flatten()])
            weights[ours] = tensor.reshape(shapes[ours])
        network.load_state_dict(weights, assign=True)
        return network.requires_grad_(False)


class _Tensor(NamedTuple):
    key: str
    shape: tuple[int, ...]  # without its axes of 1
    bias: str | None  # that its name pairs it with
    bias_size: int


class _Step(NamedTuple):
    """The roles given so far, and the tensors that are left."""

    free: tuple[_Tensor, ...]
    roles: tuple[Role, ...] = ()
    oddness: int = 0

    def take(self, tensor: _Tensor | None, *roles: Role, odd: int = 0) -> "_Step":
        free = tuple(other for other in self.free if other is not tensor)
        return _Step(free, self.roles + roles, self.oddness + odd)

    def vectors(self, size: int) -> list[_Tensor]:
        return [t for t in self.free if not t.bias and (t.shape or (1,)) == (size,)]


def find_wirings(weights: Weights) -> list[Wiring]:
    """The ways in which the tensors fit together, the likeliest first."""
    weights = {key: w for key, w in weights.items() if w.is_floating_point() and w.numel()}
    encoders = find_encoders(weights)
    recurrent = {key for encoder in encoders for key in encoder.keys.values()}
    loose = {key: tensor for key, tensor in weights.items() if key not in recurrent}
    if len(loose) > MAX_LOOSE_TENSORS:
        return []
    found = [*islice(_wirings(loose, encoders, len(recurrent)), MAX_WIRINGS)]
    if not found or len(found) == MAX_WIRINGS:
        return []
    least = min(wiring.oddness for wiring in found)
    found = [wiring for wiring in found if wiring.oddness <= least + _MOST_ODDNESS]
    places = {key: place for place, key in enumerate(weights)}
    found = sorted(found, key=lambda wiring: wiring.oddness)[:_MOST_RANKED]
    found.sort(key=lambda wiring: (2 * wiring.oddness + _misfit(wiring, places), -wiring.rows))
    return [wiring for wiring in found if wiring.rows == found[0].rows]


def _misfit(wiring: Wiring, places: Mapping[str, int]) -> float:
    """How badly the roles suit the tensors' names, their order in the file, and the papers."""
    encoders = {
        level: _name_parts(key)
        for level in ("words", "sentences")
        if (key := wiring.keys.get(f"{level}.encoder.weight_ih_l0"))
    }
    misfit = float(sum(level.projection is None for level in wiring.parts.levels))
    weights = []
    for ours, theirs, _is_transposed in wiring.roles:
        stage = ours.partition(".")[0]
        if ".encoder." in ours or stage == "embedding":
            continue
        if bool(_BIAS.search(theirs)) != ours.endswith(".bias"):
            misfit += 2
        if ours.endswith(".weight"):
            misfit += _name_misfit(theirs, stage, encoders)
            weights.append((_STAGES.index(stage), places[theirs]))
    # The stages are usually defined in the order in which they run.
    return misfit + sum(a[0] < b[0] and a[1] > b[1] for a, b in permutations(weights, 2)) / 4


def _name_misfit(key: str, stage: str, encoders: Mapping[str, set[str]]) -> int:
    """A tensor belongs to the level whose encoder alone shares a part of its name."""
    if len(encoders) == 2:
        parts = _name_parts(key)
        shared = {level: len(parts & own) for level, own in encoders.items()}
        if shared["words"] != shared["sentences"]:
            return 0 if stage == max(shared, key=shared.__getitem__) else 2
    if _OF_ATTENTION.search(key):
        return int(stage == "head")
    return int(stage != "head" and bool(_OF_HEAD.search(key)))


def _name_parts(key: str) -> set[str]:
    """The starts of a key's words: word and sent, of word_gru and sentenceLevel."""
    return {part.lower()[:4] for part in _NAME_PART.findall(key)} - {"weig", "bias"}


def _tensors(loose: Weights) -> Iterator[_Tensor]:
    biases = {
        key: bias
        for key, tensor in loose.items()
        if key.endswith("weight")
        and (bias := key.removesuffix("weight") + "bias") in loose
        and loose[bias].squeeze().dim() < 2
        and loose[bias].numel() in (*tensor.shape, 1)
    }
    for key, tensor in loose.items():
        if key not in biases.values() and (squeezed := tensor.squeeze()).dim() <= 2:
            paired = biases.get(key)
            yield _Tensor(
                key, tuple(squeezed.shape), paired, loose[paired].numel() if paired else 0
            )


def _wirings(loose: Weights, encoders: list[Recurrent], recurrent: int) -> Iterator[Wiring]:
    start = _Step(tuple(_tensors(loose)))
    for encoder in encoders:
        for table in start.free:
            if table.bias or len(table.shape) != 2 or table.shape[1] != encoder.inputs:
                continue
            embedded = start.take(table, Role("embedding.weight", table.key))
            for step, levels in _stacks(embedded, encoder, encoders):
                top = levels[-1]
                hops, width = top.hops or 1, top.pooled_width
                for inputs in {width, width * hops}:
                    for last, widths in _heads(step, inputs, 0):
                        described = dict(zip(("words", "sentences"), levels, strict=False)) | {
                            "embedding": encoder.inputs,
                            "joins_hops": inputs != width,
                            "head": widths[:-1],
                        }
                        skipped = recurrent - sum(".encoder." in role.ours for role in last.roles)
                        oddness = last.oddness + 2 * len(last.free) + skipped
                        yield Wiring(last.roles, described, table.shape[0], widths[-1], oddness)


def _stacks(
    step: _Step, first: Recurrent, encoders: list[Recurrent]
) -> Iterator[tuple[_Step, list[LevelParts]]]:
    for lower, words in _levels(step, first, "words"):
        yield lower, [words]
        for second in encoders if words.hops in (1, None) else ():
            if second.inputs != words.pooled_width or {*second.keys.values()} & {
                *first.keys.values()
            }:
                continue
            for upper, sentences in _levels(lower, second, "sentences"):
                if sentences.hops in (1, None):
                    is_unlike = _form(upper, words, "words") != _form(upper, sentences, "sentences")
                    shared = 0 if is_unlike else lower.oddness - step.oddness  # counted once
                    yield upper.take(None, odd=(2 if is_unlike else 0) - shared), [words, sentences]


def _form(step: _Step, parts: LevelParts, level: str) -> tuple[object, ...]:
    """The two levels of a HAN are nearly always written alike."""
    flipped = [
        role.is_transposed for role in step.roles if role.ours == f"{level}.projection.weight"
    ]
    return parts.has_norm, parts.hops, parts.pools, parts.directions, flipped


def _levels(step: _Step, encoder: Recurrent, level: str) -> Iterator[tuple[_Step, LevelParts]]:
    step = step.take(None, *(Role(f"{level}.encoder.{n}", key) for n, key in encoder.keys.items()))
    sizes = {"cell": encoder.cell, "hidden": encoder.hidden, "layers": encoder.layers}
    for directions in ("joined", "summed") if encoder.ways == 2 else ("one",):
        width = encoder.hidden * (2 if directions == "joined" else 1)
        for normed in (step, *_norms(step, width, f"{level}.norm")):
            projections = _linears(normed, width, f"{level}.projection")
            for projected, size in [(normed, None), *(p for p in projections if p[1] > 1)]:
                contexts: list[tuple[_Step, int | None]]
                contexts = [*_linears(projected, size or width, f"{level}.context")]
                if size in (None, width):
                    contexts.append((projected.take(None, odd=1), None))
                for scored, hops in contexts:
                    if (hops or 1) > MAX_HOPS:
                        continue
                    for pools in ("states", "projections") if size else ("states",):
                        fields: dict[str, Any] = sizes | {
                            "directions": directions,
                            "has_norm": normed is not step,
                            "projection": size,
                            "hops": hops,
                            "pools": pools,
                        }
                        yield scored.take(None, odd=pools != "states"), LevelParts(**fields)


def _norms(step: _Step, width: int, ours: str) -> Iterator[_Step]:
    gain, bias = partial(Role, f"{ours}.weight"), partial(Role, f"{ours}.bias")
    for tensor in step.free:
        if tensor.bias and tensor.shape == (width,) and tensor.bias_size == width:
            yield step.take(tensor, gain(tensor.key), bias(tensor.bias))
    for first, second in permutations(step.vectors(width), 2):
        yield step.take(first, gain(first.key), odd=1).take(second, bias(second.key))


def _linears(step: _Step, inputs: int, ours: str) -> Iterator[tuple[_Step, int]]:
    """Each linear layer that the free tensors can make for these inputs, with its outputs."""
    for tensor in step.free:
        rows, columns = (1, 1, *tensor.shape)[-2:]
        ways = []
        if columns == inputs:
            ways.append((False, rows))
        if rows == inputs and len(tensor.shape) == 2:
            ways.append((True, columns))
        for is_transposed, outputs in ways:
            is_odd = is_transposed and (tensor.key.endswith(".weight") or ours.startswith("head"))
            role = Role(f"{ours}.weight", tensor.key, is_transposed)
            taken = step.take(tensor, role, odd=is_odd)
            if not tensor.bias:
                yield taken.take(None, odd=ours.startswith("head")), outputs
                for bias in taken.vectors(outputs):
                    yield taken.take(bias, Role(f"{ours}.bias", bias.key)), outputs
            elif tensor.bias_size == outputs:
                yield taken.take(None, Role(f"{ours}.bias", tensor.bias)), outputs


def _heads(step: _Step, inputs: int, depth: int) -> Iterator[tuple[_Step, tuple[int, ...]]]:
    for taken, outputs in _linears(step, inputs, f"head.{depth}"):
        yield taken, (outputs,)
        if depth + 1 < MOST_HEAD_LAYERS and outputs > 1:
            yield from (
                (last, (outputs, *rest)) for last, rest in _heads(taken, outputs, depth + 1)
            )
