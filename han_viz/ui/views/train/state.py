"""A visitor's run on the Train page, and how the run's models join their own."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from han_viz.errors import HanVizError
from han_viz.model import StoredModel, load_checkpoint
from han_viz.results.comparison import MAX_MODELS
from han_viz.results.explanation import Explanation
from han_viz.training.orders import EPOCHS, MODEL
from han_viz.training.runs import QueuedRun
from han_viz.training.saving import kept_epochs
from han_viz.ui.models import all_names
from han_viz.ui.names import free_name
from han_viz.ui.session import session
from han_viz.ui.uploads import MAX_UPLOADED_BYTES, device_name, keep, size_of, uploads


@dataclass
class Training:
    """One run, with what the page knows of it."""

    run: QueuedRun
    name: str
    command: str
    needed_files: dict[str, Path]  # that the command reads and the visitor may lack, by name
    text: str  # the one that is watched
    model: StoredModel | None = None
    no_room: str = ""  # why the model is not among the visitor's own
    latest: dict[tuple[int, str], Explanation] = field(default_factory=dict)  # by epoch and text

    def epochs(self) -> dict[int, Path]:
        return kept_epochs(self.run.folder / EPOCHS, MODEL)

    def at_epoch(self, epoch: int) -> StoredModel:
        model = load_checkpoint(self.epochs()[epoch], device_name())
        model.name = f"{self.name}-epoch-{epoch}"
        return model


@dataclass
class TrainState:
    """The Train page's part of the session."""

    training: Training | None = None

    def file_names(self) -> list[str]:
        return [self.training.name] if self.training else []

    def refresh(self) -> None:
        """Adds a finished model to the visitor's own, once."""
        training = self.training
        if training is None or training.model or training.run.state != "finished":
            return
        training.model = load_checkpoint(training.run.folder / MODEL, device_name())
        training.model.name = training.name
        try:
            training.name = keep(training.name, training.model)
        except HanVizError as error:
            training.no_room = str(error)

    def end(self) -> None:
        """Ends the run, and deletes its files."""
        if self.training:
            self.training.run.close()
        self.training = None


def train_state() -> TrainState:
    return session().part(TrainState)


def plain_name(name: str) -> str:
    """The name, fit for a file and a command."""
    return re.sub(r"\W+", "-", name)[:40].strip("-") or "model"


def new_name(file_name: str, arch: str) -> str:
    """A name for a new model, under which its epochs take no other's names either."""
    taken = {name.partition("-epoch-")[0] for name in all_names()}
    return free_name(f"{plain_name(file_name.partition('.')[0])}-{arch}", taken)


def playable_epochs(training: Training, model: StoredModel) -> list[int]:
    """All the epochs, or as many as there is room for, evenly spread."""
    epochs, prefix = list(training.epochs()), f"{training.name}-epoch-"
    used = sum(size_of(item) for name, item in uploads().items() if not name.startswith(prefix))
    count = max(2, min(MAX_MODELS, (MAX_UPLOADED_BYTES - used) // size_of(model)))
    if count >= len(epochs):
        return epochs
    return [epochs[round(step * (len(epochs) - 1) / (count - 1))] for step in range(count)]


def keep_epochs(training: Training, epochs: list[int]) -> list[str]:
    """Adds these epochs' models to the visitor's own, and returns their names."""
    names = [f"{training.name}-epoch-{epoch}" for epoch in epochs]
    for name, epoch in zip(names, epochs, strict=True):
        if name not in uploads():
            keep(name, training.at_epoch(epoch))
    return names
