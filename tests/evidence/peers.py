"""Captum on our networks. The benchmark times the same calls that the tests compare with."""

from collections.abc import Callable

import torch
from captum.attr import FeatureAblation
from torch import Tensor

from han_viz.evidence.case import Case
from han_viz.networks.han import Han


def odds_of(scores: Tensor, case: Case, target: int) -> Tensor:
    logs = (scores.double() / case.temperature).log_softmax(1)
    return logs[:, target] - logs.index_fill(1, torch.tensor([target]), -torch.inf).logsumexp(1)


def _deleting(case: Case, target: int) -> Callable[[Tensor], Tensor]:
    """From a batch of masks [B, tokens] to log-odds, with no Python loop over the batch.

    Every sentence must have two tokens or more.
    """
    ids, lengths = case.encoded
    if not isinstance(case.network, Han):
        lengths = lengths.sum()[None]
    is_word = torch.arange(int(lengths.max())) < lengths[:, None]  # [sentences, words]

    def forward(masks: Tensor) -> Tensor:
        is_kept = is_word.repeat(len(masks), 1, 1)
        is_kept[:, is_word] = masks.bool()
        counts = is_kept.sum(2)
        grid = torch.zeros(is_kept.shape, dtype=torch.long)
        grid[torch.arange(grid.shape[2]) < counts[..., None]] = ids.expand_as(masks)[masks.bool()]
        if isinstance(case.network, Han):
            output = case.network(grid, torch.full([len(masks)], len(lengths)), counts)
        else:
            output = case.network(grid[:, 0], counts[:, 0])
        return odds_of(output.scores, case, target)

    return forward


def feature_ablation(case: Case, target: int, batch: int) -> Tensor:
    masks = torch.ones(1, len(case.encoded.ids), dtype=torch.float64)
    ablation = FeatureAblation(_deleting(case, target))
    values: Tensor = ablation.attribute(masks, baselines=0, perturbations_per_eval=batch)
    return values[0]
