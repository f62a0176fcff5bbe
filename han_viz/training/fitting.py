"""Fitting a run's models, one for each seed, and making their checkpoints."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import torch

from han_viz.checkpoints.fingerprints import fingerprints
from han_viz.files import PathLike
from han_viz.outputs import write_whole
from han_viz.text.cleaning import composed
from han_viz.training.dataset import Dataset
from han_viz.training.loop import Epoch, Trainer
from han_viz.training.recipe import Recipe
from han_viz.training.saving import Checkpoint, checkpoint, epoch_path
from han_viz.training.setup import Setup
from han_viz.training.start import Start
from han_viz.training.watcher import Watcher
from han_viz.training.workspace import Workspace, fingerprint


class BestEpoch(NamedTuple):
    number: int  # 0 if none was better than the model that the run started from
    checkpoint: Checkpoint


@dataclass(frozen=True)
class Fitter:
    """All that the seeds of a run share."""

    dataset: Dataset
    recipe: Recipe
    start: Start
    set_up: Callable[[int], Setup]
    device: torch.device
    record: Mapping[str, Any]  # for the checkpoints' `training`
    keeps_start: bool  # if no epoch is better
    keep_epochs: PathLike | None
    run_name: str  # tells its kept epochs from another run's
    workspace: Workspace
    watcher: Watcher

    def best_of(self, outs: Mapping[int, Path]) -> BestEpoch:
        """Write a model for each seed in `outs`, and return the most accurate."""
        best, scores = None, []
        for seed, out in outs.items():
            self.watcher.say(f"Seed {seed}:")
            made = self.fit(seed, out)
            write_whole(out, made.checkpoint.data)
            scores.append(made.checkpoint.accuracy)
            self.watcher.say(f"Wrote {out}, from epoch {made.number}: {scores[-1]:.2%}.")
            if best is None or scores[-1] > best.checkpoint.accuracy:
                best = made
        assert best is not None
        self.watcher.say(
            f"The seeds score {min(scores):.2%} to {max(scores):.2%}, "
            f"{sum(scores) / len(scores):.2%} on average."
        )
        return best

    def fit(self, seed: int, out: PathLike) -> BestEpoch:
        """Train one model. Only its kept epochs are written, which are named after `out`."""
        setup, recipe = self.set_up(seed), self.recipe.model_copy(update={"seed": seed})
        record = {**self.record, "recipe": recipe.model_dump()}
        setup.network.to(self.device)

        def after_epoch(history: Sequence[Epoch]) -> None:
            if self.keep_epochs is not None:
                epoch = history[-1]["epoch"]
                so_far = {**record, "run": self.run_name, "epoch": epoch, "history": [*history]}
                fields = self._fields(setup, epoch, so_far)
                fields["description"] = f"Epoch {epoch}. {fields['description']}"
                path = epoch_path(self.keep_epochs, out, epoch)
                write_whole(path, checkpoint(setup, fields).data)
            self.watcher.epoch_done(history)

        network, validation = setup.trained_part or (setup.network, setup.validation)
        keeps_start = self.keeps_start and setup.is_trained
        trainer = Trainer(
            network, setup.examples, validation, recipe, self.watcher, keeps_start, after_epoch
        )
        best, history = trainer.fit(self.workspace, self._state_name(setup, recipe, out))
        if self.keep_epochs is not None:
            self.watcher.say(f"Epochs 0 to {history[-1]['epoch']} are in {self.keep_epochs}.")
        finished = {**record, "best_epoch": best, "history": history}
        return BestEpoch(best, checkpoint(setup, self._fields(setup, best, finished)))

    def _fields(self, setup: Setup, epoch: int, record: Mapping[str, Any]) -> dict[str, Any]:
        """What the checkpoint of an epoch says of its origin."""
        base = self.start.model if self.start.kind == "model" else None
        texts = f"{len(self.dataset.training):,} texts of {self.record['data']}"
        description, learnt_from = f"Trained on {texts}.", self._learnt_from
        if base and setup.is_trained and epoch == 0:
            description, learnt_from = f"Unchanged from {base.name}.", base.metadata.learnt_from
        elif base:
            description = f"Fine-tuned from {base.name} on {texts}."
        return {
            "description": composed(self.recipe.description or description),
            "training": dict(record),
            "guided": bool(self.recipe.guide or (base and base.metadata.guided)),
            "learnt_from": learnt_from,
        }

    @cached_property
    def _learnt_from(self) -> str:
        """The fingerprints of the training texts, and of those that the start learnt from."""
        texts = [self.dataset.rows[index].text for index in self.dataset.training]
        return fingerprints(
            texts, self.start.model.metadata.learnt_from if self.start.model else ""
        )

    def _state_name(self, setup: Setup, recipe: Recipe, out: PathLike) -> str:
        """The name of the saved epoch. A run whose kept epochs go elsewhere starts afresh."""
        name = fingerprint(
            recipe.model_dump(exclude={"patience"}),
            [(row.text, row.label) for row in self.dataset.rows],
            self.dataset.unlabelled,
            torch.stack([example.soft_targets for example in setup.examples]),
            [*setup.network.parameters()],
            None if self.keep_epochs is None else str(epoch_path(self.keep_epochs, out, 0)),
        )
        return f"epochs-{name}"
