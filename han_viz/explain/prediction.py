"""One classifier on one text, to be asked what it would say with some tokens gone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.models.base import Classifier, Encoded, Output, checked
from han_viz.progress import OnProgress, unreported
from han_viz.results.explanation import Phrase

_TOKENS_AT_ONCE = 64_000


class Target(NamedTuple):
    """The label that evidence is for, and the one that it is weighed against: by default, all."""

    label: int
    against: int | None = None

    def log_odds(self, logits: Tensor) -> Tensor:
        """The log-odds, from [..., labels]. They stay exact where a probability rounds to 1."""
        if self.against is not None:
            return logits[..., self.label] - logits[..., self.against]
        others = torch.cat([logits[..., : self.label], logits[..., self.label + 1 :]], -1)
        return logits[..., self.label] - others.logsumexp(-1)


class Evidence(NamedTuple):
    """One method's numbers, in the target's log-odds. What was not read has 0."""

    tokens: Tensor
    sentences: Tensor
    unexplained: float | None = None  # by what share a sum misses the change that it shares out
    hops: Tensor | None = None  # [hops, tokens]
    base: float | None = None  # the log-odds before any contribution
    outside: float | None = None  # the contribution of padding and special tokens
    phrases: tuple[Phrase, ...] | None = None


@dataclass(frozen=True)
class Prediction:
    classifier: Classifier
    text: Encoded

    @cached_property
    def output(self) -> Output:
        with torch.no_grad():
            return self.classifier.outputs([self.text])[0]

    @cached_property
    def logits(self) -> Tensor:
        return checked(self.output.logits)

    @property
    def verdict(self) -> int:
        return int(self.logits.argmax())

    def without(self, tokens: Tensor) -> "Prediction":
        return Prediction(self.classifier, self.text.without(tokens))

    @torch.no_grad()
    def logits_without(
        self, deletions: Iterable[Tensor], count: int, on_progress: OnProgress = unreported
    ) -> Tensor:
        """The logits [count, labels] after each deletion. With no word left, they are equal."""
        logits = self.logits.new_zeros(count, len(self.logits))
        remaining = enumerate(map(self.text.without, deletions))
        size = max(1, _TOKENS_AT_ONCE // self.text.steps // (16 if self.text.in_pieces else 1))
        while chunk := [*islice(remaining, size)]:
            if texts := {row: text for row, text in chunk if len(text.ids)}:
                logits[[*texts]] = checked(self.classifier.logits([*texts.values()]))
            on_progress((chunk[-1][0] + 1) / count)
        return logits
