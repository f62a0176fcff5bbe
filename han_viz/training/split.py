"""Choosing the rows to train on, and those to validate on."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from han_viz.corpus import Row
from han_viz.errors import HanVizError
from han_viz.limits import MAX_CHARACTERS
from han_viz.names import fold
from han_viz.progress import Progress
from han_viz.text.cleaning import clean
from han_viz.text.words import split_words
from han_viz.training.recipe import Recipe


def usable_rows(rows: Sequence[Row], name: str, recipe: Recipe, progress: Progress) -> list[Row]:
    """Without the rows that the recipe flags, or that no model can read. Says which went."""
    flags = [fold(column) for column in recipe.leave_out]
    kept: list[Row] = []
    unreadable: list[Row] = []
    for row in rows:
        if any(fold(row.cells.get(flag, "")) in ("true", "1", "yes") for flag in flags):
            continue
        (kept if _is_readable(row.text) else unreadable).append(row)
    if flagged := len(rows) - len(kept) - len(unreadable):
        progress.say(f"{name}: left out {flagged:,} rows flagged {' or '.join(flags)}.")
    if unreadable:
        lines = ", ".join(str(row.line) for row in unreadable)
        progress.say(
            f"{name}: left out texts that are empty or over {MAX_CHARACTERS:,} characters, "
            f"on lines {lines}."
        )
    return kept


def _is_readable(text: str) -> bool:
    try:
        return any(split_words(clean(text)))
    except HanVizError:
        return False


def hold_out(rows: Sequence[Row], recipe: Recipe) -> tuple[list[int], list[int]]:
    """Indices for training and for validation, with each label in about the same proportion.

    Rows of one group (by default, rows with the same text) stay on one side, or validation
    would reward learning them by heart.
    """
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        group = row.cells.get(fold(recipe.group_column), "") if recipe.group_column else ""
        groups[group or row.text].append(index)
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
