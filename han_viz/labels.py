"""When two labels, or two names of a column, are the same. This is the only rule."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

_INVISIBLE = "\0\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_MARGIN = re.compile(rf"^[\s{_INVISIBLE}]+|(?<![\s{_INVISIBLE}])[\s{_INVISIBLE}]+$")
_WHOLE_NUMBER = re.compile(r"^([+-]?[0-9]+)\.0+$")


def tidy(label: str) -> str:
    """The label as typed, but with nothing invisible around it, and 1 for pandas' 1.0."""
    return _WHOLE_NUMBER.sub(r"\1", _MARGIN.sub("", label))


def caseless(text: str) -> str:
    """What is left without case, width, stray spaces and zero-width characters."""
    return " ".join(_HIDDEN.sub("", unicodedata.normalize("NFKC", text)).split()).casefold()


def fold(name: str) -> str:
    """The form that two spellings of one name have in common."""
    return _WHOLE_NUMBER.sub(r"\1", caseless(name))


def same_label(name: str | None, labels: Sequence[str]) -> str | None:
    """The one of `labels` that is this name, however it is spelt."""
    alike = (label for label in labels if name is not None and fold(label) == fold(name))
    return name if name in labels else next(alike, None)


_SENTIMENTS = {
    word: words.split()[0]
    for words in (
        "negative neg bad 부정 부정적",
        "neutral neu neut 중립 중립적 보통",
        "positive pos good 긍정 긍정적",
    )
    for word in words.split()
}
_RATING = re.compile(r"([+-]?[0-9](?:\.[0-9])?) ?(?:stars?|점)?")


class _Scale(NamedTuple):
    lowest: float
    highest: float
    middle: float
    needed: set[float]  # the values that a file must have to be on this scale
    is_stars: bool = False  # its middle is a mixed opinion, and so not neutral, which is none


_SCALES = (
    _Scale(0, 1, 0.5, set()),
    _Scale(-1, 1, 0, {-1}),
    _Scale(0, 2, 1, {0, 2}),
    _Scale(0, 4, 2, {0, 4}, is_stars=True),
    _Scale(0.5, 5, 3, {5}, is_stars=True),
)


def sentiment(label: str) -> str | None:
    """negative, neutral or positive, if the label is a word for one of them."""
    return _SENTIMENTS.get(fold(label))


def match_labels(
    theirs: Collection[str], ours: Sequence[str], given: Mapping[str, str | None] | None = None
) -> dict[str, str | None]:
    """A model's label for each of a file's, or None where the model has no such label.

    What the user has `given` comes first, then the same name, then the same sentiment. The middle
    of a star scale matches nothing.
    """
    by_sentiment = {sentiment(label) or "": label for label in reversed(ours)}
    is_named = any(same_label(label, ours) for label in theirs if _RATING.fullmatch(fold(label)))
    rated = {} if is_named else _rated(theirs)
    chosen = {fold(str(label)): meaning for label, meaning in (given or {}).items()}

    def match(label: str) -> str | None:
        name = chosen.get(fold(label), rated.get(label, label))
        if name is None:
            return None
        return same_label(str(name), ours) or by_sentiment.get(sentiment(str(name)) or "none")

    return {label: match(label) for label in theirs}


def middle_ratings(labels: Collection[str]) -> set[str]:
    """The labels of a file that are the middle of a star scale."""
    return {label for label, meaning in _rated(labels).items() if meaning is None}


def _rated(labels: Collection[str]) -> dict[str, str | None]:
    """The sentiments of numbers, if they are all on one usual scale."""
    values = {}
    for label in labels:
        if rating := _RATING.fullmatch(fold(label)):
            values[label] = float(rating[1])
        elif re.match(r"[+-]?[0-9]", fold(label)):
            return {}
    for scale in _SCALES:
        is_within = all(scale.lowest <= value <= scale.highest for value in values.values())
        if is_within and scale.needed <= {*values.values()}:
            return {label: _sentiment_on(scale, value) for label, value in values.items()}
    return {}


def _sentiment_on(scale: _Scale, value: float) -> str | None:
    if value == scale.middle:
        return None if scale.is_stars else "neutral"
    return "positive" if value > scale.middle else "negative"
