"""Attention with a sign: what each weighted state adds to the log-odds.

A pooled vector is a sum of attention-weighted states, and only the small layers above it decide.
So the gradient is integrated from zero to the pooled vectors, running those layers alone, and each
token gets its weighted state times that mean gradient.
"""

import torch

from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.explain.quadrature import Effort, integrate
from han_viz.models.base import Pooling, checked
from han_viz.progress import OnProgress, unreported

_GROUPS_AT_ONCE = 4_000
_FIRST_STRETCHES, _FEWEST_POINTS, _MOST_POINTS = 5, 65, 1_024
_MOST_WORK = 45_000  # points times sentences, so that a very long text stays quick


@torch.inference_mode(False)
@torch.no_grad()
def contributions(
    prediction: Prediction, target: Target, on_progress: OnProgress = unreported
) -> Evidence:
    """Each token's contribution to the target's log-odds, in all and through each hop."""
    classifier, text, output = prediction.classifier, prediction.text, prediction.output
    assert isinstance(classifier, Pooling) and output.pooled  # noqa: PT018

    vectors, states, weights, groups = output.pooled()
    vectors = vectors.clone()  # it may have been made in inference mode
    most = min(_MOST_POINTS, max(_FEWEST_POINTS, _MOST_WORK // len(vectors)))
    gradients, base, unexplained = integrate(
        lambda points: target.log_odds(checked(classifier.logits_from_pooled(text, points))),
        vectors,
        Effort(_FIRST_STRETCHES, most, at_once=max(1, _GROUPS_AT_ONCE // len(vectors))),
        on_progress=on_progress,
    )
    total = float((gradients * vectors).sum())
    if len(gradients) == 1:
        effects = gradients[0] @ states.T  # [hops, size] @ [size, ids]
    else:
        effects = torch.einsum("ihs,is->hi", gradients[groups.to(gradients.device)], states)
    hops = text.by_token(weights.cpu().double() * effects.cpu())
    tokens = hops.sum(0)
    return Evidence(
        tokens,
        text.sentences.bincount(tokens),
        unexplained,
        hops if output.attention.dim() == 2 else None,
        base,
        total - float(tokens.sum()) if output.outside else None,
    )
