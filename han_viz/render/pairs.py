"""Two models' heatmaps, row by row: side by side on one scale, or as their difference."""

from collections.abc import Sequence
from typing import Literal

from markupsafe import Markup

from han_viz.render.heatmap import Span, mark_of, reading_of
from han_viz.render.markup import fill
from han_viz.render.rows import Page, Stretch, rows
from han_viz.render.shading import Shading, shade
from han_viz.render.wording import outside_note
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import has_evidence

PairView = Literal["side", "difference"]
Pair = Sequence[Shading]
SIDES = ("A", "B")

_NOTICEABLE = 1e-6  # a smaller difference is rounding


def shadings(comparison: Comparison, *, evidence: bool = True) -> Pair:
    """Of the aligned units: their evidence if both have it and it is wanted, or else attention."""
    both = comparison.aligned
    return [
        shade(s, "evidence" if evidence and all(map(has_evidence, both)) else "text") for s in both
    ]


def differences(pair: Pair) -> list[float]:
    """For each unit, the first model's value less the second's."""
    gaps = (first - second for first, second in zip(pair[0].values, pair[1].values, strict=True))
    return [gap if abs(gap) > _NOTICEABLE else 0.0 for gap in gaps]


def paired_heatmaps(comparison: Comparison, pair: Pair, view: PairView, page: Page) -> Markup:
    both = comparison.aligned
    columns = [differences(pair)] if view == "difference" else [side.values for side in pair]
    darkest = max(abs(value) for column in columns for value in column)

    def tip(index: int) -> str:
        return "\n".join(
            f"{side}: {shading.amount(shading.values[index])}. {reading_of(each.tokens[index])}"
            for side, each, shading in zip(SIDES, both, pair, strict=True)
        )

    def spans(column: int, stretches: Sequence[Stretch]) -> list[Span]:
        drawn = []
        for text, indices in stretches:
            if not indices:
                drawn.append(Span(text))
                continue
            (index,) = indices  # units never overlap
            sides = both if view == "difference" else both[column : column + 1]
            mark = max(mark_of([explanation.tokens[index]]) for explanation in sides)
            drawn.append(Span(text, columns[column][index] / (darkest or 1), mark, tip(index)))
        return drawn

    drawn = [
        (row, [spans(column, stretches) for column in range(len(columns))])
        for row, stretches in rows(both[0], page)
    ]
    return fill(
        "pairs",
        both=dict(zip(SIDES, both, strict=True)),
        pair=pair,
        view=view,
        rows=drawn,
        darkest=darkest,
        longest=max(side.longest for side in pair),
        marks={span.mark for _, texts in drawn for text in texts for span in text},
        outside=[
            f"{side}: {note}"
            for side, explanation in zip(SIDES, both, strict=True)
            if (note := outside_note(explanation))
        ],
    )
