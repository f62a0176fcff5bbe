"""Structured self-attentive embedding (Lin et al., ICLR 2017).

B texts, T tokens, R hops, H hidden units each way.
"""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from han_viz.models.layers import (
    NetworkConfig,
    attention_scores,
    disturb,
    head_layers,
    masked_softmax,
    new_embedding,
    new_encoder,
)


class SaseOutput(NamedTuple):
    logits: Tensor  # [B, classes]
    hops: Tensor  # [B, R, T]
    states: Tensor  # [B, T, 2H]

    @property
    def penalty(self) -> Tensor:
        """The batch's mean of ||A Aᵀ - I||², the squared Frobenius norm."""
        identity = torch.eye(self.hops.shape[1], device=self.hops.device)
        return (self.hops @ self.hops.mT - identity).square().sum((1, 2)).mean()


class Embedder(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = new_embedding(config.words, config.embedding)
        self.lstm = new_encoder(config, config.embedding, config.hidden, config.layers or 2)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """[B, T] -> [B, T, 2H]"""
        embedded = self.embedding(ids)
        if self.training:
            embedded = disturb(embedded, self.config.noise, self.config.dropout)
        return self.lstm.states(embedded, lengths)


class SelfAttention(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.att_score = nn.Sequential(
            nn.Linear(2 * config.hidden, config.attention),
            nn.Tanh(),
            nn.Linear(config.attention, config.hops),
        )

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """[B, T, 2H] -> [B, R, T]"""
        projection, context = (cast(nn.Linear, self.att_score[place]) for place in (0, 2))
        return masked_softmax(attention_scores(states, projection, context).mT, lengths)


class Sase(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.embedder = Embedder(config)
        self.attention = SelfAttention(config)
        first, *between, last = head_layers(config, config.hops * 2 * config.hidden)
        self.fc = nn.Sequential(first, nn.Sequential(*between), last)  # keeps fc.2's name

    @property
    def embedding(self) -> nn.Embedding:
        return self.embedder.embedding

    @property
    def head(self) -> nn.Sequential:
        return self.fc

    def forward(self, ids: Tensor, lengths: Tensor) -> SaseOutput:
        """ids [B, T], lengths [B]. Padding gets exactly 0."""
        states = self.embedder(ids, lengths)
        hops = self.attention(states, lengths)
        logits = self.fc((hops @ states).flatten(1))  # [B, R, 2H] -> [B, R * 2H] -> [B, classes]
        return SaseOutput(logits, hops, states)
