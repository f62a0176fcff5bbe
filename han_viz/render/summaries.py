"""Whether to trust one explanation's attention, in a few lines beside the deletion curves."""

from markupsafe import Markup

from han_viz.i18n import N_, _
from han_viz.render.layers import evidence_amount
from han_viz.render.markup import fill
from han_viz.render.terms import terms
from han_viz.render.wording import (
    signed,
    token_label,
)
from han_viz.results.explanation import Explanation, shares
from han_viz.results.measures import (
    DeletionCurves,
    attention_and_effect,
    is_flat,
    kendall_tau,
    mismatches,
)

_LEAST_LEAD = 0.05  # over deleting at random; with less, the curves tell the rankings apart no more
_FEW_TOKENS = 6  # with no more, the top words and random ones are often the same
_LARGE_FALL = 0.15
_GUIDES = (
    (0.7, N_("Here attention is a good guide to what decided.")),
    (0.3, N_("Here attention is a partial guide to what decided.")),
    (float("-inf"), N_("Here attention is a poor guide to what decided.")),
)


def finding(curves: DeletionCurves) -> str:
    """What the deletion curves say of attention, in plain words."""
    drops = [*map(curves.comprehensiveness, (curves.attention, curves.evidence, curves.random))]
    attention, evidence, random = drops
    if (lead := max(attention, evidence) - random) >= _LEAST_LEAD:
        first = _(next(words for least, words in _GUIDES if (attention - random) / lead >= least))
    elif curves.tokens <= _FEW_TOKENS:
        return _("This text is too short to tell whether attention is a better guide than chance.")
    elif random >= _LARGE_FALL:
        first = _("Any words matter about as much as the highlighted ones.")
    else:
        first = _("This verdict does not rest on a few words.")
    points = [signed(-100 * drop, digits=0) for drop in drops]
    return f"{first} " + _(
        "Deleting the most attended words moves the verdict's probability by {attention} points "
        "on average; those with most evidence, by {evidence}; random ones, by {random}.",
        attention=points[0],
        evidence=points[1],
        random=points[2],
    )


def trust_summary(explanation: Explanation, curves: DeletionCurves) -> Markup:
    """The panel beside the deletion curves. `explanation` has evidence toward its verdict."""
    attention, effect = attention_and_effect(explanation)[1:]
    weights, tokens = shares(explanation), explanation.tokens
    idle, overlooked = (
        [
            (
                token_label(explanation, i),
                weights[i],
                evidence_amount(explanation, tokens[i].evidence or 0),
            )
            for i in part
        ]
        for part in mismatches(explanation)
    )
    return fill(
        "trust",
        finding=finding(curves),
        tau_meaning=terms()["τ"],
        tau=kendall_tau(attention, effect),
        lists={
            _("Much attention, no effect"): idle,
            _("Much effect, little attention"): overlooked,
        },
        flat_words=is_flat(attention),
        flat_bars=is_flat([each.attention for each in explanation.sentences if each.attention]),
    )
