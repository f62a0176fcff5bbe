"""Which column holds the text, and which the label."""

from collections.abc import Sequence
from typing import NamedTuple

from han_viz.data.grid import LABEL_NAMES, TEXT_NAMES
from han_viz.labels import fold

_LONGEST_LABEL = 40


class Suggestion(NamedTuple):
    """Columns that could serve, the likeliest first. With just one, there is no doubt."""

    columns: list[int]
    by_name: bool


def _by_name(columns: Sequence[str], names: Sequence[str]) -> list[int]:
    folded = [*map(fold, columns)]
    found = [index for name in names for index, column in enumerate(folded) if column == name]
    return [index for index in found if folded[index] == names[0]] or found


def suggest_text(columns: Sequence[str], sample: Sequence[Sequence[str]]) -> Suggestion:
    """By name; or else the columns whose different cells have by far the most letters."""
    if found := _by_name(columns, TEXT_NAMES):
        return Suggestion(found, by_name=True)
    others = [i for i in range(len(columns)) if fold(columns[i]) not in LABEL_NAMES]
    letters = {i: sum(map(_letters, {row[i][:2000] for row in sample})) for i in others}
    ranked = sorted(letters, key=lambda index: -letters[index])
    return Suggestion([i for i in ranked if 2 * letters[i] >= letters[ranked[0]]], by_name=False)


def _letters(cell: str) -> int:
    """A cell of one word, such as an id or a label, counts for little."""
    return sum(map(str.isalpha, cell)) * (3 if " " in cell.strip() else 1)


def suggest_label(columns: Sequence[str], sample: Sequence[Sequence[str]], text: int) -> Suggestion:
    """By name; or else the columns of a few short values that recur."""
    if found := [index for index in _by_name(columns, LABEL_NAMES) if index != text]:
        return Suggestion(found, by_name=True)
    values = {i: {fold(row[i][:200]) for row in sample} - {""} for i in range(len(columns))}
    fitting = [
        index
        for index, found in values.items()
        if index != text
        and (len(columns) == 2 or len(found) > 1)
        and 0 < len(found) <= max(2, len(sample) // 2)
        and max(map(len, found)) <= _LONGEST_LABEL
    ]
    return Suggestion(sorted(fitting, key=lambda index: len(values[index])), by_name=False)
