"""A visitor's run, and how its models join their own."""

import io
import re
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from han_viz.checkpoints.weights import read_checkpoint
from han_viz.errors import HanVizError
from han_viz.model import StoredModel, load_checkpoint
from han_viz.models.batches import choose_device
from han_viz.results.comparison import MAX_MODELS
from han_viz.results.explanation import Explanation
from han_viz.text.language import Language
from han_viz.training.saving import kept_epochs
from han_viz.ui.models import all_names
from han_viz.ui.uploads import MAX_UPLOADED_BYTES, device_name, free_name, keep, size_of, uploads
from han_viz.ui.views.train.runs import Run
from han_viz.ui.views.train.status import EPOCHS, MODEL

KEY = "training"


@dataclass
class Training:
    run: Run
    name: str
    language: Language
    command: str
    text: str  # the one that is watched
    model: StoredModel | None = None
    no_room: str = ""
    seen: dict[tuple[int, str], Explanation] = field(default_factory=dict)  # only the latest

    def epochs(self) -> dict[int, Path]:
        return kept_epochs(self.run.folder / EPOCHS, MODEL)

    def at_epoch(self, epoch: int) -> StoredModel:
        model = load_checkpoint(self.epochs()[epoch], device_name())
        model.name = f"{self.name}-epoch-{epoch}"
        return model


def current() -> Training | None:
    training: Training | None = st.session_state.get(KEY)
    return training


def plain_name(name: str) -> str:
    """Fit for a file and a command."""
    return re.sub(r"\W+", "-", name)[:40].strip("-") or "model"


def new_name(file_name: str, arch: str) -> str:
    """Its epochs will take no other's names either."""
    taken = {name.partition("-epoch-")[0] for name in all_names()}
    return free_name(f"{plain_name(file_name.partition('.')[0])}-{arch}", taken)


def collect() -> None:
    """A finished model joins the visitor's own, once. Any page may call this."""
    training = current()
    if training is None or training.model or training.run.checkpoint is None:
        return
    metadata, network = read_checkpoint(io.BytesIO(training.run.checkpoint), MODEL)
    training.name = free_name(training.name, all_names())
    training.model = model = StoredModel(
        training.name, metadata, network.to(choose_device(device_name()))
    )
    try:
        keep(model.name, model)
    except HanVizError as error:
        training.no_room = str(error)


def playable(training: Training, model: StoredModel) -> list[int]:
    """All the epochs, or as many as there is room for, evenly spread."""
    epochs, prefix = [*training.epochs()], f"{training.name}-epoch-"
    used = sum(size_of(item) for name, item in uploads().items() if not name.startswith(prefix))
    count = max(2, min(MAX_MODELS, (MAX_UPLOADED_BYTES - used) // size_of(model)))
    if count >= len(epochs):
        return epochs
    return [epochs[round(step * (len(epochs) - 1) / (count - 1))] for step in range(count)]


def keep_epochs(training: Training, epochs: list[int]) -> list[str]:
    names = [f"{training.name}-epoch-{epoch}" for epoch in epochs]
    for name, epoch in zip(names, epochs, strict=True):
        if name not in uploads():
            keep(name, training.at_epoch(epoch))
    return names
