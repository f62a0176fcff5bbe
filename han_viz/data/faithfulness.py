"""Whether a model's highlights are the words that decide, over the rows of a table."""

import json
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from han_viz.data.corpus import Row
from han_viz.data.scoring import RowName
from han_viz.data.table import Table
from han_viz.errors import HanVizError
from han_viz.explain.deletion import falls, random_values, ranked
from han_viz.explain.explainer import Explainer
from han_viz.explain.prediction import Prediction, Target
from han_viz.explain.reweighing import can_reweigh, with_even_attention, with_shuffled_attention
from han_viz.i18n import _
from han_viz.model import Model, explainer_of
from han_viz.results.explanation import Explanation, shares
from han_viz.results.faithfulness import (
    RANKINGS,
    Faithfulness,
    RankedText,
    ReweighedText,
    average_precision,
    summarise,
)
from han_viz.results.measures import kendall_tau
from han_viz.results.table_notices import some_rows
from han_viz.text.cleaning import clean

_Spans = list[tuple[int, int]]


def chosen_rankings(wanted: bool | Sequence[str]) -> list[str] | None:
    """The named rankings, and the random one. None stands for all that the model offers."""
    if isinstance(wanted, bool):
        return None
    names = [wanted] if isinstance(wanted, str) else wanted
    for name in names:
        if name not in RANKINGS:
            raise HanVizError(f"There is no ranking '{name}'. Choose from: {', '.join(RANKINGS)}.")
    return [name for name in RANKINGS if name in names or name == "random"]


def skipped_notices(figures: Faithfulness) -> list[str]:
    if not figures.skipped_lines:
        return []
    notice = _(
        "Left out of faithfulness, being unreadable or refused by one of the methods: {rows}.",
        rows=some_rows(figures.skipped_lines),
    )
    return [notice]


class FaithfulnessTest:
    """Gathers the figures of one row after another, so that it can stop and go on."""

    def __init__(
        self, model: Model, table: Table, rankings: Sequence[str] | None, name_of: RowName = int
    ) -> None:
        self.model, self.table, self.rankings, self.name_of = model, table, rankings, name_of
        self.count = 0  # of the rows so far
        self._ranked: list[RankedText] = []
        self._reweighed: list[ReweighedText] = []
        self._skipped: list[int] = []

    def add(self, row: Row) -> None:
        """Measures one row. Its marked spans count if its label is one of the model's."""
        column, spans = self.table.place("rationales"), []
        if column is not None and row.label in self.model.labels:
            spans = rationales(row, column, self.table.name)
        try:
            explainer = explainer_of(self.model, row.text)
        except HanVizError:
            self._skipped.append(row.line)
        else:
            self._measure(row, explainer, spans)
        self.count += 1

    def result(self) -> Faithfulness:
        return summarise(self._ranked, self._reweighed, self._skipped)

    def _measure(self, row: Row, explainer: Explainer, spans: _Spans) -> None:
        names = self.rankings or [name for name in RANKINGS if explainer.offers(name)]
        for name in names:
            if not explainer.offers(name):
                explainer.check(name)  # refuses, with the cause
        try:
            self._ranked += [*self._rank(row, explainer, names, spans)]
        except HanVizError:  # the text is left out of every ranking, so that they stay paired
            self._skipped.append(row.line)
            return
        if "attention" in names and can_reweigh(explainer.prediction):
            self._reweighed += self._reweigh(row, explainer.prediction)

    def _rank(
        self, row: Row, explainer: Explainer, names: Sequence[str], spans: _Spans
    ) -> Iterator[RankedText]:
        prediction, text = explainer.prediction, explainer.prediction.text
        whole = float(prediction.logits.softmax(0).max())
        values = {name: self._values(explainer, name, prediction.verdict) for name in names}
        sizes = {name: values[name][text.is_read].abs().tolist() for name in names}
        for name in names:
            tau = agreement = None
            if "occlusion" in names and name != "occlusion":
                tau = kendall_tau(sizes[name], sizes["occlusion"])
            if spans:
                truth, toward_truth = self.model.labels.index(row.label), values[name]
                if truth != prediction.verdict:
                    toward_truth = self._values(explainer, name, truth)
                marked = is_marked(explainer.explanation, spans)
                agreement = average_precision(marked[ranked(text, toward_truth)].tolist())
            deleted, kept = falls(prediction, values[name])
            yield RankedText(
                row=self.name_of(row.line),
                ranking=name,
                comprehensiveness=float(deleted.mean()),
                sufficiency=float(kept.mean()),
                tau=tau,
                agreement=agreement,
                curve=(whole, *(whole - deleted).tolist()),
            )

    def _values(self, explainer: Explainer, ranking: str, label: int) -> Tensor:
        """A value for each token. Evidence is for `label`."""
        if ranking == "attention":
            return torch.tensor(shares(explainer.explanation), dtype=torch.float64)
        if ranking == "random":
            return random_values(explainer.prediction.text, seed=self.count)
        return explainer.evidence(ranking, Target(label)).tokens

    def _reweigh(self, row: Row, prediction: Prediction) -> Iterator[ReweighedText]:
        before = prediction.logits.softmax(0)
        for weights, logits in (
            ("even", with_even_attention(prediction)),
            ("shuffled", with_shuffled_attention(prediction, seed=self.count)),
        ):
            shift = (logits.softmax(1) - before).abs().sum(1).mean() / 2
            flipped = (logits.argmax(1) != prediction.verdict).double().mean()
            yield ReweighedText(self.name_of(row.line), weights, float(shift), float(flipped))


def is_marked(explanation: Explanation, spans: _Spans) -> Tensor:
    """For each token, whether it overlaps one of the spans."""
    return torch.tensor(
        [any(a < t.end and t.start < b for a, b in spans) for t in explanation.tokens]
    )


def rationales(row: Row, column: int, name: str) -> _Spans:
    """The spans that people marked in a row, as offsets into its cleaned text."""
    fault = HanVizError(
        f"{name}, line {row.line}, has rationales that are not spans of its text. Write them as "
        "character offsets, as in [[0, 5], [12, 20]]."
    )
    try:
        listed = json.loads(row.cells[column].strip() or "[]")
        spans = [(int(start), int(end)) for start, end in listed]
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise fault from error
    if not all(0 <= start <= end <= len(row.text) for start, end in spans):
        raise fault
    try:
        return _after_cleaning(spans, row.text)
    except HanVizError:  # too long: the row is reported when it is read
        return []


def _after_cleaning(spans: _Spans, text: str) -> _Spans:
    if not spans or clean(text) == text:
        return spans
    return [(len(clean(text[:start])), len(clean(text[:end]))) for start, end in spans]
