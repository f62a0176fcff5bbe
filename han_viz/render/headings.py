"""The words above a heatmap: the model, its verdict, and reasons for doubt."""

from collections.abc import Iterable, Mapping, Sequence

from han_viz.i18n import _, label_title
from han_viz.labels import sentiment
from han_viz.render.drawing import Heading, Probability
from han_viz.render.wording import architecture_name, headline, outside_note, percent, shorten
from han_viz.results.explanation import Explanation
from han_viz.results.notices import is_unsure, many_unknown
from han_viz.results.what_if import struck_words

Cards = Mapping[str, Sequence[str]]
"""By a model's name, the lines of its card."""


def heading(explanation: Explanation, card: Sequence[str] = (), badge: str = "") -> Heading:
    """`badge` tells the panels of a comparison apart."""
    doubts = []
    if is_unsure(explanation):
        doubts.append(_("unsure"))
    if many_unknown(explanation):
        doubts.append(_("many unknown words"))
    without = shift = ""
    if explanation.what_if:
        without = _("without “{words}”", words=shorten(" ".join(struck_words(explanation)), 60))
        shift = verdict_shift(explanation.what_if.probabilities, explanation)
    return Heading(
        name=explanation.model.name,
        line=f"{badge}: {headline(explanation)}" if badge else headline(explanation),
        badge=badge,
        architecture=architecture_name(explanation.model.architecture),
        card=card,
        label=label_title(explanation.label or ""),
        probabilities=_probabilities(explanation),
        doubts=doubts,
        without=without,
        shift=shift,
    )


def _probabilities(explanation: Explanation) -> list[Probability]:
    before = explanation.what_if.probabilities if explanation.what_if else {}
    labels = [*explanation.probabilities]
    if len(labels) > 3:  # a few keep their places, so that a flip shows
        labels.sort(key=lambda label: -explanation.probabilities[label])
    return [
        Probability(
            label_title(label),
            explanation.probabilities[label],
            before.get(label),
            label_colour(label),
            label == explanation.label,
        )
        for label in labels
    ]


def label_colour(label: str) -> str:
    """Negative and positive have the colours of their evidence. Other labels have none."""
    meaning = sentiment(label) or ""
    return meaning if meaning in ("negative", "positive") else "plain"


def verdict_shift(before: Mapping[str, float], after: Explanation) -> str:
    """The earlier verdict's probability, then and now."""
    label = max(before, key=before.__getitem__, default=None)
    if label is None or label not in after.probabilities:
        return ""
    now = percent(after.probabilities[label])
    moved = f"{label_title(label)} {percent(before[label])} → {now}."
    if after.label == label:
        return moved
    return f"{moved} " + _("The verdict flips to {label}.", label=label_title(after.label or ""))


def all_notices(explanation: Explanation) -> list[str]:
    """What must stay with an explanation's numbers wherever they go."""
    return [*explanation.notices, *filter(None, [outside_note(explanation)])]


def named_notices(names: Sequence[str], notices: Iterable[Iterable[str]]) -> list[str]:
    """Several models' notices, each once, naming its models unless it holds for all."""
    whose: dict[str, list[str]] = {}
    for name, own in zip(names, notices, strict=True):
        for notice in own:
            whose.setdefault(notice, []).append(name)
    return [
        notice if len(found) == len(names) else f"{', '.join(found)}: {notice}"
        for notice, found in whose.items()
    ]
