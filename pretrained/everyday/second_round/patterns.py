"""Short labelled texts, drawn from the patterns in texts/LANGUAGE-patterns.txt.

    name: a | b | c       a list. `name+` and `name-` are its positive and negative halves
    @ kind 200            the patterns below are of this kind, and each is drawn 200 times
    + It was <adj+>.      a pattern and its label: -, 0 or +. With ± the label is drawn too
    {a|b|}                one of these
    <name>                one of that list, or of its half that agrees with the label
    <!name>               one of the half that disagrees

Each ± pattern thus gives minimal pairs.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from pretrained.everyday.corpora import SIGNS, Row
from pretrained.everyday.second_round.hangul import joined

TEXTS = Path(__file__).with_name("texts")
_CHOICE, _SLOT = re.compile(r"\{([^{}]*)\}"), re.compile(r"<(!?)([a-z]+[+-]?)>")
_TOP_LEVEL_BAR = re.compile(r"(?:^| )\|(?= )")


def drawn(language: str, chance: random.Random, name: str = "patterns") -> Iterator[Row]:
    """Rows from the patterns in texts/LANGUAGE-NAME.txt. Their `corpus` is their kind."""
    lines = (TEXTS / f"{language}-patterns.txt").read_text("utf-8").splitlines()
    lists = {
        match[1]: [option.strip() for option in _TOP_LEVEL_BAR.split(match[2])]
        for line in lines
        if (match := re.fullmatch(r"([a-z]+[+-]?):( .*)", line))
    }
    kind, count = "", 0
    for line in (TEXTS / f"{language}-{name}.txt").read_text("utf-8").splitlines():
        mark, _, rest = line.partition(" ")
        if mark == "@":
            kind, count = rest.split()[0], int(rest.split()[1])
        elif mark in (*SIGNS, "±"):
            for _ in range(count):
                sign = chance.choice("+-") if mark == "±" else mark
                text = _expanded(rest, sign, lists, chance)
                yield Row(joined(text) if language == "ko" else text, SIGNS[sign], kind)


def _expanded(text: str, sign: str, lists: dict[str, list[str]], chance: random.Random) -> str:
    def from_list(slot: re.Match[str]) -> str:
        half = {"+": "-", "-": "+"}[sign] if slot[1] else sign
        return chance.choice(lists.get(slot[2]) or lists[slot[2] + half])

    while True:
        if _CHOICE.search(text):
            text = _CHOICE.sub(lambda choice: chance.choice(choice[1].split("|")), text)
        elif _SLOT.search(text):
            text = _SLOT.sub(from_list, text)
        else:
            text = re.sub(r" (?=[.!?]$)", "", " ".join(text.split()))
            return text[:1].upper() + text[1:]


def as_typed(text: str, language: str, chance: random.Random) -> str:
    """The text as a person in a hurry might type it. Often that is as it stands."""
    if chance.random() < 0.35:
        text = text.removesuffix(".") or text
    if language == "en":
        if chance.random() < 0.08:
            text = text.replace("'", "")
        return text
    if chance.random() < 0.3:
        text = re.sub(r"(?<!\w)(안|못) |(?<=수) (?=[없있])| (?=[수것거만보주줘])", r"\1", text)
    if chance.random() < 0.03:
        text = text.replace("었", "엇").replace("했", "햇").replace("있", "잇")
    return text
