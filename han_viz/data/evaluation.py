"""A model on a whole file: its predictions, and its score against the labels."""

import random
from collections.abc import Iterable, Iterator, Mapping
from itertools import tee

from han_viz.data.faithfulness import measure_faithfulness
from han_viz.data.table import Corpus, Row, open_corpus
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.labels import fold
from han_viz.model import Model, predict_each
from han_viz.progress import Progress
from han_viz.results.report import Report, Tally


def predictions(model: Model, rows: Iterable[Row]) -> Iterator[tuple[Row, dict[str, float] | None]]:
    """In order, holding only a batch at a time. None for a text that the model cannot read."""
    ahead, behind = tee(rows)
    for found, row in zip(predict_each(model, (row.text for row in ahead)), behind, strict=True):
        yield row, None if isinstance(found, HanVizError) else found


def evaluate(
    data: PathLike,
    model: Model,
    *,
    label_map: Mapping[str, str] | None = None,
    limit: int | None = None,
    faithfulness: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    progress: bool = False,
) -> Report:
    """Score `model` on the labelled file `data`.

    `label_map` gives the model's label for each of the file's. `limit` takes a fixed random
    sample, since files are often sorted by label. `faithfulness` also measures whether the
    highlighted words are those that decide, which takes far longer.
    """
    if not isinstance(model, Model):
        raise HanVizError("evaluate takes a file and then a Model: evaluate(data, load(name)).")
    if limit is not None and limit < 1:
        raise HanVizError(f"The limit is {limit}. It must be at least 1.")
    reporter, tally, unread = Progress(progress), Tally(), []
    with open_corpus(data, text_column, label_column, reporter) as corpus:
        labels, unlabelled = _true_labels(corpus, model, label_map or {})
        count = len(corpus) - len(unlabelled)
        sample = None
        if limit is not None and limit < count:
            count, sample = limit, {*random.Random(0).sample(range(count), limit)}

        def rows(title: str) -> Iterable[Row]:
            labelled = (row._replace(label=labels[row.label]) for row in corpus if row.label)
            chosen = (row for i, row in enumerate(labelled) if sample is None or i in sample)
            return reporter.track(chosen, title, count)

        for row, probabilities in predictions(model, rows("Evaluating")):
            tally.add(row.label, probabilities)
            if probabilities is None:
                unread.append(row.line)
        figures = None
        if faithfulness:
            figures = measure_faithfulness(model, corpus.table, rows("Checking highlights"))
    return Report(
        model=model.name,
        count=count,
        accuracy=tally.accuracy,
        macro_f1=tally.macro_f1,
        calibration_error=tally.calibration_error,
        unread_lines=tuple(unread),
        unlabelled_lines=tuple(unlabelled),
        faithfulness=figures,
    )


def _true_labels(
    corpus: Corpus, model: Model, label_map: Mapping[str, str]
) -> tuple[dict[str, str], list[int]]:
    """The model's label for each of the file's, and the lines that have none."""
    known = {fold(label): label for label in model.labels}
    renamed = {fold(str(theirs)): fold(ours) for theirs, ours in label_map.items()}
    labels, unlabelled = dict[str, str](), []
    for row in corpus:
        if not row.label:
            unlabelled.append(row.line)
        elif row.label not in labels:
            label = renamed.get(fold(row.label), fold(row.label))
            if label not in known:
                raise HanVizError(
                    f"{corpus.table.name}, line {row.line}, has the label '{label[:60]}', but "
                    f"{model.name} knows only {', '.join(model.labels)}. Match them as in: "
                    f"--label-map {row.label[:60]}={model.labels[0]}"
                )
            labels[row.label] = known[label]
    if not labels:
        raise HanVizError(
            f"{corpus.table.name} has no labels. Use han-viz predict for such a file."
        )
    return labels, unlabelled
