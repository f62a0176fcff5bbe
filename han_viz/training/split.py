"""Choosing the rows to train on, and those to validate on."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from han_viz.corpus.table import Corpus, Row
from han_viz.errors import HanVizError
from han_viz.limits import MAX_CHARACTERS
from han_viz.names import fold
from han_viz.progress import Progress, some_lines
from han_viz.text.cleaning import clean
from han_viz.text.words import split_words
from han_viz.training.recipe import Recipe


def usable_rows(corpus: Corpus, recipe: Recipe, progress: Progress) -> list[Row]:
    """Without rows that the recipe flags, lack a label, or cannot be read. Says which went."""
    name = corpus.table.name
    flags = [place for flag in recipe.leave_out if (place := corpus.table.place(flag)) is not None]
    kept, unreadable, unlabelled = [], [], []
    for row in corpus.respelt():
        if any(fold(row.cells[flag]) in ("true", "1", "yes") for flag in flags):
            continue
        if not _is_readable(row.text):
            unreadable.append(row.line)
        elif corpus.label is not None and not row.label:
            unlabelled.append(row.line)
        else:
            kept.append(row)
    if flagged := len(corpus) - len(kept) - len(unreadable) - len(unlabelled):
        progress.say(f"{name}: left out {flagged:,} rows flagged {' or '.join(recipe.leave_out)}.")
    if unreadable:
        progress.say(
            f"{name}: left out texts that are empty or over {MAX_CHARACTERS:,} characters, "
            f"on {some_lines(unreadable)}."
        )
    if unlabelled:
        progress.say(f"{name}: left out texts without a label, on {some_lines(unlabelled)}.")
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
            f"There are too few different texts ({len(groups):,}, for {len(totals):,} labels) to "
            "hold any out for validation. Check the label column, or add rows."
        )
    return sorted(training), sorted(validation)
