"""Our two networks behind the `Classifier` interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar, cast

import torch
from torch import Tensor, nn

from han_viz.models.base import (
    LEAST_WEIGHT,
    Classifier,
    Encoded,
    Output,
    Pooled,
    TokenIds,
    Truncation,
    calibrated,
)
from han_viz.models.batches import Network, batch_logits, like_lengths, run
from han_viz.models.bert import BertHan
from han_viz.models.han import Han, HanOutput
from han_viz.models.layers import weighted_sums
from han_viz.models.leave_one_out import leave_one_out
from han_viz.models.sase import Sase, SaseOutput
from han_viz.progress import OnProgress
from han_viz.text.document import Document

_Network = TypeVar("_Network", bound=Network)
_AnyHan = TypeVar("_AnyHan", bound=Han | BertHan)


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
        return replace(self.look_up(document), truncation=self.truncation)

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
        """A network that gradients can pass through, while other threads use the network itself."""
        shared = {id(p): p for name, p in self.network.named_parameters() if "bert_model" in name}
        copy = deepcopy(self.network, {**shared, id(self.network.embedding): embedding})
        for module in copy.modules():
            module.training = isinstance(module, nn.RNNBase)  # cuDNN has no backward pass otherwise
        return copy

    def _calibrated(self, logits: Tensor) -> Tensor:
        return calibrated(logits, self.temperature)


class _TwoLevelClassifier(_NetworkClassifier[_AnyHan]):
    def _outputs(self, batch: Sequence[Encoded]) -> Iterator[Output]:
        output = cast(HanOutput, run(self.network, [text.token_ids for text in batch]))
        words = [len(text.ids) for text in batch]
        sentences = [len(text.sentence_lengths) for text in batch]
        sentence_attention = output.sentences.attention.cpu().double().clamp(min=LEAST_WEIGHT)
        for text, logits, states, weights, vectors, sentence_weights in zip(
            batch,
            self._calibrated(output.logits),
            output.words.states.split(words),
            output.words.attention.cpu().split(words),
            output.words.pooled.split(sentences),
            sentence_attention.split(sentences),
            strict=True,
        ):
            groups = torch.repeat_interleave(text.sentence_lengths)
            shares = weights * sentence_weights[groups]
            outside = max(0.0, 1 - float(shares.sum())) if self.network.config.bert else 0.0
            pooled = partial(Pooled, vectors[:, None], states, weights[None], groups)
            yield Output(logits, shares, outside, pooled)

    def logits_from_pooled(self, text: Encoded, vectors: Tensor) -> Tensor:
        network = self._copy(self.network.embedding) if vectors.is_cuda else self.network
        sentences = network.sentences(*_end_to_end(vectors))
        return self._calibrated(network.head(sentences.pooled))

    def logits_reweighing_sentences(
        self, text: Encoded, vectors: Tensor, reweigh: Callable[[Tensor], Tensor]
    ) -> Tensor:
        inputs, lengths = _end_to_end(vectors)
        sentences = self.network.sentences(inputs, lengths)
        attention = reweigh(sentences.attention.view(vectors.shape[:2])).flatten().to(inputs)
        documents = weighted_sums(sentences.states, attention, lengths)
        return self._calibrated(self.network.head(documents))


def _end_to_end(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """The sentence level's inputs and lengths, from vectors [points, sentences, 1, size]."""
    points, sentences = vectors.shape[:2]
    return vectors.flatten(0, 2), torch.full([points], sentences, device=vectors.device)


class HanClassifier(_TwoLevelClassifier[Han]):
    def logits_leaving_one_out(
        self, text: Encoded, on_progress: OnProgress
    ) -> tuple[Tensor, Tensor, Tensor]:
        whole, tokens, sentences = leave_one_out(self.network, text, on_progress)
        return self._calibrated(whole), self._calibrated(tokens), self._calibrated(sentences)


class SaseClassifier(_NetworkClassifier[Sase]):
    def _outputs(self, batch: Sequence[Encoded]) -> Iterator[Output]:
        output = cast(SaseOutput, run(self.network, [text.token_ids for text in batch]))
        logits = self._calibrated(output.logits)
        for row, text in enumerate(batch):
            hops, states = output.hops[row, :, : len(text.ids)], output.states[row, : len(text.ids)]
            groups = torch.zeros(len(text.ids), dtype=torch.long)
            pooled = partial(Pooled, output.pooled[row, None], states, hops, groups)
            yield Output(logits[row], hops.cpu(), pooled=pooled)

    def logits_from_pooled(self, text: Encoded, vectors: Tensor) -> Tensor:
        return self._calibrated(self.network.head(vectors.flatten(1)))


def network_classifier(
    network: Network,
    look_up: Callable[[Document], Encoded],
    max_sentences: int | None,
    max_words: int | None,
    temperature: float,
) -> Classifier:
    if isinstance(network, Sase):
        return SaseClassifier(network, look_up, Truncation(tokens=max_words), temperature)
    truncation = Truncation(max_sentences, max_words)
    if isinstance(network, Han):
        return HanClassifier(network, look_up, truncation, temperature)
    return _TwoLevelClassifier(network, look_up, truncation, temperature)
