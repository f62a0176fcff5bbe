"""The sizes of our networks, and the parts that both use. B rows, T steps."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class BertSizes:
    """A BERT's width and its count of word pieces are those of the network's embedding."""

    layers: int
    heads: int
    intermediate: int
    positions: int  # its window, with the two special tokens
    token_types: int
    activation: str = "gelu"
    epsilon: float = 1e-12
    first_id: int = 0  # [CLS]
    last_id: int = 0  # [SEP]
    word_attention: int | None = None  # by default, as wide as the sentences' attention
    sentence_cell: Literal["lstm", "gru"] = "lstm"
    sentence_layers: int = 1


@dataclass(frozen=True)
class NetworkConfig:
    words: int  # rows of the embedding
    embedding: int
    hidden: int  # of each LSTM, each way
    attention: int
    classifier: int  # the head's hidden layer
    classes: int
    hops: int = 1  # SASE only
    bert: BertSizes | None = None  # for a BertHan

    # These act in training only.
    dropout: float = 0.0
    classifier_dropout: float = 0.0
    noise: float = 0.0  # standard deviation, added to the word vectors


class Head(nn.ModuleList):
    """The classifier on top: linear, ReLU, dropout, linear."""

    def __init__(self, inputs: int, config: NetworkConfig) -> None:
        hidden = nn.Linear(inputs, config.classifier)
        super().__init__([hidden, nn.Linear(config.classifier, config.classes)])
        self.dropout = config.classifier_dropout

    def forward(self, vectors: Tensor) -> Tensor:
        hidden, output = self
        units = functional.dropout(hidden(vectors).relu(), self.dropout, self.training)
        logits: Tensor = output(units)
        return logits


def new_embedding(words: int, size: int) -> nn.Embedding:
    weight = torch.empty(words, size)
    if not weight.is_meta:  # there, drawing normal numbers spends seconds importing the compiler
        weight.normal_()
    embedding: nn.Embedding = nn.Embedding.from_pretrained(weight, freeze=False)
    return embedding


def disturb(vectors: Tensor, noise: float, dropout: float) -> Tensor:
    """Word vectors as training sees them: Gaussian noise, then dropout."""
    if noise:
        vectors = vectors + noise * torch.randn_like(vectors)
    if dropout and vectors.is_cpu:  # drawing is the slow part, so each draw serves four numbers
        bits = torch.empty(vectors.numel() // 4 + 1, dtype=torch.long).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: vectors.numel()].view(vectors.shape).to(vectors.dtype)
        return vectors * draws.ge_((dropout - 0.5) * 2**16).div_(1 - dropout)
    return functional.dropout(vectors, dropout)


def attention_scores(states: Tensor, projection: nn.Linear, context: nn.Linear) -> Tensor:
    """context(tanh(projection(states))), as 2 sigmoid(2x) - 1: tanh is six times slower on AMD."""
    units = functional.linear(states, 2 * projection.weight, 2 * projection.bias).sigmoid_()
    return functional.linear(units, 2 * context.weight, context.bias - context.weight.sum(1))


def masked_softmax(scores: Tensor, lengths: Tensor) -> Tensor:
    """Softmax over the last axis of [B, ..., T], with exactly 0 past each row's length."""
    steps = torch.arange(scores.shape[-1], device=scores.device)
    is_padding = steps >= lengths.view(-1, *[1] * (scores.dim() - 1))
    return scores.masked_fill(is_padding, -torch.inf).softmax(-1)


def softmax_within(scores: Tensor, lengths: Tensor) -> Tensor:
    """A softmax over each of the rows that lie end to end in [T]."""
    width = int(lengths.max())
    rows, steps = rows_and_steps(lengths)
    places = rows * width + steps
    padded = scores.new_full([len(lengths) * width], -torch.inf).index_copy(0, places, scores)
    return padded.view(-1, width).softmax(1).flatten().index_select(0, places)


def weighted_sums(vectors: Tensor, weights: Tensor, lengths: Tensor) -> Tensor:
    """Each row's sum [B, size] of vectors [T, size] times weights [T]. Rows lie end to end."""
    places = torch.arange(len(vectors), device=vectors.device)
    starts = lengths.cumsum(0) - lengths
    return functional.embedding_bag(places, vectors, starts, mode="sum", per_sample_weights=weights)


def rows_and_steps(lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Each place's row [T] and its step within that row [T], for rows that lie end to end."""
    rows = torch.repeat_interleave(lengths)
    starts = lengths.cumsum(0) - lengths
    return rows, torch.arange(len(rows), device=rows.device) - starts[rows]
