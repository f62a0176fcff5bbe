"""The recurrent encoders among a file's tensors."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import Literal, NamedTuple

from han_viz.importing.contents import Weights
from han_viz.limits import MAX_LAYERS

_Cell = Literal["lstm", "gru", "rnn"]
_CELLS: dict[float, _Cell] = {1: "rnn", 3: "gru", 4: "lstm"}  # by their count of gates
_NAMED = re.compile(r"(.*)((?:weight|bias)_(?:ih|hh)_l\d+(?:_reverse)?)")
_NAMES = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
_MOST_ENCODERS = 6


class Recurrent(NamedTuple):
    keys: Mapping[str, str]  # theirs, by PyTorch's names
    cell: _Cell
    inputs: int
    hidden: int
    layers: int
    ways: int


def find_encoders(weights: Weights) -> list[Recurrent]:
    """The encoders, by PyTorch's names for their tensors, or else by the order of those."""
    groups: dict[str, dict[str, str]] = {}
    for key in weights:
        if named := _NAMED.fullmatch(key):
            groups.setdefault(named[1], {})[named[2]] = key
    found = [*filter(None, (checked_encoder(keys, weights) for keys in groups.values()))]
    found = (found or [*_in_order(weights)])[:_MOST_ENCODERS]
    stacks = (checked_encoder(_stacked(*pair), weights) for pair in permutations(found, 2))
    return [*found, *filter(None, stacks)]


def checked_encoder(keys: Mapping[str, str], weights: Weights) -> Recurrent | None:
    """The encoder that these tensors make up, if their shapes make up a whole one."""
    shapes = {name: tuple(weights[key].shape) for name, key in keys.items()}
    match shapes.get("weight_ih_l0"), shapes.get("weight_hh_l0"):
        case (_, inputs), (gates, hidden) if inputs and hidden and gates / hidden in _CELLS:
            ways = 2 if "weight_ih_l0_reverse" in keys else 1
            layers = sum(bool(re.fullmatch(r"weight_ih_l\d+", name)) for name in keys)
        case _:
            return None
    expected = {
        f"{name}_l{layer}{way}": shape
        for layer in range(layers)
        for way in ("", "_reverse")[:ways]
        for name, shape in zip(
            _NAMES[: 4 if "bias_ih_l0" in keys else 2],
            [(gates, ways * hidden if layer else inputs), (gates, hidden), (gates,), (gates,)],
            strict=False,
        )
    }
    if shapes != expected or layers > MAX_LAYERS:
        return None
    return Recurrent(keys, _CELLS[gates / hidden], inputs, hidden, layers, ways)


def _stacked(lower: Recurrent, upper: Recurrent) -> dict[str, str]:
    """Two modules, one after the other, as the layers of one."""

    def raised(name: str) -> str:
        return re.sub(r"\d+", lambda layer: str(int(layer[0]) + lower.layers), name)

    return {**lower.keys, **{raised(name): key for name, key in upper.keys.items()}}


def _in_order(weights: Weights) -> Iterator[Recurrent]:
    keys, start = [*weights], 0

    def named(run: Sequence[str], ways: int) -> dict[str, str]:
        names = {}
        for index, key in enumerate(run):
            layer, is_reverse = divmod(index // 4, ways)
            names[f"{_NAMES[index % 4]}_l{layer}{'_reverse' if is_reverse else ''}"] = key
        return names

    while start < len(keys):
        end = start
        while checked_encoder(named(keys[end : end + 4], 1), weights) and end + 4 <= len(keys):
            end += 4
        candidates = (
            checked_encoder(named(keys[start:stop], ways), weights)
            for stop in range(min(end, start + 8 * MAX_LAYERS), start, -4)
            for ways in (2, 1)
        )
        if found := next(filter(None, candidates), None):
            yield found
        start += len(found.keys) if found else 1
