"""A model against a labelled file."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from han_viz.corpus import Row, read_corpus
from han_viz.errors import HanVizError
from han_viz.faithfulness import measure_faithfulness
from han_viz.files import PathLike
from han_viz.model import Model
from han_viz.names import fold
from han_viz.progress import Progress
from han_viz.results.report import Report, summarise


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
    rows = read_corpus(data, text_column, label_column)
    if limit is not None and limit < len(rows):
        rows = sorted(random.Random(0).sample(rows, limit), key=lambda row: row.line)
    labels = _true_labels(rows, model, label_map or {}, Path(data).name)
    texts = Progress(progress).track([row.text for row in rows], "Evaluating")
    predictions = [None if isinstance(p, HanVizError) else p for p in model._predict_each(texts)]
    report = summarise(model.name, labels, predictions, [row.line for row in rows])
    if not faithfulness:
        return report
    figures = measure_faithfulness(model, rows, labels, Path(data).name, Progress(progress))
    return replace(report, faithfulness=figures)


def _true_labels(
    rows: Sequence[Row], model: Model, label_map: Mapping[str, str], name: str
) -> list[str]:
    known = {fold(label): label for label in model.labels}
    renamed = {fold(str(theirs)): fold(ours) for theirs, ours in label_map.items()}
    labels = []
    for row in rows:
        label = renamed.get(fold(row.label), fold(row.label))
        if label not in known:
            raise HanVizError(
                f"{name}, line {row.line}, has the label '{label}', but {model.name} knows only "
                f"{', '.join(model.labels)}. Match them as in: "
                f"--label-map {row.label}={model.labels[0]}"
            )
        labels.append(known[label])
    return labels
