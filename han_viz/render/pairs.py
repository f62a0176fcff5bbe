"""Two models' heatmaps, row by row: side by side on one scale, or as their difference."""

from collections.abc import Sequence
from typing import Literal

from markupsafe import Markup

from han_viz.render.heatmap import Span, mark_of, reading_of
from han_viz.render.markup import fill
from han_viz.render.rows import Page, Stretch, rows
from han_viz.render.wording import outside_note, percent
from han_viz.results.comparison import Comparison, differences

PairView = Literal["side", "difference"]
SIDES = ("A", "B")


def paired_heatmaps(comparison: Comparison, view: PairView, page: Page) -> Markup:
    both, units = comparison._aligned, comparison.units
    columns = [[unit.first for unit in units], [unit.second for unit in units]]
    if view == "difference":
        columns = [differences(comparison)]
    darkest = max(abs(value) for column in columns for value in column)

    def tip(index: int) -> str:
        weights = units[index].first, units[index].second
        return "\n".join(
            f"{side}: {percent(weight)} of the text. {reading_of(seen.tokens[index])}"
            for side, seen, weight in zip(SIDES, both, weights, strict=True)
        )

    def spans(column: int, stretches: Sequence[Stretch]) -> list[Span]:
        drawn = []
        for text, indices in stretches:
            if not indices:
                drawn.append(Span(text))
                continue
            (index,) = indices  # units never overlap
            sides = both if view == "difference" else both[column : column + 1]
            mark = max(mark_of([seen.tokens[index]]) for seen in sides)
            drawn.append(Span(text, columns[column][index] / (darkest or 1), mark, tip(index)))
        return drawn

    drawn = [
        (row + 1, comparison.sentences[row], [spans(c, stretches) for c in range(len(columns))])
        for row, stretches in rows(both[0], page)
    ]
    return fill(
        "pairs",
        both=dict(zip(SIDES, both, strict=True)),
        view=view,
        rows=drawn,
        darkest=darkest,
        longest=max(max(row.first, row.second) for row in comparison.sentences) or 1,
        marks={span.mark for *_, texts in drawn for text in texts for span in text},
        outside=[
            f"{side}: {note}"
            for side, seen in zip(SIDES, both, strict=True)
            if (note := outside_note(seen))
        ],
    )
