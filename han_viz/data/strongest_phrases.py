"""Each row's strongest phrase on either side, for the columns of a download."""

from collections.abc import Sequence

from han_viz.data.predictions import UNREAD, Predictions
from han_viz.explain.phrases import phrases_of_each
from han_viz.explain.prediction import Target
from han_viz.model import encode
from han_viz.progress import OnProgress
from han_viz.results.targets import default_sides

_TEXTS_AT_ONCE = 25
_LEAST_EVIDENCE = 0.5  # in log-odds: it takes 50% to 62%


class StrongestPhrases:
    """Each row's strongest phrase on either side, worked out when asked for. It can be stopped.

    For a model of sentiment the sides are positive and negative; else the verdict and runner-up.
    """

    def __init__(self, predictions: Predictions) -> None:
        self._predictions = predictions
        self._found: dict[int, tuple[str, str]] = {}

    def of(self, place: int) -> tuple[str, str]:
        return self._found.get(place, ("", ""))

    def finish(self, places: Sequence[int], on_progress: OnProgress) -> None:
        predictions, model = self._predictions, self._predictions.model
        todo = [
            at for at in places if at not in self._found and predictions.predicted[at] != UNREAD
        ]
        for start in range(0, len(todo), _TEXTS_AT_ONCE):
            chunk = todo[start : start + _TEXTS_AT_ONCE]
            texts = [encode(model, predictions.rows[place].text) for place in chunk]
            sides = [default_sides(predictions.of(place) or {}) for place in chunk]
            targets = [Target(*map(model.labels.index, pair)) for pair in sides]
            results = phrases_of_each(model.classifier, texts, targets)
            for place, text, phrases in zip(chunk, texts, results, strict=True):
                said = [(p.evidence, text.document.text[p.start : p.end]) for p in phrases]
                self._found[place] = (
                    max([(_LEAST_EVIDENCE, ""), *said])[1],
                    min([(-_LEAST_EVIDENCE, ""), *said])[1],
                )
            on_progress((start + len(chunk)) / len(todo))
