"""How well a model does on a labelled file."""

import json
from dataclasses import asdict, dataclass

from han_viz.results.faithfulness import Faithfulness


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
