"""The files of a training run: read, checked, and split for training and validation."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

import pandas as pd

from han_viz.data.corpus import Corpus, Row, open_corpus
from han_viz.data.table import Table
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.i18n import _
from han_viz.labels import fold
from han_viz.limits import MAX_CHARACTERS, MIN_TRAINING_ROWS
from han_viz.progress import Progress
from han_viz.results.table_notices import some_rows
from han_viz.text.cleaning import clean
from han_viz.text.language import Language, commonest_language
from han_viz.text.words import split_words
from han_viz.training.recipe import Recipe

Data = PathLike | pd.DataFrame


@dataclass(frozen=True)
class Dataset:
    name: str
    files: list[list[Row]]  # the labelled ones; only the first has validation rows
    labels: list[str]
    training: list[int]  # indices into `rows`
    validation: list[int]
    unlabelled: list[str]
    soft_targets: list[list[float]] | None = None  # of the first file, if it gives them

    @cached_property
    def rows(self) -> list[Row]:
        return [row for rows in self.files for row in rows]

    @cached_property
    def language(self) -> Language:
        return commonest_language(row.text for row in self.rows[:: len(self.rows) // 500 + 1])


def read_dataset(
    data: Data,
    extra: Sequence[Data],
    unlabelled: Data | None,
    columns: tuple[str | None, str | None],
    recipe: Recipe,
    progress: Progress,
    validation_file: Data | None = None,
    layout: Mapping[str, Any] | None = None,
) -> Dataset:
    """The rows of all the files, split. `layout` has `open_corpus` keywords for `data` alone."""
    with open_corpus(data, *columns, progress, **(layout or {})) as corpus:
        rows = usable_rows(corpus, recipe, progress)
        group = corpus.table.place(recipe.group_column) if recipe.group_column else None
    name = corpus.table.name
    labels = _labels(rows, recipe, name)
    soft_targets = _soft_targets(corpus.table, rows, labels, recipe)
    if validation_file is None:
        training, validation = hold_out(rows, recipe, group)
        held = {rows[index].text for index in validation}
    else:
        with open_corpus(validation_file, *columns, progress) as corpus:
            given = _with_labels(usable_rows(corpus, recipe, progress), labels, corpus.table.name)
        held = {row.text for row in given}
        training = [index for index, row in enumerate(rows) if row.text not in held]
        if not given:
            raise HanVizError(f"{corpus.table.name} has no usable rows. Give labelled texts.")
        if lost := {*labels} - {rows[index].label for index in training}:
            raise HanVizError(
                f"Every text of {name} with the label '{min(lost)}' is also among those to "
                "validate on. Give --validation other texts, or leave it out."
            )
        _notify_of_validated(name, rows, held, progress)
        validation = [*range(len(rows), len(rows) + len(given))]
        rows += given
    files = [rows]
    for path in extra:
        with open_corpus(path, *columns, progress) as corpus:
            more = _with_labels(usable_rows(corpus, recipe, progress), labels, corpus.table.name)
        _notify_of_validated(corpus.table.name, more, held, progress)
        first = sum(map(len, files))
        training += [first + index for index, row in enumerate(more) if row.text not in held]
        files.append(more)
    texts = []
    if unlabelled is not None:
        with open_corpus(unlabelled, columns[0], None, progress, labelled=False) as corpus:
            texts = [row.text for row in usable_rows(corpus, recipe, progress)]
    return Dataset(name, files, labels, training, validation, texts, soft_targets)


def _notify_of_validated(
    name: str, rows: Sequence[Row], held: set[str], progress: Progress
) -> None:
    if shared := [row.line for row in rows if row.text in held]:
        message = _(
            "{name}: left out {rows}, since the same text is among those to validate on.",
            name=name,
            rows=some_rows(shared),
        )
        progress.notify(message)


def _soft_targets(
    table: Table, rows: Sequence[Row], labels: Sequence[str], recipe: Recipe
) -> list[list[float]] | None:
    """Each row's probability for each label, times its weight."""
    if not (recipe.soft_labels or recipe.weight_column):
        return None

    def numbers(column: str) -> list[float]:
        if (place := table.place(column)) is None:
            raise HanVizError(f"{table.name} has no column '{column}', which the recipe asks for.")
        found = []
        for row in rows:
            with suppress(ValueError):
                if 0 <= (number := float(row.cells[place])) < inf:
                    found.append(number)
                    continue
            raise HanVizError(f"{table.name}, row {row.line}: give {column} a number, 0 or more.")
        return found

    weights = numbers(recipe.weight_column) if recipe.weight_column else [1.0] * len(rows)
    columns = [
        numbers(f"probability_{label}")
        if recipe.soft_labels
        else [float(row.label == label) for row in rows]
        for label in labels
    ]
    return [
        [weight * share for share in row] for weight, *row in zip(weights, *columns, strict=True)
    ]


def check_enough(name: str, labels: Sequence[str], rows: int) -> None:
    if len(labels) == 1:
        raise HanVizError(
            _(
                "{name} has only the label '{label}'. Training needs texts of at least two labels.",
                name=name,
                label=labels[0],
            )
        )
    if rows < MIN_TRAINING_ROWS:
        raise HanVizError(
            _(
                "{name} has too few usable rows: {rows}. Training needs at least {least}, each "
                "with a text and a label, and a few hundred to learn much.",
                name=name,
                rows=rows,
                least=MIN_TRAINING_ROWS,
            )
        )


def _labels(rows: Sequence[Row], recipe: Recipe, name: str) -> list[str]:
    labels = sorted({row.label for row in rows})
    check_enough(name, labels, len(rows))
    if recipe.label_count not in (None, len(labels)):
        raise HanVizError(
            f"{name} has {len(labels)} labels, but the recipe's label_count is "
            f"{recipe.label_count}. Correct that key, or remove it."
        )
    return labels


def _with_labels(rows: Sequence[Row], labels: Sequence[str], name: str) -> list[Row]:
    spellings = {fold(label): label for label in labels}
    for row in rows:
        if fold(row.label) not in spellings:
            raise HanVizError(
                f"{name}, row {row.line}, has the label '{row.label[:60]}', which the main file "
                f"lacks. Use its labels: {', '.join(labels)}."
            )
    return [row._replace(label=spellings[fold(row.label)]) for row in rows]


def usable_rows(corpus: Corpus, recipe: Recipe, progress: Progress) -> list[Row]:
    """The rows that have a label and a readable text, and no flag. A notice names the others."""
    name = corpus.table.name
    flags = [place for flag in recipe.leave_out if (place := corpus.table.place(flag)) is not None]
    kept, flagged, unreadable, unlabelled = [], [], [], []
    for row in corpus.respelt():
        if any(fold(row.cells[flag]) in ("true", "1", "yes") for flag in flags):
            flagged.append(row.line)
        elif not _is_readable(row.text):
            unreadable.append(row.line)
        elif corpus.label is not None and not row.label:
            unlabelled.append(row.line)
        else:
            kept.append(row)
    for notice in corpus.notices():
        progress.notify(notice)
    if flagged:
        message = _(
            "{name}: left out {rows}, flagged {flags}.",
            name=name,
            rows=some_rows(flagged),
            flags=", ".join(recipe.leave_out),
        )
        progress.notify(message)
    if unreadable:
        message = _(
            "{name}: left out {rows}, with a text that is empty or over {limit:,} characters.",
            name=name,
            rows=some_rows(unreadable),
            limit=MAX_CHARACTERS,
        )
        progress.notify(message)
    if unlabelled:
        message = _(
            "{name}: left out {rows}, with no label.", name=name, rows=some_rows(unlabelled)
        )
        progress.notify(message)
    return kept


def _is_readable(text: str) -> bool:
    try:
        return any(split_words(clean(text)))
    except HanVizError:
        return False


def hold_out(rows: Sequence[Row], recipe: Recipe, group: int | None) -> tuple[list[int], list[int]]:
    """Indices for training and for validation, with each label in about the same proportion.

    Rows with one value in the column `group`, or else with one text, stay on one side, or
    validation would reward learning them by heart.
    """
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        groups[(group is not None and row.cells[group]) or row.text].append(index)
    shuffled = list(groups.values())
    random.Random(recipe.seed).shuffle(shuffled)

    totals = Counter(row.label for row in rows)
    held: Counter[str] = Counter()
    training, validation = [], []
    for members in shuffled:
        labels = Counter(rows[index].label for index in members)
        if all(
            held[label] < recipe.validation * totals[label] and held[label] + n < totals[label]
            for label, n in labels.items()
        ):
            held += labels
            validation += members
        else:
            training += members
    if not validation:
        raise HanVizError(
            _(
                "There are too few different texts ({texts:,}, for {labels:,} labels) to hold any "
                "out for validation. Check the label column, or add rows.",
                texts=len(groups),
                labels=len(totals),
            )
        )
    return sorted(training), sorted(validation)
