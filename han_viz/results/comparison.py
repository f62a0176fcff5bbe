"""Several models' explanations of one text, aligned and measured against one another.

`MultiComparison` is the comparison, of two models or more. `Comparison` is the same result for
exactly two, with its figures as single numbers.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.labels import fold, same_label
from han_viz.results.alignment import align
from han_viz.results.explanation import Explanation, has_evidence, shares
from han_viz.results.notebook import Displayed
from han_viz.results.series import numbered
from han_viz.results.similarity import Rows, jensen_shannon, rank_correlations, top_units
from han_viz.results.targets import with_common_target

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
MAX_MODELS = 50

_NOT_IN_JSON = ("aligned", "leader", "many")


@dataclass(frozen=True)
class Measure:
    """The attention, or the evidence, of every model for every unit."""

    values: tuple[tuple[float, ...], ...]  # a row for each model
    mean: tuple[float, ...]
    spread: tuple[float, ...]  # the sample standard deviation over the models
    agreed: tuple[int, ...]  # units among every model's largest, with one sign; largest first
    rank_correlation: tuple[tuple[float | None, ...], ...]  # of each model with each

    @property
    def difference(self) -> tuple[float, ...] | None:
        """The first model's values minus the second's, or None if there are more than two."""
        if len(self.values) != 2:
            return None
        return tuple(first - second for first, second in zip(*self.values, strict=True))


@dataclass(frozen=True, slots=True)
class Unit:
    """A stretch of the first text, and each of two models' share of attention for it."""

    start: int
    end: int
    first: float
    second: float


@dataclass(frozen=True, kw_only=True)
class _Compared(Displayed):
    """The ways to write a comparison out."""

    def rows(self) -> Iterator[Sequence[object]]:
        """The header and the rows of the CSV export."""
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        """The rows of the CSV export, as a DataFrame."""
        import pandas as pd

        header, *rows = self.rows()
        return pd.DataFrame(rows, columns=list(header))

    def to_json(self) -> str:
        """The fields as a JSON object. docs/comparing.md describes them."""
        names = [each.name for each in fields(self) if each.name not in _NOT_IN_JSON]
        written = {"format_version": FORMAT_VERSION} | {name: getattr(self, name) for name in names}
        return json.dumps(written, ensure_ascii=False, default=_as_json)


def _as_json(part: Explanation | Measure | Unit) -> object:
    return json.loads(part.to_json()) if isinstance(part, Explanation) else asdict(part)


@dataclass(frozen=True, kw_only=True)
class MultiComparison(_Compared):
    """The result of `han_viz.compare_many`. A notebook shows its pictures."""

    explanations: tuple[Explanation, ...] = field(repr=False)
    names: tuple[str, ...]  # the models', with a number where one repeats
    ordered: bool
    label: str | None  # the evidence's target, or else the leader's verdict
    probabilities: tuple[float | None, ...]  # of that label, from each model that has it
    units: tuple[tuple[int, int], ...] = field(repr=False)  # spans of the first text
    top_count: int
    attention: Measure = field(repr=False)  # shares of the whole text
    evidence: Measure | None = field(repr=False)  # if all have it, for the same question
    jensen_shannon: tuple[tuple[float, ...], ...] = field(repr=False)  # of attention
    from_uniform: tuple[float, ...] = field(repr=False)  # each model's, by the same distance
    leader: int = field(repr=False)  # the index of the model whose label is followed
    aligned: tuple[Explanation, ...] = field(repr=False, compare=False)  # one token for each unit

    @cached_property
    def pair(self) -> "Comparison | None":
        """The same result as a `Comparison`, or None if there are more than two models."""
        return _as_pair(self) if len(self.explanations) == 2 else None

    def rows(self) -> Iterator[Sequence[object]]:
        """The header, and a row for each model and unit."""
        yield [
            *("model", "sentence", "start", "end", "token", "share", "mean_share", "share_spread"),
            *("evidence", "method", "target", "against"),
        ]
        attention = self.attention
        for name, each, weights in zip(self.names, self.aligned, attention.values, strict=True):
            for index, token in enumerate(each.tokens):
                word = each.text[token.start : token.end]
                yield [
                    *(name, token.sentence, token.start, token.end, word),
                    *(weights[index], attention.mean[index], attention.spread[index]),
                    *(token.evidence, each.method, each.target, each.against),
                ]


@dataclass(frozen=True, kw_only=True)
class Comparison(_Compared):
    """The result of `han_viz.compare`. A notebook shows two heatmaps and their difference."""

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
    many: MultiComparison = field(repr=False, compare=False)  # where all of these come from

    @property
    def aligned(self) -> tuple[Explanation, ...]:
        """Both explanations, with one token for each unit."""
        return self.many.aligned

    def rows(self) -> Iterator[Sequence[object]]:
        """The header, and a row for each unit."""
        first, second = self.aligned
        yield [
            *("sentence", "start", "end", "token", "first", "second", "difference"),
            *("first_evidence", "second_evidence", "method", "target", "against"),
        ]
        for unit, ours, theirs in zip(self.units, first.tokens, second.tokens, strict=True):
            yield [
                *(ours.sentence, unit.start, unit.end, first.text[unit.start : unit.end]),
                *(unit.first, unit.second, unit.first - unit.second),
                *(ours.evidence, theirs.evidence, first.method, first.target, first.against),
            ]


def compare_many(explanations: Iterable[Explanation], *, ordered: bool = True) -> MultiComparison:
    """Compare several models' explanations of one text.

    They are aligned by characters, so their tokens may differ.

    Args:
        explanations: From 2 to 50, each as from `model.explain(text)`.
        ordered: True for epochs, which the pictures play in turn. False for seeds or
            architectures, of which the pictures show the mean and the spread.

    Returns:
        Each model's attention and evidence for each unit, and how far the models agree.
    """
    given = tuple(explanations) if isinstance(explanations, Iterable) else (explanations,)
    if not all(isinstance(each, Explanation) for each in given):
        raise HanVizError("compare_many takes a list of Explanations, as from model.explain(text).")
    check_count(len(given))
    leader = find_leader(given, ordered=ordered)
    aligned = align(with_common_target(given, leader))
    weights = [shares(each) for each in aligned]
    label, evidence = given[leader].label, None
    if has_evidence(aligned[leader]):
        label = aligned[leader].target
        evidence = _measure([[token.evidence or 0.0 for token in each.tokens] for each in aligned])
    names: list[str] = []
    for each in given:
        names.append(numbered(each.model.name, names))
    uniform = [1 / len(weights[0])] * len(weights[0])
    return MultiComparison(
        explanations=given,
        names=tuple(names),
        ordered=ordered,
        label=label,
        probabilities=tuple(_probability(each, label) for each in given),
        units=tuple((token.start, token.end) for token in aligned[0].tokens),
        top_count=max(map(len, top_units(weights))),
        attention=_measure(weights),
        evidence=evidence,
        jensen_shannon=tuple(jensen_shannon(row, weights) for row in weights),
        from_uniform=jensen_shannon(uniform, weights),
        leader=leader,
        aligned=aligned,
    )


def compare(seen: Explanation, other: Explanation) -> Comparison:
    """Compare two models' explanations of one text.

    Args:
        seen: The first explanation, as from `model.explain(text)`. Offsets point into its text.
        other: The second one, whose tokens may differ.

    Returns:
        Both models' attention for each unit and sentence, and how far they agree.
    """
    if not (isinstance(seen, Explanation) and isinstance(other, Explanation)):
        raise HanVizError("compare takes two Explanations, as from model.explain(text).")
    return _as_pair(compare_many([seen, other], ordered=False))


def as_many(result: Comparison | MultiComparison) -> MultiComparison:
    """The comparison behind either kind of result."""
    return result.many if isinstance(result, Comparison) else result


def check_count(models: int) -> None:
    """Refuse too few models, or too many."""
    if not 2 <= models <= MAX_MODELS:
        raise HanVizError(
            _(
                "Give from 2 to {most} models to compare, not {count}.",
                most=MAX_MODELS,
                count=models,
            )
        )


def find_leader(explanations: Sequence[Explanation], *, ordered: bool) -> int:
    """The index of the last model or, in no order, of the first with the commonest verdict."""
    if ordered:
        return len(explanations) - 1
    verdicts = [fold(each.label or "") for each in explanations]
    commonest = Counter(verdict for verdict in verdicts if verdict).most_common(1)
    return verdicts.index(commonest[0][0]) if commonest else 0


def _probability(explanation: Explanation, label: str | None) -> float | None:
    own = same_label(label, list(explanation.probabilities))
    return None if own is None else explanation.probabilities[own]


def _measure(rows: Rows) -> Measure:
    values = np.array(rows)  # [models, units]
    mean = values.mean(0)
    agreed = []
    if np.ptp(values.round(12), axis=1).all():  # a model that weighs all alike has no top units
        has_one_sign = np.ptp(np.sign(values), axis=0) == 0
        shared = set.intersection(*top_units(np.abs(values).tolist()))
        agreed = [index for index in shared if has_one_sign[index]]
    return Measure(
        values=tuple(map(tuple, rows)),
        mean=tuple(mean.tolist()),
        spread=tuple(values.std(0, ddof=1).tolist()),
        agreed=tuple(sorted(agreed, key=lambda index: (-abs(mean[index]), index))),
        rank_correlation=rank_correlations(rows),
    )


def _as_pair(many: MultiComparison) -> Comparison:
    first, second = many.explanations
    first_top, second_top = top_units(many.attention.values)
    top_count = max(1, many.top_count)
    units = zip(many.units, *many.attention.values, strict=True)
    sentences = zip(many.aligned[0].sentences, many.aligned[1].sentences, strict=True)
    return Comparison(
        first=first,
        second=second,
        same_label=bool(second.label and same_label(first.label, [second.label])),
        shared_labels=tuple(each for each in _labels(first) if same_label(each, _labels(second))),
        rank_correlation=many.attention.rank_correlation[0][1],
        top_count=top_count,
        top_overlap=len(first_top & second_top) / top_count,
        jensen_shannon=many.jensen_shannon[0][1],
        units=tuple(Unit(start, end, ours, theirs) for (start, end), ours, theirs in units),
        sentences=tuple(Unit(a.start, a.end, a.attention, b.attention) for a, b in sentences),
        many=many,
    )


def _labels(explanation: Explanation) -> list[str]:
    """Another program's explanation may give a verdict and no probabilities."""
    if explanation.probabilities:
        return list(explanation.probabilities)
    return [explanation.label] if explanation.label else []
