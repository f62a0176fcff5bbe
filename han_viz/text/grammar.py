"""Whole words as they were typed, and which neighbours grammar binds into one phrase.

The lists here only propose spans. No word has a sentiment in them.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from han_viz.text.language import ENGLISH_FUNCTION_WORDS
from han_viz.text.words import Word

# Letters and digits, with the apostrophes and hyphens between them; an emoticon; a row of emoji.
_WHOLE_WORD = regex.compile(
    r"""(?V1x)
      [\p{L}\p{N}] (?: [\p{L}\p{N}\p{M}\u00ad] | ['\u2019\u2018\u00b4`-] (?=[\p{L}\p{N}]) )*+
    | (?: [:;=] -? (?: [()]++ | [DP/] ) | <3 ) (?![\p{L}\p{N}/]) | \^ [_.-]? \^
    | [\p{So}\p{Extended_Pictographic}] [\p{So}\p{Extended_Pictographic}\p{Sk}\p{M}\u200d--\^`]*+
    """
)
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u02bc\u00b4`", "'"))


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEGATORS = _set(
    """not no never without hardly barely scarcely nothing nobody none neither nor cannot
    dont doesnt didnt isnt wasnt arent werent cant wont couldnt wouldnt havent hasnt aint"""
)
_INTENSIFIERS = _set(
    """very so really quite pretty rather extremely incredibly absolutely totally highly super
    definitely certainly truly somewhat slightly overly fairly way more most less"""
)
_DEGREES = _set("too less 잘 덜 쏙 전혀")  # they change what the next word means: too sweet
CONJUNCTIONS = _set("and or but if than when which who")
# What may stand between a negator and the word that it negates.
_IN_SCOPE = (ENGLISH_FUNCTION_WORDS - CONJUNCTIONS) | _INTENSIFIERS | _set(
    """any even ever always exactly particularly especially much many such being get got feel felt
    seem seems seemed look looks single one just"""
)  # fmt: skip

_LEADS = _set("above below beyond non lack lacks lacked lacking zero")  # to a word: below average
_PARTICLES = _set("up out off down apart away again enough")  # after a word: fell apart
_PAIRS = {
    ("a", "bit"),
    ("a", "little"),
    ("a", "tad"),
    ("less", "than"),
    ("lack", "of"),
    ("far", "from"),
}

_KOREAN_NEGATOR = re.compile(r"안|못")
_NEGATES_THE_WORD_BEFORE = re.compile(
    r"않|없|아니[^면]|아[닌닙냐님]|못[하했해한합할함]|마세요|말[아라고]"
)
_LIGHT_VERB = re.compile(r"(?:안|못) ?[되돼됩된됨됐들듭드듬나납났남맞가갑]")  # 도움이 안 돼요
_NEEDS_A_VERB = re.compile(r"(?:마음|맘)에")
_NEEDS_THE_WORD_BEFORE = _set("수 수가 수는 수도 게 건 적이 적은")  # 믿을 수 없다
_CONCEDING = re.compile(r"\w+(?:긴|기는) [하한했합해]\w*")  # 좋긴 한데
_SUBJECT = re.compile(r"\w+[은는만이가]")
_WITH_PARTICLE = re.compile(r"\w+[이가에도은는]")

MOST_WORDS = 5
"""Of one phrase."""


class WholeWord(NamedTuple):
    """What a person calls one word: 맛있었어요, won't, top-notch or an emoticon."""

    start: int
    end: int
    tokens: range  # indices into the tokens that were given


def whole_words(text: str, tokens: Sequence[Word]) -> list[WholeWord]:
    """The tokens gathered into whole words, in order. Punctuation is in none of them."""
    words: list[WholeWord] = []
    first = 0
    for match in _WHOLE_WORD.finditer(text, tokens[0].start, max(token.end for token in tokens)):
        while first < len(tokens) and tokens[first].end <= match.start():
            first += 1
        last = first
        while last < len(tokens) and tokens[last].start < match.end():
            last += 1
        if first == last:
            continue
        start, own = tokens[first].start, range(first, last)
        if words and start < words[-1].end:  # one token, such as 3.5, may hold several matches
            before = words.pop()
            start, own = before.start, range(before.tokens.start, last)
        words.append(WholeWord(start, max(tokens[index].end for index in own), own))
    return words


def are_neighbours(text: str, first: WholeWord, second: WholeWord) -> bool:
    """Whether nothing but spaces lies between two words."""
    return text[first.end : second.start].isspace()


def is_korean_subject(word: str) -> bool:
    """Whether a word ends in a particle of the subject or the topic, as 맛은 does."""
    return bool(_SUBJECT.fullmatch(word))


def _is_negator(word: str) -> bool:
    """Whether an English word negates what follows it."""
    plain = word.lower().translate(_APOSTROPHES)
    return plain in _NEGATORS or plain.endswith("n't")


def bound_groups(text: str, words: Sequence[WholeWord]) -> list[range]:
    """The words in groups that act as one, such as "not very clean", "a bit late" or 나쁘지 않다.

    Each group is a range of indices into `words`. Most hold one word.
    """
    typed = [text[word.start : word.end].lower() for word in words]
    groups: list[range] = []
    is_negating = False  # a negator still waits for the word that it negates
    for index, word in enumerate(typed):
        is_bound = (
            index > 0
            and are_neighbours(text, words[index - 1], words[index])
            and len(groups[-1]) < MOST_WORDS
            and (
                (is_negating and word not in CONJUNCTIONS)
                or _binds_to_the_word_before(typed, index)
            )
        )
        if is_bound:
            groups[-1] = range(groups[-1].start, index + 1)
        else:
            groups.append(range(index, index + 1))
        is_negating = _is_negator(word) or (is_negating and is_bound and word in _IN_SCOPE)
    return groups


def _binds_to_the_word_before(typed: Sequence[str], index: int) -> bool:
    before, word = typed[index - 1], typed[index]
    after = typed[index + 1] if index + 1 < len(typed) else ""
    if (before, word) in _PAIRS:
        return True
    if before in _DEGREES or before in _LEADS or tuple(typed[max(0, index - 2) : index]) in _PAIRS:
        return word not in ENGLISH_FUNCTION_WORDS or word in _DEGREES
    if before in _INTENSIFIERS and word not in ENGLISH_FUNCTION_WORDS:
        return True
    if word.isascii():
        return word in _PARTICLES and before not in ENGLISH_FUNCTION_WORDS
    if _KOREAN_NEGATOR.fullmatch(before) or _NEEDS_A_VERB.fullmatch(before):
        return True
    if _CONCEDING.fullmatch(f"{before} {word}"):
        return True
    if _LIGHT_VERB.match(f"{word} {after}"):
        return bool(_WITH_PARTICLE.fullmatch(before))
    if word in _NEEDS_THE_WORD_BEFORE:
        return bool(_NEGATES_THE_WORD_BEFORE.match(after))
    return bool(_NEGATES_THE_WORD_BEFORE.match(word))
