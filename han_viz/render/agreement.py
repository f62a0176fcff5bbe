"""A comparison's figures, each with a line on how to read it, and the words that differ most."""

from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import _
from han_viz.render.markup import fill
from han_viz.render.pairs import Pair, differences
from han_viz.render.wording import token_label
from han_viz.results.aims import conflict
from han_viz.results.comparison import Comparison
from han_viz.results.measures import top_tokens

_MOST_WORDS = 8


class Figure(NamedTuple):
    title: str
    value: str
    reading: str


class Differing(NamedTuple):
    word: str
    sentence: int  # counted from 1
    first: float
    second: float


def verdicts_line(comparison: Comparison) -> str:
    if comparison.same_label:
        return _("The two models reach the same verdict.")
    if None in (comparison.first.label, comparison.second.label):
        return _("A verdict is missing, so the verdicts are not compared.")
    if not comparison.shared_labels:
        return _("The two models have different labels, so only their attention is compared.")
    return _("The two models reach different verdicts.")


def figures(comparison: Comparison) -> list[Figure]:
    rank, count = comparison.rank_correlation, comparison.top_count
    chance = count * count / len(comparison.units)
    return [
        Figure(
            _("Rank correlation of attention"),
            _("none") if rank is None else f"{rank:z.2f}",
            _("One model weighs every word alike, so it has no order.")
            if rank is None
            else _(
                "Spearman's. 1: they put the words in the same order. 0: unrelated. −1: reversed."
            ),
        ),
        Figure(
            _("Top words in common"),
            _("{shared} of {count}", shared=round(comparison.top_overlap * count), count=count),
            _(
                "Of each model's most attended words. Chance would give {chance:.1f}.",
                chance=chance,
            ),
        ),
        Figure(
            _("Jensen-Shannon distance"),
            f"{comparison.jensen_shannon:.2f}",
            _("0: every word gets the same attention from both. 1: no word gets any from both."),
        ),
    ]


def differing(comparison: Comparison, pair: Pair) -> list[Differing]:
    gaps, explanation = [*map(abs, differences(pair))], comparison.aligned[0]
    return [
        Differing(
            token_label(explanation, i),
            explanation.tokens[i].sentence + 1,
            *(s.values[i] for s in pair),
        )
        for i in top_tokens(gaps, _MOST_WORDS)
        if gaps[i]
    ]


def agreement(comparison: Comparison, *, evidence: bool = True) -> Markup:
    """If `evidence` is wanted and cannot be compared, this says why."""
    return fill(
        "agreement",
        line=verdicts_line(comparison),
        figures=figures(comparison),
        conflict=conflict([comparison.first, comparison.second]) * evidence,
    )


def differing_table(comparison: Comparison, pair: Pair) -> Markup:
    words = differing(comparison, pair)
    longest = max((max(abs(word.first), abs(word.second)) for word in words), default=1)
    return fill("differing", words=words, longest=longest, shading=pair[0])
