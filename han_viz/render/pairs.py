"""Two models' heatmaps, row by row: side by side on one scale, or as their difference."""

from collections.abc import Callable, Sequence
from typing import Literal

from markupsafe import Markup

from han_viz.i18n import _
from han_viz.render.heatmap import Span, mark_of, reading_of
from han_viz.render.markup import fill
from han_viz.render.rows import Page, Stretch, rows
from han_viz.render.shading import Shading, shade
from han_viz.render.wording import outside_note
from han_viz.results.aims import aim_title
from han_viz.results.comparison import Comparison
from han_viz.results.explanation import Explanation, has_evidence

PairView = Literal["side", "difference"]
Pair = Sequence[Shading]
SIDES = ("A", "B")

_NOTICEABLE = 1e-6  # a smaller difference is rounding


def shadings(comparison: Comparison, *, evidence: bool = True) -> Pair:
    """Of the aligned units: their evidence if it is wanted and comparable, or else attention."""
    both = comparison.aligned
    return [
        shade(s, "evidence" if evidence and all(map(has_evidence, both)) else "text") for s in both
    ]


def differences(pair: Pair) -> list[float]:
    """For each unit, the first model's value less the second's."""
    gaps = (first - second for first, second in zip(pair[0].values, pair[1].values, strict=True))
    return [gap if abs(gap) > _NOTICEABLE else 0.0 for gap in gaps]


def joined_note() -> str:
    return _(
        "Where the models cut a word or a sentence differently, its parts are joined and their "
        "numbers added."
    )


def unit_spans(
    aligned: Sequence[Explanation],
    stretches: Sequence[Stretch],
    values: Sequence[float],
    darkest: float,
    tip: Callable[[int], str] = lambda _index: "",
) -> list[Span]:
    """A row of aligned units, marked where any of these models did not know or read one."""
    drawn = []
    for text, indices in stretches:
        if not indices:
            drawn.append(Span(text))
            continue
        (index,) = indices  # units never overlap
        mark = max(mark_of([explanation.tokens[index]]) for explanation in aligned)
        drawn.append(Span(text, values[index] / (darkest or 1), mark, tip(index)))
    return drawn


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
        sides = both if view == "difference" else both[column : column + 1]
        return unit_spans(sides, stretches, columns[column], darkest, tip)

    drawn = [
        (row, [spans(column, stretches) for column in range(len(columns))])
        for row, stretches in rows(both[0], page)
    ]
    return fill(
        "pairs",
        both=dict(zip(SIDES, both, strict=True)),
        pair=pair,
        view=view,
        aim=aim_title(both[0]),
        joined=joined_note(),
        rows=drawn,
        darkest=darkest,
        longest=max(side.longest for side in pair),
        marks={span.mark for _row, texts in drawn for text in texts for span in text},
        outside=[
            f"{side}: {note}"
            for side, explanation in zip(SIDES, both, strict=True)
            if (note := outside_note(explanation))
        ],
    )
