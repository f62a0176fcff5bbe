"""Attention with a sign: what each weighted state adds to the log-odds.

A pooled vector is a sum of attention-weighted states, and only the small layers above it decide.
So the gradient is integrated from zero to the pooled vectors, running those layers alone, and each
token gets its weighted state times that mean gradient.
"""

import torch

from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.explain.quadrature import adaptive_mean_gradient
from han_viz.models.base import Pooling, checked

_GROUPS_AT_ONCE = 4_000
_MOST_STEPS = 1_024
_MOST_WORK = 45_000  # steps times sentences: a very long text stays quick, and states its miss


@torch.inference_mode(False)
@torch.no_grad()
def contributions(prediction: Prediction, target: Target) -> Evidence:
    classifier, text, output = prediction.classifier, prediction.text, prediction.output
    assert isinstance(classifier, Pooling) and output.pooled  # noqa: PT018

    vectors, states, weights, groups = output.pooled()
    vectors = vectors.clone()  # it may have been made in inference mode
    gradients, base = adaptive_mean_gradient(
        lambda points: target.log_odds(checked(classifier.logits_from_pooled(text, points))),
        vectors,
        most=min(_MOST_STEPS, _MOST_WORK // len(vectors)),
        at_once=max(1, _GROUPS_AT_ONCE // len(vectors)),
    )
    change = float(target.log_odds(prediction.logits)) - base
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
        abs(total - change) / max(abs(change), 1),
        hops if output.attention.dim() == 2 else None,
        base,
        total - float(tokens.sum()) if output.outside else None,
    )
