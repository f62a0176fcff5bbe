"""Whether a model's highlights are the words that decide, over the rows of a file."""

import json
from collections.abc import Sequence

import torch

from han_viz.corpus import Row
from han_viz.errors import HanVizError
from han_viz.evidence.deletion import falls, random_values, ranked
from han_viz.evidence.gradients import integrated_gradients
from han_viz.evidence.occlusion import Occlusion
from han_viz.evidence.study import Study
from han_viz.model import Model
from han_viz.progress import Progress
from han_viz.results.explanation import shares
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


def measure_faithfulness(
    model: Model, rows: Sequence[Row], labels: Sequence[str], name: str, progress: Progress
) -> Faithfulness:
    marked = [_rationales(row, name) for row in rows]  # a fault shows before the long work
    texts, skipped = [], []
    for index in progress.track(range(len(rows)), "Checking highlights"):
        row = rows[index]
        try:
            study = model._study(model._tokenizer.read(row.text))
            spans = _after_cleaning(marked[index], row.text)
            texts.append(_rankings(study, model.labels.index(labels[index]), spans, seed=index))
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
    is_marked = torch.tensor(
        [any(start < t.end and t.start < end for start, end in spans) for t in study.seen.tokens]
    )
    return {
        name: Ranking(
            *falls(case, values),
            tau=None if name == "occlusion" else kendall_tau(sizes[name], sizes["occlusion"]),
            agreement=average_precision(is_marked[ranked(case, toward[truth][name])].tolist())
            if spans
            else None,
        )
        for name, values in toward[verdict].items()
    }


def _rationales(row: Row, name: str) -> _Spans:
    fault = HanVizError(
        f"{name}, line {row.line}, has rationales that are not spans of its text. Write them as "
        "character offsets, as in [[0, 5], [12, 20]]."
    )
    try:
        listed = json.loads(row.cells.get("rationales", "").strip() or "[]")
        spans = [(int(start), int(end)) for start, end in listed]
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise fault from error
    if not all(0 <= start <= end <= len(row.text) for start, end in spans):
        raise fault
    return spans


def _after_cleaning(spans: _Spans, text: str) -> _Spans:
    if not spans or clean(text) == text:
        return spans
    return [(len(clean(text[:start])), len(clean(text[:end]))) for start, end in spans]
