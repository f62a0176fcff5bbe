"""What is worth knowing about labelled texts before training on them."""

from collections import Counter
from collections.abc import Iterable, Mapping

from han_viz.i18n import _, ngettext
from han_viz.text.language import Language, detect_language, in_neither_script

FEW_ROWS = 5  # of one label
_MOST_LISTED, _LONGEST_LABEL, _START = 100, 60, 500


def listed(counts: Mapping[str, int]) -> str:
    """Each label with its count, the commonest first."""
    ranked = Counter(counts).most_common(_MOST_LISTED)
    found = ", ".join(f"'{label[:_LONGEST_LABEL]}' ({count:,})" for label, count in ranked)
    return f"{found}, … (+{more:,})" if (more := len(counts) - len(ranked)) else found


def cautions(texts: Iterable[str], counts: Mapping[str, int], language: Language) -> list[str]:
    found = []
    if rare := {label: count for label, count in counts.items() if count < FEW_ROWS}:
        message = _(
            "Labels with fewer than {few} rows can hardly be learnt or validated: {labels}. "
            "Check their spelling, or add rows.",
            few=FEW_ROWS,
            labels=listed(rare),
        )
        found.append(message)
    starts = (text[:_START] for text in texts)
    if others := sum(detect_language(t) != language and not in_neither_script(t) for t in starts):
        found.append(_other_language(language, others))
    return found


def _other_language(language: Language, count: int) -> str:
    if language == "ko":
        return ngettext(
            "{count:,} row looks English, and the model will read Korean. Train a model for each.",
            "{count:,} rows look English, and the model will read Korean. Train a model for each.",
            count,
        )
    return ngettext(
        "{count:,} row looks Korean, and the model will read English. Train a model for each.",
        "{count:,} rows look Korean, and the model will read English. Train a model for each.",
        count,
    )
