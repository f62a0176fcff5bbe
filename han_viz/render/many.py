"""Many models' pictures: a heatmap that plays or their mean, words by models, and agreement."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from han_viz.i18n import _, label_title
from han_viz.labels import fold
from han_viz.render.heatmap import Span, mark_of
from han_viz.render.markup import fill
from han_viz.render.pairs import joined_note, unit_spans
from han_viz.render.rows import Page, rows
from han_viz.render.shading import Shading, shade
from han_viz.render.wording import percent, shorten, token_label
from han_viz.results.aims import aim_title, conflict
from han_viz.results.many import Measure, MultiComparison, leader, series_numbers
from han_viz.results.measures import top_tokens
from han_viz.results.what_if import struck_words

MOST_ROWS = 24  # of the words-by-models matrix


class Grid(NamedTuple):
    """Each model against each, and against uniform attention if that is the yardstick."""

    title: str
    note: str
    cells: Sequence[Sequence[float | None]]
    has_uniform: bool


def measure_of(many: MultiComparison, *, evidence: bool) -> Measure:
    return (many.evidence if evidence else None) or many.attention


def frame_title(many: MultiComparison, index: int) -> str:
    """The model's name and, on a second line, its verdict."""
    name, seen = " ".join(many.names[index].split()), many.explanations[index]
    sure = seen.probabilities.get(seen.label or "")
    parts = [label_title(seen.label or ""), "" if sure is None else percent(sure)]
    if words := struck_words(seen):
        parts.append(_("without “{words}”", words=shorten(" ".join(words), 40)))
    return f"{name}\n{' '.join(' '.join(parts).split())}".strip()


def short_names(many: MultiComparison) -> list[str]:
    """For a column's head: an epoch's number, or else the name."""
    return series_numbers(many.names) or [shorten(name, 24) for name in many.names]


def peak_units(measure: Measure, most: int) -> list[int]:
    """Those to which some model gives most, in the text's order."""
    return sorted(top_tokens(np.abs(measure.values).max(0).tolist(), most))


def summary_lines(many: MultiComparison) -> list[str]:
    labels = [each.label for each in many.explanations if each.label]
    spelling = {fold(label): label for label in reversed(labels)}
    votes = [
        f"{label_title(spelling[label])} {count}"
        for label, count in Counter(map(fold, labels)).most_common()
    ]
    pairs = combinations(range(len(many.names)), 2)
    distance = _(
        "Two models' attention is {between:.2f} apart on average, and one model's is "
        "{uniform:.2f} from uniform attention (Jensen-Shannon distance).",
        between=fmean(many.jensen_shannon[a][b] for a, b in pairs),
        uniform=fmean(many.from_uniform),
    )
    return [_("Verdicts: {votes}.", votes=", ".join(votes)), distance] if votes else [distance]


def agreement_grid(many: MultiComparison, measure: Measure) -> Grid:
    if measure is many.evidence:
        note = _("1: two models put the words in the same order. 0: unrelated, as by chance.")
        return Grid(_("Rank correlation of evidence"), note, measure.rank_correlation, False)
    note = _(
        "0: the same attention. The last column is the yardstick: models agree on something only "
        "if they are nearer to each other than to uniform attention."
    )
    cells = [(*row, far) for row, far in zip(many.jensen_shannon, many.from_uniform, strict=True)]
    return Grid(_("Jensen-Shannon distance"), note, cells, True)


def many_pictures(many: MultiComparison, page: Page, *, evidence: bool = True) -> Markup:
    """Without many.js, the heatmap of an ordered run stays at its last model."""
    measure = measure_of(many, evidence=evidence)
    is_signed = measure is many.evidence
    shadings = [shade(each, "evidence" if is_signed else "text") for each in many.aligned]
    darkest = float(np.abs(measure.values).max())
    longest = max(shading.longest for shading in shadings)
    first, number = many.aligned[0], shadings[0].number
    frames = [
        _frame(many, index, shading, page, darkest, longest)
        for index, shading in enumerate(shadings if many.ordered else ())
    ]
    drawn = _last_rows(many, shadings[-1], page, darkest) if frames else None
    lead = leader(many.explanations, ordered=many.ordered)
    return fill(
        "many",
        many=many,
        measure=measure,
        shading=shadings[0],
        aim=aim_title(first) * is_signed,
        conflict=conflict(many.explanations, lead) * evidence,
        summary=summary_lines(many),
        darkest=darkest,
        longest=longest,
        frames=frames,
        rows=drawn or _mean_rows(many, measure, shadings, page, darkest),
        units=page.tokens,
        marks={mark_of([each.tokens[i]]) for each in many.aligned for i in page.tokens},
        joined=joined_note(),
        label=label_title(many.label or ""),
        heads=short_names(many),
        words=[(i, token_label(first, i)) for i in peak_units(measure, MOST_ROWS)],
        agreed=[(token_label(first, i), number(measure.mean[i])) for i in measure.agreed],
        disputed=[
            (token_label(first, i), _range(measure, i, shadings[0]))
            for i in top_tokens(measure.spread, 5)
            if measure.spread[i] > 1e-6
        ],
        grid=agreement_grid(many, measure),
    )


def _frame(
    many: MultiComparison, index: int, shading: Shading, page: Page, darkest: float, longest: float
) -> dict[str, object]:
    """All that the script needs to show one model. It works nothing out, so no number differs."""
    tokens = many.aligned[index].tokens
    name, _break, verdict = frame_title(many, index).partition("\n")
    return {
        "name": name,
        "verdict": verdict,
        "shades": [round(shading.values[i] / (darkest or 1), 2) for i in page.tokens],
        "tips": [shading.number(shading.values[i]) for i in page.tokens],
        "marks": {
            place: mark for place, i in enumerate(page.tokens) if (mark := mark_of([tokens[i]]))
        },
        "bars": [
            (round(shading.bars[row] / longest, 3), shading.number(shading.bars[row]))
            for row in page.sentences
        ],
    }


def _last_rows(
    many: MultiComparison, shading: Shading, page: Page, darkest: float
) -> list[tuple[int, float, list[Span]]]:
    def tip(index: int) -> str:
        return shading.number(shading.values[index])

    last = many.aligned[-1]
    return [
        (row + 1, shading.bars[row], unit_spans([last], stretches, shading.values, darkest, tip))
        for row, stretches in rows(last, page)
    ]


def _mean_rows(
    many: MultiComparison, measure: Measure, shadings: Sequence[Shading], page: Page, darkest: float
) -> list[tuple[int, float, list[Span]]]:
    number = shadings[0].number

    def tip(index: int) -> str:
        spread = number(measure.spread[index]).lstrip("+")
        mean = _("Mean {mean}, spread {spread}", mean=number(measure.mean[index]), spread=spread)
        return f"{mean}\n{_range(measure, index, shadings[0])}"

    return [
        (
            row + 1,
            fmean(shading.bars[row] for shading in shadings),
            unit_spans(many.aligned, stretches, measure.mean, darkest, tip),
        )
        for row, stretches in rows(many.aligned[0], page)
    ]


def _range(measure: Measure, index: int, shading: Shading) -> str:
    values = [row[index] for row in measure.values]
    return _("{low} to {high}", low=shading.number(min(values)), high=shading.number(max(values)))
