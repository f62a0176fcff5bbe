"""An assembled network behind the `Classifier` interface."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Tensor

from han_viz.models.assembled.layout import Choices
from han_viz.models.assembled.network import Assembled, Batch, Extent, Pass, Spans, lay_out
from han_viz.models.base import LEAST_WEIGHT, Encoded, Output, Pooled, Truncation, calibrated
from han_viz.text.document import Document

_STEPS_A_BATCH = 16_000


@dataclass(frozen=True)
class AssembledClassifier:
    network: Assembled
    look_up: Callable[[Document], Encoded]
    choices: Choices
    extent: Extent
    temperature: float = 1.0

    def encode(self, document: Document) -> Encoded:
        sentences, words, padding = self.extent
        truncation = Truncation(tokens=words, keeps_end=padding.keeps_end)
        if self.network.sentences:
            truncation = Truncation(sentences, words)
        text = replace(self.look_up(document), truncation=truncation)
        if self.choices.mask == "both" or not len(text.ids):
            return text
        rows, width = self._grid(text)
        return replace(text, padded_to=rows * width)

    def _grid(self, text: Encoded) -> tuple[int, int]:
        lengths = text.sentence_lengths.tolist() if self.network.sentences else [len(text.ids)]
        return self.extent.padded_shape(len(lengths), max(lengths))

    def _batches(self, texts: Sequence[Encoded]) -> Iterator[list[int]]:
        """Indices of texts of like width, with a bound on their padded size."""
        grids, batch, rows = [*map(self._grid, texts)], list[int](), 0
        for index in sorted(range(len(texts)), key=lambda index: grids[index][1]):
            height, width = grids[index]
            if batch and (rows + height) * width > _STEPS_A_BATCH:
                yield batch
                batch, rows = [], 0
            batch.append(index)
            rows += height
        yield from filter(None, [batch])

    def _laid_out(self, texts: Sequence[tuple[Tensor, Encoded]], extent: Extent) -> Batch:
        cut = [
            ([part.tolist() for part in ids.split(text.sentence_lengths.tolist())], extent)
            for ids, text in texts
        ]
        return lay_out(cut, self.network.parts, self.choices, self.network.embedding.weight.device)

    def _runs(self, texts: Sequence[Encoded]) -> Iterator[tuple[list[int], Batch, Pass]]:
        for indices in self._batches(texts):
            batch = self._laid_out([(texts[i].ids, texts[i]) for i in indices], self.extent)
            yield indices, batch, self.network(batch, self.choices)

    @torch.no_grad()
    def logits(self, batch: Sequence[Encoded]) -> Tensor:
        found: dict[int, Tensor] = {}
        for indices, _, run in self._runs(batch):
            found |= zip(indices, self._calibrated(run.logits), strict=True)
        return torch.stack([found[index] for index in range(len(batch))])

    @torch.no_grad()
    def outputs(self, batch: Sequence[Encoded]) -> list[Output]:
        found = {
            index: self._output(laid_out, run, place)
            for indices, laid_out, run in self._runs(batch)
            for place, index in enumerate(indices)
        }
        return [found[index] for index in range(len(batch))]

    def _output(self, batch: Batch, run: Pass, place: int) -> Output:
        rows = batch.rows[place, : int(batch.sentences.widths[place])]
        groups, steps = batch.words.is_real[rows].nonzero().unbind(1)
        weights = run.words.weights[rows[groups], :, steps].T  # [hops, ids]
        shares = weights.cpu().double()
        if run.sentence_attention is not None:
            shares = shares[0] * run.sentence_attention[place, groups].cpu().double().clamp(
                min=LEAST_WEIGHT
            )
        is_padded = len(groups) < int(batch.words.widths[rows].sum())
        outside = 0.0
        if is_padded and self.choices.mask in ("none", "encoder"):
            outside = max(0.0, 1 - float(shares.sum(-1).mean()))
        pooled = partial(_pooled, run, rows, groups, steps, weights)
        return Output(self._calibrated(run.logits[place]), shares, outside, pooled)

    def embed(self, text: Encoded) -> Tensor:
        table = self.network.embedding.weight
        return table[text.ids.to(table.device)]

    def logits_from_embeddings(self, text: Encoded, vectors: Tensor) -> Tensor:
        padding = self.extent.padding
        table = torch.cat([self.network.embedding.weight[padding.id, None], vectors.flatten(0, 1)])
        rows = torch.arange(1, len(table)).view(vectors.shape[:2])
        extent = self.extent._replace(padding=padding.model_copy(update={"id": 0}))
        batch = self._laid_out([(ids, text) for ids in rows], extent)
        return self._calibrated(self.network(batch, self.choices, table).logits)

    def logits_from_pooled(self, text: Encoded, vectors: Tensor) -> Tensor:
        pooled, _ = self.network.pool_sentences(vectors, _spans_of(text, vectors), self.choices)
        return self._calibrated(self.network.classify(pooled, self.choices))

    def logits_reweighing_sentences(
        self, text: Encoded, vectors: Tensor, reweigh: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """Padding keeps its attention. A network of one level has no sentences to reweigh."""
        level, spans = self.network.sentences, _spans_of(text, vectors)
        if level is None:
            return self.logits_from_pooled(text, vectors)
        states, _ = level.read(vectors[:, :, 0], spans.read(self.choices))
        attended, count = level.attend(states, spans, self.choices), len(text.sentence_lengths)
        real, padding = attended.weights[:, 0, :count], attended.weights[:, 0, count:]
        share = real.sum(1, keepdim=True).clamp(min=1e-30)
        weights = torch.cat([reweigh(real / share) * share, padding], 1)
        pooled = weights[:, None] @ attended.values
        return self._calibrated(self.network.classify(pooled, self.choices))

    def _calibrated(self, logits: Tensor) -> Tensor:
        return calibrated(logits, self.temperature)


def _pooled(run: Pass, rows: Tensor, groups: Tensor, steps: Tensor, weights: Tensor) -> Pooled:
    return Pooled(run.words.vectors[rows], run.words.values[rows[groups], steps], weights, groups)


def _spans_of(text: Encoded, vectors: Tensor) -> Spans:
    """Which of the pooled vectors [points, groups, ...] are the text's own sentences."""
    points, groups = vectors.shape[:2]
    is_real = torch.arange(groups, device=vectors.device) < len(text.sentence_lengths)
    return Spans(torch.full([points], groups, device=vectors.device), is_real.expand(points, -1))
