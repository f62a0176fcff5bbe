"""Faithfulness over a table: its findings in words, its table, and the mean deletion curves."""

from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import N_, _, ngettext
from han_viz.render.line_chart import Line, Point, line_chart
from han_viz.render.markup import fill
from han_viz.results.faithfulness import Faithfulness, Ranking
from han_viz.results.measures import SHARES

RANKING_TITLES = {
    "attention": N_("attention"),
    "phrases": N_("phrases"),
    "contribution": N_("contribution"),
    "occlusion": N_("occlusion"),
    "gradients": N_("gradients"),
    "random": N_("random"),
}
_COLOURS = {
    "attention": "attention",
    "phrases": "first",
    "contribution": "for",
    "occlusion": "against",
    "gradients": "second",
    "random": "plain",
}
_REWEIGHINGS = {
    "even": N_(
        "With even attention, {flipped:.1%} of the verdicts change ({low:.1%} to {high:.1%}), and "
        "the probabilities move by {shift:.3f} ({least:.3f} to {most:.3f})."
    ),
    "shuffled": N_(
        "With shuffled attention, {flipped:.1%} of the verdicts change ({low:.1%} to {high:.1%}), "
        "and the probabilities move by {shift:.3f} ({least:.3f} to {most:.3f})."
    ),
}


class Cell(NamedTuple):
    value: str = "–"
    interval: str = ""


class RankingRow(NamedTuple):
    name: str
    title: str
    cells: list[Cell]


def ranking_table(figures: Faithfulness) -> tuple[list[str], list[RankingRow]]:
    """The heads and rows that HTML, LaTeX and the terminal each lay out."""
    heads = [_("Comprehensiveness"), _("minus random"), _("Sufficiency"), _("minus random")]
    further = {"tau": _("τ with occlusion"), "agreement": _("Agreement with people")}
    measured = [
        figure
        for figure in further
        if any(getattr(ranking, figure) is not None for ranking in figures.rankings.values())
    ]
    rows = []
    for name, ranking in figures.rankings.items():
        cells = []
        for figure in ("comprehensiveness", "sufficiency"):
            cells += [_mean(ranking, figure), _difference(ranking, figure)]
        cells += [_mean(ranking, figure) for figure in measured]
        rows.append(RankingRow(name, _(RANKING_TITLES[name]), cells))
    return heads + [further[figure] for figure in measured], rows


def _mean(ranking: Ranking, figure: str) -> Cell:
    if (value := getattr(ranking, figure)) is None:
        return Cell()
    interval = ranking.intervals.get(figure)
    return Cell(_number(value), _interval(*interval) if interval else "")


def _difference(ranking: Ranking, figure: str) -> Cell:
    if (found := ranking.minus_random.get(figure)) is None:
        return Cell()
    return Cell(_number(found.value, "+"), _interval(found.low, found.high))


def _number(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.3f}".replace("-", "−")


def _interval(low: float, high: float) -> str:
    return f"[{_number(low)}, {_number(high)}]"


def findings(figures: Faithfulness) -> list[str]:
    """What the figures say of attention, in plain words."""
    found = []
    if gap := figures.attention.minus_random.get("comprehensiveness"):
        if gap.low > 0:
            found.append(_("Deleting the most attended words does more than deleting at random."))
        elif gap.high < 0:
            found.append(_("Deleting the most attended words does less than deleting at random."))
        else:
            found.append(
                _("On these texts, the most attended words cannot be told from random ones.")
            )
    for weights, (shift, flipped) in figures.reweighings.items():
        numbers = {"flipped": flipped.value, "low": flipped.low, "high": flipped.high}
        numbers |= {"shift": shift.value, "least": shift.low, "most": shift.high}
        found.append(_(_REWEIGHINGS[weights], **numbers))
    return found


def table_note(figures: Faithfulness) -> str:
    return ngettext(
        "Means over {count:,} text, with 95% bootstrap intervals. Comprehensiveness is the fall in "
        "the verdict's probability without the top words: higher is better. Sufficiency is the "
        "fall with only those: lower is better.",
        "Means over {count:,} texts, with 95% bootstrap intervals. Comprehensiveness is the fall "
        "in the verdict's probability without the top words: higher is better. Sufficiency is the "
        "fall with only those: lower is better.",
        figures.count,
    )


def faithfulness_section(figures: Faithfulness) -> Markup:
    """The findings, the table and the curves."""
    if not figures.count:
        return Markup()
    heads, rows = ranking_table(figures)
    gaps = {
        name: gap
        for name, ranking in figures.rankings.items()
        if (gap := ranking.minus_random.get("comprehensiveness"))
    }
    return fill(
        "table/faithfulness",
        findings=findings(figures),
        heads=heads,
        rows=rows,
        gaps=gaps,
        lowest=min([0, *(gap.low for gap in gaps.values())]),
        highest=max([0, *(gap.high for gap in gaps.values())]),
        colours=_COLOURS,
        note=table_note(figures),
        curves=_curves(figures),
    )


def _curves(figures: Faithfulness) -> Markup:
    shares, lines = (0, *SHARES), []
    for name, ranking in figures.rankings.items():
        title = _(RANKING_TITLES[name])
        points = [
            Point(share / shares[-1], mean, f"{title}, {share:.0%}: {mean:.1%}")
            for share, mean in zip(shares, ranking.curve, strict=True)
        ]
        lines.append(Line(title, _COLOURS[name], points))
    ticks = [(share / shares[-1], f"{share:.0%}") for share in (0, *SHARES[2:])]
    return line_chart(_("The verdict's mean probability, by the share deleted"), lines, ticks)
