"""Korean grammar for the patterns.

`좋~어요` joins a stem and an ending, as 좋아요. An ending is written as it would follow 먹.
`영화^가` joins a noun and a particle, which is written as it would follow a vowel.
`최고=` is a noun with the copula, and takes endings like a stem.
"""

import re

_FINALS = ("", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ")
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
_CONTRACTED = {"ㅏ": "ㅏ", "ㅓ": "ㅓ", "ㅐ": "ㅐ", "ㅔ": "ㅔ", "ㅕ": "ㅕ"}
_CONTRACTED |= {"ㅗ": "ㅘ", "ㅜ": "ㅝ", "ㅣ": "ㅕ", "ㅚ": "ㅙ"}
_REGULAR_IN_B = "좁입잡씹뽑업접"
_AFTER_CONSONANT = {"가": "이", "는": "은", "를": "을", "와": "과", "라": "이라"}


def joined(text: str) -> str:
    """The text with its marks resolved."""
    text = re.sub(r"(\w)\^(.)", lambda match: _with_particle(match[1], match[2]), text)
    while match := re.search(r"(\w+=?)~([가-힣]+)", text):
        text = text[: match.start()] + _conjugated(match[1], match[2]) + text[match.end() :]
    return text.replace("=", "")


def _with_particle(syllable: str, particle: str) -> str:
    return syllable + (_AFTER_CONSONANT[particle] if _final(syllable) else particle)


def _conjugated(stem: str, ending: str) -> str:
    if stem.endswith("="):
        return _with_copula(stem[:-1], ending)
    if stem.endswith("아니") and ending.startswith("어"):
        return stem + ("야" if ending == "어" else "에" + ending[1:])
    if stem.endswith("아니") and ending.startswith("었"):
        return stem + ending
    if ending[0] in "어었":
        return _with_final(_infinitive(stem), _final(ending[0])) + ending[1:]
    if ending[0] == "은" and stem[-1] in "있없밌":
        return stem + "는" + ending[1:]
    if ending[0] in "으은을음":
        return _before_eu(stem, ending)
    if ending.startswith("습") and _final(stem[-1]) in ("", "ㄹ"):
        return _with_final(stem, "ㅂ") + ending[1:]
    if ending[0] in "네는니나냐" and _final(stem[-1]) == "ㄹ":
        return _with_final(stem, "") + ending
    return stem + ending


def _with_copula(noun: str, ending: str) -> str:
    after_vowel = not _final(noun[-1])
    if ending == "어":
        return noun + ("야" if after_vowel else "이야")
    if ending.startswith("어"):
        return noun + ("예" if after_vowel else "이에") + ending[1:]
    if ending.startswith("었"):
        return noun + ("였" if after_vowel else "이었") + ending[1:]
    if after_vowel and ending[0] in "네다더죠군냐":
        return noun + ending
    return _conjugated(noun + "이", ending)


def _before_eu(stem: str, ending: str) -> str:
    """The ending's 으 stays only after a consonant that does not drop."""
    final, added = _final(stem[-1]), _final(ending[0])
    if _is_irregular_in_b(stem):
        stem = _with_final(stem, "") + "우"
    elif stem[-1] == "듣":
        return stem[:-1] + "들" + ending
    elif stem[-1] == "낫":
        return stem[:-1] + "나" + ending
    elif final == "ㄹ" and added == "ㅁ":
        added = "ㄻ"
    elif final == "ㄹ" and not added and ending[1] in "면려":
        added = "ㄹ"
    elif final not in ("", "ㄹ") and stem[-1] != "렇":
        return stem + ending
    return _with_final(stem, added) + ending[1:]


def _infinitive(stem: str) -> str:
    """The form in 어 or 아."""
    start, last = stem[:-1], stem[-1]
    if irregular := {"하": "해", "렇": "래", "낫": "나아", "듣": "들어", "곱": "고와"}.get(last):
        return start + irregular
    if _is_irregular_in_b(stem):
        return _with_final(stem, "") + "워"
    vowel = _vowel(last)
    if _final(last) or vowel not in (*_CONTRACTED, "ㅡ"):
        return stem + ("아" if vowel in "ㅏㅑㅗ" else "어")
    if vowel != "ㅡ":
        return start + _with_vowel(last, _CONTRACTED[vowel])
    is_bright = bool(start) and _vowel(start[-1]) in "ㅏㅗ"
    if last == "르" and start:
        start = _with_final(start, "ㄹ")
    return start + _with_vowel(last, "ㅏ" if is_bright else "ㅓ")


def _is_irregular_in_b(stem: str) -> bool:
    return _final(stem[-1]) == "ㅂ" and stem[-1] not in _REGULAR_IN_B


def _final(syllable: str) -> str:
    return _FINALS[(ord(syllable) - ord("가")) % 28] if "가" <= syllable <= "힣" else ""


def _vowel(syllable: str) -> str:
    return _VOWELS[(ord(syllable) - ord("가")) // 28 % 21]


def _with_final(word: str, final: str) -> str:
    return word[:-1] + chr(ord(word[-1]) - _FINALS.index(_final(word[-1])) + _FINALS.index(final))


def _with_vowel(syllable: str, vowel: str) -> str:
    return chr(ord(syllable) + 28 * (_VOWELS.index(vowel) - _VOWELS.index(_vowel(syllable))))
