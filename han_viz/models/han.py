"""Hierarchical attention network (Yang et al., NAACL 2016), laid out as in Hazoom/bert-han.

D documents, S sentences, W words, N real sentences in the batch, H hidden units each way.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from han_viz.models.bert import BertWordAttention
from han_viz.models.layers import (
    NetworkConfig,
    WordLevel,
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
    logits: Tensor  # [D, classes]
    word_attention: Tensor  # [D, S, W]
    sentence_attention: Tensor  # [D, S]
    sentences: Tensor  # [D, S, 2H], each pooled from its words
    states: Callable[[], list[Tensor]]  # [at least its words, 2H] for each real sentence


class WordAttention(nn.Module):
    """Reads each sentence alone."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = new_embedding(config.words, config.embedding)
        self.encoder = new_encoder(config, config.embedding, config.hidden, config.layers or 1)
        self.word_weight = nn.Linear(2 * config.hidden, config.attention)
        self.context_weight = nn.Linear(config.attention, 1)

    def forward(self, ids: Tensor, lengths: Tensor) -> WordLevel:
        """[N, W] -> sentence vectors [N, 2H], weights [N, W], and each sentence's states"""
        lengths, order = lengths.sort(descending=True, stable=True)
        ids, widths = ids[order], lengths.tolist()
        groups = length_groups(widths, _CUDA_PADDING if ids.is_cuda else _GROUP_PADDING)
        # One look-up for all groups: adding up a sparse gradient from each is slow.
        parts = [ids[rows, : widths[rows.start]].flatten() for rows in groups]
        embedded = self.embedding(torch.cat(parts))
        if self.training:
            embedded = disturb(embedded, self.config.noise, self.config.dropout)
        vectors, weights, kept = [], [], []
        for rows, part in zip(groups, embedded.split([*map(len, parts)]), strict=True):
            width = widths[rows.start]
            states = self.encoder.states(part.unflatten(0, (-1, width)), lengths[rows])
            vector, weight = pool(states, lengths[rows], self.word_weight, self.context_weight)
            kept.append(states)
            vectors.append(vector)
            weights.append(nn.functional.pad(weight, (0, ids.shape[1] - width)))
        restore = order.argsort()

        def states_by_sentence() -> list[Tensor]:
            rows = [row for states in kept for row in states]
            return [rows[place] for place in restore.tolist()]

        return torch.cat(vectors)[restore], torch.cat(weights)[restore], states_by_sentence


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

    @property
    def head(self) -> nn.Sequential:
        return self.mlp

    def forward(self, ids: Tensor, doc_lengths: Tensor, sent_lengths: Tensor) -> HanOutput:
        """ids [D, S, W], doc_lengths [D], sent_lengths [D, S]. Padding gets exactly 0."""
        is_real = torch.arange(ids.shape[1], device=ids.device) < doc_lengths[:, None]  # [D, S]
        vectors, weights, states = self.word_attention(ids[is_real], sent_lengths[is_real])
        sentences = vectors.new_zeros(*is_real.shape, vectors.shape[1])  # [D, S, 2H]
        sentences[is_real] = self.dropout(vectors)
        word_attention = weights.new_zeros(ids.shape)
        word_attention[is_real] = weights
        logits, sentence_attention = self.classify(sentences, doc_lengths)
        return HanOutput(logits, word_attention, sentence_attention, sentences, states)

    def classify(self, sentences: Tensor, doc_lengths: Tensor) -> tuple[Tensor, Tensor]:
        """[D, S, 2H] -> logits [D, classes], sentence attention [D, S]"""
        documents, weights = self.sentence_attention(sentences, doc_lengths)
        return self.mlp(documents), weights


def _pool(states: Tensor, projection: nn.Linear, context: nn.Linear) -> tuple[Tensor, Tensor]:
    weights = context(projection(states).tanh()).tanh().softmax(1)  # [D, steps, 1]
    return (weights * states).sum(1), weights.squeeze(-1)  # [D, 2H], [D, steps]


class GridHan(Han):
    """A HAN that masks nothing, as in uvipen/Hierarchical-attention-networks-pytorch.

    Every text is padded with id 0 to one grid of S sentences by W words, and the padding is read
    and attended to like words. The word GRU starts each sentence from the state that ended the
    last. Attention scores pass through a second tanh.
    """

    def forward(self, ids: Tensor, doc_lengths: Tensor, sent_lengths: Tensor) -> HanOutput:
        """ids [D, at most S, at most W]. The attention is over the whole grid."""
        height, width = self.config.grid or ids.shape[1:]
        ids = nn.functional.pad(ids, (0, width - ids.shape[2], 0, height - ids.shape[1]))
        word = self.word_attention
        assert isinstance(word, WordAttention)
        carried, rows = None, []
        for row in ids.unbind(1):
            states, carried = word.encoder(word.embedding(row), carried)  # [D, W, 2H]
            rows.append((states, *_pool(states, word.word_weight, word.context_weight)))
        grid, vectors, weights = (torch.stack(parts, 1) for parts in zip(*rows, strict=True))
        logits, bars = self.classify(vectors, doc_lengths)
        is_real = torch.arange(height, device=ids.device) < doc_lengths[:, None]
        return HanOutput(logits, weights, bars, vectors, lambda: [*grid[is_real]])

    def classify(self, sentences: Tensor, doc_lengths: Tensor) -> tuple[Tensor, Tensor]:
        level = self.sentence_attention
        states, _ = level.encoder(sentences)  # [D, S, 2H]
        documents, weights = _pool(states, level.sentence_weight, level.sentence_context_weight)
        return self.mlp(documents), weights
