"""Where and when a subject is blamed more often than chance explains.

A group is set against the other groups, over all time and in each period, so that a rise
everywhere is not laid at one door. Each is Fisher's exact test, and a weighted Bonferroni
correction keeps the chance of any false flag in a whole table under `FALSE_ALARMS`.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from han_viz.data.slices import Mask, Slice
from han_viz.data.word_index import Numbers
from han_viz.results.subjects import Share, Surge, Where

FALSE_ALARMS = 0.01
_LEAST_TEXTS, _LEAST_RATIO = 5, 1.5  # a smaller rise is no news, however sure


def find_surges(
    blamed: Mapping[str, Numbers],
    columns: Sequence[tuple[Slice, Mask]],
    time: Slice | None,
    within: Where,
) -> list[Surge]:
    """The surest surge of each subject in each group, the surest first.

    Args:
        blamed: The rows that blame each subject.
        columns: The columns whose groups are compared, each with the rows that count.
        time: The periods, if the table has dates.
        within: Only surges in these groups and periods are given.
    """
    candidates, cells = [], 0
    for column, rows in columns:
        for periods in [None] if time is None or column.is_time else [None, time]:
            totals = _table(np.flatnonzero(rows), column, periods)
            cells += int(np.count_nonzero(totals >= _LEAST_TEXTS))
            for subject, found in blamed.items():
                counts = _table(found[rows[found]], column, periods)
                candidates += _rises(subject, counts, totals, column, periods)
    # Each subject gets a part of the allowed chance by its size: a rise in a rare one shows anyway.
    all_blame = sum(map(len, blamed.values()))
    surest: dict[tuple[str, str, str], Surge] = {}
    for surge in sorted(candidates, key=lambda each: each.p_value):
        if surge.p_value * cells < FALSE_ALARMS * len(blamed[surge.subject]) / all_blame:
            key, groups = next(iter(surge.where.items()))
            surest.setdefault((surge.subject, key, groups[0]), surge)
    return [surge for surge in surest.values() if _is_within(surge, within)]


def _is_within(surge: Surge, within: Where) -> bool:
    return all(key not in within or group in within[key] for key, (group,) in surge.where.items())


def _table(rows: Numbers, column: Slice, periods: Slice | None) -> Numbers:
    """Counts of these rows, [groups, periods]."""
    if periods is None:
        return column.count(rows)[:, None]
    shape = len(column.groups), len(periods.groups)
    cells = column.codes[rows] * shape[1] + periods.codes[rows]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def _rises(
    subject: str, counts: Numbers, totals: Numbers, column: Slice, periods: Slice | None
) -> list[Surge]:
    from scipy.stats import hypergeom  # slow to import, and the page starts without it

    other_counts, other_totals = counts.sum(0) - counts, totals.sum(0) - totals
    is_higher = counts * other_totals > _LEAST_RATIO * other_counts * totals
    # The exact test is slow, and nothing within two standard deviations would pass it.
    everyone = np.maximum(2, totals + other_totals)
    rate = (counts + other_counts) / everyone
    variance = totals * rate * (1 - rate) * other_totals / (everyone - 1)
    cells = (counts >= _LEAST_TEXTS) & is_higher & (counts - totals * rate > 2 * np.sqrt(variance))
    if not cells.any():
        return []
    p_values = hypergeom.sf(
        counts[cells] - 1,
        everyone[cells],
        (counts + other_counts)[cells],
        totals[cells],
    )
    found = []
    for (group, period), p_value in zip(np.argwhere(cells), p_values, strict=True):
        here = Share(int(counts[group, period]), int(totals[group, period]))
        elsewhere = Share(int(other_counts[group, period]), int(other_totals[group, period]))
        where = {column.key: [column.groups[group]]}
        if periods is not None:
            where[periods.key] = [periods.groups[period]]
        found.append(Surge(subject, where, here, elsewhere, float(p_value)))
    return found
