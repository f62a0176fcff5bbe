"""What is said of a table: how it was read, and which rows need a look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from han_viz.i18n import _, label_title, ngettext
from han_viz.limits import MAX_CHARACTERS
from han_viz.render.wording import shorten

_MOST_NAMED = 20


def some_rows(rows: Sequence[int]) -> str:
    listed = ", ".join(map(str, rows[:_MOST_NAMED]))
    if len(rows) > _MOST_NAMED:
        return _("rows {rows} and {more:,} more", rows=listed, more=len(rows) - _MOST_NAMED)
    return ngettext("row {rows}", "rows {rows}", len(rows), rows=listed)


def layout_line(
    encoding: str | None,
    sheet: str | None,
    header_row: int | None,
    text: str,
    label: str | None,
    count: int,
) -> str:
    """What a format does not have, or is not yet counted, is not said."""
    parts = [
        encoding and encoding.upper(),
        sheet and _("Sheet {sheet}", sheet=sheet),
        _("header in row {row}", row=header_row)
        if header_row
        else header_row == 0 and _("no header"),
        _("text from '{column}'", column=shorten(text, 60)),
        label and _("labels from '{column}'", column=shorten(label, 60)),
        count and ngettext("{count:,} row", "{count:,} rows", count),
    ]
    return ", ".join(str(part) for part in parts if part)


@dataclass
class Remarks:
    """Rows, by their numbers."""

    left_out: list[int] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)

    def sentences(self) -> list[str]:
        found = []
        if self.left_out:
            found.append(
                _(
                    "Left out as a title, a total, a rule or the header again: {rows}.",
                    rows=some_rows(self.left_out),
                )
            )
        if self.damaged:
            found.append(
                _(
                    "Characters look broken in {rows}. Check them, or set another encoding.",
                    rows=some_rows(self.damaged),
                )
            )
        return found


def match_line(meanings: Mapping[str, str | None]) -> str:
    """The file's labels that go by another name in the model."""
    pairs = [
        f"{shorten(theirs, 30)} = {label_title(ours)}"
        for theirs, ours in meanings.items()
        if ours is not None and theirs not in (ours, label_title(ours))
    ]
    return _("Labels are taken as {pairs}.", pairs=", ".join(pairs)) if pairs else ""


def unscored(
    model: str, left_out: Mapping[str, int], unlabelled: Sequence[int], unread: Sequence[int]
) -> list[str]:
    found = []
    if left_out:
        listed = [f"{shorten(label, 30)} ({count:,})" for label, count in left_out.items()]
        found.append(
            ngettext(
                "{count:,} row is left out of the score, having a label that matches none of "
                "{model}: {labels}.",
                "{count:,} rows are left out of the score, having labels that match none of "
                "{model}: {labels}.",
                sum(left_out.values()),
                model=model,
                labels=", ".join(listed[:_MOST_NAMED]) + ", …" * (len(listed) > _MOST_NAMED),
            )
        )
    if unlabelled:
        found.append(_("Not scored, having no label: {rows}.", rows=some_rows(unlabelled)))
    if unread:
        found.append(
            _(
                "No prediction for {rows}: empty, over {limit:,} characters, or without a word "
                "that the model reads. In a score, that counts as an error.",
                rows=some_rows(unread),
                limit=MAX_CHARACTERS,
            )
        )
    return found
