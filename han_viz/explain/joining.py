"""Which neighbours the model's own answers join into one phrase, beyond what grammar binds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from han_viz.explain.passages import Kept, Passage
from han_viz.results.phrases import NOISE
from han_viz.text.grammar import CONJUNCTIONS, are_neighbours, is_korean_subject
from han_viz.text.language import ENGLISH_FUNCTION_WORDS

_MOST_WORDS = 4
_LEAST_SURPRISE, _LEAST_SURPRISE_SHARE = 0.6, 0.5  # in log-odds, and as a share of the pair's
_MILD = (0.1, 1.0)  # the log-odds of a word that says something, but little by itself
_COMPARABLE = 0.25  # the weaker of two, as a share of the stronger
_TONING = 0.6  # a subject that takes more than this from its predicate stays a phrase of its own

_Valued = tuple[Kept, float]  # a phrase, and its evidence


def ones_and_pairs(passage: Passage, phrases: Sequence[Kept]) -> Iterator[Kept]:
    """What the model must have read before `with_pairs_joined`."""
    for left, right in pairwise(phrases):
        if _is_pair(passage, left, right):
            yield from (left, right, left + right)


def with_pairs_joined(passage: Passage, phrases: Sequence[Kept]) -> list[Kept]:
    """A clause's phrases, with those joined that mean something else together: stopped working."""
    surprises = {
        place: _surprise(passage, left, right)
        for place, (left, right) in enumerate(pairwise(phrases))
        if _is_pair(passage, left, right)
    }
    chosen: set[int] = set()  # each joins the phrase after it
    for place in sorted(surprises, key=lambda place: -surprises[place]):
        if surprises[place] and chosen.isdisjoint((place - 1, place + 1)):
            chosen.add(place)
    return [
        phrase + phrases[place + 1] if place in chosen else phrase
        for place, phrase in enumerate(phrases)
        if place - 1 not in chosen
    ]


def gathered(passage: Passage, phrases: Sequence[Kept], values: Sequence[float]) -> list[_Valued]:
    """A clause's phrases and their values, with neighbours added up that make one opinion."""
    runs: list[list[_Valued]] = []
    for phrase, value in zip(phrases, values, strict=True):
        if runs and _make_one_opinion(passage, *_added_up(runs[-1]), phrase, value):
            runs[-1].append((phrase, value))
        else:
            runs.append([(phrase, value)])
    return [each for run in runs for each in _without_idle_ends(passage, run)]


def _added_up(run: Sequence[_Valued]) -> _Valued:
    words = tuple(word for phrase, _value in run for word in phrase)
    return words, sum(value for _phrase, value in run)


def _without_idle_ends(passage: Passage, run: Sequence[_Valued]) -> list[_Valued]:
    """The run as one phrase. Function words at its ends, as in "the food was", stay apart."""
    telling = [place for place, (phrase, _value) in enumerate(run) if _tells(passage, phrase)]
    if not telling:
        return [*run]
    first, stop = telling[0], telling[-1] + 1
    return [*run[:first], _added_up(run[first:stop]), *run[stop:]]


def _tells(passage: Passage, phrase: Kept) -> bool:
    """Whether a phrase holds more than function words."""
    return not ENGLISH_FUNCTION_WORDS.issuperset(_typed(passage, word) for word in phrase)


def _typed(passage: Passage, index: int) -> str:
    word = passage.words[index]
    return passage.text.document.text[word.start : word.end].lower()


def _make_one_opinion(
    passage: Passage, left: Kept, first: float, right: Kept, second: float
) -> bool:
    """Whether both push mildly one way, or a Korean subject only tones its predicate down.

    No word of "treated us like royalty" says much alone. In 맛은 훌륭해요, the particle makes the
    praise a little weaker, and 맛은 is no complaint.
    """
    touching = _touching_words(passage, left, right)
    if not touching or not CONJUNCTIONS.isdisjoint(touching):
        return False
    if first * second < 0:
        return is_korean_subject(touching[0]) and NOISE <= abs(first) <= _TONING * abs(second)
    weaker, stronger = sorted((abs(first), abs(second)))
    return weaker >= max(_MILD[0], _COMPARABLE * stronger) and stronger < _MILD[1]


def _touching_words(passage: Passage, left: Kept, right: Kept) -> list[str]:
    """The two words where the phrases meet; none if they are apart, or too long to join."""
    text, words = passage.text.document.text, (passage.words[left[-1]], passage.words[right[0]])
    if len(left) + len(right) > _MOST_WORDS or not are_neighbours(text, *words):
        return []
    return [_typed(passage, left[-1]), _typed(passage, right[0])]


def _is_pair(passage: Passage, left: Kept, right: Kept) -> bool:
    """Whether to try two phrases together. "Was great" would surprise, but is no phrase."""
    touching = _touching_words(passage, left, right)
    return bool(touching) and ENGLISH_FUNCTION_WORDS.isdisjoint(touching)


def _surprise(passage: Passage, left: Kept, right: Kept) -> float:
    """How far a pair's log-odds lie outside 0, each part's and their sum; 0 if that is not far."""
    first, second, both = (passage.log_odds[kept] for kept in (left, right, left + right))
    expected = (first, second, first + second, 0)
    surprise = max(min(expected) - both, both - max(expected))
    return surprise if surprise >= max(_LEAST_SURPRISE, _LEAST_SURPRISE_SHARE * abs(both)) else 0
