"""The files of a training run, read and split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from han_viz.corpus.table import Row, open_corpus
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.limits import MIN_TRAINING_ROWS
from han_viz.names import fold
from han_viz.progress import Progress
from han_viz.text.language import Language, commonest_language
from han_viz.training.recipe import Recipe
from han_viz.training.split import hold_out, usable_rows


@dataclass(frozen=True)
class Material:
    files: list[list[Row]]  # the labelled ones; only the first has validation rows
    labels: list[str]
    training: list[int]  # indices into `rows`
    validation: list[int]
    unlabelled: list[str]

    @cached_property
    def rows(self) -> list[Row]:
        return [row for rows in self.files for row in rows]

    @cached_property
    def language(self) -> Language:
        return commonest_language(row.text for row in self.rows[:: len(self.rows) // 500 + 1])


def read_material(
    data: PathLike,
    extra: Sequence[PathLike],
    unlabelled: PathLike | None,
    columns: tuple[str | None, str | None],
    recipe: Recipe,
    progress: Progress,
) -> Material:
    with open_corpus(data, *columns, progress) as corpus:
        rows = usable_rows(corpus, recipe, progress)
        group = corpus.table.place(recipe.group_column) if recipe.group_column else None
    labels = _labels(rows, recipe, Path(data).name)
    training, validation = hold_out(rows, recipe, group)
    files, held = [rows], {rows[index].text for index in validation}
    for path in extra:
        with open_corpus(path, *columns, progress) as corpus:
            more = _with_labels(usable_rows(corpus, recipe, progress), labels, Path(path).name)
        first = sum(map(len, files))
        training += [first + index for index, row in enumerate(more) if row.text not in held]
        files.append(more)
    texts = []
    if unlabelled:
        with open_corpus(unlabelled, columns[0], None, progress, labelled=False) as corpus:
            texts = [row.text for row in usable_rows(corpus, recipe, progress)]
    return Material(files, labels, training, validation, texts)


def _labels(rows: Sequence[Row], recipe: Recipe, name: str) -> list[str]:
    labels = sorted({row.label for row in rows})
    if len(labels) < 2:
        found = f"only the label '{labels[0]}'" if labels else "no usable rows"
        raise HanVizError(f"{name} has {found}. Training needs texts of at least two labels.")
    if len(rows) < MIN_TRAINING_ROWS:
        raise HanVizError(
            f"{name} has too few usable rows: {len(rows)}. Training needs at least "
            f"{MIN_TRAINING_ROWS}, and a few hundred to learn much."
        )
    if recipe.target_num not in (None, len(labels)):
        raise HanVizError(
            f"{name} has {len(labels)} labels, but the recipe's target_num is "
            f"{recipe.target_num}. Correct that key, or remove it."
        )
    return labels


def _with_labels(rows: Sequence[Row], labels: Sequence[str], name: str) -> list[Row]:
    spellings = {fold(label): label for label in labels}
    for row in rows:
        if fold(row.label) not in spellings:
            raise HanVizError(
                f"{name}, line {row.line}, has the label '{row.label[:60]}', which the main file "
                f"lacks. Use its labels: {', '.join(labels)}."
            )
    return [row._replace(label=spellings[fold(row.label)]) for row in rows]
