"""Whether a model's highlights are the words that decide, over the rows of a file."""

import json
from collections.abc import Iterable

import torch

from han_viz.corpus.table import Row, Table
from han_viz.errors import HanVizError
from han_viz.evidence.deletion import falls, random_values, ranked
from han_viz.evidence.gradients import integrated_gradients
from han_viz.evidence.occlusion import Occlusion
from han_viz.evidence.study import Study
from han_viz.model import Model
from han_viz.results.explanation import Explanation, shares
from han_viz.results.faithfulness import (
    RANKINGS,
    Faithfulness,
    Ranking,
    average_precision,
    mean_ranking,
)
from han_viz.results.trust import kendall_tau
from han_viz.text.cleaning import clean

_Spans = list[tuple[int, int]]


def measure_faithfulness(model: Model, table: Table, rows: Iterable[Row]) -> Faithfulness:
    """The rows' labels are the model's."""
    texts, skipped, column = [], [], table.place("rationales")
    for index, row in enumerate(rows):
        spans = [] if column is None else rationales(row, column, table.name)
        try:
            study = model._study(model._read(row.text))
            texts.append(_rankings(study, model.labels.index(row.label), spans, seed=index))
        except HanVizError:
            skipped.append(row.line)
    return Faithfulness(
        count=len(texts),
        rationale_count=sum(text["random"].agreement is not None for text in texts),
        skipped_lines=tuple(skipped),
        **{ranking: mean_ranking([text[ranking] for text in texts]) for ranking in RANKINGS},
    )


def _rankings(study: Study, truth: int, spans: _Spans, seed: int) -> dict[str, Ranking]:
    case, occlusion = study.case, Occlusion(study.case)
    verdict = int(case.scores.argmax())
    unsigned = {
        "attention": torch.tensor(shares(study.seen), dtype=torch.float64),
        "random": random_values(case, seed),
    }
    toward = {
        label: unsigned
        | {
            "occlusion": occlusion.token_evidence(label),
            "gradients": integrated_gradients(case, label).tokens,
        }
        for label in {verdict, truth if spans else verdict}
    }
    sizes = {name: values[case.is_read].abs().tolist() for name, values in toward[verdict].items()}
    marked = is_marked(study.seen, spans)
    return {
        name: Ranking(
            *falls(case, values),
            tau=None if name == "occlusion" else kendall_tau(sizes[name], sizes["occlusion"]),
            agreement=average_precision(marked[ranked(case, toward[truth][name])].tolist())
            if spans
            else None,
        )
        for name, values in toward[verdict].items()
    }


def is_marked(seen: Explanation, spans: _Spans) -> torch.Tensor:
    return torch.tensor([any(a < t.end and t.start < b for a, b in spans) for t in seen.tokens])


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
