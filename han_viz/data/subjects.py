"""`han_viz.subjects`: what the texts of a table praise and blame, where and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd

from han_viz.data.corpus import Corpus, Row, open_corpus
from han_viz.data.mentions import Mentions, Subject, side_labels
from han_viz.data.runner import Run, check_models, run_notices
from han_viz.data.slices import Period, Slice, date_slice, table_slices, value_slice
from han_viz.data.subject_counts import SubjectCounter
from han_viz.data.themes import Themes, checked_themes
from han_viz.data.word_index import Numbers
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.i18n import _
from han_viz.model import Model
from han_viz.progress import Progress

_COLUMNS = ("subject", "texts", "negative", "positive", "quote")


def subjects(
    data: PathLike | pd.DataFrame,
    model: Model | None = None,
    *,
    by: str | Sequence[str] = (),
    themes: Themes | None = None,
    period: Period = "month",
    text_column: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Find the things that the texts speak of, and count the texts that blame and praise each.

    Subjects are the table's own nouns. A subject's side is the model's verdict on the clause that
    names it, so one text can blame the delivery and praise the taste.

    Args:
        data: A file's path, or a DataFrame.
        model: One with a negative and a positive label. By default, the everyday model of the
            texts' language.
        by: One or more columns to count by. Dates go by `period`, "month" or "week".
        themes: Words to count together under one name, as in {"delivery": ["배달", "배송"]}.
        text_column, encoding, separator, sheet, header_row: Overrule how the table is read.
        progress: Show progress and notices on standard error. Without it, notices are warnings.

    Returns:
        The columns `subject`, those in `by`, `texts`, `negative`, `positive` and `quote`. Themes
        come first, then the subjects that most texts name. `attrs["surges"]` says where a subject
        is blamed more than chance explains, and `attrs["notices"]` has the notices.
    """
    check_models("subjects", [model])
    layout = {
        "encoding": encoding,
        "separator": separator,
        "sheet": sheet,
        "header_row": header_row,
        "text_column": text_column,
    }
    reporter = Progress(progress)
    found = find_subjects(data, model, by, themes, period, layout, reporter)
    for notice in found.notices:
        reporter.notify(notice)
    return found.to_frame()


@dataclass(frozen=True)
class FoundSubjects:
    """The subjects of a whole table, ready to be counted."""

    name: str  # of the table
    counter: SubjectCounter
    by: Sequence[Slice]
    notices: list[str]

    def to_frame(self) -> pd.DataFrame:
        codes = np.column_stack(
            [np.zeros(len(self.counter.rows), int), *(c.codes for c in self.by)]
        )
        combinations, cells = np.unique(codes, axis=0, return_inverse=True)
        rows = []
        for subject in (each for each in self.counter.subjects if not each.is_complaint):
            for cell, *figures in self._count(subject, cells.ravel()):
                places = zip(self.by, combinations[cell, 1:], strict=True)
                rows.append([subject.name, *(c.groups[place] for c, place in places), *figures])
        names = [f"{c.name} (input)" if c.name in _COLUMNS else c.name for c in self.by]
        frame = pd.DataFrame(rows, columns=[_COLUMNS[0], *names, *_COLUMNS[1:]])
        surges = [surge.sentence() for surge in self.counter.surges]
        frame.attrs.update(
            model=self.counter.mentions.model.name, notices=self.notices, surges=surges
        )
        return frame

    def _count(self, subject: Subject, cells: Numbers) -> Iterator[tuple[int, int, int, int, str]]:
        """For each cell that names the subject: its texts, those of each side, and a quote."""
        mentions = self.counter.mentions
        cell_of_clause = cells[mentions.row_of(subject.clauses)]
        order = np.argsort(cell_of_clause, kind="stable")
        present, starts = np.unique(cell_of_clause[order], return_index=True)
        for cell, found in zip(present, np.split(subject.clauses[order], starts[1:]), strict=False):
            negative = len(mentions.rows_of(found, "negative"))
            positive = len(mentions.rows_of(found, "positive"))
            quotes = mentions.quotes(found, "negative" if negative >= positive else "positive")
            _row, quote = next(quotes, (0, ""))
            yield int(cell), len(mentions.rows_of(found)), negative, positive, quote


def find_subjects(
    data: PathLike | pd.DataFrame,
    model: Model | None,
    by: str | Sequence[str],
    themes: Themes | None,
    period: Period,
    layout: dict[str, Any],
    progress: Progress,
    device: str = "auto",
) -> FoundSubjects:
    """What `subjects` and its command share. `layout` has the keywords of `open_corpus`."""
    if period not in get_args(Period):
        raise HanVizError(f"There is no period '{period}'. Choose month or week.")
    themes = checked_themes({} if themes is None else themes)
    layout = {"text_column": None} | layout | {"label_column": None}
    with open_corpus(data, progress=progress, labelled=False, model=model, **layout) as corpus:
        run, rows = Run(corpus, model, progress, device), [*corpus]
        notices = [*corpus.notices()]
    check_sides(run.model)
    names = by if isinstance(by, list | tuple) else [by]
    chosen = [_column(corpus, rows, str(name), period) for name in names]
    keys = {column.key for column in chosen}
    slices = chosen + [each for each in table_slices(corpus, rows, period) if each.key not in keys]
    mentions = Mentions(run.model, rows, run.survey.language)
    with progress.shares("Reading the clauses") as on_progress:
        mentions.finish(on_progress)
    group = min(chosen, key=lambda column: column.is_time, default=None)
    found = mentions.subjects(themes)
    counter = SubjectCounter(mentions, found, slices, mentions.is_read, chosen_group=group)
    notices += [*run_notices(run.model, mentions.language, mentions.unread), *theme_notices(found)]
    notices += [column.notice for column in slices if column.notice]
    return FoundSubjects(corpus.table.name, counter, chosen, notices)


def check_sides(model: Model) -> None:
    """Refuses a model that cannot tell praise from blame."""
    if side_labels(model) is None:
        raise HanVizError(
            _(
                "Subjects need a model with a negative and a positive label, and {model} has "
                "none. Choose an everyday model.",
                model=model.name,
            )
        )


def theme_notices(found: Sequence[Subject]) -> list[str]:
    """A notice for each theme that matches nothing, as a misspelt one would."""
    empty = [subject.name for subject in found if not len(subject.clauses)]
    return [_("No text has a word of the theme “{theme}”.", theme=name) for name in empty]


def _column(corpus: Corpus, rows: Sequence[Row], name: str, period: Period) -> Slice:
    table = corpus.table
    if (place := table.place(name)) is None:
        raise HanVizError(
            f"{table.name} has no column '{name}' to count by. Its columns are: "
            f"{', '.join(column[:40] for column in table.columns)}."
        )
    key, cells = f"column {place}", [str(row.cells[place]) for row in rows]
    title = table.columns[place]
    return date_slice(key, title, cells, period) or value_slice(key, title, cells)
