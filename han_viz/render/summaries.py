"""One explanation in a few lines: the verdict, the hops, the what-if, and whether to trust it."""

from markupsafe import Markup

from han_viz.render.markup import fill
from han_viz.render.wording import architecture_name, percent, token_label
from han_viz.results.explanation import Explanation, shares
from han_viz.results.measures import (
    DeletionCurves,
    attention_and_effect,
    hop_overlap,
    is_flat,
    kendall_tau,
    mismatches,
    top_tokens,
)

_TOP_WORDS = 3


def verdict(
    explanation: Explanation,
    description: str = "",
    side: str = "",
    before: Explanation | None = None,
) -> Markup:
    """`side` is its letter in a comparison; `before`, its verdict with nothing struck out."""
    architecture = architecture_name(explanation.model.architecture)
    labels = [*explanation.probabilities]
    if len(labels) > 2:  # two keep their places, so that a flip shows
        labels.sort(key=lambda label: -explanation.probabilities[label])
    return fill(
        "verdict",
        explanation=explanation,
        labels=labels,
        architecture=architecture,
        description=description,
        side=side,
        before=before,
    )


def hop_table(explanation: Explanation, chosen: int | None = None) -> Markup:
    """Each hop's top words over the whole text, and how much the hops overlap."""
    hops = explanation.hops or ()
    tops = [
        [(token_label(explanation, index), hop[index]) for index in top_tokens(hop, _TOP_WORDS)]
        for hop in hops
    ]
    return fill("hops", tops=tops, overlap=hop_overlap(hops), chosen=chosen)


def change(before: Explanation, after: Explanation) -> str:
    """The first verdict's probability, then and now."""
    label = before.label or ""
    moved = (
        f"{label} {percent(before.probabilities[label])} → {percent(after.probabilities[label])}"
    )
    return moved if after.label == label else f"{moved}. The verdict flips to {after.label}"


def what_if(
    before: Explanation, after: Explanation, struck: int, can_undo: bool, message: str
) -> Markup:
    return fill(
        "what_if", change=change(before, after), struck=struck, can_undo=can_undo, message=message
    )


_LEAST_LEAD = 0.05  # over deleting at random; with less, the curves tell the rankings apart no more
_GUIDES = ((0.7, "a good guide"), (0.3, "a partial guide"), (float("-inf"), "a poor guide"))


def finding(trust: DeletionCurves) -> str:
    attention, evidence, random = map(
        trust.comprehensiveness, (trust.attention, trust.evidence, trust.random)
    )
    figures = (
        f"deleting the most attended words {_moves(attention)}, those with most evidence "
        f"{_moves(evidence, short=True)}, and random ones {_moves(random, short=True)}"
    )
    lead = max(attention, evidence) - random
    if lead < _LEAST_LEAD:
        return f"No few words decide this verdict more than others do: {figures}."
    guide = next(words for least, words in _GUIDES if (attention - random) / lead >= least)
    return f"Here attention is {guide} to what decided: {figures}."


def _moves(fall: float, *, short: bool = False) -> str:
    verb, points = "lowers" if round(100 * fall) >= 0 else "raises", abs(round(100 * fall))
    if short:
        return f"{verb.removesuffix('s')} it by {points}"
    return f"{verb} the verdict's probability by {points} point{'s' * (points != 1)} on average"


def trust_summary(explanation: Explanation, trust: DeletionCurves) -> Markup:
    """`explanation` has evidence toward its verdict."""
    _, attention, effect = attention_and_effect(explanation)
    weights = shares(explanation)
    idle, overlooked = (
        [(token_label(explanation, i), weights[i], explanation.tokens[i].evidence) for i in indices]
        for indices in mismatches(explanation)
    )
    bars = [sentence.attention for sentence in explanation.sentences if sentence.attention]
    return fill(
        "trust",
        finding=finding(trust),
        tau=kendall_tau(attention, effect),
        lists={"Much attention, no effect": idle, "Much effect, little attention": overlooked},
        flat_words=is_flat(attention),
        flat_bars=is_flat(bars),
    )
