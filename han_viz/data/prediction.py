"""`han_viz.predict`: a table with a model's predictions beside it."""

import pandas as pd

from han_viz.data.corpus import open_corpus
from han_viz.data.runner import Run, check_models
from han_viz.data.sheets import prediction_header
from han_viz.files import PathLike
from han_viz.model import Model
from han_viz.progress import Progress


def predict(
    data: PathLike | pd.DataFrame,
    model: Model | None = None,
    *,
    text_column: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Classify every text of a table.

    Args:
        data: A file's path, or a DataFrame.
        model: By default, the everyday model of the texts' language.
        text_column, encoding, separator, sheet, header_row: Overrule how the table is read.
        progress: Show progress and notices on standard error. Without it, notices are warnings.

    Returns:
        The table's columns, then `prediction` and a `probability_<label>` for each label. A
        DataFrame keeps its index. A text that cannot be read keeps its row, with no prediction.
        `attrs["notices"]` has the notices, and `attrs["model"]` the model's name.
    """
    check_models("predict", [model])
    reporter = Progress(progress)
    with open_corpus(
        data,
        text_column,
        None,
        reporter,
        labelled=False,
        model=model,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        header_row=header_row,
    ) as corpus:
        run = Run(corpus, model, reporter)
        rows = [*run]
        notices = run.notices()
    for notice in notices:
        reporter.notify(notice)

    if isinstance(data, pd.DataFrame | pd.Series):
        given = pd.DataFrame(data)
    else:
        cells = [[*map(str, row.cells)] for row, _found in rows]
        given = pd.DataFrame(cells, columns=corpus.table.columns)
    labels = [*run.model.labels]
    probabilities = pd.DataFrame([found or {} for _row, found in rows], columns=labels, dtype=float)
    verdicts = pd.Series([found and max(found, key=found.__getitem__) for _row, found in rows])
    frame = pd.concat([given.reset_index(drop=True), verdicts, probabilities], axis=1)
    header = pd.Index(prediction_header(given.columns, labels), tupleize_cols=False)
    frame = frame.set_axis(header, axis=1).set_axis(given.index)
    frame.attrs.update(model=run.model.name, notices=notices)
    return frame
