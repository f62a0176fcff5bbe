"""Encoded texts with what is wanted of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from han_viz.networks.batches import Encoded


@dataclass(frozen=True)
class Examples:
    texts: Sequence[Encoded]
    targets: Tensor  # [texts], indices of labels

    def accuracy(self, scores: Tensor) -> float:
        return float((scores.argmax(1) == self.targets).double().mean())


class Lesson(NamedTuple):
    text: Encoded
    wanted: Tensor  # [classes], probabilities
    guide: Tensor | None = None  # [tokens], the shares of attention; all 0 where none is known
