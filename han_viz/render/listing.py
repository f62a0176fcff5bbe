"""A list of a table's texts, each with its label and verdicts."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import _, label_title
from han_viz.render.markup import fill
from han_viz.render.wording import shorten
from han_viz.text.cleaning import composed
from han_viz.text.mending import mended

_SHOWN_CHARACTERS = 220


class Verdict(NamedTuple):
    label: str | None  # None if the text could not be read
    confidence: float | None
    is_wrong: bool


class Listed(NamedTuple):
    """One row of the list."""

    place: int  # among all the table's
    line: object
    text: str
    label: str
    verdicts: Sequence[Verdict]  # one for each model


def listing(
    rows: Sequence[Listed],
    models: Sequence[str],
    *,
    is_labelled: bool = True,
    is_live: bool = True,
    sort: tuple[str, bool] = ("", False),
    ticked: Collection[int] = (),
    chosen: int | None = None,
) -> Markup:
    """`sort` is the column that the rows are sorted by, and whether they descend."""
    heads = {"row": _("Row"), "text": _("Text")}
    if is_labelled:
        heads["label"] = _("Label")
    for place, name in enumerate(models):
        heads[f"prediction-{place}"] = shorten(name, 24) if len(models) > 1 else _("Prediction")
        heads[f"confidence-{place}"] = _("Confidence")
    return fill(
        "table/listing",
        rows=rows,
        heads=heads,
        is_live=is_live,
        sort=sort,
        ticked=ticked,
        chosen=chosen,
        excerpt=_excerpt,
        title=lambda label: shorten(composed(label_title(label)), 30),
    )


def _excerpt(text: str) -> str:
    """The start of a text as the model reads it, on one line."""
    return shorten(composed(mended(text[: 4 * _SHOWN_CHARACTERS])), _SHOWN_CHARACTERS)
