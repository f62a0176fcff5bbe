"""From a table's labels and a model's predictions to a Report."""

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cache

import pandas as pd

from han_viz.checkpoints.fingerprints import fingerprint, unpack_fingerprints
from han_viz.data.corpus import Row
from han_viz.data.runner import PredictedRow, Sample
from han_viz.data.telling_words import MOST_TEXTS, telling_words
from han_viz.i18n import _
from han_viz.labels import fold, match_labels
from han_viz.model import Model, StoredModel
from han_viz.results.report import Details, Mistake, Report, TellingWord, WordKind
from han_viz.results.table_notices import (
    left_out_notices,
    match_notices,
    some_rows,
    training_rows_notice,
)
from han_viz.results.tally import Tally

MAX_KEPT_ERRORS = 5_000
"""A report keeps the most confident ones, so that memory stays level on a file of any size."""

RowName = Callable[[int], Hashable]
"""From a row's number to what the user calls it."""


def row_names(data: object) -> RowName:
    """A DataFrame's rows go by its index, and a file's by their numbers."""
    if isinstance(data, pd.DataFrame | pd.Series):
        index = data.index
        return lambda line: index[line - 1]
    return int


class AnswerKey:
    """Which rows of a table a model is scored on, and against which of its labels.

    `labels` counts the table's labels, and `given` says what some of them mean. Rows that the
    model was trained on are left out, unless `scores_training_rows`.
    """

    def __init__(
        self,
        model: Model,
        labels: Counter[str],
        given: Mapping[str, str | None],
        *,
        scores_training_rows: bool = False,
    ) -> None:
        commonest: dict[str, str] = {}
        self._spellings = {
            label: commonest.setdefault(fold(label), label) for label, _rows in labels.most_common()
        }
        self.model = model
        self.meanings = match_labels(sorted(commonest.values()), model.labels, given)
        self._learnt: set[bytes] = set()
        if isinstance(model, StoredModel) and not scores_training_rows:
            self._learnt = unpack_fingerprints(model.metadata.learnt_from)
        self.left_out, self.unlabelled, self.training_rows = Counter[str](), list[int](), 0

    def scored(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows to score, each with the model's name for its label. It counts the others."""
        self.left_out, self.unlabelled, self.training_rows = Counter(), [], 0
        for row in rows:
            theirs = self._spellings.get(row.label, row.label)
            if not theirs:
                self.unlabelled.append(row.line)
            elif (ours := self.meanings.get(theirs)) is None:
                self.left_out[theirs] += 1
            elif self._learnt and fingerprint(row.text) in self._learnt:
                self.training_rows += 1
            else:
                yield row._replace(label=ours)

    def notices(self) -> list[str]:
        """How the labels were matched, and which rows the last pass left out."""
        name = self.model.name
        found = match_notices(self.meanings) + left_out_notices(name, self.meanings, self.left_out)
        if self.training_rows:
            found.append(training_rows_notice(name, self.training_rows))
        if self.unlabelled:
            found.append(_("Not scored, having no label: {rows}.", rows=some_rows(self.unlabelled)))
        return found


def score(key: AnswerKey, rows: Iterable[PredictedRow], name_of: RowName = int) -> Report | None:
    """The report on rows that came from `key.scored`, with the key's notices. None if no rows."""
    model, tally, unread = key.model, Tally(), []
    texts, wrong_texts = Sample[str](MOST_TEXTS), Sample[str](MOST_TEXTS)
    worst: list[tuple[float, int, Mistake]] = []  # a heap, with the least confident on top
    for row, found in rows:
        tally.add(row.label, found)
        predicted, confidence = None, None
        if found is None:
            unread.append(row.line)
        else:
            predicted, confidence = max(found.items(), key=lambda pair: pair[1])
            texts.add(row.text)
            if predicted != row.label:
                wrong_texts.add(row.text)
        if predicted != row.label:
            mistake = Mistake(name_of(row.line), row.text, row.label, predicted, confidence)
            heapq.heappush(worst, (confidence or 0, -row.line, mistake))
            if len(worst) > MAX_KEPT_ERRORS:
                heapq.heappop(worst)
    if not tally.pairs:
        return None

    @cache
    def find_words(kind: WordKind) -> list[list[TellingWord]]:
        return telling_words(model, (wrong_texts if kind == "errors" else texts).items, kind)

    notices, accuracy = key.notices(), tally.accuracy_estimate
    if unread:
        notices.append(_("A labelled row without a prediction counts as an error."))
    mistakes = [mistake for *_order, mistake in sorted(worst, reverse=True)]
    return Report(
        model=model.name,
        count=tally.pairs.total(),
        accuracy=accuracy.value,
        accuracy_interval=(accuracy.low, accuracy.high),
        macro_f1=tally.macro_f1,
        calibration_error=tally.calibration_error,
        unread_lines=tuple(unread),
        unlabelled_lines=tuple(key.unlabelled),
        training_rows=key.training_rows,
        label_map=key.meanings,
        left_out=dict(key.left_out),
        notices=tuple(notices),
        details=Details(model.labels, tally, mistakes, find_words),
    )
