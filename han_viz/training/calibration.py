"""Temperature scaling (Guo et al., ICML 2017), so that "90%" is right nine times in ten."""

import torch
from torch import Tensor


def fit_temperature(scores: Tensor, targets: Tensor) -> float:
    """The divisor of held-out class scores that gives the lowest cross entropy.

    The targets are smoothed as if one more text had been seen with each label. Otherwise a small
    validation split without a mistake would ask for total certainty.
    """
    count, classes = scores.shape
    smoothing = classes / (count + classes)
    candidates = torch.logspace(-1, 1, 401)
    losses = [
        torch.nn.functional.cross_entropy(scores / temperature, targets, label_smoothing=smoothing)
        for temperature in candidates
    ]
    return float(candidates[torch.stack(losses).argmin()])
