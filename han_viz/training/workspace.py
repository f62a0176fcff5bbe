"""A folder of finished work, from which an interrupted run goes on."""

import hashlib
import io
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from han_viz.errors import HanVizError
from han_viz.files import file_errors
from han_viz.outputs import write_whole

_SUFFIX = ".han-viz-work"

State = dict[str, Any]
"""Tensors, numbers and strings, in lists and dicts."""


def fingerprint(*inputs: object) -> str:
    """A name for work, from all that it depends on, so that other inputs start afresh."""
    digest = hashlib.sha256()
    for chunk in json.JSONEncoder(sort_keys=True, default=_digest).iterencode(inputs):
        digest.update(chunk.encode())
    return digest.hexdigest()[:16]


def _digest(tensor: torch.Tensor) -> str:
    return hashlib.sha256(tensor.detach().cpu().numpy().tobytes()).hexdigest()


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with file_errors("write", folder):
            folder.mkdir(parents=True, exist_ok=True)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}{_SUFFIX}"

    def read(self, name: str) -> State | None:
        path = self.path(name)
        if not path.exists():
            return None
        try:
            state: State = torch.load(path, map_location="cpu", weights_only=True)
        except Exception as error:  # torch raises many kinds
            raise HanVizError(f"{path} is damaged. Delete it and run the command again.") from error
        return state

    def write(self, name: str, state: State) -> None:
        buffer = io.BytesIO()
        torch.save(state, buffer)
        write_whole(self.path(name), buffer.getvalue())

    def once(self, name: str, make: Callable[[], State]) -> State:
        """What is filed under this name, made first if need be."""
        state = self.read(name)
        if state is None:
            state = make()
            self.write(name, state)
        return state

    def remove(self) -> None:
        """Delete our own files, and the folder unless it holds others."""
        for path in self.folder.glob(f"*{_SUFFIX}"):
            path.unlink()
        with suppress(OSError):
            self.folder.rmdir()
