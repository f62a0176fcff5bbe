"""How alike several rows of weights are, each row being one model's weights for the same units."""

from collections.abc import Sequence

import numpy as np

from han_viz.results.measures import top_tokens

Rows = Sequence[Sequence[float]]

_MOST_TOP_UNITS = 10


def top_units(rows: Rows) -> list[set[int]]:
    """The indices of each row's largest quarter: at most ten, and none whose weight is zero."""
    count = min(_MOST_TOP_UNITS, max(1, len(rows[0]) // 4))
    return [{index for index in top_tokens(row, count) if row[index]} for row in rows]


def rank_correlations(rows: Rows) -> tuple[tuple[float | None, ...], ...]:
    """Spearman's correlation of each row with each. None where just one of two has no order."""
    from scipy.stats import rankdata  # slow to import, and the page starts without it

    ranks = rankdata(np.round(rows, 12), axis=1)  # sums of equal weights stay tied
    ranks -= ranks.mean(1, keepdims=True)
    products = (ranks @ ranks.T).tolist()

    def correlation(one: int, other: int) -> float | None:
        if np.array_equal(ranks[one], ranks[other]):
            return 1.0
        scale = (products[one][one] * products[other][other]) ** 0.5
        return products[one][other] / scale if scale else None

    return tuple(tuple(correlation(a, b) for b in range(len(rows))) for a in range(len(rows)))


def jensen_shannon(weights: Sequence[float], rows: Rows) -> tuple[float, ...]:
    """The Jensen-Shannon distance from `weights` to each row, in base 2: from 0 to 1."""
    from scipy.special import rel_entr  # SciPy's jensenshannon gives NaN for nearly equal weights

    middle = np.add(weights, rows) / 2  # [rows, units]
    divergence = (rel_entr(weights, middle) + rel_entr(rows, middle)).sum(1) / np.log(4)
    return tuple(np.sqrt(np.clip(divergence, 0, 1)).tolist())
