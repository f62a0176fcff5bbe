"""How much of a text a network reads. Ours read it all; an imported one may stop at a length."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.networks.batches import Encoded

LEFT_OUT = -1
"""The id of an unknown word, for a vocabulary that has no row for such words."""


class Pieces(NamedTuple):
    """What a BERT reads in place of the tokens."""

    ids: Tensor  # [pieces]
    tokens: Tensor  # [pieces], the index of each one's token


class Numbered(NamedTuple):
    """Every token of a text, whether it will be read or not."""

    ids: Tensor  # [tokens]
    sentences: Tensor  # [tokens], the index of each one's sentence
    pieces: Pieces | None = None

    def owners(self, is_read: Tensor) -> Tensor:
        """For each id that the network is given, the index of its token."""
        if self.pieces is None:
            return is_read.nonzero()[:, 0]
        return self.pieces.tokens[is_read[self.pieces.tokens]]

    def by_token(self, values: Tensor, is_read: Tensor) -> Tensor:
        """From a value for each id that the network is given. What is not read gets 0."""
        return values.new_zeros(len(is_read)).index_add_(0, self.owners(is_read), values)

    def encoded(self, is_read: Tensor) -> Encoded:
        """Those tokens alone. A sentence that loses all its tokens is gone."""
        owners, pieces = self.owners(is_read), self.pieces
        ids = self.ids[owners] if pieces is None else pieces.ids[is_read[pieces.tokens]]
        return Encoded(ids, self.sentences[owners].unique_consecutive(return_counts=True)[1])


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
