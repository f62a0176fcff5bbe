"""Anybody's attention classifier: an embedding, one or two levels that pool, and a head.

The choices are an argument of each stage, so that one set of weights can be read in many ways.
D texts, S sentences, N rows of words, T steps, R hops.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from han_viz.models.assembled.layout import Choices, LevelParts, Padding, Parts
from han_viz.models.layers import new_embedding
from han_viz.models.lstm import exact_rnn

_CELLS: dict[str, Callable[..., nn.RNNBase]] = {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}
_MASKED = -1e30


def _activated(name: str, values: Tensor) -> Tensor:
    if name == "none":
        return values
    activated: Tensor = getattr(functional, name)(values)
    return activated


def _share_beside_epsilon(scores: Tensor, choices: Choices) -> Tensor:
    """sum / (sum + epsilon), by which such a softmax falls short. It is 0 if all is masked."""
    log_sum = scores.logsumexp(-1, keepdim=True)
    has_words = log_sum > _MASKED / 2
    if choices.epsilon_sum == "shifted":
        log_sum = log_sum - scores.amax(-1, keepdim=True)
    elif choices.epsilon_sum == "softmax":
        log_sum = torch.zeros_like(log_sum)
    return torch.where(has_words, (log_sum - math.log(choices.epsilon)).sigmoid(), 0)


class Extent(NamedTuple):
    """How much of a text is read, and how that is padded."""

    max_sentences: int | None = None
    max_words: int | None = None
    padding: Padding = Padding()

    def padded_shape(self, sentences: int, longest: int) -> tuple[int, int]:
        """The rows and the width of a text that is not masked, once it is cut and padded."""
        if self.padding.to_max_sentences and self.max_sentences:
            sentences = self.max_sentences
        if self.padding.to_max_words and self.max_words:
            longest = self.max_words
        return sentences, longest

    def cut(self, text: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
        """The ids that are read of each sentence that is read."""
        kept = slice(self.max_words)
        if self.max_words and self.padding.keeps_end:
            kept = slice(-self.max_words, None)
        return [tuple(sentence[kept]) for sentence in text[: self.max_sentences]]


class Spans(NamedTuple):
    """Where in each row the padding is."""

    widths: Tensor  # [rows], with the padding that the network's own code would add
    is_real: Tensor  # [rows, T]

    def read(self, choices: Choices) -> Tensor:
        """The number of steps that the encoder takes in each row: [rows]."""
        return self.is_real.sum(1) if choices.mask in ("both", "encoder") else self.widths


class Batch(NamedTuple):
    """A row is a sentence of a HAN, or else a whole text."""

    ids: Tensor  # [N, T]
    words: Spans
    rows: Tensor  # [D, S]
    sentences: Spans


def lay_out(
    texts: Sequence[tuple[Sequence[Sequence[int]], Extent]],
    parts: Parts,
    choices: Choices,
    device: torch.device | str = "cpu",
) -> Batch:
    """Each text is sentences of ids. Rows that must give the same states are listed once."""
    rows: dict[tuple[object, ...], int] = {}
    ids: list[tuple[int, ...]] = []
    spans, by_text, counts = [], [], []
    for number, (text, extent) in enumerate(texts):
        if not parts.sentences:
            text = [[word for sentence in text for word in sentence]]
        cut, padding, width = extent.cut(text), extent.padding, 0
        counts.append(len(cut))
        if choices.mask != "both":
            height, width = extent.padded_shape(len(cut), max(map(len, cut)))
            cut += [()] * (height - len(cut))
        by_text.append(list[int]())
        for place, words in enumerate(cut):
            extra = max(0, width - len(words))
            before = extra if padding.side == "left" and choices.mask != "encoder" else 0
            row = (padding.id,) * before + words + (padding.id,) * (extra - before)
            key = (number, place) if choices.state == "carried" else (row, before, len(words))
            if key not in rows:
                rows[key] = len(ids)
                ids.append(row)
                spans.append((before, before + len(words)))
            by_text[-1].append(rows[key])
    return Batch(
        _filled(ids, device),
        _spans(ids, spans, device),
        _filled(by_text, device),
        _spans(by_text, [(0, count) for count in counts], device),
    )


def _filled(rows: Sequence[Sequence[int]], device: torch.device | str) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows], device=device)


def _spans(
    rows: Sequence[Sequence[int]], real: Sequence[tuple[int, int]], device: torch.device | str
) -> Spans:
    widths, ends = (torch.tensor(values, device=device) for values in ([*map(len, rows)], real))
    steps = torch.arange(int(widths.max()), device=device)
    return Spans(widths, (steps >= ends[:, :1]) & (steps < ends[:, 1:]))


class Attended(NamedTuple):
    vectors: Tensor  # [rows, R, size]
    weights: Tensor  # [rows, R, T]
    values: Tensor  # [rows, T, size], which the weights sum


class Level(nn.Module):
    """A recurrent encoder, and the attention that pools its states."""

    def __init__(self, inputs: int, parts: LevelParts) -> None:
        super().__init__()
        self.parts = parts
        self.encoder = _CELLS[parts.cell](
            inputs,
            parts.hidden,
            parts.layers,
            batch_first=True,
            bidirectional=parts.directions != "one",
        )
        self.norm = nn.LayerNorm(parts.width) if parts.has_norm else None
        self.projection = nn.Linear(parts.width, parts.projection) if parts.projection else None
        self.context = (
            nn.Linear(parts.projection or parts.width, parts.hops) if parts.hops else None
        )

    def read(self, inputs: Tensor, lengths: Tensor, start: Any = None) -> tuple[Tensor, Any]:
        """The states for inputs [rows, T, size], 0 past each length; and the encoder's last."""
        steps = inputs.shape[1]
        with exact_rnn(inputs, steps):
            if bool((lengths == steps).all()):
                states, last = self.encoder(inputs, start)
                return states, last
            packed = pack_padded_sequence(inputs, lengths.clamp(min=1).cpu(), True, False)
            states, last = self.encoder(packed, start)
        states = pad_packed_sequence(states, batch_first=True, total_length=steps)[0]
        return states * (lengths > 0)[:, None, None], last

    def attend(self, states: Tensor, spans: Spans, choices: Choices) -> Attended:
        values = keys = self._merged(states)
        if self.norm:
            keys = self.norm(keys)
            values = keys if choices.norm == "states" else values
        keys = _activated(choices.activation, self.projection(keys) if self.projection else keys)
        values = keys if self.parts.pools == "projections" else values
        if self.context:
            scores = self.context(keys).mT
        else:
            scores = self._query(states, spans, choices)[:, None] @ keys.mT
        if choices.scores != "plain":
            scores = scores.tanh() if choices.scores == "tanh" else scores / keys.shape[-1] ** 0.5
        if choices.mask in ("both", "attention"):  # a row of padding alone gets even weights
            scores = scores.masked_fill(~spans.is_real[:, None], _MASKED)
        is_past = torch.arange(scores.shape[-1], device=scores.device) >= spans.widths[:, None]
        scores = scores.masked_fill(is_past[:, None], -torch.inf)
        weights = scores.softmax(-1)
        if choices.epsilon:
            weights = weights * _share_beside_epsilon(scores, choices)
        return Attended(weights @ values, weights, values)

    def _merged(self, states: Tensor) -> Tensor:
        is_summed = self.parts.directions == "summed"
        return states.unflatten(-1, (2, -1)).sum(-2) if is_summed else states

    def _query(self, states: Tensor, spans: Spans, choices: Choices) -> Tensor:
        last, half = states[torch.arange(len(states)), spans.read(choices) - 1], self.parts.hidden
        if choices.query == "final":
            last = torch.cat([last[:, :half], states[:, 0, half:]], -1)
        return self._merged(last)


class Pass(NamedTuple):
    """The result of one forward pass."""

    logits: Tensor  # [D, classes]
    words: Attended
    sentence_attention: Tensor | None  # [D, S]


class Assembled(nn.Module):
    def __init__(self, parts: Parts, words: int, classes: int) -> None:
        super().__init__()
        self.parts = parts
        self.embedding = new_embedding(words, parts.embedding)
        self.words = Level(parts.embedding, parts.words)
        self.sentences: Level | None = None
        if parts.sentences:
            self.sentences = Level(parts.words.pooled_width, parts.sentences)
        top = parts.levels[-1]
        widths = top.pooled_width * ((top.hops or 1) if parts.joins_hops else 1), *parts.head
        self.head = nn.ModuleList(nn.Linear(*pair) for pair in pairwise([*widths, classes]))

    def train(self, mode: bool = True) -> Self:
        """The network has no dropout, and cuDNN has a backward pass only in training mode."""
        return super().train(True)

    def forward(self, batch: Batch, choices: Choices, table: Tensor | None = None) -> Pass:
        """`table` stands in for the embedding."""
        words = self.words.attend(self.states(batch, choices, table), batch.words, choices)
        pooled, attention = self.pool_sentences(words.vectors[batch.rows], batch.sentences, choices)
        return Pass(self.classify(pooled, choices), words, attention)

    def states(self, batch: Batch, choices: Choices, table: Tensor | None = None) -> Tensor:
        """The encoder's states for a batch: [N, T, size]."""
        vectors = functional.embedding(batch.ids, self.embedding.weight if table is None else table)
        lengths = batch.words.read(choices)
        if choices.state == "fresh":
            return self.words.read(vectors, lengths)[0]
        texts, found, order = torch.arange(len(batch.rows), device=vectors.device), [], []
        last: Any = None
        for place in range(batch.rows.shape[1]):
            goes_on = batch.sentences.widths[texts] > place
            texts = texts[goes_on]
            if isinstance(last, tuple):
                last = tuple(part[:, goes_on] for part in last)
            elif last is not None:
                last = last[:, goes_on]
            rows = batch.rows[texts, place]
            width = max(1, int(lengths[rows].max()))
            states, last = self.words.read(vectors[rows, :width], lengths[rows], last)
            found.append(functional.pad(states, (0, 0, 0, vectors.shape[1] - width)))
            order.append(rows)
        return torch.cat(found)[torch.cat(order).argsort()]

    def pool_sentences(
        self, vectors: Tensor, spans: Spans, choices: Choices
    ) -> tuple[Tensor, Tensor | None]:
        """Documents [D, R, size] from their sentences [D, S, R, size], and the attention."""
        if not self.sentences:
            return vectors[:, 0], None
        states, _ = self.sentences.read(vectors[:, :, 0], spans.read(choices))
        found = self.sentences.attend(states, spans, choices)
        return found.vectors, found.weights[:, 0]

    def classify(self, pooled: Tensor, choices: Choices) -> Tensor:
        """The class scores [D, classes] of pooled vectors [D, R, size]."""
        if self.parts.joins_hops:
            values = pooled.flatten(1)
        else:
            values = pooled.mean(1) if choices.hops == "mean" else pooled.sum(1)
        for index, layer in enumerate(self.head):
            values = layer(_activated(choices.head if index else choices.pooled, values))
        return values
