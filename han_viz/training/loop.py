"""The epochs: what each step lowers, and the calibration that follows the last."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize
from torch.optim import Adam, Optimizer, SparseAdam

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.models.batches import Network, batch_logits, flat_shares, like_lengths, run
from han_viz.models.han import HanOutput
from han_viz.models.sase import SaseOutput
from han_viz.progress import Progress
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Split, TrainingExample
from han_viz.training.workspace import State, Workspace

_BATCHES_A_POOL = 30  # sorted by length together: little padding, yet new batches every epoch


class Epoch(TypedDict):
    """A line of a run's history. Epoch 0 is before the first step."""

    epoch: int
    loss: float | None
    validation_loss: float
    validation_accuracy: float


class Stop(Exception):
    """Whoever shows the progress raises it, to end with the best epoch so far."""


@dataclass(frozen=True)
class Trainer:
    network: Network
    examples: Sequence[TrainingExample]
    validation: Split
    recipe: Recipe
    progress: Progress
    keeps_start: bool = False  # if no epoch is better; the start is epoch 0
    after_epoch: Callable[[Sequence[Epoch]], object] = len  # is given the history so far

    def fit(self, workspace: Workspace, name: str) -> tuple[int, list[Epoch]]:
        """Train, going on from any saved epoch, and leave the network at its best one.

        Returns that epoch's number, and the history.
        """
        optimizers = self._optimizers()
        state = self._resumed(workspace.read(name), optimizers) or self._first_state()
        best, history = state["best"], state["history"]
        for epoch in range(state["epoch"] + 1, self.recipe.epochs + 1):
            if (patience := self.recipe.patience) and best and epoch - best["epoch"] > patience:
                self.progress.say(f"Stopping early: none was better than epoch {best['epoch']}.")
                break
            started = time.monotonic()
            try:
                loss = self._train_epoch(epoch, optimizers)
            except Stop:
                if best is None:
                    raise
                break
            now = self._snapshot(epoch)
            if best is None or now["validation_score"] > best["validation_score"]:
                best = now
            history.append(line := _line(now, loss))
            self.after_epoch(history)
            saved = [optimizer.state_dict() for optimizer in optimizers]
            workspace.write(name, now | {"optimizers": saved, "best": best, "history": history})
            self.progress.say(
                f"Epoch {epoch}/{self.recipe.epochs}: loss {loss:.3f}, validation loss "
                f"{line['validation_loss']:.3f}, accuracy {line['validation_accuracy']:.2%} "
                f"({time.monotonic() - started:.0f} s)"
            )
        self.network.load_state_dict(best["network"])
        self.network.eval()
        return int(best["epoch"]), history

    def _resumed(self, state: State | None, optimizers: list[Optimizer]) -> State | None:
        if state:
            self.progress.say(f"Resuming after epoch {state['epoch']}.")
            self.network.load_state_dict(state["network"])
            for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
                optimizer.load_state_dict(saved)
        return state

    def _first_state(self) -> State:
        start = self._snapshot(0)
        self.after_epoch(history := [_line(start, None)])
        if self.keeps_start:
            self.progress.say(f"Before fine-tuning: accuracy {start['validation_score'][0]:.2%}")
        return {"epoch": 0, "best": start if self.keeps_start else None, "history": history}

    def _optimizers(self) -> list[Optimizer]:
        """An optimizer for the network, and one for its word vectors or BERT if they learn."""
        own, pretrained = self._parameters()
        if self.network.config.bert or not pretrained:
            return [Adam(group) for group in (own, pretrained) if group]
        embedding = self.network.embedding
        # Updating only a batch's own words is far faster. MPS lacks the sparse operations.
        embedding.sparse = embedding.weight.device.type != "mps"
        return [Adam(own), (SparseAdam if embedding.sparse else Adam)(pretrained)]

    def _parameters(self) -> tuple[list[Tensor], list[Tensor]]:
        own, pretrained = list[Tensor](), list[Tensor]()
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                is_pretrained = "embedding." in name or "bert_model." in name
                (pretrained if is_pretrained else own).append(parameter)
        return own, pretrained

    def _batches(self, shuffler: random.Random) -> list[list[int]]:
        texts, size = [example.text for example in self.examples], self.recipe.batch_size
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
        batches, total = self._batches(shuffler), 0.0
        own, pretrained = self._parameters()
        dense = own + pretrained if self.network.config.bert else own
        first_rate = self.recipe.learning_rate
        rates = first_rate, self.recipe.vector_learning_rate or first_rate
        self.network.train()
        for step, batch in enumerate(self.progress.track(batches, f"Epoch {epoch}")):
            self.network.zero_grad()
            examples = [self.examples[index] for index in batch]
            total += self._add_gradients(examples)
            if self.recipe.adversarial and not self.recipe.freeze_vectors:
                self._add_adversarial_gradients(examples)
            torch.nn.utils.clip_grad_norm_(dense, 1.0)
            done = (epoch - 1 + step / len(batches)) / self.recipe.epochs
            for optimizer, rate in zip(optimizers, rates, strict=False):
                optimizer.param_groups[0]["lr"] = rate * (1 - done)
                optimizer.step()
        return total / len(batches)

    def _add_gradients(self, examples: list[TrainingExample]) -> float:
        output = run(self.network, [example.text for example in examples])
        plain, total = losses(output, examples, self.recipe)
        torch.autograd.backward(total)
        return plain.item()

    def _add_adversarial_gradients(self, examples: list[TrainingExample]) -> None:
        """Add those with the word vectors moved the way that hurts most (Miyato et al., 2017)."""
        table = self.network.embedding.weight
        assert table.grad is not None
        gradients = table.grad.to_sparse(1).coalesce()
        rows, steps = gradients.indices()[0], gradients.values()
        kept = table.data[rows]
        size = self.recipe.adversarial * len(examples) ** 0.5
        table.data[rows] = kept + size * steps / steps.norm().clamp(min=1e-12)
        self._add_gradients(examples)
        table.data[rows] = kept

    def _snapshot(self, epoch: int) -> State:
        scores = batch_logits(self.network.eval(), self.validation.texts)
        if not scores.isfinite().all():
            raise HanVizError(_("Training diverged. Lower the recipe's learning_rate."))
        loss = cross_entropy(scores, self.validation.targets)
        return {
            "validation_score": (self.validation.accuracy(scores), -float(loss)),
            "epoch": epoch,
            "network": {k: v.to("cpu", copy=True) for k, v in self.network.state_dict().items()},
        }


def _line(snapshot: State, loss: float | None) -> Epoch:
    accuracy, negated_loss = snapshot["validation_score"]
    return Epoch(
        epoch=snapshot["epoch"],
        loss=None if loss is None else round(loss, 5),
        validation_loss=round(-negated_loss, 5),
        validation_accuracy=round(accuracy, 5),
    )


_TOLERATED_OVERLAP = 0.2
_TOKENS_A_HOP = 2  # a shorter text has too few telling words to go round


def losses(
    output: HanOutput | SaseOutput, examples: Sequence[TrainingExample], recipe: Recipe
) -> tuple[Tensor, Tensor]:
    """The labels' cross entropy, and that with the recipe's terms on attention added."""
    texts = [example.text for example in examples]
    soft_targets = torch.stack([example.soft_targets for example in examples]).to(output.logits)
    total = plain = cross_entropy(output.logits, soft_targets)
    if guides := [example.guide for example in examples if example.guide is not None]:
        surprise = -(flat_shares(output, texts) + 1e-8).log()
        total = total + recipe.guide * torch.cat(guides).to(surprise) @ surprise / len(texts)
    if isinstance(output, SaseOutput):
        total = total + recipe.penalty * output.penalty
        if recipe.overlap and (hops := output.hops.shape[1]) > 1:
            is_long = total.new_tensor([len(text.ids) >= _TOKENS_A_HOP * hops for text in texts])
            excess = (_mean_overlap(output.hops) - _TOLERATED_OVERLAP).relu()
            total = total + recipe.overlap * (excess * is_long).mean()
    return plain, total


def _mean_overlap(hops: Tensor) -> Tensor:
    """Each text's mean cosine between different hops: [texts], of [texts, hops, tokens]."""
    units, count = normalize(hops, dim=2), hops.shape[1]
    return (units.sum(1).square().sum(1) - count) / (count * (count - 1))


def fit_temperature(scores: Tensor, targets: Tensor) -> float:
    """The divisor of held-out class scores that gives the lowest cross entropy.

    The targets are smoothed as if one more text had been seen with each label. Otherwise a small
    validation split without a mistake would ask for total certainty.
    """
    count, classes = scores.shape
    smoothing = classes / (count + classes)
    candidates = torch.logspace(-1, 1, 401)
    losses = [
        torch.nn.functional.cross_entropy(scores / temperature, targets, label_smoothing=smoothing)
        for temperature in candidates
    ]
    return float(candidates[torch.stack(losses).argmin()])
