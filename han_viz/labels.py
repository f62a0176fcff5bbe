"""When two labels, or two names of a column, are the same. This is the only rule."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_MARGIN = re.compile(rf"^[\s{_INVISIBLE}]+|(?<![\s{_INVISIBLE}])[\s{_INVISIBLE}]+$")
_WHOLE_NUMBER = re.compile(r"^([+-]?[0-9]+)\.0+$")


def tidy(label: str) -> str:
    """As typed, but with nothing invisible around it, and 1 for the 1.0 that pandas writes."""
    return _WHOLE_NUMBER.sub(r"\1", _MARGIN.sub("", label))


def fold(name: str) -> str:
    """What is left of a name without case, width, stray spaces and zero-width characters."""
    return tidy(" ".join(_HIDDEN.sub("", unicodedata.normalize("NFKC", name)).split())).casefold()


_SYNONYMS = {
    "negative": ("-1", "0", "0.0", "neg", "bad", "부정", "부정적"),
    "positive": ("1", "+1", "1.0", "pos", "good", "긍정", "긍정적"),
}


def match_labels(theirs: Sequence[str], ours: Sequence[str]) -> dict[str, str | None]:
    """By name. Other spellings of negative and positive count only if they explain every label."""
    known = {fold(label): label for label in ours}
    by_name = {label: known.get(fold(label)) for label in theirs}
    for name, synonyms in _SYNONYMS.items():
        if name in known:
            known = dict.fromkeys(synonyms, known[name]) | known
    guessed = {label: known.get(fold(label)) for label in theirs}
    is_three_way = {"-1", "0"} <= {*map(fold, theirs)}
    return guessed if all(guessed.values()) and not is_three_way else by_name


def same_label(name: str | None, labels: Sequence[str]) -> str | None:
    """The one of `labels` that is this name, however it is spelt."""
    alike = (label for label in labels if name is not None and fold(label) == fold(name))
    return name if name in labels else next(alike, None)
