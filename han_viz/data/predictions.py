"""One model over all the texts: its probabilities, and the words that it attends to."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.model import Model, encode
from han_viz.models.base import Encoded, checked
from han_viz.results.report import Word

UNREAD = -1

_CHARACTERS_AT_ONCE, _TEXTS_AT_ONCE = 60_000, 500
_TOP_WORDS = 12
_DOUBT = 5  # a word's mean is taken as if it had also gone unnoticed this many times


class Predictions:
    """It can be stopped between batches, and goes on from there."""

    def __init__(self, model: Model, texts: Sequence[str]) -> None:
        self.model, self.texts = model, texts
        self.probabilities = np.zeros((len(texts), len(model.labels)))
        self.predicted = np.full(len(texts), UNREAD)
        self._numbers: dict[str, int] = {}  # of the forms, in order of appearance
        self._words = [np.empty(0, np.int32)] * len(texts)  # each text's known ones
        self._lifts = [np.empty(0, np.float32)] * len(texts)  # attention, as a multiple of even
        self._done = 0
        self._top: list[list[Word]] = []

    @property
    def is_finished(self) -> bool:
        return self._done == len(self.texts)

    def finish(self, report: Callable[[float], object]) -> None:
        while not self.is_finished:
            start = self._done
            sizes = np.cumsum([*map(len, self.texts[start : start + _TEXTS_AT_ONCE])])
            self._read(start, start + max(1, int(sizes.searchsorted(_CHARACTERS_AT_ONCE))))
            report(self._done / len(self.texts))

    def _read(self, start: int, end: int) -> None:
        texts = {}
        for row in range(start, end):
            with suppress(HanVizError):  # it stays unread
                texts[row] = encode(self.model, self.texts[row])
        with torch.no_grad():
            outputs = self.model.classifier.outputs([*texts.values()]) if texts else []
        for (row, text), output in zip(texts.items(), outputs, strict=True):
            probabilities = checked(output.logits).softmax(0).numpy()
            self.probabilities[row], self.predicted[row] = probabilities, probabilities.argmax()
            self._note(row, text, torch.atleast_2d(output.attention).mean(0))
        self._done = end

    def _note(self, row: int, text: Encoded, shares: Tensor) -> None:
        words = np.array([self._number(form) if form else -1 for form in text.forms], np.int32)
        lifts = text.by_token(shares).float().numpy() * text.read_count
        counts = text.is_read.numpy() & (words >= 0)
        self._words[row], self._lifts[row] = words[counts], lifts[counts]

    def _number(self, form: str) -> int:
        return self._numbers.setdefault(form, len(self._numbers))

    @property
    def confidence(self) -> NDArray[np.float64]:
        top: NDArray[np.float64] = self.probabilities.max(1)
        return top

    def of(self, row: int) -> dict[str, float] | None:
        if self.predicted[row] == UNREAD:
            return None
        return dict(zip(self.model.labels, self.probabilities[row].tolist(), strict=True))

    def top_words(self) -> list[list[Word]]:
        """For each label, in the texts that it was predicted for."""
        self._top = self._top or [self._ranked(label) for label in range(len(self.model.labels))]
        return self._top

    def _ranked(self, label: int) -> list[Word]:
        rows, size = np.flatnonzero(self.predicted == label), len(self._numbers)
        counts, totals, texts = np.zeros((3, size))
        for row in rows:
            np.add.at(counts, self._words[row], 1)
            np.add.at(totals, self._words[row], self._lifts[row])
            texts[self._words[row]] += 1
        is_notable = (totals > counts) & (texts >= min(2, len(rows)))
        order = np.argsort(-totals / (counts + _DOUBT), kind="stable")
        forms = [*self._numbers]
        return [
            Word(forms[word], totals[word] / counts[word], int(texts[word]))
            for word in order[is_notable[order]][:_TOP_WORDS]
        ]

    def having(self, form: str) -> NDArray[np.bool_]:
        number = self._numbers.get(form, -1)
        return np.array([number in words for words in self._words])
