"""The language and the tokenizer that a vocabulary points to, for when no example shows them.

Starting every Korean analyser would take most of a minute, so their cuts of a sample are stored.
`python -m han_viz.importing.proposal` writes them anew.
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from han_viz.text.language import Language, detect_language
from han_viz.text.rules import KOREAN_ANALYSERS, NAMED_TOKENIZERS, TextRules

SAMPLE = (
    "영화가 좋았다. 정말 재미있는 작품이고 배우들의 연기도 너무 좋았어요. "
    "시간이 없어서 못 봤는데 다시 보고 싶습니다. 볼 만한 것은 하나도 없는 것 같네요. "
    "이렇게 하면 안 되지만 그래도 마음에 든다. 정부는 지난해 문제가 있었다고 밝혔다. "
    "사람들이 많이 하는 말을 생각하게 됩니다. 아름다운 이야기입니다."
)
STORED_CUTS = Path(__file__).with_name("sample_cuts.json")
SAMPLED = (*(name for name in KOREAN_ANALYSERS if "norm" not in name), "whitespace")

_SPECIAL = re.compile(r"<.+>|\[.+\]")
_WITH_ITS_MARK = re.compile(r"[^\W\d]{2,}[,!?]|[^\W\d]{4,}\.")
_CONTRACTION = re.compile(r"[A-Za-z]{2,}'[a-z]+")
_MOSTLY = 0.9
_SOME = 0.01


def language_of(forms: Sequence[str]) -> Language:
    """The language of most of a vocabulary's words."""
    some = forms[:: len(forms) // 2000 + 1]
    return detect_language(" ".join(f.partition("/")[0] for f in some if not _SPECIAL.match(f)))


def propose_rules(forms: Sequence[str], language: Language) -> TextRules:
    """The likeliest way in which the words of this vocabulary were cut."""
    words = {form for form in forms if form and not _SPECIAL.fullmatch(form)}
    if sum(len(word) == 1 for word in words) > _MOSTLY * len(words) > 20:
        return TextRules(tokenizer="characters")
    rules = _english_rules(words)
    if language == "en":
        return rules
    best = next(iter(korean_shares(forms)))
    if best == "whitespace":
        return TextRules(tokenizer="words-punctuation") if rules.tokenizer == "english" else rules
    if any(re.fullmatch(r"[.,!?]+(/\w+)?", word) for word in words):
        return TextRules(tokenizer=best)
    return TextRules(tokenizer=best, blanked=r"[^\w\s]")


def _english_rules(words: set[str]) -> TextRules:
    if sum(bool(_WITH_ITS_MARK.fullmatch(word)) for word in words) > _SOME * len(words):
        return TextRules(tokenizer="whitespace")
    if "n't" in words:
        return TextRules(tokenizer="english")
    keeps_apostrophes = any(map(_CONTRACTION.fullmatch, words))
    if not words.isdisjoint(".,!?"):
        if keeps_apostrophes:
            return TextRules(tokenizer=r"[\w']+|[^\w\s]")
        return TextRules(tokenizer="words-punctuation" if {"'", "t"} <= words else "english")
    if {"dont", "didnt"} & words and not (keeps_apostrophes or "didn" in words):
        return TextRules(tokenizer="whitespace", deleted=r"[^\w\s]")
    is_ascii_letters = all(re.fullmatch("[A-Za-z']+", word) for word in words)
    name = "letters" if is_ascii_letters else "words"
    return TextRules(tokenizer=f"{name}-apostrophes" if keeps_apostrophes else name)


def korean_shares(forms: Sequence[str]) -> dict[str, float]:
    """For each Korean tokenizer, the share of its sample's words that are known. The best first."""
    known, shares = set(forms), {}
    for name in SAMPLED:
        sample = [word for word in _stored_cuts()[name] if word[0] not in ".,"]
        shares[name] = sum(not known.isdisjoint(word) for word in sample) / len(sample)
    return dict(sorted(shares.items(), key=lambda pair: -pair[1]))


def cut(name: str) -> list[list[str]]:
    """The forms of each of the sample's words."""
    return [[*word.forms] for word in NAMED_TOKENIZERS[name](SAMPLE)]


@cache
def _stored_cuts() -> dict[str, list[list[str]]]:
    cuts: dict[str, list[list[str]]] = json.loads(STORED_CUTS.read_bytes())
    return cuts


if __name__ == "__main__":
    lines = (f'"{name}": {json.dumps(cut(name), ensure_ascii=False)}' for name in SAMPLED)
    STORED_CUTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
