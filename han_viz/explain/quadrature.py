"""The mean gradient along a line, with more points only where it turns sharply.

The function's own values say by how much each stretch of the line is missed. So Simpson's rule cuts
up the worst stretches, and keeps every point that it has. It runs over u, at u² of the way, since
gates saturate and most of the change comes early.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_FIRST_STRETCHES, _PARTS, _MOST_PASSES = 5, 4, 12  # past that, single precision is too coarse
_TOLERANCE = 0.01  # as a share of the function's change; or in its units, if that is more
_CANCELLING = 5  # the stretches' misses, whatever their signs, may add up to this many tolerances
_SIMPSON = np.array([1, 4, 1]) / 6


def adaptive_mean_gradient(
    function: Callable[[Tensor], Tensor], end: Tensor, most: int, at_once: int
) -> tuple[Tensor, float]:
    """From zero to `end`, and the function's value at zero. It refines up to `most` points."""
    added = np.linspace(0, 1, 2 * _FIRST_STRETCHES + 1)
    met, values, rates, gradients = list[float](), list[float](), list[float](), list[Tensor]()
    for _ in range(_MOST_PASSES):
        for part in torch.from_numpy(added).split(at_once):
            with torch.enable_grad():
                points = (part.square().to(end).view(-1, *[1] * end.dim()) * end).requires_grad_()
                found = function(points)
                (slopes,) = torch.autograd.grad(found.sum(), points)
            if not met:
                slopes[0] = 0  # it has no weight, and may be undefined
            met += part.tolist()
            values += found.tolist()
            rates += (slopes.flatten(1) @ end.flatten()).tolist()
            gradients.append(slopes)
        order = np.argsort(met)
        places = np.array(met)[order]
        stretches = np.stack([order[:-2:2], order[1::2], order[2::2]], 1)  # start, middle, end
        starts, widths = places[:-2:2], np.diff(places[::2])
        weights = _SIMPSON * widths[:, None] * 2 * np.array(met)[stretches]
        changes = np.diff(np.array(values)[order[::2]])
        misses = (weights * np.array(rates)[stretches]).sum(1) - changes
        worst = _worst(misses, _TOLERANCE * max(abs(changes.sum()), 1))
        worst = worst[: max(0, most - len(met)) // (2 * _PARTS - 2)]
        if not len(worst):
            break
        steps = np.delete(np.arange(1, 2 * _PARTS), _PARTS - 1) / (2 * _PARTS)
        added = (starts[worst, None] + widths[worst, None] * steps).flatten()
    totals = torch.from_numpy(np.bincount(stretches.flatten(), weights.flatten())).to(end)
    shares = totals.split([*map(len, gradients)])
    mean = torch.zeros_like(end)
    for share, slopes in zip(shares, gradients, strict=True):
        mean += torch.tensordot(share, slopes, 1)
    return mean, values[0]


def _worst(misses: NDArray[np.float64], tolerance: float) -> NDArray[np.intp]:
    """The stretches to cut up, worst first: all but those that together are close enough."""
    sizes = abs(misses)
    order = sizes.argsort()
    if abs(misses.sum()) <= 0.99 * tolerance and sizes.sum() <= _CANCELLING * tolerance:
        return order[:0]
    return order[sizes[order].cumsum() > 0.9 * tolerance][::-1]
