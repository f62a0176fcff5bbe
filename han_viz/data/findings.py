"""Runs set against the file's labels and against each other, and the rows that a filter keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from han_viz.data.predictions import UNREAD, Predictions
from han_viz.data.table import Row
from han_viz.labels import fold
from han_viz.results.report import Tally

CONFIDENT = 0.9
Kind = Literal["all", "errors", "confident", "disagreements", "unread"]
_Mask = NDArray[np.bool_]
_NONE = -2


@dataclass(frozen=True)
class Scored:
    """A run, with the model's label for each of the file's. None leaves a label's rows unscored."""

    run: Predictions
    rows: Sequence[Row]
    meanings: Mapping[str, str | None]

    @cached_property
    def truth(self) -> NDArray[np.int64]:
        labels = self.run.model.labels
        numbers = {theirs: labels.index(ours) for theirs, ours in self.meanings.items() if ours}
        return np.array([numbers.get(row.label, _NONE) for row in self.rows])

    @cached_property
    def tally(self) -> Tally | None:
        tally, scored = Tally(), np.flatnonzero(self.truth != _NONE)
        for row in scored:
            tally.add(self.run.model.labels[self.truth[row]], self.run.of(int(row)))
        return tally if len(scored) else None

    @property
    def is_wrong(self) -> _Mask:
        wrong: _Mask = (self.truth != _NONE) & (self.truth != self.run.predicted)
        return wrong


@dataclass(frozen=True)
class Filter:
    kind: Kind = "all"
    search: str = ""
    cell: tuple[int, int] | None = None  # true and predicted label
    word: tuple[int, str] | None = None  # predicted label and form


@dataclass(frozen=True)
class Findings:
    first: Scored
    second: Scored | None = None

    @property
    def models(self) -> list[Scored]:
        return [self.first, *filter(None, [self.second])]

    @cached_property
    def disagreements(self) -> _Mask | None:
        """Labels are the same if their names are, or if one label of the file means both."""
        if self.second is None:
            return None
        ours, theirs = self.first.run, self.second.run
        linked = {(a, self.second.meanings.get(key)) for key, a in self.first.meanings.items()}
        same = np.array(
            [
                [fold(a) == fold(b) or (a, b) in linked for b in theirs.model.labels]
                for a in ours.model.labels
            ]
        )
        is_read = (ours.predicted != UNREAD) & (theirs.predicted != UNREAD)
        return is_read & ~same[ours.predicted, theirs.predicted] if same.any() else None

    @cached_property
    def kinds(self) -> dict[Kind, _Mask]:
        """Those that mean something here."""
        run = self.first.run
        found: dict[Kind, _Mask] = {"all": np.ones(len(run.texts), bool)}
        if self.first.tally:
            found["errors"] = self.first.is_wrong
            found["confident"] = self.first.is_wrong & (run.confidence >= CONFIDENT)
        if self.disagreements is not None:
            found["disagreements"] = self.disagreements
        if UNREAD in run.predicted:
            found["unread"] = run.predicted == UNREAD
        return found

    def kept(self, chosen: Filter) -> list[int]:
        """In the file's order; errors with the most confident first."""
        run, mask = self.first.run, self.kinds[chosen.kind].copy()
        if chosen.cell:
            mask &= (self.first.truth == chosen.cell[0]) & (run.predicted == chosen.cell[1])
        if chosen.word:
            mask &= (run.predicted == chosen.word[0]) & run.having(chosen.word[1])
        rows = np.flatnonzero(mask)
        if chosen.kind in ("errors", "confident"):
            rows = rows[np.argsort(-run.confidence[rows], kind="stable")]
        wanted = fold(chosen.search)
        return [row for row in rows.tolist() if not wanted or wanted in fold(run.texts[row])]
