"""Attention with a sign: what each weighted state adds to the log-odds.

A pooled vector is a sum of attention-weighted states, and only the small layers above it decide.
So the gradient is integrated from zero to the pooled vectors, running those layers alone, and each
token gets its weighted state times that mean gradient.
"""

import torch
from torch import Tensor

from han_viz.explain.gradients import mean_gradient
from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.models.base import Pooling, checked

_STEPS = (8, 24, 72, 256, 1024)  # tried in turn, until the sum is close enough
_TOLERANCE = 0.01  # as a share of the change in log-odds; or in log-odds, if that is more
_GROUPS_AT_ONCE = 20_000
_MOST_WORK = 30_000  # steps times sentences: a very long text stays quick, and states its miss


@torch.inference_mode(False)
@torch.no_grad()
def contributions(prediction: Prediction, target: Target) -> Evidence:
    classifier, text, output = prediction.classifier, prediction.text, prediction.output
    assert isinstance(classifier, Pooling) and output.pooled  # noqa: PT018

    def log_odds(vectors: Tensor) -> Tensor:
        return target.log_odds(checked(classifier.logits_from_pooled(text, vectors)))

    vectors, states, weights, groups = output.pooled()
    vectors = vectors.clone()  # it may have been made in inference mode
    base = float(log_odds(0 * vectors[None])[0])
    change = float(target.log_odds(prediction.logits)) - base
    for steps in [n for n in _STEPS if n * len(vectors) <= _MOST_WORK] or _STEPS[:1]:
        slopes = mean_gradient(log_odds, vectors, steps, max(1, _GROUPS_AT_ONCE // len(vectors)))
        total = float((slopes * vectors).sum())
        if (unexplained := abs(total - change) / max(abs(change), 1)) <= _TOLERANCE:
            break
    if len(slopes) == 1:
        effects = slopes[0] @ states.T  # [hops, size] @ [size, ids]
    else:
        effects = torch.einsum("ihs,is->hi", slopes[groups.to(slopes.device)], states)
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
