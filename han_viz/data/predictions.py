"""A model's predictions for rows that are held in memory, as the page's are."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from han_viz.data.corpus import Row
from han_viz.data.runner import PredictedRow, Probabilities, Unread, chunk_end, predict_rows
from han_viz.model import Model
from han_viz.progress import OnProgress

UNREAD = -1


class Predictions:
    """The runner's results as arrays. Making them can be stopped, and goes on from there."""

    def __init__(self, model: Model, rows: Sequence[Row]) -> None:
        self.model, self.rows, self.unread = model, rows, Unread()
        self.probabilities = np.zeros((len(rows), len(model.labels)))
        self.predicted = np.full(len(rows), UNREAD)  # each row's label, by its place
        self.places = {row.line: place for place, row in enumerate(rows)}
        self._done = 0

    @property
    def is_finished(self) -> bool:
        return self._done == len(self.rows)

    def finish(self, on_progress: OnProgress) -> None:
        while not self.is_finished:
            chunk = self.rows[self._done : chunk_end(self.rows, self._done)]
            for _row, found in predict_rows(self.model, chunk, self.unread):
                if found is not None:
                    self.probabilities[self._done] = [*found.values()]
                    self.predicted[self._done] = self.probabilities[self._done].argmax()
                self._done += 1
            on_progress(self._done / len(self.rows))

    def of(self, place: int) -> Probabilities | None:
        if self.predicted[place] == UNREAD:
            return None
        return dict(zip(self.model.labels, self.probabilities[place].tolist(), strict=True))

    def beside(self, rows: Iterable[Row]) -> Iterator[PredictedRow]:
        """Some of the rows, each with its probabilities, as the runner gave them."""
        return ((row, self.of(self.places[row.line])) for row in rows)
