"""Reasons to distrust an explanation, in plain words."""

from han_viz.results.explanation import MOST_UNEXPLAINED, Explanation
from han_viz.text.language import LANGUAGE_NAMES, detect_language, in_neither_script

_MANY_UNKNOWN = 0.25  # of the words; a film review has a few in a hundred


def notices(explanation: Explanation) -> list[str]:
    """A saved explanation brings its own caution, so show them as plain text."""
    found = [*filter(None, [explanation.model.caution])]
    expected = next(
        (n for code, n in LANGUAGE_NAMES.items() if code == explanation.model.language), None
    )
    actual = LANGUAGE_NAMES[detect_language(explanation.text)]
    if expected and in_neither_script(explanation.text):
        found.append(
            "This text seems to be neither Korean nor English, so the verdict means little."
        )
    elif expected and actual != expected:
        found.append(f"This text looks {actual}, but a model of {expected} read it.")

    words = [token for token in explanation.tokens if token.form[:1].isalpha()]
    unknown = sum(not token.known for token in words)
    if unknown > _MANY_UNKNOWN * len(words) and (unknown > 1 or len(words) <= 2):
        found.append(
            f"Unknown words: {unknown:,} of {len(words):,}, marked in the text. "
            "The model cannot tell them apart. The text may be in another language or on "
            "another subject, so trust the verdict less."
        )
    if unread := sum(not token.read for token in explanation.tokens):
        found.append(
            f"Not read: {unread:,} of {len(explanation.tokens):,} tokens, struck through. The "
            "model stops at a length, or leaves out unknown words. They had no part in the verdict."
        )
    return found


def gradients_notice(explanation: Explanation) -> str:
    if (explanation.unexplained or 0) <= MOST_UNEXPLAINED:
        return ""
    return (
        f"The gradients' sum misses the change in log-odds by {explanation.unexplained:.0%}, "
        "even with the most steps, so this evidence is rough. Occlusion is exact."
    )
