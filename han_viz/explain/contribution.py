"""Attention with a sign: what each weighted state adds to the log-odds.

A pooled vector is a sum of attention-weighted states, and only the small layers above it decide.
So the gradient is integrated from zero to the pooled vectors, running those layers alone, and each
token gets its weighted state times that mean gradient.
"""

from functools import partial

import torch

from han_viz.explain.prediction import Evidence, Prediction, Target
from han_viz.explain.quadrature import adaptive_mean_gradient
from han_viz.models.base import Pooling, Projecting, checked

_GROUPS_AT_ONCE = 4_000
_MOST_STEPS = 1_024
_MOST_WORK = 45_000  # steps times sentences: a very long text stays quick, and states its miss


@torch.inference_mode(False)
@torch.no_grad()
def contributions(prediction: Prediction, target: Target) -> Evidence:
    classifier, text, output = prediction.classifier, prediction.text, prediction.output
    assert isinstance(classifier, Pooling) and output.pooled  # noqa: PT018

    vectors, states, weights, groups = output.pooled()
    vectors = vectors.clone().requires_grad_()  # it may have been made in inference mode
    with torch.enable_grad():
        shortcut = classifier.projected(vectors) if isinstance(classifier, Projecting) else None
    end, logits = shortcut or (vectors, partial(classifier.logits_from_pooled, text))
    slopes, base = adaptive_mean_gradient(
        lambda points: target.log_odds(checked(logits(points))),
        end.detach(),
        most=min(_MOST_STEPS, _MOST_WORK // len(vectors)),
        at_once=max(1, _GROUPS_AT_ONCE // len(vectors)),
    )
    if shortcut:  # through a scalar, since passing a gradient in makes PyTorch import sympy
        with torch.enable_grad():
            (slopes,) = torch.autograd.grad((end * slopes).sum(), vectors)
    change = float(target.log_odds(prediction.logits)) - base
    total = float((slopes * vectors).sum())
    if len(slopes) == 1:
        effects = slopes[0] @ states.T  # [hops, size] @ [size, ids]
    else:
        effects = torch.einsum("ihs,is->hi", slopes[groups.to(slopes.device)], states)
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
