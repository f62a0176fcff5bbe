"""What a result over a table says of its rows: which have no prediction, and which no score."""

from collections.abc import Sequence

from han_viz.i18n import _, ngettext

_MOST_NAMED = 20


def some_rows(rows: Sequence[int]) -> str:
    """The first few of these row numbers, and how many more there are."""
    listed = ", ".join(map(str, rows[:_MOST_NAMED]))
    if len(rows) > _MOST_NAMED:
        return _("rows {rows} and {more:,} more", rows=listed, more=len(rows) - _MOST_NAMED)
    return ngettext("row {rows}", "rows {rows}", len(rows), rows=listed)
