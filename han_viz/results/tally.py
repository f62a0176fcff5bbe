"""Counts of true and predicted labels, and the scores that follow from them."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from han_viz.results.intervals import Estimate, share_of

BINS = 15


class LabelScore(NamedTuple):
    texts: int
    precision: float | None  # None if the label was never predicted
    recall: float | None  # None, as is F1, if no text has the label
    f1: float | None


class Bin(NamedTuple):
    """Texts of about the same confidence."""

    texts: int
    confidence: float
    accuracy: float


class Tally:
    """Counts that stay the same size however many texts pass."""

    def __init__(self) -> None:
        self.pairs = Counter[tuple[str, str | None]]()  # by true and predicted label
        self._bins: dict[int, list[float]] = {}  # texts, summed confidence, right ones

    def add(self, label: str, probabilities: Mapping[str, float] | None) -> None:
        """Counts one text. One that could not be read has no probabilities, and is an error."""
        if probabilities is None:
            self.pairs[label, None] += 1
            return
        predicted = max(probabilities, key=probabilities.__getitem__)
        self.pairs[label, predicted] += 1
        place = min(int(probabilities[predicted] * BINS), BINS - 1)
        sums = self._bins.setdefault(place, [0, 0, 0])
        sums[0] += 1
        sums[1] += probabilities[predicted]
        sums[2] += label == predicted

    @property
    def accuracy(self) -> float:
        return self.accuracy_estimate.value

    @property
    def accuracy_estimate(self) -> Estimate:
        right = sum(count for (true, predicted), count in self.pairs.items() if true == predicted)
        return share_of(right, self.pairs.total())

    @property
    def scores(self) -> dict[str, LabelScore]:
        """The scores of each label that occurs or was predicted."""
        from sklearn.metrics import precision_recall_fscore_support  # slow to import

        labels = sorted({label for pair in self.pairs for label in pair if label is not None})
        numbers = {label: number for number, label in enumerate(labels)}
        columns = precision_recall_fscore_support(
            [numbers[true] for true, _predicted in self.pairs],
            [-1 if predicted is None else numbers[predicted] for _true, predicted in self.pairs],
            labels=range(len(labels)),
            sample_weight=[*self.pairs.values()],
            zero_division=np.nan,
        )
        return {
            label: LabelScore(
                int(texts),
                None if np.isnan(precision) else float(precision),
                float(recall) if texts else None,
                float(f1) if texts else None,
            )
            for label, precision, recall, f1, texts in zip(labels, *columns, strict=True)
        }

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the labels that occur. Predicting another one lowers their recall."""
        return fmean(score.f1 for score in self.scores.values() if score.f1 is not None)

    @property
    def bins(self) -> list[Bin]:
        """The bins that hold a text. They are of equal width in the top label's probability."""
        return [
            Bin(int(texts), confidence / texts, right / texts)
            for _place, (texts, confidence, right) in sorted(self._bins.items())
        ]

    @property
    def calibration_error(self) -> float:
        gaps = sum(each.texts * abs(each.confidence - each.accuracy) for each in self.bins)
        return gaps / max(1, sum(each.texts for each in self.bins))
