"""The state dicts in a checkpoint, and the plain values saved beside them."""

import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import torch
from torch import Tensor

from han_viz.checkpoints.metadata import is_safetensors
from han_viz.checkpoints.weights import read_tensors
from han_viz.errors import HanVizError
from han_viz.importing.unpickling import SAVE_AGAIN, Record, unpickle
from han_viz.limits import MAX_PARAMETERS, MAX_UNPACKED_BYTES

Weights = dict[str, Tensor]

_WRAPPERS = re.compile(r"(?<![^.])(?:module|_orig_mod)\.")  # DataParallel and torch.compile
_DEEPEST = 8
_KINDS = {
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"%PDF": "a PDF",
    b"\x89HDF": "an HDF5 file, as Keras saves",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"version https://git-lfs": "a Git LFS pointer; run git lfs pull",
}


@dataclass(frozen=True)
class Contents:
    state_dicts: dict[str, Weights] = field(default_factory=dict)  # by entry; "" for the whole
    values: dict[str, object] = field(default_factory=dict)  # by key; the shallowest wins


def read_contents(stream: BinaryIO, name: str) -> Contents:
    """Whatever the file is called, its first bytes say what it is."""
    most_bytes = max(stream.seek(0, io.SEEK_END), MAX_UNPACKED_BYTES)
    stream.seek(0)
    start = stream.read(32)
    if is_safetensors(start):
        contents = _search(read_tensors(stream, name))
    elif start.startswith((b"PK", b"\x80")):
        contents = _search(unpickle(stream, name, most_bytes))
    else:
        kinds = (kind for mark, kind in _KINDS.items() if start.startswith(mark))
        kind = next(kinds, "of another kind") if start else "empty"
        raise HanVizError(
            f"{name} is not a checkpoint: it is {kind}. Give a file that torch.save wrote, "
            "a .safetensors file, or an explanation in han-viz's JSON."
        )
    if not contents.state_dicts:
        raise HanVizError(f"{name} holds no model: it has no named weights. {SAVE_AGAIN}")
    for weights in contents.state_dicts.values():
        _check_size(weights, name, most_bytes)
    return contents


def _check_size(weights: Weights, name: str, most_bytes: int) -> None:
    """A tiny file can claim huge shapes, by repeating one number."""
    numbers = sum(tensor.numel() for tensor in weights.values())
    if numbers > MAX_PARAMETERS or sum(t.nbytes for t in weights.values()) > most_bytes:
        raise HanVizError(
            f"{name} has shapes for {numbers:,} numbers. The limit is {MAX_PARAMETERS:,}, and "
            f"{most_bytes // 10**6:,} MB for a file of this size. Use a smaller model."
        )


def _search(root: object) -> Contents:
    contents, visited = Contents(), set[int]()
    waiting = deque([("", root, 0)])
    while waiting:
        entry, item, depth = waiting.popleft()
        if id(item) in visited or depth > _DEEPEST:
            continue
        visited.add(id(item))
        members = _members(item)
        own = _module_weights(item, set(), "") if "_modules" in members else members.items()
        weights = {_WRAPPERS.sub("", k): v for k, v in own if isinstance(v, torch.Tensor)}
        if weights and not entry.endswith(("_parameters", "_buffers")):
            contents.state_dicts[entry] = weights
        for key, value in members.items():
            if not isinstance(item, dict) or len(members) < 100:  # a larger one is a vocabulary
                contents.values.setdefault(key, value)
            if isinstance(value, Record | dict):
                waiting.append((f"{entry}.{key}".lstrip("."), value, depth + 1))
    return contents


def _members(item: object) -> dict[str, Any]:
    if isinstance(item, list | tuple):  # as in torch.save((weights, vocabulary), path)
        return {str(index): member for index, member in enumerate(item[:_DEEPEST])}
    attributes = vars(item) if isinstance(item, Record) else getattr(item, "__dict__", {})
    members = {**attributes, **item} if isinstance(item, dict) else attributes
    return {key: value for key, value in members.items() if isinstance(key, str)}


def _module_weights(module: object, visited: set[int], path: str) -> Iterator[tuple[str, object]]:
    """What the module's state_dict() would give."""
    if id(module) in visited or path.count(".") > _DEEPEST:
        return
    visited.add(id(module))
    members = _members(module)
    for kind in ("_parameters", "_buffers"):
        yield from ((path + key, value) for key, value in _members(members.get(kind)).items())
    for key, child in _members(members.get("_modules")).items():
        yield from _module_weights(child, visited, f"{path}{key}.")
