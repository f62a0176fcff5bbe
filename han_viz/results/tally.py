"""Predictions counted against true labels, in memory that does not grow with their number."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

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
