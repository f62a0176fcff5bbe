"""How far two models' attention on one text agrees."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from han_viz.errors import HanVizError
from han_viz.labels import fold
from han_viz.results.aims import on_one_aim
from han_viz.results.alignment import align
from han_viz.results.explanation import Explanation, shares
from han_viz.results.measures import top_tokens
from han_viz.results.notebook import Displayed

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
_MOST_TOP_WORDS = 10

Rows = Sequence[Sequence[float]]


@dataclass(frozen=True, slots=True)
class Unit:
    """A stretch of the first text, and each model's share of attention for it."""

    start: int
    end: int
    first: float
    second: float


@dataclass(frozen=True, kw_only=True)
class Comparison(Displayed):
    """From `han_viz.compare`. A notebook shows it as two heatmaps."""

    first: Explanation = field(repr=False)
    second: Explanation = field(repr=False)
    same_label: bool
    shared_labels: tuple[str, ...]  # without any, the verdicts answer different questions
    rank_correlation: float | None  # Spearman's; None if just one model weighs all words alike
    top_count: int
    top_overlap: float  # the share of one's top_count words that are among the other's
    jensen_shannon: float  # the distance, in base 2: 0 to 1
    units: tuple[Unit, ...] = field(repr=False)
    sentences: tuple[Unit, ...] = field(repr=False)

    def to_json(self) -> str:
        fields = {
            "format_version": FORMAT_VERSION,
            **{key: value for key, value in vars(self).items() if key != "aligned"},
            "units": [*map(asdict, self.units)],
            "sentences": [*map(asdict, self.sentences)],
            "first": json.loads(self.first.to_json()),
            "second": json.loads(self.second.to_json()),
        }
        return json.dumps(fields, ensure_ascii=False)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each aligned word, with the columns of the CSV export."""
        import pandas as pd

        header, *rows = unit_rows(self)
        return pd.DataFrame(rows, columns=[*header])

    @cached_property
    def aligned(self) -> tuple[Explanation, ...]:
        """Both have evidence only if it answers the same question; otherwise neither has."""
        return align(on_one_aim([self.first, self.second]))


def compare(seen: Explanation, other: Explanation) -> Comparison:
    """Two explanations of the same text, aligned by characters, so their tokens may differ."""
    if not (isinstance(seen, Explanation) and isinstance(other, Explanation)):
        raise HanVizError("compare takes two Explanations, as from model.explain(text).")
    first, second = align([seen, other])
    ours, theirs = shares(first), shares(second)
    tops = top_units([ours, theirs])
    count = max(1, *map(len, tops))
    their_labels = {*map(fold, _labels(other))}
    return Comparison(
        first=seen,
        second=other,
        same_label=None not in (seen.label, other.label)
        and fold(seen.label or "") == fold(other.label or ""),
        shared_labels=tuple(label for label in _labels(seen) if fold(label) in their_labels),
        rank_correlation=rank_correlations([ours, theirs])[0][1],
        top_count=count,
        top_overlap=len(tops[0] & tops[1]) / count,
        jensen_shannon=jensen_shannon(ours, theirs),
        units=tuple(
            Unit(t.start, t.end, a, b) for t, a, b in zip(first.tokens, ours, theirs, strict=True)
        ),
        sentences=tuple(
            Unit(a.start, a.end, a.attention, b.attention)
            for a, b in zip(first.sentences, second.sentences, strict=True)
        ),
    )


def _labels(explanation: Explanation) -> list[str]:
    return [*explanation.probabilities] or [*filter(None, [explanation.label])]


def unit_rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    first, second = comparison.aligned
    yield [
        *("sentence", "start", "end", "token", "first", "second", "difference"),
        *("first_evidence", "second_evidence", "method", "target", "against"),
    ]
    for unit, ours, theirs in zip(comparison.units, first.tokens, second.tokens, strict=True):
        yield [
            *(ours.sentence, unit.start, unit.end, first.text[unit.start : unit.end]),
            *(unit.first, unit.second, unit.first - unit.second, ours.evidence, theirs.evidence),
            *(first.method, first.target, first.against),
        ]


def top_units(rows: Rows) -> list[set[int]]:
    """Each row's largest quarter, at most ten, and none that is zero."""
    count = min(_MOST_TOP_WORDS, max(1, len(rows[0]) // 4))
    return [{index for index in top_tokens(row, count) if row[index]} for row in rows]


def rank_correlations(rows: Rows) -> tuple[tuple[float | None, ...], ...]:
    """Spearman's, of each row with each. None where just one of the two has no order."""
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


def jensen_shannon(ours: Sequence[float], theirs: Sequence[float]) -> float:
    from scipy.special import rel_entr  # its jensenshannon gives NaN for nearly equal weights

    middle = np.add(ours, theirs) / 2
    divergence = (rel_entr(ours, middle).sum() + rel_entr(theirs, middle).sum()) / np.log(4)
    return float(np.sqrt(np.clip(divergence, 0, 1)))
