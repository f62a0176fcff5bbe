"""The structured self-attentive embedding of Lin et al. (ICLR 2017), with their equations' numbers.

B texts, T tokens, E numbers in a word's vector, H hidden units each way, R hops.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from han_viz.models.layers import (
    Head,
    NetworkConfig,
    attention_scores,
    disturb,
    masked_softmax,
    new_embedding,
)
from han_viz.models.lstm import BiLSTM


class SaseOutput(NamedTuple):
    embeddings: Tensor  # S, [B, T, E]
    states: Tensor  # H, [B, T, 2H]
    scores: Tensor  # [B, R, T]
    hops: Tensor  # A, [B, R, T]; each row sums to 1, and padding gets exactly 0
    pooled: Tensor  # M, [B, R, 2H]
    logits: Tensor  # [B, classes]

    @property
    def penalty(self) -> Tensor:
        """(8) P = ‖A Aᵀ - I‖², the squared Frobenius norm, as the mean over the batch."""
        identity = torch.eye(self.hops.shape[1], device=self.hops.device)
        return (self.hops @ self.hops.mT - identity).square().sum((1, 2)).mean()


class SelfAttention(nn.Module):
    """The encoder and the hops, which turn a text's word vectors into its matrix embedding M."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.encoder = BiLSTM(config.embedding, config.hidden, layers=2)
        self.projection = nn.Linear(2 * config.hidden, config.attention)  # W_s1
        self.context = nn.Linear(config.attention, config.hops)  # W_s2

    def forward(
        self, embeddings: Tensor, lengths: Tensor, temperature: float
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        # (2 to 4) H = (h_1, ..., h_n), where h_t joins a forward and a backward LSTM's states.
        states = self.encoder.states(embeddings, lengths)  # [B, T, 2H]
        # (6) A = softmax(W_s2 tanh(W_s1 Hᵀ))
        scores = attention_scores(states, self.projection, self.context).mT  # [B, R, T]
        hops = masked_softmax(scores / temperature, lengths)  # [B, R, T]
        # (7) M = A H
        pooled = hops @ states  # [B, R, 2H]
        return states, scores, hops, pooled


class Sase(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = new_embedding(config.words, config.embedding)
        self.words = SelfAttention(config)
        self.head = Head(config.hops * 2 * config.hidden, config)

    def forward(
        self,
        ids: Tensor,
        lengths: Tensor,
        temperature: float = 1.0,
        without_hops: Sequence[int] = (),
    ) -> SaseOutput:
        """Classifies texts, given as padded ids [B, T] and their lengths [B].

        `temperature` divides the scores under the softmax; the paper's is 1. `without_hops` are
        rows of M that the classifier gets as zeros.
        """
        # (1) S = (w_1, ..., w_n)
        embeddings = self.embedding(ids)  # [B, T, E]
        if self.training:
            embeddings = disturb(embeddings, self.config.noise, self.config.dropout)
        # (2 to 7)
        states, scores, hops, pooled = self.words(embeddings, lengths, temperature)
        if without_hops:
            pooled = pooled.index_fill(1, ids.new_tensor(without_hops), 0)
        # The classifier reads M's rows end to end.
        logits = self.head(pooled.flatten(1))  # [B, classes]
        return SaseOutput(embeddings, states, scores, hops, pooled, logits)
