"""What a network is built from, and the parts that both use. B rows, T steps, H units each way."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

import torch
from torch import Tensor, nn
from torch.backends import cudnn
from torch.nn.functional import linear
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.utils.checkpoint import checkpoint

Cell = Literal["lstm", "gru"]
Activation = Literal["relu", "tanh"]
WordLevel = tuple[Tensor, Tensor, Callable[[], list[Tensor]]]
_Read = TypeVar("_Read")


@dataclass(frozen=True)
class BertSizes:
    """Its width and its count of word pieces are those of the network's embedding."""

    layers: int
    heads: int
    intermediate: int
    positions: int  # its window, with the two special tokens
    token_types: int
    activation: str = "gelu"
    epsilon: float = 1e-12
    first_id: int = 0  # [CLS]
    last_id: int = 0  # [SEP]


@dataclass(frozen=True)
class NetworkConfig:
    words: int  # rows of the embedding
    embedding: int
    hidden: int  # of the words' encoder, each way
    attention: int
    classifier: int  # the head's hidden layer; 0 for none
    classes: int
    hops: int = 1  # SASE only
    bert: BertSizes | None = None  # HAN only: in place of the embedding and the words' encoder

    # Where an imported network departs from ours.
    cell: Cell = "lstm"
    activation: Activation = "relu"  # in the head
    layers: int | None = None  # of the words' encoder; by default 1 in HAN and 2 in SASE
    sentence_layers: int = 1
    sentence_hidden: int | None = None  # by default, as for the words
    sentence_attention: int | None = None
    grid: tuple[int, int] | None = None  # the sentences and words that a GridHan pads to

    # These act in training only.
    dropout: float = 0.0
    classifier_dropout: float = 0.0
    noise: float = 0.0  # standard deviation, added to the word vectors


_LSTM_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
_MOST_KEPT_STEPS = 20_000  # past this, the way back runs each part again, to spare memory
# In one call: past this, the kernel's time grows faster than the length. With a gradient it counts
# all rows' steps, since what is kept for the way back would take fresh pages from the system.
_MOST_STEPS = 4_000
_MOST_CUDNN_STEPS = 65_535  # it refuses a longer sequence


def masked_softmax(scores: Tensor, lengths: Tensor) -> Tensor:
    """Softmax over the last axis of [B, ..., T], with exactly 0 past each row's length."""
    steps = torch.arange(scores.shape[-1], device=scores.device)
    is_padding = steps >= lengths.view(-1, *[1] * (scores.dim() - 1))
    return scores.masked_fill(is_padding, -torch.inf).softmax(-1)


def attention_scores(states: Tensor, projection: nn.Linear, context: nn.Linear) -> Tensor:
    """context(tanh(projection(states))), as 2 sigmoid(2x) - 1: tanh is six times slower on AMD."""
    units = linear(states, 2 * projection.weight, 2 * projection.bias).sigmoid_()
    return linear(units, 2 * context.weight, context.bias - context.weight.sum(1))


def pool(
    states: Tensor, lengths: Tensor, projection: nn.Linear, context: nn.Linear
) -> tuple[Tensor, Tensor]:
    weights = masked_softmax(attention_scores(states, projection, context)[..., 0], lengths)
    return (weights[:, None] @ states)[:, 0], weights  # [B, 2H], [B, T]


def length_groups(descending: list[int], most_padding: int) -> list[slice]:
    """Runs of rows so alike in length that padding each run to its first row wastes little."""
    groups, first, padding = [], 0, 0
    for row, length in enumerate(descending):
        padding += descending[first] - length
        if padding > most_padding:
            groups.append(slice(first, row))
            first, padding = row, 0
    return [*groups, slice(first, len(descending))]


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
    return nn.functional.dropout(vectors, dropout)


def head_layers(config: NetworkConfig, inputs: int) -> list[nn.Module]:
    """Linear, activation, dropout, linear. With no hidden layer, the first two do nothing."""
    hidden: list[nn.Module] = [nn.Identity(), nn.Identity()]
    if config.classifier:
        activation = nn.ReLU() if config.activation == "relu" else nn.Tanh()
        hidden = [nn.Linear(inputs, config.classifier), activation]
    last = nn.Linear(config.classifier or inputs, config.classes)
    return [*hidden, nn.Dropout(config.classifier_dropout), last]


def packed_states(encoder: nn.RNNBase, inputs: Tensor, lengths: Tensor) -> Tensor:
    """[B, T, inputs] -> [B, T, 2H], by the form that cuDNN takes."""
    packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
    states, _ = encoder(packed)
    return pad_packed_sequence(states, batch_first=True, total_length=inputs.shape[1])[0]


class BiGRU(nn.GRU):
    """A bidirectional GRU that padding cannot influence."""

    def __init__(self, inputs: int, hidden: int, layers: int = 1) -> None:
        super().__init__(inputs, hidden, layers, batch_first=True, bidirectional=True)

    def states(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        too_long = inputs.is_cuda and inputs.shape[1] > _MOST_CUDNN_STEPS
        with cudnn.flags(enabled=False, allow_tf32=False) if too_long else nullcontext():
            return packed_states(self, inputs, lengths)


class BiLSTM(nn.LSTM):
    """A bidirectional LSTM that padding cannot influence. States at padding are arbitrary."""

    def __init__(self, inputs: int, hidden: int, layers: int = 1) -> None:
        super().__init__(inputs, hidden, layers, batch_first=True, bidirectional=True)

    def states(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """[B, T, inputs] -> [B, T, 2H]"""
        if inputs.is_cuda and inputs.shape[1] <= _MOST_CUDNN_STEPS:
            return packed_states(self, inputs, lengths)
        return self.padded_states(inputs, lengths)

    def padded_states(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """The same numbers from the CPU's fused kernel, which does not take packed sequences.

        Each direction runs alone, the backward one on rows reversed within their own length,
        so that padding always comes last.
        """
        rows, width, _ = inputs.shape
        steps = torch.arange(width, device=inputs.device)[:, None]  # [T, 1]
        mirrored = torch.where(steps < lengths, lengths - 1 - steps, steps)  # [T, B]
        order = (mirrored * rows + torch.arange(rows, device=inputs.device)).flatten()

        def reverse(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, order).view(width, rows, -1)

        def sparing(read: Callable[..., _Read], sequence: Tensor) -> Callable[..., _Read]:
            """On a long text, `read` keeps nothing for the way back, and runs again then."""
            if sequence.requires_grad and rows * width > _MOST_KEPT_STEPS:
                return partial(checkpoint, read, use_reentrant=False)
            return read

        def one_way(sequence: Tensor, suffix: str) -> Tensor:
            most = max(1, _MOST_STEPS // rows) if sequence.requires_grad else _MOST_STEPS
            if width <= most:
                return self.one_way(sequence, suffix)[0]
            read = sparing(self.one_way, sequence)
            parts, start = [], None
            for part in sequence.split(most):
                found, *start = read(part, suffix, start)
                parts.append(found)
            return torch.cat(parts)

        def other_way(sequence: Tensor, suffix: str) -> Tensor:
            return reverse(one_way(reverse(sequence), suffix))

        halves = [inputs.transpose(0, 1).contiguous()]  # [T, B, size], the kernel's own layout
        for layer in range(self.num_layers):
            states = torch.cat(halves, -1) if layer else halves[0]
            backward = sparing(other_way, states)  # so that the reversed copy is not kept either
            halves = [one_way(states, f"l{layer}"), backward(states, f"l{layer}_reverse")]
        return torch.cat([half.transpose(0, 1) for half in halves], -1)

    def one_way(
        self, inputs: Tensor, suffix: str, start: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One layer's one direction: [T, B, inputs] -> states [T, B, H], last hidden and cell."""
        weights = [getattr(self, f"{name}_{suffix}") for name in _LSTM_WEIGHTS]
        zeros = inputs.new_zeros(1, inputs.shape[1], self.hidden_size)
        return torch.lstm(
            inputs,
            start or (zeros, zeros),
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=False,
            batch_first=False,
        )


def new_encoder(config: NetworkConfig, inputs: int, hidden: int, layers: int) -> BiLSTM | BiGRU:
    return (BiLSTM if config.cell == "lstm" else BiGRU)(inputs, hidden, layers)
