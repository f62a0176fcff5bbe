"""A model on a whole table: its predictions, and its score against the labels."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import tee

import numpy as np
import pandas as pd

from han_viz.data.faithfulness import measure_faithfulness
from han_viz.data.predictions import MOST_WEIGHED, Predictions
from han_viz.data.streaming import probabilities
from han_viz.data.table import Corpus, Row, open_corpus
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.labels import fold, match_labels
from han_viz.limits import MAX_MATCHED_LABELS
from han_viz.model import Model
from han_viz.progress import Progress, unreported
from han_viz.render.sheets import prediction_header
from han_viz.results.report import Details, Mistake, Report, Tally, Word, WordKind

MAX_KEPT_TEXTS = 5_000
"""For each pair of true and predicted label, so that memory stays level on a file of any size."""

_Cells = defaultdict[tuple[str, str | None], list[tuple[Row, float | None]]]


def predictions(model: Model, rows: Iterable[Row]) -> Iterator[tuple[Row, dict[str, float] | None]]:
    """In order, holding only a few batches. None for a text that the model cannot read."""
    ahead, behind = tee(rows)
    for found, row in zip(probabilities(model, (row.text for row in ahead)), behind, strict=True):
        yield row, found


def predict(
    data: PathLike | pd.DataFrame,
    model: Model,
    *,
    text_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """The columns of the file or DataFrame, then `prediction` and each `probability_<label>`.

    A DataFrame keeps its index. A missing or unreadable text keeps its row, with no prediction.
    """
    if not isinstance(model, Model):
        raise HanVizError("predict takes the data and then a Model: predict(data, load(name)).")
    reporter = Progress(progress)
    with open_corpus(
        data,
        text_column,
        None,
        reporter,
        labelled=False,
        encoding=encoding,
        sheet=sheet,
        header_row=header_row,
    ) as corpus:
        found = [*predictions(model, reporter.track(corpus, "Predicting"))]
    if isinstance(data, pd.DataFrame | pd.Series):
        given = pd.DataFrame(data)
    else:
        given = pd.DataFrame(
            [[*map(str, row.cells)] for row, _ in found], columns=corpus.table.columns
        )
    added = pd.DataFrame([each or {} for _, each in found], columns=[*model.labels], dtype=float)
    verdicts = pd.Series([each and max(each, key=each.__getitem__) for _, each in found])
    frame = pd.concat([given.reset_index(drop=True), verdicts, added], axis=1)
    header = pd.Index(prediction_header(given.columns, model.labels), tupleize_cols=False)
    return frame.set_axis(header, axis=1).set_axis(given.index)


def evaluate(
    data: PathLike | pd.DataFrame,
    model: Model,
    *,
    label_map: Mapping[str, str | None] | None = None,
    limit: int | None = None,
    faithfulness: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    progress: bool = False,
) -> Report:
    """Score `model` on a labelled file or DataFrame.

    Labels such as 0 and 1, pos and neg, or stars are matched to the model's. `label_map` overrules
    that, and None in it leaves a label's rows out. `limit` takes a fixed random sample, since files
    are often sorted by label. `faithfulness` also measures whether the highlighted words are those
    that decide, which takes far longer.
    """
    if not isinstance(model, Model):
        raise HanVizError("evaluate takes the data and then a Model: evaluate(data, load(name)).")
    if limit is not None and limit < 1:
        raise HanVizError(f"The limit is {limit}. It must be at least 1.")
    reporter, given = Progress(progress), _checked(label_map or {}, model)
    with open_corpus(
        data,
        text_column,
        label_column,
        reporter,
        encoding=encoding,
        sheet=sheet,
        header_row=header_row,
        known_labels=[*model.labels, *given],
        checked=False,
    ) as corpus:
        rows, tally, cells, unread = (
            _Labelled(corpus, model, given, limit),
            Tally(),
            _Cells(list),
            [],
        )
        for row, found in predictions(model, reporter.track(rows, "Evaluating", limit)):
            tally.add(row.label, found)
            top, sure = max(found.items(), key=lambda pair: pair[1]) if found else (None, None)
            if len(kept := cells[row.label, top]) < MAX_KEPT_TEXTS:
                kept.append((row._replace(cells=()), sure))
            if found is None:
                unread.append((row.line, row.label))
        meanings = rows.meanings()
        tally, figures = tally.renamed(meanings), None
        if faithfulness:
            scored = (row._replace(label=label) for row in rows if (label := meanings[row.label]))
            tracked = reporter.track(scored, "Checking highlights", tally.pairs.total())
            figures = measure_faithfulness(model, corpus.table, tracked)
    index = data.index if isinstance(data, pd.DataFrame) else None
    return Report(
        model=model.name,
        count=tally.pairs.total(),
        accuracy=tally.accuracy,
        macro_f1=tally.macro_f1,
        calibration_error=tally.calibration_error,
        unread_lines=tuple(line for line, label in unread if meanings[label]),
        unlabelled_lines=tuple(rows.unlabelled),
        faithfulness=figures,
        layout=corpus.describe(),
        label_map=meanings,
        left_out={label: rows.counts[label] for label, ours in meanings.items() if not ours},
        details=_details(model, tally, cells, meanings, index),
    )


def _checked(label_map: Mapping[str, str | None], model: Model) -> dict[str, str | None]:
    given = {
        str(a): None if b is None or not str(b).strip() else str(b) for a, b in label_map.items()
    }
    for theirs, ours in match_labels(given, model.labels, given).items():
        if ours is None and given[theirs] is not None:
            raise HanVizError(
                f"The label map has '{given[theirs]}', but {model.name} knows only "
                f"{', '.join(model.labels)}. Use those, or nothing after the = to leave the rows "
                "out."
            )
    return given


class _Labelled:
    """The rows to classify. What a label means can hang on all the others, as 1 does on whether
    there is a 5, so that is settled after the one pass. Only a `limit` needs a pass before."""

    def __init__(
        self, corpus: Corpus, model: Model, given: Mapping[str, str | None], limit: int | None
    ) -> None:
        self.corpus, self.model, self.given = corpus, model, given
        self.counts, self.unlabelled = Counter[str](), list[int]()
        self.sample: Collection[int] | None = None
        head = {*map(fold, corpus.table.sample()[corpus.label or 0].cells)} - {""}
        if len(head) > 1 and not any(match_labels(head, model.labels, given).values()):
            limit = limit or 2**62  # it may well fail, and should before the model has read it all
        if limit is not None:
            lines = [(row.line, row.label) for row in self]
            meanings = self.meanings()
            scored = [line for line, label in lines if meanings[label]]
            self.sample = {*random.Random(0).sample(scored, min(limit, len(scored)))}

    def __iter__(self) -> Iterator[Row]:
        self.counts, self.unlabelled, spellings = Counter(), [], dict[str, str]()
        for row in self.corpus:
            if not row.label:
                self.unlabelled.append(row.line)
                continue
            label = spellings.setdefault(fold(row.label), row.label)
            self.counts[label] += 1
            if len(spellings) > len(self.model.labels) + len(self.given) + MAX_MATCHED_LABELS:
                raise HanVizError(
                    f"{self.corpus.table.name} has over {MAX_MATCHED_LABELS} labels that "
                    f"{self.model.name} does not know. Check the model, and --label-column."
                )
            if self.sample is None or row.line in self.sample:
                yield row._replace(label=label)

    def meanings(self) -> dict[str, str | None]:
        name, model = self.corpus.table.name, self.model
        if not self.counts:
            raise HanVizError(f"{name} has no labels. Use han-viz predict for such a file.")
        meanings = match_labels(sorted(self.counts), model.labels, self.given)
        if not any(meanings.values()):
            raise HanVizError(
                f"{name} has the labels {', '.join(label[:40] for label in [*meanings][:10])}, "
                f"but {model.name} knows only "
                f"{', '.join(model.labels)}. Say what they mean with --label-map THEIRS=OURS,..., "
                "or choose another model."
            )
        return meanings


def _details(
    model: Model,
    tally: Tally,
    cells: _Cells,
    meanings: Mapping[str, str | None],
    index: "pd.Index | None",
) -> Details:
    kept = [
        (row, label, top, sure)
        for (theirs, top), rows in cells.items()
        if (label := meanings[theirs])
        for row, sure in rows
    ]
    mistakes = [
        Mistake(row.line if index is None else index[row.line - 1], row.text, label, top, sure)
        for row, label, top, sure in sorted(kept, key=lambda each: each[0].line)
        if label != top
    ]
    samples = _sampled([row.text for row, *_ in kept]), _sampled([each.text for each in mistakes])
    words = cache(partial(_words, model, *samples))
    return Details(model.labels, tally, mistakes, words, model.caution)


def _sampled(texts: Sequence[str]) -> list[str]:
    return random.Random(0).sample(texts, min(len(texts), MOST_WEIGHED))


def _words(model: Model, texts: list[str], errors: list[str], kind: WordKind) -> list[list[Word]]:
    run = Predictions(model, errors if kind == "errors" else texts)
    run.finish(unreported)
    return (
        run.top_words() if kind == "attention" else run.telling_words(np.ones(len(run.texts), bool))
    )
