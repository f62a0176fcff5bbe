"""One model over all the texts: its probabilities, and the words that tell."""

import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.explain.contribution import contributions
from han_viz.explain.prediction import Prediction, Target
from han_viz.model import Model, encode
from han_viz.models.base import Encoded, Pooling, checked
from han_viz.progress import OnProgress, unreported
from han_viz.results.report import Word

UNREAD = -1
MOST_WEIGHED, _MOST_CHARACTERS_WEIGHED = 1_000, 600_000  # of texts, for their contributions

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
        self._effects: dict[int, NDArray[np.float32]] = {}  # contributions to the verdict
        self.has_contributions = isinstance(model.classifier, Pooling)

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
            self.has_contributions &= output.pooled is not None
            self._note(row, text, torch.atleast_2d(output.attention).mean(0))
        self._done = end

    def _note(self, row: int, text: Encoded, shares: Tensor) -> None:
        words = np.array([self._number(form) if form else -1 for form in text.forms], np.int32)
        lifts = text.by_token(shares).float().numpy() * text.read_count
        counts = _is_counted(text)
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
        """The most attended, for each label, in the texts that it was predicted for."""
        rows = np.flatnonzero(self.predicted != UNREAD).tolist()
        return self._ranked({row: self._lifts[row] for row in rows}, rows, least=1)

    def telling_words(
        self, among: NDArray[np.bool_], on_progress: OnProgress = unreported
    ) -> list[list[Word]]:
        """Those that contribute most to each verdict. Of many texts, a fixed sample is weighed."""
        if not self.has_contributions:
            raise HanVizError(
                f"{self.model.name} has no contributions: it does not pool its states by "
                "attention. Ask for the words that tell."
            )
        rows = np.flatnonzero(among & (self.predicted != UNREAD)).tolist()
        sample = random.Random(0).sample(rows, min(len(rows), MOST_WEIGHED))
        sizes = np.cumsum([len(self.texts[row]) for row in sample])
        sample = sample[: 1 + int(sizes.searchsorted(_MOST_CHARACTERS_WEIGHED))]
        for done, row in enumerate(sample):
            if row not in self._effects:
                text = encode(self.model, self.texts[row])
                target = Target(int(self.predicted[row]))
                effects = contributions(Prediction(self.model.classifier, text), target).tokens
                self._effects[row] = effects.float().numpy()[_is_counted(text)]
                on_progress(done / len(sample))
        return self._ranked({row: self._effects[row] for row in sample}, rows, least=0)

    def _ranked(
        self, weights: Mapping[int, NDArray[np.float32]], rows: Sequence[int], least: float
    ) -> list[list[Word]]:
        """By the `weights` of some rows' words. Their texts are counted in all `rows`."""
        counts, totals, texts = np.zeros((3, len(self.model.labels), len(self._numbers)))
        for row, values in weights.items():
            np.add.at(counts[self.predicted[row]], self._words[row], 1)
            np.add.at(totals[self.predicted[row]], self._words[row], values)
        for row in rows:
            texts[self.predicted[row], self._words[row]] += 1
        sizes = np.bincount(self.predicted[[*rows]], minlength=len(counts))
        is_notable = (totals > least * counts) & (texts >= sizes.clip(1, 2)[:, None])
        orders, forms = np.argsort(-totals / (counts + _DOUBT), kind="stable"), [*self._numbers]
        return [
            [
                Word(forms[word], float(totals[at, word] / counts[at, word]), int(texts[at, word]))
                for word in order[is_notable[at, order]][:_TOP_WORDS]
            ]
            for at, order in enumerate(orders)
        ]

    def having(self, form: str) -> NDArray[np.bool_]:
        owners = np.repeat(np.arange(len(self._words)), [*map(len, self._words)])
        found = np.zeros(len(self._words), bool)
        found[owners[np.concatenate(self._words) == self._numbers.get(form, -1)]] = True
        return found


def _is_counted(text: Encoded) -> NDArray[np.bool_]:
    """The tokens that the model knows and reads."""
    found: NDArray[np.bool_] = text.is_read.numpy() & np.array([*map(bool, text.forms)])
    return found
