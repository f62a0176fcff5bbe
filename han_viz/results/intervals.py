"""95% intervals: Wilson's for a share of texts, and the bootstrap's for a mean."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

RESAMPLES = 2_000
_Z = NormalDist().inv_cdf(0.975)
_VALUES_AT_ONCE = 2_000_000


class Estimate(NamedTuple):
    """A figure, and the interval that holds its true value 95 times in 100."""

    value: float
    low: float
    high: float


def share_of(count: int, total: int) -> Estimate:
    """`count / total` with Wilson's interval, as SciPy's `binomtest` gives it, but quick enough
    for every cell of a table."""
    share, spread = count / total, _Z**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = _Z * sqrt(share * (1 - share) / total + spread / total / 4) / (1 + spread)
    return Estimate(share, max(0.0, centre - half), min(1.0, centre + half))


def mean_of(values: Sequence[float]) -> Estimate | None:
    """The mean with a seeded percentile bootstrap's interval. None for fewer than two values."""
    from scipy.stats import bootstrap  # slow to import, and the page starts without it

    if len(values) < 2:
        return None
    low, high = bootstrap(
        [values],
        np.mean,
        n_resamples=RESAMPLES,
        batch=max(1, _VALUES_AT_ONCE // len(values)),
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(fmean(values), float(low), float(high))
