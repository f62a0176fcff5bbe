"""Whether a model's highlights are the words that decide, over the rows of a file."""

import json
from collections.abc import Iterable

import torch

from han_viz.data.table import Row, Table
from han_viz.errors import HanVizError
from han_viz.explain.deletion import comprehensiveness_and_sufficiency, random_values, ranked
from han_viz.explain.explainer import Explainer
from han_viz.explain.prediction import Target
from han_viz.model import Model, explainer_of
from han_viz.results.explanation import Explanation, shares
from han_viz.results.measures import kendall_tau
from han_viz.results.report import (
    RANKINGS,
    Faithfulness,
    Ranking,
    average_precision,
    mean_ranking,
)
from han_viz.text.cleaning import clean

_Spans = list[tuple[int, int]]


def measure_faithfulness(model: Model, table: Table, rows: Iterable[Row]) -> Faithfulness:
    """The rows' labels are the model's."""
    texts, skipped, column = [], [], table.place("rationales")
    for index, row in enumerate(rows):
        spans = [] if column is None else rationales(row, column, table.name)
        try:
            explainer = explainer_of(model, row.text)
            texts.append(_rankings(explainer, model.labels.index(row.label), spans, seed=index))
        except HanVizError:
            skipped.append(row.line)
    return Faithfulness(
        count=len(texts),
        rationale_count=sum(text["random"].agreement is not None for text in texts),
        skipped_lines=tuple(skipped),
        **{name: mean_ranking([t[name] for t in texts if name in t]) for name in RANKINGS},
    )


def _rankings(explainer: Explainer, truth: int, spans: _Spans, seed: int) -> dict[str, Ranking]:
    prediction, text = explainer.prediction, explainer.prediction.text
    unsigned = {
        "attention": torch.tensor(shares(explainer.explanation), dtype=torch.float64),
        "random": random_values(text, seed),
    }
    methods = [*filter(explainer.offers, ("occlusion", "contribution", "gradients"))]
    toward = {
        label: unsigned | {name: explainer.evidence(name, Target(label)).tokens for name in methods}
        for label in {prediction.verdict, truth if spans else prediction.verdict}
    }
    for_verdict, marked = toward[prediction.verdict], is_marked(explainer.explanation, spans)
    sizes = {name: values[text.is_read].abs().tolist() for name, values in for_verdict.items()}
    return {
        name: Ranking(
            *comprehensiveness_and_sufficiency(prediction, values),
            tau=None if name == "occlusion" else kendall_tau(sizes[name], sizes["occlusion"]),
            agreement=average_precision(marked[ranked(text, toward[truth][name])].tolist())
            if spans
            else None,
        )
        for name, values in for_verdict.items()
    }


def is_marked(explanation: Explanation, spans: _Spans) -> torch.Tensor:
    return torch.tensor(
        [any(a < t.end and t.start < b for a, b in spans) for t in explanation.tokens]
    )


def rationales(row: Row, column: int, name: str) -> _Spans:
    """As offsets into the cleaned text."""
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
