"""The verdict with other attention: even, or shuffled.

If the weights explain a verdict, other weights should change it (Jain and Wallace, NAACL 2019;
Wiegreffe and Pinter, EMNLP 2019). The states and all other layers stay as they are.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from han_viz.explain.prediction import Prediction
from han_viz.models.base import Pooling, ReweighsSentences, checked

SHUFFLES = 20

_Reweigh = Callable[[Tensor], Tensor]
"""From weights [tries, ..., positions] to others with the same sum over the positions."""


def can_reweigh(prediction: Prediction) -> bool:
    return isinstance(prediction.classifier, Pooling) and prediction.output.pooled is not None


def with_even_attention(prediction: Prediction) -> Tensor:
    """The logits [1, labels] when every word of a softmax, and every sentence, weighs the same."""
    return _logits(prediction, 1, lambda weights: weights.mean(-1, keepdim=True).expand_as(weights))


def with_shuffled_attention(prediction: Prediction, seed: int) -> Tensor:
    """The logits [SHUFFLES, labels] when each softmax's weights are dealt out at random."""
    generator = torch.Generator().manual_seed(seed)

    def shuffle(weights: Tensor) -> Tensor:
        orders = torch.rand(len(weights), weights.shape[-1], generator=generator).argsort(-1)
        return torch.stack([row[..., order] for row, order in zip(weights, orders, strict=True)])

    return _logits(prediction, SHUFFLES, shuffle)


@torch.no_grad()
def _logits(prediction: Prediction, tries: int, reweigh: _Reweigh) -> Tensor:
    classifier, text = prediction.classifier, prediction.text
    assert isinstance(classifier, Pooling)
    assert prediction.output.pooled is not None
    pooled = prediction.output.pooled()
    vectors = pooled.vectors.repeat(tries, 1, 1, 1)  # [tries, groups, hops, size]
    for group in pooled.groups.unique().tolist():
        is_member = pooled.groups == group
        weights = pooled.weights[:, is_member].expand(tries, -1, -1)  # [tries, hops, ids]
        # Adding the change keeps what padding or special tokens gave to the vector.
        vectors[:, group] += (reweigh(weights) - weights) @ pooled.states[is_member]
    if isinstance(classifier, ReweighsSentences):
        return checked(classifier.logits_reweighing_sentences(text, vectors, reweigh))
    return checked(classifier.logits_from_pooled(text, vectors))
