"""How well a model does on a labelled file."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from han_viz.results.faithfulness import Faithfulness

_CALIBRATION_BINS = 15


@dataclass(frozen=True, kw_only=True)
class Report:
    """Figures from `han_viz.evaluate`, as shares of 1."""

    model: str
    count: int
    accuracy: float
    macro_f1: float  # over the labels that occur or were predicted
    calibration_error: float  # expected, of the top label, in 15 bins of equal width
    unread_lines: tuple[int, ...]  # of empty or over-long texts, which count as mistakes
    faithfulness: Faithfulness | None = None

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)


def summarise(
    model: str,
    labels: Sequence[str],
    predictions: Sequence[Mapping[str, float] | None],
    lines: Sequence[int],
) -> Report:
    """One true label, prediction and line number for each row; None for a row that was unread."""
    predicted: Counter[str] = Counter()
    correct: Counter[str] = Counter()
    overconfidence: defaultdict[int, float] = defaultdict(float)
    for label, probabilities in zip(labels, predictions, strict=True):
        if probabilities:
            top, confidence = max(probabilities.items(), key=lambda item: item[1])
            predicted[top] += 1
            correct[top] += top == label
            in_bin = min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)
            overconfidence[in_bin] += confidence - (top == label)
    f1 = [2 * correct[label] / total for label, total in (Counter(labels) + predicted).items()]
    return Report(
        model=model,
        count=len(labels),
        accuracy=correct.total() / len(labels),
        macro_f1=sum(f1) / len(f1),
        calibration_error=sum(map(abs, overconfidence.values())) / max(1, predicted.total()),
        unread_lines=tuple(line for line, p in zip(lines, predictions, strict=True) if not p),
    )
