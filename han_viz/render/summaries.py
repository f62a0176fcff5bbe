"""One explanation in a few lines: the verdict, its reasons, the hops, and whether to trust it."""

from itertools import accumulate
from typing import NamedTuple

from markupsafe import Markup

from han_viz.i18n import N_, _, label_title
from han_viz.render.markup import fill
from han_viz.render.shading import shade
from han_viz.render.wording import (
    architecture_name,
    percent,
    reasons,
    shorten,
    signed,
    target_name,
    token_label,
)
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
from han_viz.results.notices import is_unsure, many_unknown
from han_viz.results.what_if import struck_words

_TOP_WORDS, _MOST_STEPS = 3, 8
_LEAST_LEAD = 0.05  # over deleting at random; with less, the curves tell the rankings apart no more
_FEW_TOKENS = 6  # with no more, the top words and random ones are often the same
_LARGE_FALL = 0.15
_GUIDES = (
    (0.7, N_("Here attention is a good guide to what decided.")),
    (0.3, N_("Here attention is a partial guide to what decided.")),
    (float("-inf"), N_("Here attention is a poor guide to what decided.")),
)
_MARK = "\x00"  # no cleaned text has it


def verdict(explanation: Explanation, description: str = "", side: str = "") -> Markup:
    """`side` is its letter in a comparison."""
    labels = [*explanation.probabilities]
    if len(labels) > 3:  # a few keep their places, so that a flip shows
        labels.sort(key=lambda label: -explanation.probabilities[label])
    doubts = [_("unsure")] * is_unsure(explanation)
    if many_unknown(explanation):
        doubts.append(_("many unknown words"))
    if words := struck_words(explanation):
        doubts.append(_("without “{words}”", words=shorten(" ".join(words), 40)))
    return fill(
        "verdict",
        explanation=explanation,
        labels=labels,
        architecture=architecture_name(explanation.model.architecture),
        description=_(description),
        side=side,
        doubts=doubts,
        before=explanation.what_if.probabilities if explanation.what_if else {},
    )


def hop_table(explanation: Explanation, chosen: int | None = None) -> Markup:
    """Each hop's top words over the whole text, and how much the hops overlap."""
    hops = explanation.hops or ()
    tops = [
        [(token_label(explanation, index), hop[index]) for index in top_tokens(hop, _TOP_WORDS)]
        for hop in hops
    ]
    return fill("hops", tops=tops, overlap=hop_overlap(hops), chosen=chosen)


def reasons_line(explanation: Explanation) -> Markup:
    parts = reasons(explanation, lambda word: f"{_MARK}{word}{_MARK}").split(_MARK)
    marked = (Markup("<em>{}</em>").format(p) if i % 2 else p for i, p in enumerate(parts))
    return Markup('<p class="hv-reasons">{}</p>').format(Markup("").join(marked))


class _Step(NamedTuple):
    title: str
    value: float
    left: float  # as shares of the width
    width: float
    is_total: bool


def waterfall(explanation: Explanation) -> Markup:
    """From the model's lean, through each sentence, to the log-odds. Only contributions add up."""
    if explanation.base_log_odds is None:
        return Markup()
    bars = shade(explanation, "evidence").bars
    room = len(bars) if len(bars) <= _MOST_STEPS else _MOST_STEPS - 1
    shown = sorted(top_tokens([*map(abs, bars)], room))
    parts = [(_("The model's lean"), explanation.base_log_odds)]
    parts += [(_("Sentence {number}", number=row + 1), bars[row]) for row in shown]
    if others := len(bars) - len(shown):
        parts.append((_("{count:,} others", count=others), sum(bars) - sum(bars[i] for i in shown)))
    if explanation.outside_evidence is not None:
        parts.append((_("Padding, special tokens"), explanation.outside_evidence))
    ends = [0.0, *accumulate(value for _title, value in parts)]
    low, width = min(ends), (max(ends) - min(ends)) or 1
    steps = [
        _Step(title, value, (min(start, start + value) - low) / width, abs(value) / width, is_total)
        for (title, value), start, is_total in [
            *zip(parts, ends, [False] * len(parts), strict=False),
            ((_("In all"), ends[-1]), 0, True),
        ]
    ]
    title = _("Log-odds of {label}, step by step", label=target_name(explanation))
    return fill("waterfall", steps=steps, zero=-low / width, title=title)


def lean_summary(explanation: Explanation) -> Markup:
    return reasons_line(explanation) + waterfall(explanation)


def change(before: dict[str, float], after: Explanation) -> str:
    """The earlier verdict's probability, then and now."""
    label = max(before, key=before.__getitem__)
    moved = (
        f"{label_title(label)} {percent(before[label])} → {percent(after.probabilities[label])}."
    )
    if after.label == label:
        return moved
    return f"{moved} " + _("The verdict flips to {label}.", label=label_title(after.label or ""))


def what_if(
    explanation: Explanation, text_id: str, message: str, *, can_undo: bool, can_reset: bool
) -> Markup:
    """The line under a heatmap that says what striking out has done, with its buttons."""
    struck = explanation.what_if
    return fill(
        "what_if",
        change=struck and change(struck.probabilities, explanation),
        shortened=struck and struck.text,
        text_id=text_id,
        message=message,
        can_undo=can_undo,
        can_reset=can_reset,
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
        [(token_label(explanation, i), weights[i], signed(tokens[i].evidence or 0)) for i in part]
        for part in mismatches(explanation)
    )
    return fill(
        "trust",
        finding=finding(curves),
        tau=kendall_tau(attention, effect),
        lists={
            _("Much attention, no effect"): idle,
            _("Much effect, little attention"): overlooked,
        },
        flat_words=is_flat(attention),
        flat_bars=is_flat([each.attention for each in explanation.sentences if each.attention]),
    )
