"""Two models over a whole table: how often their verdicts and their attention agree."""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from han_viz.data.corpus import open_corpus
from han_viz.data.runner import PredictedRow, Probabilities, Run, Sample, check_models
from han_viz.data.scoring import RowName, row_names
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.labels import match_labels
from han_viz.model import Model, explainer_of
from han_viz.progress import OnProgress, Progress
from han_viz.results.agreement import Agreement, Difference, Similarity, mean_similarity
from han_viz.results.comparison import compare

SAMPLED_TEXTS = 500
_WIDEST_GAPS = 100


class _Verdicts(NamedTuple):
    gap: float
    line: int
    text: str
    first: str
    second: str


def compare_models(
    data: PathLike | pd.DataFrame,
    first: Model,
    second: Model,
    *,
    limit: int = SAMPLED_TEXTS,
    text_column: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    progress: bool = False,
) -> Agreement:
    """Compare two models over a table, which needs no labels.

    Args:
        data: A file's path, or a DataFrame.
        first, second: The models.
        limit: The size of the fixed random sample on which attention is compared. Verdicts are
            compared on every text.
        text_column, encoding, separator, sheet, header_row: Overrule how the table is read.
        progress: Show progress and notices on standard error. Without it, notices are warnings.

    Returns:
        The share of equal verdicts, the mean similarity of attention, and the texts that differ.
    """
    check_models("compare_models", [first, second])
    if limit < 1:
        raise HanVizError(f"The limit is {limit}. It must be at least 1.")
    reporter = Progress(progress)
    with (
        open_corpus(
            data,
            text_column,
            None,
            reporter,
            labelled=False,
            model=first,
            encoding=encoding,
            separator=separator,
            sheet=sheet,
            header_row=header_row,
        ) as corpus,
        reporter.shares("Comparing attention") as on_progress,
    ):
        ours, theirs = Run(corpus, first, reporter), Run(corpus, second, Progress(shown=False))
        pairs = zip(ours, theirs, strict=True)
        found = agreement(ours.model, theirs.model, pairs, on_progress, limit, row_names(data))
        notices = tuple(dict.fromkeys(ours.notices() + theirs.notices()))
    for notice in notices:
        reporter.notify(notice)
    return replace(found, notices=notices)


def agreement(
    first: Model,
    second: Model,
    pairs: Iterable[tuple[PredictedRow, PredictedRow]],
    on_progress: OnProgress,
    limit: int = SAMPLED_TEXTS,
    name_of: RowName = int,
) -> Agreement:
    """The agreement of two models, from each row as each of them predicted it."""
    meanings = match_labels(first.labels, second.labels)
    shares_labels = any(meanings.values())
    count, same, unread = 0, 0, []
    sample, widest = Sample[_Verdicts](limit), list[_Verdicts]()
    for (row, ours), (_row, theirs) in pairs:
        if ours is None or theirs is None:
            unread.append(row.line)
            continue
        verdicts = _Verdicts(
            _gap(ours, theirs, meanings),
            row.line,
            row.text,
            max(ours, key=ours.__getitem__),
            max(theirs, key=theirs.__getitem__),
        )
        count += 1
        if meanings[verdicts.first] == verdicts.second:
            same += 1
        sample.add(verdicts)
        if shares_labels:
            heapq.heappush(widest, verdicts)
            if len(widest) > _WIDEST_GAPS:
                heapq.heappop(widest)

    compared = dict.fromkeys(sample.items + widest)
    differences: dict[int, Difference] = {}
    for gap, line, text, our_label, their_label in compared:
        both = compare(
            explainer_of(first, text).explanation, explainer_of(second, text).explanation
        )
        similarity = Similarity(both.rank_correlation, both.top_overlap, both.jensen_shannon)
        differences[line] = Difference(
            name_of(line), text, our_label, their_label, gap if shares_labels else None, similarity
        )
        on_progress(len(differences) / len(compared))
    means = mean_similarity([differences[each.line].similarity for each in sample.items])
    return Agreement(
        first=first.name,
        second=second.name,
        count=count,
        same_verdict=same / count if shares_labels and count else None,
        unread_lines=tuple(unread),
        pictured=len(sample.items),
        rank_correlation=means.rank_correlation,
        top_overlap=means.top_overlap,
        jensen_shannon=means.jensen_shannon,
        differences=[*differences.values()],
    )


def _gap(ours: Probabilities, theirs: Probabilities, meanings: Mapping[str, str | None]) -> float:
    """The probability that the two models do not give to the same labels."""
    return max(0, 1 - sum(min(ours[a], theirs[b]) for a, b in meanings.items() if b))
