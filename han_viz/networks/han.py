"""Hierarchical attention network (Yang et al., NAACL 2016), laid out as in Hazoom/bert-han.

D documents, S sentences, W words, N real sentences in the batch, H hidden units each way.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from han_viz.networks.bert import BertWordAttention
from han_viz.networks.config import NetworkConfig
from han_viz.networks.layers import (
    disturb,
    head_layers,
    length_groups,
    new_embedding,
    new_encoder,
    pool,
)

_GROUP_PADDING = 200  # padded steps that cost as much as one more call of the LSTM
_CUDA_PADDING = 100_000  # cuDNN skips padding, so this only bounds memory


class HanOutput(NamedTuple):
    scores: Tensor  # [D, classes]
    word_attention: Tensor  # [D, S, W]
    sentence_attention: Tensor  # [D, S]


class WordAttention(nn.Module):
    """Reads each sentence alone."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = new_embedding(config.words, config.embedding)
        self.encoder = new_encoder(config, config.embedding, config.hidden, config.layers or 1)
        self.word_weight = nn.Linear(2 * config.hidden, config.attention)
        self.context_weight = nn.Linear(config.attention, 1)

    def forward(self, ids: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """[N, W] -> sentence vectors [N, 2H], weights [N, W]"""
        lengths, order = lengths.sort(descending=True, stable=True)
        ids, widths = ids[order], lengths.tolist()
        vectors, weights = [], []
        for rows in length_groups(widths, _CUDA_PADDING if ids.is_cuda else _GROUP_PADDING):
            width = widths[rows.start]
            embedded = self.embedding(ids[rows, :width])
            if self.training:
                embedded = disturb(embedded, self.config.noise, self.config.dropout)
            states = self.encoder.states(embedded, lengths[rows])
            vector, weight = pool(states, lengths[rows], self.word_weight, self.context_weight)
            vectors.append(vector)
            weights.append(nn.functional.pad(weight, (0, ids.shape[1] - width)))
        restore = order.argsort()
        return torch.cat(vectors)[restore], torch.cat(weights)[restore]


class SentenceAttention(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        hidden = config.sentence_hidden or config.hidden
        attention = config.sentence_attention or config.attention
        inputs = config.embedding if config.bert else 2 * config.hidden
        self.encoder = new_encoder(config, inputs, hidden, config.sentence_layers)
        self.sentence_weight = nn.Linear(2 * hidden, attention)
        self.sentence_context_weight = nn.Linear(attention, 1)

    def forward(self, sentences: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """[D, S, 2H] -> document vectors [D, 2H], weights [D, S]"""
        states = self.encoder.states(sentences, lengths)
        return pool(states, lengths, self.sentence_weight, self.sentence_context_weight)


class Han(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.word_attention = (
            BertWordAttention(config, config.bert) if config.bert else WordAttention(config)
        )
        self.dropout = nn.Dropout(config.dropout)
        self.sentence_attention = SentenceAttention(config)
        width = self.sentence_attention.sentence_weight.in_features
        self.mlp = nn.Sequential(*head_layers(config, width))

    @property
    def embedding(self) -> nn.Embedding:
        return self.word_attention.embedding

    def forward(self, ids: Tensor, doc_lengths: Tensor, sent_lengths: Tensor) -> HanOutput:
        """ids [D, S, W], doc_lengths [D], sent_lengths [D, S]. Padding gets exactly 0."""
        is_real = torch.arange(ids.shape[1], device=ids.device) < doc_lengths[:, None]  # [D, S]
        vectors, weights = self.word_attention(ids[is_real], sent_lengths[is_real])
        sentences = vectors.new_zeros(*is_real.shape, vectors.shape[1])  # [D, S, 2H]
        sentences[is_real] = self.dropout(vectors)
        word_attention = weights.new_zeros(ids.shape)
        word_attention[is_real] = weights
        documents, sentence_attention = self.sentence_attention(sentences, doc_lengths)
        return HanOutput(self.mlp(documents), word_attention, sentence_attention)
