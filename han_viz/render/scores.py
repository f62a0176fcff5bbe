"""A whole file at a glance: scores, the confusion matrix, and the most attended words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from han_viz.render.agreement import Figure
from han_viz.render.heatmap import heatmap
from han_viz.render.html_files import html_page
from han_viz.render.markup import fill
from han_viz.render.rows import whole
from han_viz.render.shading import shade
from han_viz.render.summaries import verdict
from han_viz.render.wording import shorten
from han_viz.results.explanation import Explanation
from han_viz.results.report import Tally, Word

_NAMED_COLUMNS = 4  # past this, the matrix numbers its columns


def score_figures(name: str, tally: Tally) -> Figure:
    reading = (
        f"Of {tally.pairs.total():,} labelled texts. Macro F1 {tally.macro_f1:.1%}, "
        f"calibration error {tally.calibration_error:.3f}."
    )
    return Figure(f"Accuracy of {name}", f"{tally.accuracy:.1%}", reading)


def figure_row(figures: Sequence[Figure]) -> Markup:
    return fill("agreement", line="", figures=figures)


def confusion(labels: Sequence[str], tally: Tally, chosen: tuple[int, int] | None) -> Markup:
    """Each cell is a button, shaded by its share of the row. The row ends in its label's scores."""
    is_named, scores = len(labels) <= _NAMED_COLUMNS, tally.scores
    rows = [
        (index, label, [tally.pairs[label, other] for other in labels], scores[label])
        for index, label in enumerate(labels)
        if label in scores
    ]
    heads = [shorten(label, 14) if is_named else n for n, label in enumerate(labels, 1)]
    return fill(
        "confusion", labels=labels, heads=heads, is_named=is_named, rows=rows, chosen=chosen
    )


def attended_words(
    labels: Sequence[str], words: Sequence[Sequence[Word]], chosen: tuple[int, str] | None
) -> Markup:
    lists: Mapping[int, Sequence[Word]] = {i: found for i, found in enumerate(words) if found}
    return fill("attended", labels=labels, lists=lists, chosen=chosen, shorten=shorten)


class Entry(NamedTuple):
    """One row of a report."""

    line: int
    label: str
    found: Sequence[Explanation | str]  # from each model; or why it could not read the text


def report_page(title: str, entries: Sequence[Entry]) -> str:
    def parts(explanation: Explanation | str) -> list[Markup]:
        if isinstance(explanation, str):
            return [Markup('<p class="hv-notice">{}</p>').format(explanation)]
        return [verdict(explanation), heatmap(explanation, shade(explanation), whole(explanation))]

    drawn = (
        [part for explanation in entry.found for part in parts(explanation)] for entry in entries
    )
    return html_page(
        title, [fill("entry", entry=e, parts=p) for e, p in zip(entries, drawn, strict=True)]
    )
