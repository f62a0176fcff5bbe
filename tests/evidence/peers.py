"""Captum on our networks. The benchmark times the same calls that the tests compare with."""

from collections.abc import Callable

import torch
from captum.attr import FeatureAblation
from torch import Tensor

from han_viz.model import StoredModel
from han_viz.models.base import Encoded
from han_viz.models.han import Han


def odds_of(scores: Tensor, model: StoredModel, target: int) -> Tensor:
    logs = (scores.double() / model.metadata.temperature).log_softmax(1)
    return logs[:, target] - logs.index_fill(1, torch.tensor([target]), -torch.inf).logsumexp(1)


def _deleting(model: StoredModel, text: Encoded, target: int) -> Callable[[Tensor], Tensor]:
    """From a batch of masks [B, tokens] to log-odds, with no Python loop over the batch.

    Every sentence must have two tokens or more.
    """
    ids, lengths = text.token_ids
    sentences = torch.repeat_interleave(lengths)

    def forward(masks: Tensor) -> Tensor:
        kept = ids.expand_as(masks)[masks.bool()]
        counts = masks.new_zeros(len(masks), len(lengths)).index_add_(1, sentences, masks).long()
        if isinstance(model.network, Han):
            output = model.network(kept, counts.flatten(), torch.full([len(masks)], len(lengths)))
        else:
            grid = torch.zeros(masks.shape, dtype=torch.long)
            grid[torch.arange(len(ids)) < counts.sum(1, keepdim=True)] = kept
            output = model.network(grid, counts.sum(1))
        return odds_of(output.logits, model, target)

    return forward


def feature_ablation(model: StoredModel, text: Encoded, target: int, batch: int) -> Tensor:
    masks = torch.ones(1, len(text.ids), dtype=torch.float64)
    ablation = FeatureAblation(_deleting(model, text, target))
    values: Tensor = ablation.attribute(masks, baselines=0, perturbations_per_eval=batch)
    return values[0]
