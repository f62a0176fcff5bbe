"""Reasons to distrust an explanation, in plain words."""

from typing import TYPE_CHECKING

from han_viz.i18n import _
from han_viz.text.language import LANGUAGE_NAMES, detect_language, in_neither_script

if TYPE_CHECKING:
    from han_viz.results.explanation import Explanation

MOST_UNEXPLAINED = 0.05
"""The share by which evidence may miss the change in log-odds that it should add up to."""

_MANY_UNKNOWN = 0.25  # of the words; a review has a few in a hundred
_UNSURE = 0.3  # the lead of the verdict's probability over the next label's


def notices(explanation: "Explanation") -> list[str]:
    """All of an explanation's notices. A saved one brings its own caution: show them as text."""
    found = [_(explanation.model.caution)] if explanation.model.caution else []
    language = explanation.model.language
    expected = next((name for code, name in LANGUAGE_NAMES.items() if code == language), None)
    actual = LANGUAGE_NAMES[detect_language(explanation.text)]
    if expected and in_neither_script(explanation.text):
        found.append(
            _("This text seems to be neither Korean nor English, so the verdict means little.")
        )
    elif expected and actual != expected:
        found.append(
            _(
                "This text looks {actual}, but a model of {expected} read it.",
                actual=_(actual),
                expected=_(expected),
            )
        )
    if counts := many_unknown(explanation):
        found.append(
            _(
                "Unknown words: {unknown:,} of {words:,}, marked in the text. The model cannot "
                "tell them apart. The text may be in another language or on another subject, so "
                "trust the verdict less.",
                unknown=counts[0],
                words=counts[1],
            )
        )
    spans = explanation.what_if.struck if explanation.what_if else ()
    struck = sum(len(explanation.text[start:end].split()) for start, end in spans)
    if (unread := sum(not token.read for token in explanation.tokens) - struck) > 0:
        found.append(
            _(
                "Not read: {unread:,} of {tokens:,} tokens, struck through. The model stops at a "
                "length, or leaves out unknown words. They had no part in the verdict.",
                unread=unread,
                tokens=len(explanation.tokens) - struck,
            )
        )
    if (explanation.unexplained or 0) > MOST_UNEXPLAINED:  # only in a file: we return no such
        found.append(
            _(
                "This saved evidence misses the change in log-odds by {share:.0%}, so it is "
                "wrong. Explain the text again.",
                share=explanation.unexplained,
            )
        )
    return found


def many_unknown(explanation: "Explanation") -> tuple[int, int] | None:
    """The counts of unknown words and of all words, if that is enough to doubt the verdict."""
    words = [token for token in explanation.tokens if token.form[:1].isalpha()]
    unknown = sum(not token.known for token in words)
    is_many = unknown > _MANY_UNKNOWN * len(words) and (unknown > 1 or len(words) <= 2)
    return (unknown, len(words)) if is_many else None


def is_unsure(explanation: "Explanation") -> bool:
    ranked = sorted(explanation.probabilities.values(), reverse=True)
    return len(ranked) > 1 and ranked[0] - ranked[1] < _UNSURE
