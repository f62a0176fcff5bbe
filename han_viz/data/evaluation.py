"""`han_viz.evaluate`: a model's score against the labels of a table."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from han_viz.data.corpus import Row, open_corpus
from han_viz.data.faithfulness import FaithfulnessTest, chosen_rankings, skipped_notices
from han_viz.data.runner import Run, check_models, predict_rows
from han_viz.data.scoring import AnswerKey, row_names, score
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.labels import match_labels
from han_viz.limits import MAX_MATCHED_LABELS
from han_viz.model import Model
from han_viz.progress import Progress
from han_viz.results.report import Report
from han_viz.results.table_notices import some_labels


def evaluate(
    data: PathLike | pd.DataFrame,
    model: Model | None = None,
    *,
    label_map: Mapping[str, str | None] | None = None,
    limit: int | None = None,
    faithfulness: bool | Sequence[str] = False,
    training_rows: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    device: str = "auto",
    progress: bool = False,
) -> Report:
    """Score a model on a labelled table.

    Args:
        data: A file's path, or a DataFrame.
        model: By default, the everyday model of the texts' language, on `device`.
        label_map: What the table's labels mean to the model; None leaves a label's rows out.
            Labels such as 0 and 1, pos and neg, or stars are matched without it.
        limit: Score a fixed random sample of this many rows.
        faithfulness: Also measure whether the highlighted words are those that decide, which takes
            far longer. True takes every ranking; or name some, as in ["attention", "occlusion"].
        training_rows: Also score the rows that the model was trained on.
        text_column, label_column, encoding, separator, sheet, header_row: Overrule how the table
            is read.
        progress: Show progress and notices on standard error. Without it, notices are warnings.

    Returns:
        The scores, with their notices.
    """
    check_models("evaluate", [model])
    if limit is not None and limit < 1:
        raise HanVizError(f"The limit is {limit}. It must be at least 1.")
    rankings, reporter = chosen_rankings(faithfulness), Progress(progress)
    given = {str(theirs): _meaning(ours) for theirs, ours in (label_map or {}).items()}
    with open_corpus(
        data,
        text_column,
        label_column,
        reporter,
        model=model,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        header_row=header_row,
        known_labels=[*(model.labels if model else ["negative", "positive"]), *given],
        checked=False,
    ) as corpus:
        run = Run(corpus, model, reporter, device)
        key = AnswerKey(run.model, run.survey.labels, given, scores_training_rows=training_rows)
        _check_labels(key, given, corpus.table.name)
        sample = None if limit is None else _sample_lines(key.scored(corpus), limit)

        def rows(title: str) -> Iterator[Row]:
            if sample is None:
                return key.scored(reporter.track(corpus, title, run.survey.count))
            chosen = (row for row in key.scored(corpus) if row.line in sample)
            return iter(reporter.track(chosen, title, len(sample)))

        report = score(
            key, predict_rows(run.model, rows("Evaluating"), run.unread), row_names(data)
        )
        if report is None:
            raise HanVizError(
                f"{run.model.name} was trained on every labelled row of {corpus.table.name}, so a "
                "score would mislead. Give it other texts, or score these with --training-rows."
            )
        notices, figures = [*run.notices(), *report.notices], None
        if faithfulness:
            test = FaithfulnessTest(run.model, corpus.table, rankings, row_names(data))
            for row in rows("Checking highlights"):
                test.add(row)
            figures = test.result()
            notices += skipped_notices(figures)
    for notice in notices:
        reporter.notify(notice)
    return replace(report, notices=tuple(notices), layout=corpus.describe(), faithfulness=figures)


def _meaning(label: object) -> str | None:
    return None if label is None or not str(label).strip() else str(label)


def _sample_lines(rows: Iterator[Row], size: int) -> set[int]:
    lines = [row.line for row in rows]
    return {*random.Random(0).sample(lines, min(size, len(lines)))}


def _check_labels(key: AnswerKey, given: Mapping[str, str | None], table: str) -> None:
    model = key.model
    known = f"{model.name} knows only {', '.join(model.labels)}"
    for theirs, ours in match_labels(given, model.labels, given).items():
        if ours is None and given[theirs] is not None:
            raise HanVizError(
                f"The label map has '{given[theirs]}', but {known}. Use those, or nothing after "
                "the = to leave the rows out."
            )
    if not key.meanings:
        raise HanVizError(f"{table} has no labels. Use han-viz predict for such a file.")
    if len(key.meanings) > len(model.labels) + len(given) + MAX_MATCHED_LABELS:
        raise HanVizError(
            f"{table} has over {MAX_MATCHED_LABELS} labels that {model.name} does not know. Check "
            "the model, and --label-column."
        )
    if not any(key.meanings.values()):
        raise HanVizError(
            f"{table} has the labels {some_labels([*key.meanings])}, but {known}. Say what they "
            "mean with --label-map THEIRS=OURS,..., or choose another model."
        )
