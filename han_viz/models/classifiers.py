"""Our two networks behind the `Classifier` interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar, cast

import torch
from torch import Tensor, nn

from han_viz.models.base import Encoded, Output, Pooled, TokenIds, Truncation
from han_viz.models.batches import Network, batch_logits, like_lengths, run
from han_viz.models.han import Han, HanOutput
from han_viz.models.layers import pool
from han_viz.models.leave_one_out import has_shortcut, leave_one_out
from han_viz.models.recurrence import Recurrence
from han_viz.models.sase import Sase, SaseOutput
from han_viz.progress import OnProgress
from han_viz.text.document import Document

_Network = TypeVar("_Network", Han, Sase)
_MOST_PROJECTED = 1_000  # sentences; with more, too few points fit in a run to pay for its steps
_TINY = 1e-150  # so that a sentence whose weight underflowed still has some to share out


class _Table(nn.Module):
    """Stands in for the embedding, with a row for each id at each point of a path."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.weight = weight

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight)


@dataclass(frozen=True)
class _NetworkClassifier(ABC, Generic[_Network]):
    network: _Network
    look_up: Callable[[Document], Encoded]
    truncation: Truncation
    temperature: float

    def encode(self, document: Document) -> Encoded:
        text, grid = self.look_up(document), self.network.config.grid
        if self.truncation == Truncation():
            return text
        return replace(text, truncation=self.truncation, padded_to=grid[0] * grid[1] if grid else 0)

    def logits(self, batch: Sequence[Encoded]) -> Tensor:
        return self._calibrated(batch_logits(self.network, [text.token_ids for text in batch]))

    @torch.no_grad()
    def outputs(self, batch: Sequence[Encoded]) -> list[Output]:
        texts, found = [text.token_ids for text in batch], dict[int, Output]()
        for indices in like_lengths(texts, range(len(texts)), most=512):
            found |= zip(indices, self._outputs([batch[i] for i in indices]), strict=True)
        return [found[index] for index in range(len(texts))]

    @abstractmethod
    def _outputs(self, batch: Sequence[Encoded]) -> Iterator[Output]: ...

    def embed(self, text: Encoded) -> Tensor:
        table = self.network.embedding.weight
        return table[text.ids.to(table.device)]

    def logits_from_embeddings(self, text: Encoded, vectors: Tensor) -> Tensor:
        # The network asks for some rows by itself: padding's, and a BERT's special tokens'.
        bert = self.network.config.bert
        own = self.network.embedding.weight[: 1 + (max(bert.first_id, bert.last_id) if bert else 0)]
        table = _Table(torch.cat([own, vectors.flatten(0, 1)]))
        rows = torch.arange(len(own), len(table.weight)).view(vectors.shape[:2])
        texts = [TokenIds(ids, text.sentence_lengths) for ids in rows]
        return self._calibrated(run(self._copy(table), texts).logits)

    def _copy(self, embedding: nn.Module) -> _Network:
        """One that gradients can pass through, while other threads use the network itself."""
        shared = {id(p): p for name, p in self.network.named_parameters() if "bert_model" in name}
        copy = deepcopy(self.network, {**shared, id(self.network.embedding): embedding})
        for module in copy.modules():
            module.training = isinstance(module, nn.RNNBase)  # cuDNN has no other way back
        return copy

    def _calibrated(self, logits: Tensor) -> Tensor:
        return logits.cpu().double() / self.temperature


class HanClassifier(_NetworkClassifier[Han]):
    def _outputs(self, batch: Sequence[Encoded]) -> Iterator[Output]:
        output = cast(HanOutput, run(self.network, [text.token_ids for text in batch]))
        bars = output.sentence_attention.cpu().double().clamp(min=_TINY)
        words, logits, first = output.word_attention.cpu(), self._calibrated(output.logits), 0
        has_outside = self.network.config.grid or self.network.config.bert
        for row, text in enumerate(batch):
            lengths = text.sentence_lengths
            is_word = torch.arange(words.shape[2]) < lengths[:, None]
            weights = words[row, : len(lengths)][is_word]
            shares = weights * bars[row, : len(lengths)].repeat_interleave(lengths)
            outside = max(0.0, 1 - float(shares.sum())) if has_outside else 0.0
            pooled = partial(self._pooled, output, row, first, lengths, weights)
            yield Output(logits[row], shares, outside, pooled)
            first += len(lengths)

    def _pooled(
        self, output: HanOutput, row: int, first: int, lengths: Tensor, weights: Tensor
    ) -> Pooled:
        rows = output.states()[first : first + len(lengths)]
        states = torch.cat([each[:n] for each, n in zip(rows, lengths.tolist(), strict=True)])
        vectors = output.sentences[row, : None if self.network.config.grid else len(lengths), None]
        return Pooled(vectors, states, weights[None], torch.repeat_interleave(lengths))

    def logits_from_pooled(self, text: Encoded, vectors: Tensor) -> Tensor:
        network = self._copy(self.network.embedding) if vectors.is_cuda else self.network
        lengths = torch.full([len(vectors)], vectors.shape[1], device=vectors.device)
        return self._calibrated(network.classify(vectors[:, :, 0], lengths)[0])


class _PlainHanClassifier(HanClassifier):
    """With one LSTM layer at each level, for which a deletion need not run everything again."""

    def projected(self, vectors: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]] | None:
        if not vectors.is_cpu or len(vectors) > _MOST_PROJECTED:
            return None
        level = self.network.sentence_attention
        recurrence = Recurrence(level.encoder)

        def logits(points: Tensor) -> Tensor:
            lengths = torch.full([len(points)], len(vectors))
            layers = level.sentence_weight, level.sentence_context_weight
            documents, _ = pool(recurrence.states(points), lengths, *layers)
            return self._calibrated(self.network.mlp(documents))

        return recurrence.project(vectors[:, 0]), logits

    def logits_leaving_one_out(
        self, text: Encoded, on_progress: OnProgress
    ) -> tuple[Tensor, Tensor, Tensor]:
        whole, tokens, sentences = map(
            self._calibrated, leave_one_out(self.network, text, on_progress)
        )
        return whole, tokens, sentences


class SaseClassifier(_NetworkClassifier[Sase]):
    def _outputs(self, batch: Sequence[Encoded]) -> Iterator[Output]:
        output = cast(SaseOutput, run(self.network, [text.token_ids for text in batch]))
        logits = self._calibrated(output.logits)
        for row, text in enumerate(batch):
            hops, states = output.hops[row, :, : len(text.ids)], output.states[row, : len(text.ids)]
            yield Output(logits[row], hops.cpu(), pooled=partial(self._pooled, hops, states))

    @staticmethod
    def _pooled(hops: Tensor, states: Tensor) -> Pooled:
        return Pooled((hops @ states)[None], states, hops, torch.zeros(len(states)).long())

    def logits_from_pooled(self, text: Encoded, vectors: Tensor) -> Tensor:
        return self._calibrated(self.network.fc(vectors.flatten(1)))


def network_classifier(
    network: Network,
    look_up: Callable[[Document], Encoded],
    max_sentences: int | None,
    max_words: int | None,
    temperature: float,
) -> HanClassifier | SaseClassifier:
    if isinstance(network, Sase):
        return SaseClassifier(network, look_up, Truncation(tokens=max_words), temperature)
    kind = _PlainHanClassifier if has_shortcut(network) else HanClassifier
    return kind(network, look_up, Truncation(max_sentences, max_words), temperature)
