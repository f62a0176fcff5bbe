"""The sentence above the picture: which phrases speak for the verdict, and which against."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from han_viz.i18n import N_, _, label_title
from han_viz.results.explanation import Explanation, Phrase
from han_viz.results.phrases import is_idle_noise, noise_floor
from han_viz.text.clauses import clauses
from han_viz.text.words import Word

PHRASES_ADD_UP = N_("A sentence's phrases add up to its log-odds when it is read alone.")
"""For the legend of a picture of phrases."""

_MOST_QUOTED = 2  # on each side
_MOST_CHARACTERS = 40  # of a quotation
_NOTABLE = 0.15  # as a share of the strongest phrase of the text
_SECOND = 0.4  # a side's second phrase, as a share of its first
_STRONG = 0.4  # in log-odds: it takes 50% to 60%
_OUTSPOKEN = 1.5  # such a phrase is named even if the rest of its clause outweighs it
_PUNCTUATION = regex.compile(r"\p{P}+")
_MARK = "\x00"  # no cleaned text has it


class Part(NamedTuple):
    """A stretch of the sentence. A quotation has its phrase, and no quotation marks."""

    text: str
    phrase: Phrase | None = None


def reasons(explanation: Explanation, stress: Callable[[str], str] = "“{}”".format) -> str:
    """The evidence in one plain line. `stress` marks each quotation from the user's text."""
    parts = reason_parts(explanation)
    return "".join(stress(part.text) if part.phrase else part.text for part in parts)


def reason_parts(explanation: Explanation) -> list[Part]:
    """The same line in parts, so that a picture can colour each quotation by its side."""
    phrases = _notable_phrases(explanation)
    sides = [_strongest([p for p in phrases if sign * p.evidence > 0]) for sign in (1, -1)]
    pro, con = (_listed([f"{_MARK}{phrases.index(p)}{_MARK}" for p in side]) for side in sides)
    parts = []
    for place, piece in enumerate(_sentence(explanation, pro, con).split(_MARK)):
        if place % 2:
            phrase = phrases[int(piece)]
            parts.append(Part(_quotation(explanation, phrase), phrase))
        elif piece:
            parts.append(Part(piece))
    return parts


def _sentence(explanation: Explanation, pro: str, con: str) -> str:
    """`pro` lists what speaks for the target, and `con` what speaks against it."""
    verdict, target, against = explanation.label, explanation.target, explanation.against
    target = target or verdict
    if verdict is not None and verdict == against:
        target, against, pro, con = against, target, con, pro
    label = _title(target) if target else _("the verdict")
    if not pro and not con:
        if against is None:
            return _("Nothing speaks strongly for or against {label}.", label=label)
        return _(
            "Nothing speaks strongly for {label} or for {other}.",
            label=label,
            other=_title(against),
        )
    if pro and verdict is not None and target == verdict:
        return _verdict_sentence(label[:1].upper() + label[1:], pro, con)
    if pro:
        first = _("For {label}: {words}.", label=label, words=pro)
    else:
        first = _("Nothing speaks strongly for {label}.", label=label)
    if not con:
        return first
    if against is None:
        return f"{first} " + _("Against it: {words}.", words=con)
    return f"{first} " + _("For {label}: {words}.", label=_title(against), words=con)


def _verdict_sentence(label: str, pro: str, con: str) -> str:
    if not con:
        return _("{label} because of {words}.", label=label, words=pro)
    return _(
        "{label} because of {words}, in spite of {others}.", label=label, words=pro, others=con
    )


def _title(label: str) -> str:
    return label_title(label).replace(_MARK, "")


def _listed(quotations: list[str]) -> str:
    if len(quotations) < 2:
        return "".join(quotations)
    return _("{first} and {second}", first=quotations[0], second=quotations[1])


def _quotation(explanation: Explanation, phrase: Phrase) -> str:
    line = " ".join(explanation.text[phrase.start : phrase.end].replace(_MARK, "").split())
    return line if len(line) <= _MOST_CHARACTERS else f"{line[: _MOST_CHARACTERS - 1]}…"


def _strongest(side: list[Phrase]) -> list[Phrase]:
    """The phrases of one side that are quoted. `side` has the strongest first."""
    return [p for p in side[:_MOST_QUOTED] if abs(p.evidence) >= _SECOND * abs(side[0].evidence)]


def _notable_phrases(explanation: Explanation) -> list[Phrase]:
    """The phrases that may be quoted: the strongest first, and each wording once."""
    if explanation.phrases is None:
        phrases = _words(explanation)
    else:
        phrases = _opinions(explanation, explanation.phrases)
    ranked = sorted(phrases, key=lambda phrase: -abs(phrase.evidence))
    by_wording: dict[str, Phrase] = {}
    for phrase in ranked:
        if abs(phrase.evidence) > _NOTABLE * abs(ranked[0].evidence):
            by_wording.setdefault(explanation.text[phrase.start : phrase.end].casefold(), phrase)
    return [*by_wording.values()]


def _opinions(explanation: Explanation, phrases: Sequence[Phrase]) -> list[Phrase]:
    """The strong phrases that speak for the verdict, or turn their own clause the other way.

    One that only tones its clause down, as "chlorine" does in "good at removing chlorine", is no
    other side of the text. Nor is a weak "the" or "would" a reason to quote.
    """
    verdict = {explanation.target: 1, explanation.against: -1}.get(explanation.label, 0)
    least = max(_STRONG, noise_floor(explanation))
    starts, found = _clause_starts(explanation), []
    for _clause, members in groupby(phrases, lambda phrase: bisect_right(starts, phrase.start)):
        clause = [*members]
        total = sum(phrase.evidence for phrase in clause)
        for phrase in clause:
            size, side = abs(phrase.evidence), 1 if phrase.evidence > 0 else -1
            if size < least or is_idle_noise(explanation.text, phrase):
                continue
            if side == verdict or side * total >= _STRONG or size >= _OUTSPOKEN:
                found.append(phrase)
    return found


def _clause_starts(explanation: Explanation) -> list[int]:
    starts = []
    for _row, tokens in groupby(explanation.tokens, lambda token: token.sentence):
        words = [Word(token.start, token.end, ()) for token in tokens]
        starts += [words[clause.start].start for clause in clauses(explanation.text, words)]
    return starts


def _words(explanation: Explanation) -> list[Phrase]:
    """Whole words as phrases, for methods that find none: 맛있었어요 and won't are one each."""
    words: list[Phrase] = []
    for token in explanation.tokens:
        if not token.read or _PUNCTUATION.fullmatch(explanation.text, token.start, token.end):
            continue
        word = Phrase(token.start, token.end, token.evidence or 0)
        if words and word.start <= words[-1].end:
            before = words.pop()
            word = Phrase(before.start, word.end, before.evidence + word.evidence)
        words.append(word)
    return words
