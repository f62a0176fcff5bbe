"""What a result over a table says of its rows: which have no prediction, and which no score."""

from collections.abc import Mapping, Sequence

from han_viz.i18n import _, label_title, ngettext
from han_viz.labels import middle_ratings
from han_viz.limits import MAX_CHARACTERS

_MOST_NAMED = 20
_LONGEST_LABEL = 30


def some_rows(rows: Sequence[int]) -> str:
    """The first few of these row numbers, and how many more there are."""
    listed = ", ".join(map(str, rows[:_MOST_NAMED]))
    if len(rows) > _MOST_NAMED:
        return _("rows {rows} and {more:,} more", rows=listed, more=len(rows) - _MOST_NAMED)
    return ngettext("row {rows}", "rows {rows}", len(rows), rows=listed)


def unread_notices(model: str, foreign: Sequence[int], unusable: Sequence[int]) -> list[str]:
    """Notices of the rows without a prediction: in another language, or empty or too long."""
    found = []
    if foreign:
        found.append(
            _(
                "No prediction for {rows}: not in the language of {model}.",
                rows=some_rows(foreign),
                model=model,
            )
        )
    if unusable:
        found.append(
            _(
                "No prediction for {rows}: empty, over {limit:,} characters, or without a word "
                "that the model reads.",
                rows=some_rows(unusable),
                limit=MAX_CHARACTERS,
            )
        )
    return found


def match_notices(meanings: Mapping[str, str | None]) -> list[str]:
    """A notice of the file's labels that go by another name in the model, if there are any."""
    pairs = [
        f"{_short(theirs)} = {label_title(ours)}"
        for theirs, ours in meanings.items()
        if ours is not None and theirs not in (ours, label_title(ours))
    ]
    return [_("Labels are taken as {pairs}.", pairs=", ".join(pairs))] if pairs else []


def left_out_notices(
    model: str, meanings: Mapping[str, str | None], left_out: Mapping[str, int]
) -> list[str]:
    """Notices of the rows whose labels mean nothing to the model. `left_out` counts them."""
    found, middles = [], middle_ratings(meanings)
    if count := sum(rows for label, rows in left_out.items() if label in middles):
        found.append(
            ngettext(
                "{count:,} row is left out of the score, having the middle rating ({label}). That "
                "is a mixed opinion, while neutral means no opinion.",
                "{count:,} rows are left out of the score, having the middle rating ({label}). "
                "That is a mixed opinion, while neutral means no opinion.",
                count,
                label=", ".join(label for label in left_out if label in middles),
            )
        )
    if others := {label: rows for label, rows in left_out.items() if label not in middles}:
        found.append(
            ngettext(
                "{count:,} row is left out of the score, having a label that matches none of "
                "{model}: {labels}.",
                "{count:,} rows are left out of the score, having labels that match none of "
                "{model}: {labels}.",
                sum(others.values()),
                model=model,
                labels=some_labels([f"{_short(name)} ({rows:,})" for name, rows in others.items()]),
            )
        )
    return found


def training_rows_notice(model: str, count: int) -> str:
    return ngettext(
        "{count:,} row is left out of the score, since {model} was trained on it.",
        "{count:,} rows are left out of the score, since {model} was trained on them.",
        count,
        model=model,
    )


def some_labels(labels: Sequence[str]) -> str:
    """The first few of these labels, and an ellipsis if there are more."""
    listed = [_short(label, 2 * _LONGEST_LABEL) for label in labels[:_MOST_NAMED]]
    if len(labels) > _MOST_NAMED:
        listed.append("…")
    return ", ".join(listed)


def _short(label: str, most: int = _LONGEST_LABEL) -> str:
    return label if len(label) <= most else f"{label[: most - 1]}…"
