"""All that is known of a table in memory, and the rows that a filter keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from han_viz.data.corpus import Row
from han_viz.data.mentions import Mentions, Subject
from han_viz.data.predictions import UNREAD, Predictions
from han_viz.data.scoring import AnswerKey, score
from han_viz.data.slices import Mask, Slice
from han_viz.data.word_index import Numbers
from han_viz.i18n import _, label_title
from han_viz.labels import caseless, match_labels
from han_viz.results.report import Report
from han_viz.results.subjects import Share, Side

CONFIDENT = 0.9
PREDICTION = "prediction"  # the key of its slice
Kind = Literal["all", "scored", "errors", "confident", "disagreements", "unscored", "unread"]
_UNSCORED = -2


class Filter(BaseModel):
    """Some of a table's rows: those that meet every part that is set."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    search: str = ""
    where: dict[str, list[str]] = {}  # groups, by the key of their slice
    kind: Kind = "all"
    subject: str = ""
    side: Side | None = None  # that the text takes on the subject
    word: str = ""  # in its dictionary form
    cell: tuple[int, int] | None = None  # the true and the predicted label, by their places
    lines: tuple[int, ...] | None = None


@dataclass(frozen=True, eq=False)
class Scored:
    """One model's predictions, with what they are scored against."""

    predictions: Predictions
    key: AnswerKey

    @cached_property
    def truth(self) -> Numbers:
        """Each row's label, by its place among the model's; negative if it is not scored."""
        labels, places = self.key.model.labels, self.predictions.places
        truth = np.full(len(places), _UNSCORED)
        for row in self.key.scored(self.predictions.rows):
            truth[places[row.line]] = labels.index(row.label)
        return truth

    @cached_property
    def is_wrong(self) -> Mask:
        wrong: Mask = (self.truth != _UNSCORED) & (self.truth != self.predictions.predicted)
        return wrong

    def report(self, among: Mask) -> Report | None:
        """The report on some rows, with the key's notices. None if none is scored."""
        predictions = self.predictions
        rows = (predictions.rows[place] for place in np.flatnonzero(among).tolist())
        return score(self.key, predictions.beside(self.key.scored(rows)))

    def right_by_group(self, column: Slice, among: Mask) -> dict[str, Share]:
        """For each group that has a scored row: how many are right, of how many."""
        scored = among & (self.truth != _UNSCORED)
        shares = map(Share, column.count(scored & ~self.is_wrong), column.count(scored))
        return {
            name: share for name, share in zip(column.groups, shares, strict=True) if share.total
        }


@dataclass(frozen=True, eq=False)
class Findings:
    """The parts are worked out once, so that a click costs little in a table of any length."""

    models: Sequence[Scored]  # the first, and perhaps one to compare with
    mentions: Mentions
    subjects: Sequence[Subject]
    columns: Sequence[Slice]
    _sort_keys: dict[str, NDArray[Any]] = field(default_factory=dict)
    _searched: dict[str, Mask] = field(default_factory=dict)  # the last search alone

    @property
    def first(self) -> Scored:
        return self.models[0]

    @property
    def rows(self) -> Sequence[Row]:
        return self.first.predictions.rows

    @cached_property
    def slices(self) -> dict[str, Slice]:
        """The first model's prediction, then the table's columns, by their keys."""
        predicted, labels = self.first.predictions.predicted, self.first.key.model.labels
        groups = [*map(label_title, labels)]
        if UNREAD in predicted:
            groups.append("")
        codes = np.where(predicted == UNREAD, len(labels), predicted)
        verdicts = Slice(PREDICTION, _("Prediction"), groups, codes, is_verdict=True)
        return {column.key: column for column in [verdicts, *self.columns]}

    def subject(self, name: str) -> Subject | None:
        return next((subject for subject in self.subjects if subject.name == name), None)

    @cached_property
    def disagreements(self) -> Mask | None:
        """Labels are the same if they match; where none do, if a label of the file means both."""
        if len(self.models) < 2:
            return None
        (ours, our_key), (theirs, their_key) = ((m.predictions, m.key) for m in self.models)
        matched = match_labels(ours.model.labels, theirs.model.labels)
        if any(matched.values()):
            linked = {*matched.items()}
        else:
            linked = {(a or "", their_key.meanings.get(key)) for key, a in our_key.meanings.items()}
        same = np.array(
            [[(a, b) in linked for b in theirs.model.labels] for a in ours.model.labels]
        )
        is_read = (ours.predicted != UNREAD) & (theirs.predicted != UNREAD)
        return is_read & ~same[ours.predicted, theirs.predicted] if same.any() else None

    @cached_property
    def kinds(self) -> dict[Kind, Mask]:
        """The kinds of row that mean something here."""
        first, is_scored = self.first, self.first.truth != _UNSCORED
        found: dict[Kind, Mask] = {"all": np.ones(len(self.rows), bool)}
        if is_scored.any():
            is_confident = first.predictions.probabilities.max(1) >= CONFIDENT
            found["errors"], found["confident"] = first.is_wrong, first.is_wrong & is_confident
        if self.disagreements is not None:
            found["disagreements"] = self.disagreements
        if is_scored.any() and not is_scored.all():
            found["scored"], found["unscored"] = is_scored, ~is_scored
        if UNREAD in first.predictions.predicted:
            found["unread"] = first.predictions.predicted == UNREAD
        return found

    def mask(self, chosen: Filter) -> Mask:
        """Whether each row passes the filter."""
        mask = self.kinds.get(chosen.kind, self.kinds["all"]).copy()
        for key, groups in chosen.where.items():
            if key in self.slices:
                mask &= self.slices[key].having(groups)
        if caseless(chosen.search):
            mask &= self._search(chosen.search)
        if subject := self.subject(chosen.subject):
            mask &= self._only(self.mentions.rows_of(subject.clauses, chosen.side))
        if chosen.word:
            mask &= self._only(self.mentions.rows_with([(chosen.word,)]))
        if chosen.cell:
            mask &= self.first.truth == chosen.cell[0]
            mask &= self.first.predictions.predicted == chosen.cell[1]
        if chosen.lines is not None:
            mask &= np.isin([*self.first.predictions.places], chosen.lines)
        return mask

    def _only(self, places: Numbers) -> Mask:
        mask = np.zeros(len(self.rows), bool)
        mask[places] = True
        return mask

    def _search(self, typed: str) -> Mask:
        """The rows that hold this as it is typed, or in another form, as 식었어요 holds 식다."""
        if (found := self._searched.get(typed)) is None:
            wanted = caseless(typed)
            found = np.array([wanted in text for text in self._caseless])
            found |= self._only(self.mentions.rows_with(self.mentions.spellings(typed)))
            self._searched.clear()
            self._searched[typed] = found
        return found

    @cached_property
    def _caseless(self) -> list[str]:
        return [caseless(row.text) for row in self.rows]

    def label(self, place: int) -> str:
        """A row's label, by the first model's name for it if it has one."""
        label = self.rows[place].label
        return self.first.key.meanings.get(label) or label

    def sorted(self, mask: Mask, column: str, descending: bool) -> Numbers:
        """These rows by "row", "text", "label", or a model's "prediction-0" or "confidence-0"."""
        if column not in self._sort_keys:
            self._sort_keys[column] = self._keys(column)
        places = np.flatnonzero(mask)
        keys = self._sort_keys[column][places]
        return places[np.argsort(-keys if descending else keys, kind="stable")]

    def _keys(self, column: str) -> NDArray[Any]:
        """A number for each row."""
        name, _hyphen, model = column.partition("-")
        predictions = self.models[-1 if model == "1" else 0].predictions
        if name == "prediction":
            return predictions.predicted
        if name == "confidence":
            return np.asarray(predictions.probabilities.max(1))
        if name in ("text", "label"):
            values = self._caseless if name == "text" else [*map(self.label, range(len(self.rows)))]
            return np.unique(np.array(values, object), return_inverse=True)[1]
        return np.arange(len(self.rows))
