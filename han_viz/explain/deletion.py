"""What becomes of the verdict when the words that a ranking puts first are deleted, or kept."""

from collections.abc import Sequence

import torch
from torch import Tensor

from han_viz.explain.prediction import Prediction
from han_viz.models.base import Encoded
from han_viz.progress import OnProgress, unreported
from han_viz.results.measures import SHARES, DeletionCurves, top_count

_CURVE = (0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_SHUFFLES = 8

Values = Sequence[float] | Tensor


def ranked(text: Encoded, values: Values) -> Tensor:
    """The tokens that were read, the highest value first."""
    read = text.is_read.nonzero()[:, 0]
    weights = torch.as_tensor(values, dtype=torch.float64)[read]
    return read[weights.argsort(descending=True, stable=True)]


def random_values(text: Encoded, seed: int) -> Tensor:
    return torch.rand(len(text.is_read), generator=torch.Generator().manual_seed(seed))


def _verdict_without(
    prediction: Prediction, deletions: Sequence[Tensor], on_progress: OnProgress = unreported
) -> Tensor:
    """The probability of the whole text's label, after each deletion."""
    logits = prediction.logits_without(deletions, len(deletions), on_progress)
    return logits.softmax(1)[:, prediction.verdict]


def falls(prediction: Prediction, values: Values) -> tuple[Tensor, Tensor]:
    """The fall in the verdict's probability with the top tokens deleted, and with only them kept.

    Each tensor has a value for each of `SHARES`.
    """
    order = ranked(prediction.text, values)
    tops = [order[: top_count(share, len(order))] for share in SHARES]
    everything = torch.arange(len(prediction.text.is_read))
    rests = [everything[~torch.isin(everything, top)] for top in tops]
    drops = prediction.logits.softmax(0).max() - _verdict_without(prediction, [*tops, *rests])
    return drops[: len(tops)], drops[len(tops) :]


def comprehensiveness_and_sufficiency(
    prediction: Prediction, values: Values
) -> tuple[float, float]:
    """The means of `falls`, as in DeYoung et al., ACL 2020."""
    deleted, kept = falls(prediction, values)
    return float(deleted.mean()), float(kept.mean())


def deletion_curves(
    prediction: Prediction, attention: Values, evidence: Values, on_progress: OnProgress
) -> DeletionCurves:
    """The curves of two rankings and of random ones. `evidence` is toward the verdict."""
    text = prediction.text
    counts = sorted({top_count(share, text.read_count) for share in (*_CURVE, *SHARES)})
    rankings = [ranked(text, attention), ranked(text, evidence)]
    rankings += [ranked(text, random_values(text, seed)) for seed in range(_SHUFFLES)]
    deletions = [order[:count] for order in rankings for count in counts]
    curves = _verdict_without(prediction, deletions, on_progress).view(len(rankings), -1)
    whole = float(prediction.logits.softmax(0).max())
    return DeletionCurves(
        tokens=text.read_count,
        deleted=(0, *counts),
        attention=(whole, *curves[0].tolist()),
        evidence=(whole, *curves[1].tolist()),
        random=(whole, *curves[2:].mean(0).tolist()),
    )
