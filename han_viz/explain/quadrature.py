"""The integral of a gradient along a line, for contributions and for integrated gradients.

Simpson's rule runs over u, at u² of the way, since gates saturate and most of the change comes
early. The function's own values say by how much each stretch of the line is missed, so the worst
stretches are cut up, and every point is kept.

Over a long text, an LSTM can tip from one lasting state into another. The function then jumps, and
no number of points integrates its gradient there. Such a stretch takes its total from the
function's values at its two ends.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from han_viz.progress import OnProgress, unreported

_PARTS = 4  # into which a stretch is cut
_MOST_CUTS = 4  # of one stretch; what is still missed then is a jump
_TOLERANCE = 0.01  # as a share of the function's change
_SMALLEST_CHANGE = 0.01  # against less than this, any rounding would look large
_CANCELLING = 5  # the stretches' misses, whatever their signs, may add up to this many tolerances
_MOST_JUMPS = 0.25  # of the line; if more of it is missed, the gradients themselves are wrong
_SIMPSON = np.array([1, 4, 1]) / 6

_Floats = NDArray[np.float64]


class Effort(NamedTuple):
    """How many points the integral may take."""

    stretches: int  # at first, with two points each
    most_points: int
    at_once: int  # in one run of the function


class Integral(NamedTuple):
    mean: Tensor  # along the line, of what was kept of each gradient
    base: float  # the function's value at zero
    unexplained: float  # the share by which the integral misses the function's change


def integrate(
    function: Callable[[Tensor], Tensor],
    end: Tensor,
    effort: Effort,
    keep: Callable[[Tensor], Tensor] = lambda gradients: gradients,
    on_progress: OnProgress = unreported,
) -> Integral:
    """The mean gradient of `function` on the line from zero to `end`.

    Args:
        function: From [points, rows, ...] to [points].
        end: [rows, ...], where a row is a sentence or a word.
        effort: How many points to take.
        keep: A linear map that makes gradients smaller to store, and keeps [points, rows].
        on_progress: Is told an estimate, since the number of points is not known beforehand.
    """
    line = _Line(function, end, keep)
    new: _Floats = np.linspace(0, 1, 2 * effort.stretches + 1)
    for cuts in range(_MOST_CUTS + 1):
        for start in range(0, len(new), effort.at_once):
            line.visit(new[start : start + effort.at_once])
            done = min(1, (start + effort.at_once) / len(new))
            on_progress(1 - (2 - done) / 2 ** (cuts + 1))  # each round has half of what is left
        stretches = line.stretches()
        worst = _worst(stretches.misses, _TOLERANCE * line.change)
        room = max(0, effort.most_points - len(line.places)) // (2 * _PARTS - 2)
        if not len(worst) or not room:
            break
        steps = np.delete(np.arange(1, 2 * _PARTS), _PARTS - 1) / (2 * _PARTS)
        starts, _, ends = np.array(line.places)[stretches.points[worst[:room]]].T
        new = (starts[:, None] + (ends - starts)[:, None] * steps).flatten()
    on_progress(1)
    return line.integral(stretches, jumps=worst)


class _Stretches(NamedTuple):
    points: NDArray[np.intp]  # [stretches, 3], the indices of each one's start, middle and end
    weights: _Floats  # [stretches, 3], by Simpson's rule
    changes: _Floats  # of the function over each
    misses: _Floats  # the rule's estimate, less that change


@dataclass
class _Line:
    """The points that have been visited, in that order. The first is zero."""

    function: Callable[[Tensor], Tensor]
    end: Tensor
    keep: Callable[[Tensor], Tensor]
    places: list[float] = field(default_factory=list)  # u
    values: list[float] = field(default_factory=list)
    rates: list[_Floats] = field(default_factory=list)  # [rows], each row times its gradient
    kept: list[Tensor] = field(default_factory=list)

    def visit(self, places: _Floats) -> None:
        scales = torch.from_numpy(places**2).to(self.end).view(-1, *[1] * self.end.dim())
        with torch.enable_grad():
            points = (scales * self.end).requires_grad_()
            values = self.function(points)
            (gradients,) = torch.autograd.grad(values.sum(), points)
        if not self.places:
            gradients[0] = 0  # it has no weight, and may be undefined
        self.places += places.tolist()
        self.values += values.tolist()
        self.rates.extend((gradients * self.end).flatten(2).sum(2).cpu().double().numpy())
        self.kept.extend(self.keep(gradients))

    @property
    def change(self) -> float:
        """The size of the function's change, against which misses are measured."""
        return max(abs(self.values[np.argmax(self.places)] - self.values[0]), _SMALLEST_CHANGE)

    def stretches(self) -> _Stretches:
        order = np.argsort(self.places)
        points = np.stack([order[:-2:2], order[1::2], order[2::2]], 1)
        places, values = np.array(self.places)[points], np.array(self.values)[points]
        weights = _SIMPSON * (places[:, 2:] - places[:, :1]) * 2 * places  # d(u²) = 2u du
        changes = values[:, 2] - values[:, 0]
        estimates = (weights * np.sum(self.rates, 1)[points]).sum(1)
        return _Stretches(points, weights, changes, estimates - changes)

    def integral(self, stretches: _Stretches, jumps: NDArray[np.intp]) -> Integral:
        rates = np.array(self.rates)  # [points, rows]
        places = np.array(self.places)[stretches.points]
        if (places[jumps, 2] - places[jumps, 0]).sum() > _MOST_JUMPS:
            jumps = jumps[:0]
        weights = np.zeros_like(rates)
        for index, points in enumerate(stretches.points):
            if index in jumps:
                # Close to a jump the gradient explodes, so the calmest point stands for all three.
                calmest = min(points[points > 0], key=lambda point: abs(rates[point]).sum())
                length = stretches.weights[index].sum()
                weights[calmest] += _meeting(stretches.changes[index], rates[calmest], length)
            else:
                weights[points] += stretches.weights[index, :, None]
        mean = torch.zeros_like(self.kept[0])
        for weight, kept in zip(torch.from_numpy(weights).to(mean), self.kept, strict=True):
            mean += weight.view(-1, *[1] * (kept.dim() - 1)) * kept
        miss = (weights * rates).sum() - stretches.changes.sum()
        return Integral(mean, self.values[0], float(abs(miss) / self.change))


def _meeting(change: float, rates: _Floats, length: float) -> _Floats:
    """Each row's weight, so that the rows' rates add up to `change` over a stretch of this length.

    What is lacking goes to the rows that push that way, in proportion to how hard they push.
    """
    weights = np.full(len(rates), length)
    lacking = change - length * rates.sum()
    if (pushing := rates * lacking > 0).any():
        weights[pushing] += lacking / rates[pushing].sum()
    return weights


def _worst(misses: _Floats, tolerance: float) -> NDArray[np.intp]:
    """The stretches to cut up, worst first: all but those that together are close enough."""
    sizes = abs(misses)
    order = sizes.argsort()
    if abs(misses.sum()) <= 0.99 * tolerance and sizes.sum() <= _CANCELLING * tolerance:
        return order[:0]
    return order[sizes[order].cumsum() > 0.9 * tolerance][::-1]
