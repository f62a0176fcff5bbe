"""Integrated gradients (Sundararajan et al., ICML 2017), from zero vectors to the words' own."""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor

from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.models.base import Differentiable, checked
from han_viz.progress import OnProgress, unreported
from han_viz.results.notices import MOST_UNEXPLAINED

_STEPS = (32, 96, 256)  # tried in turn, until the sum is close enough
_NUMBERS_AT_ONCE = 1_000_000
_SMALLEST_CHANGE = 1e-3  # in log-odds; against less than this, any rounding would look large


@torch.inference_mode(False)
@torch.no_grad()
def integrated_gradients(
    prediction: Prediction, target: Target, on_progress: OnProgress = unreported
) -> Evidence:
    classifier, text = prediction.classifier, prediction.text
    assert isinstance(classifier, Differentiable)

    def log_odds(vectors: Tensor) -> Tensor:
        return target.log_odds(checked(classifier.logits_from_embeddings(text, vectors)))

    words = classifier.embed(text).detach().clone()
    change = float(target.log_odds(prediction.logits) - log_odds(0 * words[None])[0])
    at_once = max(1, _NUMBERS_AT_ONCE // (text.steps * words.shape[1]))
    for steps in _STEPS:
        by_id = _integral(log_odds, words, steps, at_once, on_progress)
        unexplained = abs(float(by_id.sum()) - change) / max(abs(change), _SMALLEST_CHANGE)
        if unexplained <= MOST_UNEXPLAINED:
            break
    tokens = text.by_token(by_id)
    return Evidence(tokens, text.sentences.bincount(tokens), unexplained)


def _integral(
    function: Callable[[Tensor], Tensor],
    end: Tensor,
    steps: int,
    at_once: int,
    on_progress: OnProgress = unreported,
) -> Tensor:
    """Each row's part, along the line from zero to `end`, by Gauss-Legendre quadrature."""
    nodes, weights = map(torch.tensor, _quadrature(steps))
    total = torch.zeros(len(end), dtype=torch.float64)
    for part in torch.arange(steps).split(at_once):
        scales = ((nodes[part] + 1) / 2).to(end).view(-1, 1, 1)
        with torch.enable_grad():
            points = (scales * end).requires_grad_()
            (slopes,) = torch.autograd.grad(function(points) @ weights[part] / 2, points)
        total += (slopes * end).sum((0, 2)).cpu()
        del points, slopes  # on a long text, too large to keep through the next step
        on_progress((int(part[-1]) + 1) / steps)
    return total


_quadrature = cache(np.polynomial.legendre.leggauss)
