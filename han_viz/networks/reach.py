"""How much of a text a network reads. Ours read it all; an imported one may stop at a length."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.networks.batches import Encoded

LEFT_OUT = -1
"""The id of an unknown word, for a vocabulary that has no row for such words."""


class Numbered(NamedTuple):
    """Every token of a text, whether it will be read or not."""

    ids: Tensor  # [tokens]
    sentences: Tensor  # [tokens], the index of each one's sentence

    def encoded(self, is_read: Tensor) -> Encoded:
        """Those tokens alone. A sentence that loses all its tokens is gone."""
        lengths = self.sentences[is_read].unique_consecutive(return_counts=True)[1]
        return Encoded(self.ids[is_read], lengths)


@dataclass(frozen=True)
class Reach:
    sentences: int | None = None
    words: int | None = None  # of each sentence
    tokens: int | None = None  # of the text

    def one_further(self) -> "Reach":
        """All that it would read after any one deletion."""
        return Reach(*(most and most + 1 for most in (self.sentences, self.words, self.tokens)))

    def reads(self, text: Numbered) -> Tensor:
        """[tokens], true for those that the network is given."""
        is_read = text.ids != LEFT_OUT
        if self == Reach():
            return is_read
        _, row, lengths = text.sentences[is_read].unique_consecutive(
            return_inverse=True, return_counts=True
        )
        place = torch.arange(len(row))
        column = place - (lengths.cumsum(0) - lengths)[row]
        within = torch.ones_like(place, dtype=torch.bool)
        for index, most in ((row, self.sentences), (column, self.words), (place, self.tokens)):
            if most is not None:
                within &= index < most
        return is_read.masked_scatter(is_read, within)
