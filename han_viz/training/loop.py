"""The epochs."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim import Adam, Optimizer, SparseAdam

from han_viz.errors import HanVizError
from han_viz.networks.batches import Encoded, Network, class_scores, like_lengths, run
from han_viz.networks.sase import SaseOutput
from han_viz.progress import Progress
from han_viz.training.recipe import Recipe
from han_viz.training.workspace import State, Workspace

_BATCHES_A_POOL = 30  # sorted by length together: little padding, yet new batches every epoch


@dataclass(frozen=True)
class Examples:
    texts: Sequence[Encoded]
    targets: Tensor  # [texts], indices of labels

    def accuracy(self, scores: Tensor) -> float:
        return float((scores.argmax(1) == self.targets).double().mean())


@dataclass(frozen=True)
class Trainer:
    network: Network
    training: Examples
    validation: Examples
    recipe: Recipe
    progress: Progress

    def fit(self, workspace: Workspace, name: str) -> int:
        """Leave the network at its best epoch, and return that. Goes on from a saved epoch."""
        optimizers = self._optimizers()
        state: State = workspace.read(name) or {"epoch": 0, "best": None}
        if state["epoch"]:
            self.progress.say(f"Resuming after epoch {state['epoch']}.")
            self.network.load_state_dict(state["network"])
            for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
                optimizer.load_state_dict(saved)

        best = state["best"]
        for epoch in range(state["epoch"] + 1, self.recipe.epochs + 1):
            started = time.monotonic()
            loss = self._train_epoch(epoch, optimizers)
            accuracy, validation_loss = self._validate()
            weights = {k: v.to("cpu", copy=True) for k, v in self.network.state_dict().items()}
            if best is None or (accuracy, -validation_loss) > best["merit"]:
                best = {"merit": (accuracy, -validation_loss), "epoch": epoch, "network": weights}
            saved = [optimizer.state_dict() for optimizer in optimizers]
            workspace.write(
                name, {"epoch": epoch, "network": weights, "optimizers": saved, "best": best}
            )
            self.progress.say(
                f"Epoch {epoch}/{self.recipe.epochs}: loss {loss:.3f}, validation loss "
                f"{validation_loss:.3f}, accuracy {accuracy:.2%} "
                f"({time.monotonic() - started:.0f} s)"
            )
        self.network.load_state_dict(best["network"])
        self.network.eval()
        return int(best["epoch"])

    def _optimizers(self) -> list[Optimizer]:
        """One for the network, then one for the word vectors unless they are frozen."""
        embedding = self.network.embedding
        embedding.requires_grad_(not self.recipe.freeze_vectors)
        # Updating only a batch's own words is far faster. MPS lacks the sparse operations.
        embedding.sparse = embedding.weight.device.type != "mps"
        optimizers: list[Optimizer] = [Adam(self._dense_parameters())]
        if not self.recipe.freeze_vectors:
            optimizers.append((SparseAdam if embedding.sparse else Adam)([embedding.weight]))
        return optimizers

    def _dense_parameters(self) -> list[Tensor]:
        return [p for p in self.network.parameters() if p is not self.network.embedding.weight]

    def _batches(self, shuffler: random.Random) -> list[list[int]]:
        texts, size = self.training.texts, self.recipe.batch_size
        order = shuffler.sample(range(len(texts)), len(texts))
        pool = _BATCHES_A_POOL * size
        batches = [
            batch
            for start in range(0, len(order), pool)
            for batch in like_lengths(texts, order[start : start + pool], size)
        ]
        shuffler.shuffle(batches)
        return batches

    def _train_epoch(self, epoch: int, optimizers: list[Optimizer]) -> float:
        # Seeded by the epoch, so that a resumed run repeats an unbroken one.
        shuffler = random.Random(f"{self.recipe.seed} {epoch}")
        torch.manual_seed(shuffler.getrandbits(63))
        batches, dense, total = self._batches(shuffler), self._dense_parameters(), 0.0
        first_rate = self.recipe.learning_rate
        rates = first_rate, self.recipe.vector_learning_rate or first_rate
        self.network.train()
        for step, batch in enumerate(self.progress.track(batches, f"Epoch {epoch}")):
            output = run(self.network, [self.training.texts[index] for index in batch])
            loss = cross_entropy(output.scores, self.training.targets[batch].to(dense[0].device))
            total += loss.item()
            if isinstance(output, SaseOutput):
                loss = loss + self.recipe.penalty * output.penalty
            self.network.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(dense, 1.0)
            done = (epoch - 1 + step / len(batches)) / self.recipe.epochs
            for optimizer, rate in zip(optimizers, rates, strict=False):
                optimizer.param_groups[0]["lr"] = rate * (1 - done)
                optimizer.step()
        return total / len(batches)

    def _validate(self) -> tuple[float, float]:
        scores = class_scores(self.network.eval(), self.validation.texts)
        if not scores.isfinite().all():
            raise HanVizError("Training diverged. Lower the recipe's learning_rate.")
        loss = cross_entropy(scores, self.validation.targets)
        return self.validation.accuracy(scores), float(loss)
