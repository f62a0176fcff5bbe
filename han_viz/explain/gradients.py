"""Integrated gradients (Sundararajan et al., ICML 2017), from zero vectors to the words' own."""

import torch
from torch import Tensor

from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.explain.quadrature import Effort, integrate
from han_viz.models.base import Differentiable, checked
from han_viz.progress import OnProgress, unreported

_FIRST_STRETCHES, _MOST_POINTS = 12, 256
_NUMBERS_AT_ONCE = 1_000_000


@torch.inference_mode(False)
@torch.no_grad()
def integrated_gradients(
    prediction: Prediction, target: Target, on_progress: OnProgress = unreported
) -> Evidence:
    """Each token's vector times the mean gradient of the target's log-odds along that line."""
    classifier, text = prediction.classifier, prediction.text
    assert isinstance(classifier, Differentiable)

    def log_odds(vectors: Tensor) -> Tensor:
        return target.log_odds(checked(classifier.logits_from_embeddings(text, vectors)))

    words = classifier.embed(text).detach().clone()  # [ids, size]
    at_once = max(1, _NUMBERS_AT_ONCE // (text.steps * words.shape[1]))
    integral = integrate(
        log_odds,
        words,
        Effort(_FIRST_STRETCHES, _MOST_POINTS, at_once),
        lambda gradients: (gradients * words).sum(2).cpu().double(),
        on_progress,
    )
    tokens = text.by_token(integral.mean)
    return Evidence(tokens, text.sentences.bincount(tokens), integral.unexplained)
