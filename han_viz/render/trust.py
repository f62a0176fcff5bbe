"""The answer to "Can I trust this picture?", in words."""

from markupsafe import Markup

from han_viz.render.markup import fill
from han_viz.render.wording import token_label
from han_viz.results.explanation import Explanation, shares
from han_viz.results.trust import Trust, attention_and_effect, is_flat, kendall_tau, mismatches

_LEAST_LEAD = 0.05  # over deleting at random; with less, the curves tell the rankings apart no more
_GUIDES = ((0.7, "a good guide"), (0.3, "a partial guide"), (float("-inf"), "a poor guide"))


def finding(trust: Trust) -> str:
    attention, evidence, random = map(trust.fall, (trust.attention, trust.evidence, trust.random))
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


def trust_summary(seen: Explanation, trust: Trust) -> Markup:
    """`seen` has evidence toward its verdict."""
    _, attention, effect = attention_and_effect(seen)
    weights = shares(seen)
    idle, overlooked = (
        [(token_label(seen, i), weights[i], seen.tokens[i].evidence) for i in indices]
        for indices in mismatches(seen)
    )
    bars = [sentence.attention for sentence in seen.sentences if sentence.attention]
    return fill(
        "trust",
        finding=finding(trust),
        tau=kendall_tau(attention, effect),
        lists={"Much attention, no effect": idle, "Much effect, little attention": overlooked},
        flat_words=is_flat(attention),
        flat_bars=is_flat(bars),
    )
