"""What becomes of the verdict when the words that a ranking puts first are deleted, or kept."""

from collections.abc import Sequence

import torch
from torch import Tensor

from han_viz.evidence.case import Case
from han_viz.results.trust import SHARES, Trust, top_count

_CURVE = (0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_SHUFFLES = 8


def ranked(case: Case, values: Sequence[float] | Tensor) -> Tensor:
    """The tokens that were read, the highest value first."""
    read = case.is_read.nonzero()[:, 0]
    weights = torch.as_tensor(values, dtype=torch.float64)[read]
    return read[weights.argsort(descending=True, stable=True)]


def random_values(case: Case, seed: int) -> Tensor:
    return torch.rand(len(case.is_read), generator=torch.Generator().manual_seed(seed))


def _verdict_without(case: Case, deletions: Sequence[Tensor]) -> Tensor:
    """The probability of the whole text's label, after each deletion."""
    return case.scores_without(deletions, len(deletions)).softmax(1)[:, case.scores.argmax()]


def falls(case: Case, values: Sequence[float] | Tensor) -> tuple[float, float]:
    """Comprehensiveness and sufficiency (DeYoung et al., ACL 2020)."""
    order = ranked(case, values)
    tops = [order[: top_count(share, len(order))] for share in SHARES]
    everything = torch.arange(len(case.is_read))
    rests = [everything[~torch.isin(everything, top)] for top in tops]
    fall = case.scores.softmax(0).max() - _verdict_without(case, [*tops, *rests])
    return float(fall[: len(tops)].mean()), float(fall[len(tops) :].mean())


def check_trust(case: Case, attention: Sequence[float], evidence: Sequence[float]) -> Trust:
    """`evidence` is toward the verdict."""
    read = case.read_count
    counts = sorted({top_count(share, read) for share in (*_CURVE, *SHARES)})
    rankings = [ranked(case, attention), ranked(case, evidence)]
    rankings += [ranked(case, random_values(case, seed)) for seed in range(_SHUFFLES)]
    deletions = [order[:count] for order in rankings for count in counts]
    curves = _verdict_without(case, deletions).view(len(rankings), -1)
    whole = float(case.scores.softmax(0).max())
    return Trust(
        tokens=read,
        deleted=(0, *counts),
        attention=(whole, *curves[0].tolist()),
        evidence=(whole, *curves[1].tolist()),
        random=(whole, *curves[2:].mean(0).tolist()),
    )
