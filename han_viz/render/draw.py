"""A `Drawing` of explanations, each on its own scale, with the charts below them."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

from han_viz.i18n import _
from han_viz.render.compared import draw_comparison
from han_viz.render.drawing import BOTH_SIDES, Arrangement, Bar, Bars, Drawing, Grid, Panel, Result
from han_viz.render.headings import Cards, all_notices, heading, verdict_shift
from han_viz.render.layers import (
    Words,
    all_layers,
    attention_details,
    attention_scale,
    evidence_scale,
    largest,
)
from han_viz.render.wording import signed, target_name
from han_viz.results.comparison import Comparison, MultiComparison, as_many
from han_viz.results.explanation import Explanation
from han_viz.results.measures import hop_overlap, peak_tokens, top_tokens

MATRIX_COLUMNS = 56
"""A matrix with more columns opens on this many: those to which some hop gives most."""

_MOST_STEPS = 8  # sentences of a waterfall


def draw(result: Result | Sequence[Explanation], cards: Cards | None = None) -> Drawing:
    """Work out everything that is drawn of a result.

    Args:
        result: An explanation, several to stand side by side, or a comparison.
        cards: By a model's name, the lines that a click on that name shows.

    Returns:
        The drawing, with its captions in the page's language.
    """
    cards = cards or {}
    if isinstance(result, Comparison | MultiComparison):
        return replace(draw_comparison(as_many(result), cards), results=[result])
    explanations = [result] if isinstance(result, Explanation) else [*result]
    notices = [all_notices(each) for each in explanations]
    shared = [notice for notice in notices[0] if all(notice in own for own in notices)]
    panels: list[Panel] = []
    charts: list[Grid | Bars] = []
    for index, explanation in enumerate(explanations):
        words = Words(explanation)
        panel = Panel(
            heading=heading(explanation, cards.get(explanation.model.name, ())),
            text=explanation.text,
            language=explanation.model.language,
            words=words.words,
            rows=words.rows,
            layers=all_layers(words),
            details=attention_details(words),
            notices=[notice for notice in notices[index] if notice not in shared],
        )
        panels.append(panel)
        suffix = f"-{index}" if any(isinstance(chart, Grid) for chart in charts) else ""
        charts += [replace(m, name=m.name + suffix, panel=index) for m in _matrices(words)]
        if explanation.base_log_odds is not None and explanation.method == "contribution":
            charts.append(_waterfall(explanation, panel, index))
    names = ", ".join(dict.fromkeys(each.model.name for each in explanations))
    return Drawing(
        title=_("How {names} read the text", names=names),
        panels=panels,
        arrangements=[Arrangement("side", _("Side by side"), range(len(panels)))],
        results=explanations,
        notices=shared,
        charts=sorted(charts, key=lambda chart: isinstance(chart, Grid)),
    )


def draw_wordings(before: Explanation, after: Explanation) -> Drawing:
    """Two wordings under one model, with the words that differ framed."""
    drawing = draw([before, after])
    badges, changes = (_("Before"), _("After")), _changed_words(*drawing.panels)
    panels = [
        replace(panel, heading=heading(explanation, badge=badge), changed=changed)
        for panel, explanation, badge, changed in zip(
            drawing.panels, (before, after), badges, changes, strict=True
        )
    ]
    finding = verdict_shift(before.probabilities, after)
    return replace(drawing, panels=panels, finding=finding, charts=())


def _changed_words(*panels: Panel) -> list[list[int]]:
    before, after = ([each.text[w.start : w.end] for w in each.words] for each in panels)
    sides = [{*range(len(before))}, {*range(len(after))}]
    # Past a few thousand words, the matcher must pass over the commonest ones to stay quick.
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > 2_000)
    for *starts, size in matcher.get_matching_blocks():
        for side, start in zip(sides, starts, strict=True):
            side.difference_update(range(start, start + size))
    return [sorted(side) for side in sides]


def _matrices(words: Words) -> list[Grid]:
    """SASE's hops by tokens: their attention and, for contributions, their evidence."""
    explanation = words.explanation
    if not explanation.hops:
        return []
    hops, columns = [words.by_word(hop) for hop in explanation.hops], range(len(words.words))
    note = _("Each row is one hop, whose attention sums to 100% over the text.")
    if (overlap := hop_overlap(explanation.hops)) is not None:
        note += " " + _(
            "Overlap {overlap:.2f}: at 0 each row has its own words, and at 1 all are the same.",
            overlap=overlap,
        )
    plain = Grid(
        name="matrix",
        title=_("Where each hop of {name} looks", name=explanation.model.name),
        note=note,
        sides=("attention",) if explanation.hop_evidence else BOTH_SIDES,
        rows=[_("Hop {number}", number=number) for number in range(1, len(hops) + 1)],
        row_notes=[" · ".join(words.label(index) for index in top_tokens(hop, 2)) for hop in hops],
        columns=[words.label(index) for index in columns],
        values=hops,
        scale=replace(attention_scale(max(map(largest, hops))), is_root=True),
        legend=_("Weight in the hop, on a square-root scale"),
        unread=[index for index in columns if words.words[index].mark == "unread"],
        peaks=peak_tokens(hops, columns, MATRIX_COLUMNS) if len(columns) > MATRIX_COLUMNS else (),
        chooses="hop",
    )
    if not explanation.hop_evidence:
        return [plain]
    cells = [words.by_word(hop) for hop in explanation.hop_evidence]
    with_signs = replace(
        plain,
        title=_("What each hop of {name} adds", name=explanation.model.name),
        note=_(
            "A cell is what its token adds for {label} through that hop.",
            label=target_name(explanation),
        ),
        sides=("evidence",),
        values=cells,
        scale=replace(evidence_scale(explanation, max(map(largest, cells))), is_root=True),
        legend=_("Contribution in the hop, in log-odds, on a square-root scale"),
    )
    return [plain, with_signs]


def _waterfall(explanation: Explanation, panel: Panel, index: int) -> Bars:
    """Bars that lead from the baseline, through each sentence's contribution, to the log-odds."""
    layer = panel.layers["evidence"]
    count = len(layer.bars) if len(layer.bars) <= _MOST_STEPS else _MOST_STEPS - 1
    shown = sorted(top_tokens([abs(bar) for bar in layer.bars], count))
    steps = [(_("Before any word"), explanation.base_log_odds or 0.0)]
    steps += [(_("Sentence {number}", number=row + 1), layer.bars[row]) for row in shown]
    if others := len(layer.bars) - len(shown):
        rest = sum(layer.bars) - sum(layer.bars[row] for row in shown)
        steps.append((_("{count:,} others", count=others), rest))
    if explanation.outside_evidence is not None:
        steps.append((_("Padding, special tokens"), explanation.outside_evidence))
    totals = [0.0, *accumulate(value for _title, value in steps)]
    low, width = min(totals), (max(totals) - min(totals)) or 1

    def bar(title: str, start: float, value: float) -> Bar:
        left, right = sorted([(start - low) / width, (start + value - low) / width])
        return Bar(title, left, right, value, layer.scale.colour(value))

    bars = [bar(title, start, value) for (title, value), start in zip(steps, totals, strict=False)]
    title = _("Log-odds of {label}, step by step", label=target_name(explanation))
    return Bars(
        name=f"steps-{index}" if index else "steps",
        title=f"{explanation.model.name}: {title}",
        sides=("evidence",),
        panel=index,
        bars=[*bars, bar(_("In all"), 0, totals[-1])],
        number=signed,
        zero=-low / width,
    )
