"""How well a model does on a file."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from statistics import fmean
from typing import NamedTuple

import numpy as np

BINS = 15


class LabelScore(NamedTuple):
    texts: int
    precision: float | None
    recall: float | None
    f1: float


class Bin(NamedTuple):
    texts: int
    confidence: float
    accuracy: float


class Tally:
    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str | None]] = Counter()  # true, predicted
        self._bins = [[0, 0.0, 0] for _ in range(BINS)]  # sums: texts, confidence, correct

    def add(self, label: str, probabilities: Mapping[str, float] | None) -> None:
        """A text that could not be read has no probabilities, and counts as a mistake."""
        top = max(probabilities, key=probabilities.__getitem__) if probabilities else None
        self.pairs[label, top] += 1
        if probabilities and top is not None:
            sums = self._bins[min(int(probabilities[top] * BINS), BINS - 1)]
            sums[:] = sums[0] + 1, sums[1] + probabilities[top], sums[2] + (top == label)

    @property
    def accuracy(self) -> float:
        return sum(n for (true, top), n in self.pairs.items() if true == top) / self.pairs.total()

    @property
    def scores(self) -> dict[str, LabelScore]:
        """Of the labels that occur or were predicted."""
        true, predicted = Counter[str](), Counter[str]()
        for (label, top), count in self.pairs.items():
            true[label] += count
            if top is not None:
                predicted[top] += count
        return {
            label: LabelScore(
                true[label],
                self.pairs[label, label] / predicted[label] if predicted[label] else None,
                self.pairs[label, label] / true[label] if true[label] else None,
                2 * self.pairs[label, label] / both,
            )
            for label, both in (true + predicted).items()
        }

    @property
    def macro_f1(self) -> float:
        scores = self.scores.values()
        return sum(score.f1 for score in scores) / len(scores)

    @property
    def bins(self) -> list[Bin]:
        """Of equal width in the top label's probability; only those that hold a text."""
        return [Bin(int(n), sure / n, right / n) for n, sure, right in self._bins if n]

    @property
    def calibration_error(self) -> float:
        gaps = sum(texts * abs(confidence - accuracy) for texts, confidence, accuracy in self.bins)
        return gaps / max(1, sum(texts for texts, *_ in self.bins))


@dataclass(frozen=True)
class Ranking:
    """Figures for one text, or their means. docs/evidence.md defines them."""

    comprehensiveness: float | None
    sufficiency: float | None
    tau: float | None  # with the size of leave-one-out evidence
    agreement: float | None  # average precision against the spans that people marked


@dataclass(frozen=True, kw_only=True)
class Faithfulness:
    count: int
    rationale_count: int
    skipped_lines: tuple[int, ...]  # of texts that are unreadable, or too long for occlusion
    attention: Ranking
    occlusion: Ranking
    gradients: Ranking
    random: Ranking
    contribution: Ranking = Ranking(None, None, None, None)


RANKINGS = ("attention", "contribution", "occlusion", "gradients", "random")


def mean_ranking(texts: Sequence[Ranking]) -> Ranking:
    """Each figure over the texts that have it."""
    columns = ([getattr(text, field.name) for text in texts] for field in fields(Ranking))
    given = ([value for value in column if value is not None] for column in columns)
    return Ranking(*(fmean(values) if values else None for values in given))


def average_precision(is_marked: Sequence[bool]) -> float | None:
    """From the top of a ranking down."""
    ranks = np.flatnonzero(is_marked) + 1
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks)) if len(ranks) else None


class Word(NamedTuple):
    form: str
    lift: float  # its mean attention, as a multiple of an even share
    texts: int


@dataclass(frozen=True, kw_only=True)
class Report:
    """Figures from `han_viz.evaluate`, as shares of 1."""

    model: str
    count: int
    accuracy: float
    macro_f1: float  # over the labels that occur or were predicted
    calibration_error: float  # expected, of the top label, in 15 bins of equal width
    unread_lines: tuple[int, ...]  # of empty or over-long texts, which count as mistakes
    unlabelled_lines: tuple[int, ...] = ()  # which are not counted
    faithfulness: Faithfulness | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)
