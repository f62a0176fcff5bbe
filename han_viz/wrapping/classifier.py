"""A probed module behind the `Classifier` interface. It reads one text at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from han_viz.models.base import Encoded, Output, Pooled, Truncation, look_up
from han_viz.text.document import Document
from han_viz.text.vocabulary import Vocabulary
from han_viz.wrapping.results import ModuleMap, Result

_ROUNDING = 1e-3  # a hand-written softmax may add an epsilon to its sum
_STEPS_KEPT = 20_000  # past this, a path's runs are made again for the gradient, not held


@dataclass(frozen=True)
class WrappedClassifier:
    plan: ModuleMap
    vocabulary: Vocabulary
    truncation: Truncation
    pools: bool

    def encode(self, document: Document) -> Encoded:
        text = look_up(self.vocabulary, document)
        return replace(text, truncation=self.truncation, padded_to=self.plan.padded_to)

    def logits(self, batch: Sequence[Encoded]) -> Tensor:
        return torch.stack([Result(self.plan, text.token_ids).logits for text in batch])

    def outputs(self, batch: Sequence[Encoded]) -> list[Output]:
        return [self._output(Result(self.plan, text.token_ids)) for text in batch]

    def _output(self, result: Result) -> Output:
        outside = 1 - float(torch.atleast_2d(result.attention).sum(1).mean())
        pooled = partial(_gates, *result.weights.shape) if self.pools else None
        if outside <= _ROUNDING:
            outside = 0.0
        return Output(result.logits, result.attention, outside, pooled)

    def logits_from_pooled(self, text: Encoded, vectors: Tensor) -> Tensor:
        run = Result(self.plan, text.token_ids).logits_from_gates
        if len(vectors) * text.steps > _STEPS_KEPT:
            run = partial(_Recomputed.apply, run)
        return torch.stack([run(gates) for gates in vectors[:, 0]])


class DifferentiableWrappedClassifier(WrappedClassifier):
    def embed(self, text: Encoded) -> Tensor:
        return Result(self.plan, text.token_ids).vectors

    def logits_from_embeddings(self, text: Encoded, vectors: Tensor) -> Tensor:
        result = Result(self.plan, text.token_ids)
        return torch.stack([result.logits_from_vectors(each) for each in vectors])


class _Recomputed(torch.autograd.Function):
    """A function that runs again for its gradient.

    torch.utils.checkpoint does the same, but its first call takes seconds to import the compiler.
    """

    @staticmethod
    def forward(context: Any, function: Callable[[Tensor], Tensor], point: Tensor) -> Tensor:
        context.function, context.point = function, point.detach()
        return function(point)

    @staticmethod
    @torch.enable_grad()
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        point = context.point.requires_grad_()
        return None, torch.autograd.grad(context.function(point) @ gradients[0], point)[0]


def _gates(hops: int, ids: int) -> Pooled:
    """The states are out of sight, so a gate on each attention weight stands for them.

    Closing all gates by a factor shrinks the pooled vectors by it, and the gradient at a gate is
    its weighted state times the pooled vector's gradient. So the contributions are the same.
    """
    index = torch.arange(ids)
    states = torch.sparse_coo_tensor(
        index.expand(2, -1), torch.ones(ids), (ids, ids + 1), check_invariants=False
    )
    return Pooled(torch.ones(1, hops, ids + 1), states, torch.ones(hops, ids), 0 * index)
