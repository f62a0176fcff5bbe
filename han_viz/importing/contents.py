"""The state dicts in a checkpoint, and the plain values saved beside them."""

import io
import json
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import torch
from torch import Tensor

from han_viz.checkpoints.metadata import is_safetensors
from han_viz.checkpoints.weights import read_tensors
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.limits import MAX_PARAMETERS, MAX_UNPACKED_BYTES

Weights = dict[str, Tensor]

MAX_READING_SECONDS = 30
MAX_READING_BYTES = 1_000_000_000
"""The time that a PyTorch file's reader may take, and its memory beside three times the file."""

WORD_KEYS = (
    *("word_map", "idx2word", "itos", "word2idx", "stoi", "word_index", "vocab", "vocabulary"),
    *("word2id", "word_to_idx", "token_to_idx", "idx_to_token"),
    *("index2word", "word2index", "w2i", "i2w"),
)
LABEL_KEYS = ("labels", "classes", "label_names", "class_names")
LENGTH_KEYS = ("max_sent_length", "max_word_length")
_PICKLE_MARKS = (b"PK", b"\x80")

_WORKER = Path(__file__).with_name("unpickler.py")
_WORKERS = threading.Semaphore(2)  # however many visitors upload at once
_WRAPPERS = re.compile(r"(?<![^.])(?:module|_orig_mod)\.")  # DataParallel and torch.compile
_SAVE_AGAIN = N_(
    "Where you trained it, run torch.save(model.state_dict(), 'weights.pt') and use that."
)
_KINDS = {
    b"\x89PNG": N_("an image"),
    b"\xff\xd8\xff": N_("an image"),
    b"GIF8": N_("an image"),
    b"%PDF": N_("a PDF"),
    b"\x89HDF": N_("an HDF5 file, as Keras saves"),
    b"\x1f\x8b": N_("compressed with gzip; unpack it first"),
    b"version https://git-lfs": N_("a Git LFS pointer; run git lfs pull"),
}
_REFUSALS = {
    "hostile": N_(
        "{name} asks to call {detail}, which no model needs. Nothing was run. Do not open it with "
        "other tools; ask its author for a .safetensors file."
    ),
    "unpacks": N_(
        "{name} would unpack to more than {megabytes:,} MB, which is the limit for a compressed "
        "file. Use the file as torch.save wrote it."
    ),
    "script": N_("{name} is TorchScript, which is a program. {remedy}"),
    "archive": N_(
        "{name} is an archive, but not one that torch.save wrote. "
        "If the checkpoint is inside it, unpack it first."
    ),
    "quantised": N_(
        "{name} holds tensors that are quantised, sparse or otherwise not plain numbers. "
        "Use the checkpoint that training saved, in floating point."
    ),
    "limits": N_(
        "Reading {name} takes more time or memory than a model should: the limits are {seconds} "
        "seconds and {memory:,} MB. {remedy}"
    ),
    "damaged": N_(
        "{name} is cut short or damaged, or is not a file of torch.save. "
        "Copy it again, or save it anew. {remedy}"
    ),
}


@dataclass(frozen=True)
class Contents:
    state_dicts: dict[str, Weights] = field(default_factory=dict)  # by entry; "" for the whole
    values: dict[str, object] = field(default_factory=dict)  # by key; the shallowest wins


def other_kind(start: bytes) -> str | None:
    """What a file with these first bytes is, if we know it for something else."""
    return next((_(kind) for mark, kind in _KINDS.items() if start.startswith(mark)), None)


def read_contents(stream: BinaryIO, name: str) -> Contents:
    """Whatever the file is called, its first bytes say what it is."""
    size = stream.seek(0, io.SEEK_END)
    most_bytes = max(size, MAX_UNPACKED_BYTES)
    stream.seek(0)
    start = stream.read(32)
    if is_safetensors(start):  # which keeps no order
        found = Contents({"": dict(sorted(read_tensors(stream, name).items()))})
    elif start.startswith(_PICKLE_MARKS):
        found = _unpickled(stream, name, size, most_bytes)
    else:
        kind = _("of another kind") if start else _("an empty file")
        raise HanVizError(
            _(
                "{name} is not a checkpoint: it is {kind}. Give a file that torch.save wrote, "
                "a .safetensors file, or an explanation in han-viz's JSON.",
                name=name,
                kind=other_kind(start) or kind,
            )
        )
    for weights in found.state_dicts.values():
        _check_size(weights, name, most_bytes)
    state_dicts = {
        _printable(entry): {_WRAPPERS.sub("", _printable(key)): w for key, w in weights.items()}
        for entry, weights in found.state_dicts.items()
        if weights
    }
    return Contents(state_dicts, found.values)


def no_model(name: str) -> HanVizError:
    return HanVizError(
        _(
            "{name} holds no model: it has no named weights. {remedy}",
            name=name,
            remedy=_(_SAVE_AGAIN),
        )
    )


def _printable(key: str) -> str:
    return re.sub(r"[\0-\x1f\ud800-\udfff]", "?", key)


def _check_size(weights: Weights, name: str, most_bytes: int) -> None:
    """A tiny file can claim huge shapes, by repeating one number."""
    numbers = sum(tensor.numel() for tensor in weights.values())
    if numbers > MAX_PARAMETERS or sum(t.nbytes for t in weights.values()) > most_bytes:
        raise HanVizError(
            _(
                "{name} has shapes for {numbers:,} numbers. The limit is {limit:,}, and "
                "{megabytes:,} MB for a file of this size. Use a smaller model.",
                name=name,
                numbers=numbers,
                limit=MAX_PARAMETERS,
                megabytes=most_bytes // 10**6,
            )
        )


def _unpickled(stream: BinaryIO, name: str, size: int, most_bytes: int) -> Contents:
    """A pickle's contents, read in another process so that it cannot stall or swamp this one."""
    memory = MAX_READING_BYTES + 3 * size
    limits = map(str, (memory, MAX_READING_SECONDS, most_bytes))
    command = [sys.executable, "-I", "-S", str(_WORKER), *limits]
    stream.seek(0)
    try:
        with _WORKERS:
            answer = subprocess.run(
                [*command, *WORD_KEYS, *LABEL_KEYS, *LENGTH_KEYS],
                input=stream.read(),
                capture_output=True,
                timeout=MAX_READING_SECONDS,
                check=True,
            ).stdout
        reply = io.BytesIO(answer)
        header = json.loads(reply.readline())
        if "refused" not in header:
            return _rebuilt(header, reply)
        cause, detail = header["refused"]
    except subprocess.SubprocessError:
        cause, detail = "limits", ""
    except (RuntimeError, ValueError, TypeError):  # a tensor reaches outside its bytes
        cause, detail = "damaged", ""
    raise HanVizError(
        _(
            _REFUSALS[cause],
            name=name,
            detail=_printable(detail),
            remedy=_(_SAVE_AGAIN),
            megabytes=most_bytes // 10**6,
            seconds=MAX_READING_SECONDS,
            memory=memory // 10**6,
        )
    )


def _rebuilt(header: dict[str, Any], reply: BinaryIO) -> Contents:
    stored = {key: bytearray(reply.read(size)) for key, size in header["sizes"].items()}

    def tensor(key: str, kind: str, start: int, shape: list[int], strides: list[int]) -> Tensor:
        dtype, data = getattr(torch, kind), stored[key]
        numbers = torch.frombuffer(data, dtype=dtype) if data else torch.empty(0, dtype=dtype)
        reach = start + sum((n - 1) * stride for n, stride in zip(shape, strides, strict=True))
        if 0 not in shape and reach >= len(numbers):
            raise ValueError
        return numbers.as_strided(shape, strides, start)

    entries = {
        entry: {key: tensor(*described) for key, described in weights.items()}
        for entry, weights in header["entries"].items()
    }
    return Contents(entries, header["values"])
