"""Runs set against the file's labels and against each other, and the rows that a filter keeps.

Everything here is worked out once, so that a click costs the same in a file of any length.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from han_viz.data.agreement import pictures
from han_viz.data.predictions import UNREAD, Predictions
from han_viz.data.table import Row
from han_viz.errors import HanVizError
from han_viz.explain.explainer import Explainer
from han_viz.labels import caseless, match_labels
from han_viz.model import explainer_of
from han_viz.progress import OnProgress, unreported
from han_viz.results.agreement import Pictures
from han_viz.results.report import Tally, Word, WordKind

CONFIDENT = 0.9
MOST_PICTURED = 200
Kind = Literal["all", "errors", "confident", "disagreements", "pictured", "unscored", "unread"]
_Mask = NDArray[np.bool_]
_Value = TypeVar("_Value")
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

    @cached_property
    def unread_lines(self) -> list[int]:
        return [self.rows[int(row)].line for row in np.flatnonzero(self.run.predicted == UNREAD)]


@dataclass(frozen=True)
class Filter:
    kind: Kind = "all"
    search: str = ""
    cell: tuple[int, int] | None = None  # true and predicted label
    word: tuple[int, str] | None = None  # predicted label and form
    sort: str = ""  # row, text, label, prediction-0, confidence-1 …; by default, as suits the kind
    descending: bool = False


@dataclass(frozen=True)
class Findings:
    first: Scored
    second: Scored | None = None
    pictures: dict[int, Pictures] = field(default_factory=dict)  # of the rows compared so far
    _last: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def _kept(self, name: str, key: object, work: Callable[[], _Value]) -> _Value:
        if name not in self._last or self._last[name][0] != key:
            self._last[name] = key, work()
        found: _Value = self._last[name][1]
        return found

    @property
    def models(self) -> list[Scored]:
        return [self.first, *filter(None, [self.second])]

    @cached_property
    def disagreements(self) -> _Mask | None:
        """Labels are the same if they match; where none do, if a label of the file means both."""
        if self.second is None:
            return None
        ours, theirs = self.first.run, self.second.run
        linked = {(a, self.second.meanings.get(key)) for key, a in self.first.meanings.items()}
        if any((matched := match_labels(ours.model.labels, theirs.model.labels)).values()):
            linked = {*matched.items()}
        same = np.array(
            [[(a, b) in linked for b in theirs.model.labels] for a in ours.model.labels]
        )
        is_read = (ours.predicted != UNREAD) & (theirs.predicted != UNREAD)
        return is_read & ~same[ours.predicted, theirs.predicted] if same.any() else None

    def compare_pictures(self, on_progress: OnProgress = unreported) -> None:
        """Of a fixed sample. It can be stopped, and goes on from there."""

        def sample() -> list[int]:
            is_read = [marked.run.predicted != UNREAD for marked in self.models]
            rows = np.flatnonzero(np.all(is_read, 0)).tolist()
            return random.Random(0).sample(rows, min(len(rows), MOST_PICTURED))

        first, second = (marked.run.model for marked in self.models)
        for row in (rows := self._kept("sample", None, sample))[len(self.pictures) :]:
            self.pictures[row] = pictures(first, second, self.first.rows[row].text)
            on_progress(len(self.pictures) / len(rows))

    def words(self, kind: WordKind, on_progress: OnProgress = unreported) -> list[list[Word]]:
        def work() -> list[list[Word]]:
            if kind == "attention":
                return self.first.run.top_words()
            among = self.first.is_wrong if kind == "errors" else self.kinds["all"]
            return self.first.run.telling_words(among, on_progress)

        return self._kept(f"words {kind}", None, work)

    def explainers(self, row: int) -> list[Explainer | str]:
        """From each model; or why it cannot read the text."""

        def explainer(marked: Scored) -> Explainer | str:
            try:
                return explainer_of(marked.run.model, marked.rows[row].text)
            except HanVizError as error:
                return str(error)

        return self._kept("explainers", row, lambda: [*map(explainer, self.models)])

    @property
    def kinds(self) -> dict[Kind, _Mask]:
        """Those that mean something here."""
        return self._kept("kinds", len(self.pictures), self._kinds)

    def _kinds(self) -> dict[Kind, _Mask]:
        run = self.first.run
        found: dict[Kind, _Mask] = {"all": np.ones(len(run.texts), bool)}
        if self.first.tally:
            found["errors"] = self.first.is_wrong
            found["confident"] = self.first.is_wrong & (run.confidence >= CONFIDENT)
        if self.disagreements is not None:
            found["disagreements"] = self.disagreements
        if self.pictures:
            found["pictured"] = np.isin(np.arange(len(run.texts)), [*self.pictures])
        if self.first.tally and _NONE in self.first.truth:
            found["unscored"] = self.first.truth == _NONE
        if UNREAD in run.predicted:
            found["unread"] = run.predicted == UNREAD
        return found

    def counts(self, chosen: Filter) -> dict[Kind, int]:
        """How many rows each kind would list, under the rest of the filter."""
        narrowed = self._narrowed(chosen)
        return {kind: int(np.count_nonzero(mask & narrowed)) for kind, mask in self.kinds.items()}

    def _narrowed(self, chosen: Filter) -> _Mask:
        def work() -> _Mask:
            run, mask = self.first.run, self.kinds["all"].copy()
            if chosen.cell:
                mask &= (self.first.truth == chosen.cell[0]) & (run.predicted == chosen.cell[1])
            if chosen.word:
                mask &= (run.predicted == chosen.word[0]) & run.having(chosen.word[1])
            if wanted := caseless(chosen.search):
                mask &= np.array([wanted in text for text in self._caseless])
            return mask

        return self._kept("narrowed", replace(chosen, kind="all", sort="", descending=False), work)

    @cached_property
    def _caseless(self) -> list[str]:
        return [*map(caseless, self.first.run.texts)]

    def kept(self, chosen: Filter) -> NDArray[np.intp]:
        """Unless sorted: errors with the most confident first, and pictures the least alike."""
        rows = np.flatnonzero(self.kinds[chosen.kind] & self._narrowed(chosen))
        usual = {"errors": "confidence-0", "confident": "confidence-0", "pictured": "distance"}
        column = chosen.sort or usual.get(chosen.kind, "row")
        is_descending = chosen.descending if chosen.sort else chosen.kind in usual

        def work() -> NDArray[np.intp]:
            keys = self._kept(f"keys {column}", len(self.pictures), lambda: self._keys(column))[
                rows
            ]
            return rows[np.argsort(-keys if is_descending else keys, kind="stable")]

        return self._kept("kept", (chosen, len(self.pictures)), work)

    def _keys(self, column: str) -> NDArray[Any]:
        """A number for each row."""
        (name, _, place), rows = column.partition("-"), self.first.rows
        run = self.models[min(int(place or 0), len(self.models) - 1)].run
        if name in ("text", "label"):
            labels = [self.first.meanings.get(row.label) or row.label for row in rows]
            values = np.array(self._caseless if name == "text" else labels, object)
            return np.unique(values, return_inverse=True)[1]
        if name == "distance":
            found = {row: each.jensen_shannon or 0 for row, each in self.pictures.items()}
            return np.array([found.get(row, 0) for row in range(len(rows))])
        return {"prediction": run.predicted, "confidence": run.confidence}.get(
            name, np.arange(len(rows))
        )
