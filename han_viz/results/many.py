"""Many models on one text: the epochs of a run, or seeds and architectures."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.labels import fold, same_label
from han_viz.results.aims import on_one_aim
from han_viz.results.alignment import align
from han_viz.results.comparison import Rows, jensen_shannon, rank_correlations, top_units
from han_viz.results.explanation import Explanation, has_evidence, shares
from han_viz.results.notebook import Displayed

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
MAX_MODELS = 50

_NUMBER = re.compile(r"([0-9]{1,18})")


@dataclass(frozen=True)
class Measure:
    """Attention, or evidence, of every model for every unit."""

    values: tuple[tuple[float, ...], ...]  # a row for each model
    mean: tuple[float, ...]
    spread: tuple[float, ...]  # the sample standard deviation over the models
    agreed: tuple[int, ...]  # units among every model's largest, with one sign; largest first
    rank_correlation: tuple[tuple[float | None, ...], ...]  # of each model with each


@dataclass(frozen=True, kw_only=True)
class MultiComparison(Displayed):
    """From `han_viz.compare_many`. A notebook shows its pictures."""

    explanations: tuple[Explanation, ...] = field(repr=False)
    names: tuple[str, ...]  # the models', with a number where one repeats
    ordered: bool
    label: str | None  # the evidence's target; or the last verdict; or, in no order, the commonest
    probabilities: tuple[float | None, ...]  # of that label, from each model that has it
    units: tuple[tuple[int, int], ...] = field(repr=False)  # spans of the first text
    top_count: int
    attention: Measure = field(repr=False)  # shares of the whole text
    evidence: Measure | None = field(repr=False)  # if all have it, for the same question
    jensen_shannon: tuple[tuple[float, ...], ...] = field(repr=False)  # of attention
    from_uniform: tuple[float, ...] = field(repr=False)  # each model's, by the same distance
    aligned: tuple[Explanation, ...] = field(repr=False, compare=False)

    def to_json(self) -> str:
        fields = {
            "format_version": FORMAT_VERSION,
            **{key: value for key, value in vars(self).items() if key != "aligned"},
            "explanations": [json.loads(each.to_json()) for each in self.explanations],
        }
        return json.dumps(fields, ensure_ascii=False, default=asdict)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each model and aligned word, with the columns of the CSV export."""
        import pandas as pd

        header, *rows = model_rows(self)
        return pd.DataFrame(rows, columns=[*header])


def compare_many(explanations: Iterable[Explanation], *, ordered: bool = True) -> MultiComparison:
    """2 to 50 explanations of one text, aligned by characters.

    `ordered` is for epochs. Without it, as for seeds, the pictures show the mean and the spread.
    """
    given = tuple(explanations) if isinstance(explanations, Iterable) else (explanations,)
    if not all(isinstance(each, Explanation) for each in given):
        raise HanVizError("compare_many takes a list of Explanations, as from model.explain(text).")
    check_count(len(given))
    lead = leader(given, ordered=ordered)
    aligned = align(on_one_aim(given, lead))
    weights = [*map(shares, aligned)]
    signed = [[token.evidence or 0.0 for token in each.tokens] for each in aligned]
    is_signed = has_evidence(aligned[lead])
    label = aligned[lead].target if is_signed else given[lead].label
    rows, uniform = np.array(weights), [1 / len(weights[0])] * len(weights[0])
    return MultiComparison(
        explanations=given,
        names=_distinct([each.model.name for each in given]),
        ordered=ordered,
        label=label,
        probabilities=tuple(
            each.probabilities.get(same_label(label, [*each.probabilities]) or "") for each in given
        ),
        units=tuple((token.start, token.end) for token in aligned[0].tokens),
        top_count=max(map(len, top_units(weights))),
        attention=_measure(weights),
        evidence=_measure(signed) if is_signed else None,
        jensen_shannon=tuple(tuple(jensen_shannon(a, b) for b in rows) for a in rows),
        from_uniform=tuple(jensen_shannon(row, uniform) for row in rows),
        aligned=aligned,
    )


def check_count(models: int) -> None:
    if not 2 <= models <= MAX_MODELS:
        raise HanVizError(
            _(
                "Give from 2 to {most} models to compare, not {count}.",
                most=MAX_MODELS,
                count=models,
            )
        )


def leader(explanations: Sequence[Explanation], *, ordered: bool) -> int:
    """Whose label is followed: the last one's, or in no order the commonest verdict."""
    if ordered:
        return len(explanations) - 1
    verdicts = [fold(each.label or "") for each in explanations]
    return verdicts.index(max(verdicts, key=lambda label: verdicts.count(label) * bool(label)))


def model_rows(many: MultiComparison) -> Iterator[Sequence[object]]:
    yield [
        *("model", "sentence", "start", "end", "token", "share", "mean_share", "share_spread"),
        *("evidence", "method", "target", "against"),
    ]
    attention = many.attention
    for name, each, row in zip(many.names, many.aligned, attention.values, strict=True):
        for token, *numbers in zip(each.tokens, row, attention.mean, attention.spread, strict=True):
            yield [
                *(name, token.sentence, token.start, token.end, each.text[token.start : token.end]),
                *(*numbers, token.evidence, each.method, each.target, each.against),
            ]


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Epoch 2 comes before epoch 10."""

    def key(name: str) -> list[str | int]:
        return [int(p) if i % 2 else p.casefold() for i, p in enumerate(_NUMBER.split(name))]

    return sorted(names, key=key)


def series_numbers(names: Sequence[str]) -> list[str] | None:
    """If the names differ in one number and nothing else, as a run's epochs do: those numbers."""
    parts = [_NUMBER.split(name) for name in names]
    if len({*map(len, parts)}) != 1:
        return None
    varying = [(i, c) for i, c in enumerate(zip(*parts, strict=True)) if len({*c}) > 1]
    if len(varying) != 1 or varying[0][0] % 2 == 0:
        return None
    return [str(int(number)) for number in varying[0][1]]


def _measure(rows: Rows) -> Measure:
    values = np.array(rows)
    mean, has_one_sign = values.mean(0), np.ptp(np.sign(values), axis=0) == 0
    shared = set.intersection(*top_units(np.abs(values).tolist()))
    is_flat = not np.ptp(values.round(12), axis=1).all()  # such a model has no top words
    agreed = [index for index in shared if has_one_sign[index] and not is_flat]
    return Measure(
        tuple(map(tuple, rows)),
        tuple(mean.tolist()),
        tuple(values.std(0, ddof=1).tolist()),
        tuple(sorted(agreed, key=lambda index: (-abs(mean[index]), index))),
        rank_correlations(rows),
    )


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    taken: list[str] = []
    for name in names:
        numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
        taken.append(next(each for each in numbered if each not in taken))
    return tuple(taken)
