"""A table's own nouns, told by where they stand. It needs no tagger and no download.

A word is a noun if some fair share of its uses is in a place that only a noun can take: before a
Korean case particle, or in English as in "the ___ of" and "___ was".
"""

# ruff: noqa: SIM905 - lists of words read best as text
import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from han_viz.data.word_index import END, WordIndex
from han_viz.text.language import Language

Nouns = dict[str, list[tuple[str, ...]]]
"""By its name, the runs of forms that stand for a noun."""

_LEAST_SHARE = 0.1
_COMPOUND_SHARE, _LEAST_COMPOUNDS = 0.6, 3  # "life" is nearly always "battery life"

_DETERMINERS = "the a an my our your his her their its".split()
_LINKING_VERBS = "is was are were".split()
_BEFORE_OTHER_WORDS = (
    "very so too really pretty quite is was are were to i we you can will n't".split()
)
_AFTER_ADJECTIVES = {",", "-", "one", "ones", "but", "yet"}
_FUNCTION_WORDS = """
    the a an my our your his her their its this that these those is was are were be been being am
    i me we us you he him she it they them there here who whom whose which what when where why how
    and or but nor so yet if because as than though although while since until unless whether
    of in on at to for from with without by about into onto over under up down out off through
    after before during around between against like per via
    do does did done has have had having will would can could shall should may might must
    not n't no never also too very really just only even still always ever again now then however
    's 'm 'd 're 've 'll all any some each every both either neither another other others such
    more most less least much many few several one ones two three four five six ten first second
    last next same own else everything anything something nothing everyone anyone someone nobody
""".split()
_EMPTY_NOUNS = """
    thing lot bit way kind sort type part couple rest half fact reason point case end whole number
    time day week month year hour minute min moment night today past while times
    star review people person guy friend wife husband son daughter family mom dad
    best worst better worse good bad great little plus must favorite favourite problem issue
    complaint disappointment pleasure waste joke shame mistake nightmare mess downside bonus try
    것 거 게 건 수 때 데 줄 적 점 번 분 개 원 명 등 중 후 전 날 일 시 곳 쪽 편 정도
    부분 경우 이유 때문 저 제 나 내 너 우리 저희 이 그 이것 그것 이거 그거 여기 거기 저기
    어디 뭐 누구 무엇 자체 하나 둘 다 오늘 어제 내일 지금 이번 저번 지난번 다음 담 처음 마지막
    요즘 평소 예전 전혀 항상 매번 역시 일단 앞 정말 진짜 너무 그냥 완전 조금 좀 더 안 못 잘
    또 왜 꼭 제일 별로 약간 다른 보통 모두 전부 원래 한번 최고 최악 실망 만족 감사 추천 대박
    굿 짱 다행 후회 문제 생각 느낌 기분 마음 맘 말 사람 리뷰 별 별점 어이 상관 끝 기대 이상
    아이 애 가족 친구 남편 엄마 한 두 세 반 위 속 밑 맛집 강추 가지 마리 인분 주시 먹기 먹지
    오지
""".split()
_PARTICLES = "이 가 은 는 도 을 를 이랑 랑 님 들".split()
_NOT_SUBJECTS = frozenset(_FUNCTION_WORDS + _EMPTY_NOUNS + _PARTICLES)
_HAS_OR_LACKS = re.compile(r"(.+)(?:있다|없다)")  # 맛있다 speaks of 맛
_CONTRACTED = {"재밌다": "재미"}


def find_nouns(index: WordIndex, language: Language) -> Nouns:
    """The nouns that can be subjects, each with its other spellings, such as its plural."""
    tokens, forms = index.tokens, [*index.numbers]
    uses = np.bincount(tokens, minlength=len(forms))
    in_place = _before_particle(index) if language == "ko" else _heads_phrase(index)
    as_noun = np.bincount(tokens[in_place], minlength=len(forms))
    is_verb_or_adjective = np.roll(_is_among(index, _BEFORE_OTHER_WORDS), 1)
    as_other = np.bincount(tokens[is_verb_or_adjective], minlength=len(forms))
    is_noun = (as_noun >= _LEAST_SHARE * uses) & (as_noun > as_other)
    nouns = [forms[at] for at in np.flatnonzero(is_noun) if is_content_word(forms[at])]
    if language == "ko":
        return _korean_nouns(index, nouns)
    return _english_nouns(index, nouns)


def is_content_word(form: str) -> bool:
    """Whether a form can tell what a text is about."""
    is_letter = len(form) == 1 and not "가" <= form <= "힣"
    is_jamo = "ㄱ" <= form[:1] <= "ㆎ"
    return form.isalpha() and not (is_letter or is_jamo or form in _NOT_SUBJECTS)


def _is_among(index: WordIndex, forms: Collection[str]) -> NDArray[np.bool_]:
    """For each token, whether it is one of these forms."""
    return np.array([form in forms for form in index.numbers])[index.tokens]


def _before_particle(index: WordIndex) -> NDArray[np.bool_]:
    return np.roll(_is_among(index, _PARTICLES), -1)


def _heads_phrase(index: WordIndex) -> NDArray[np.bool_]:
    marks = {form for form in index.numbers if not form.isalnum()}
    ends_phrase = np.roll(_is_among(index, {END, *marks, *_FUNCTION_WORDS} - _AFTER_ADJECTIVES), -1)
    follows_determiner = np.roll(_is_among(index, _DETERMINERS), 1)
    return (follows_determiner & ends_phrase) | np.roll(_is_among(index, _LINKING_VERBS), -1)


def _korean_nouns(index: WordIndex, nouns: list[str]) -> Nouns:
    found: Nouns = {}
    forms = [*index.numbers]
    for noun in nouns:
        if not _is_verb(noun):
            # The tokenizer cuts a syllable off many a compound, as in 튀김옷.
            before = _usual_word_before(index, forms, noun) if len(noun) == 1 else ""
            found[before + noun] = [(before, noun)] if before else [(noun,)]
    for form in forms:
        compound = _HAS_OR_LACKS.fullmatch(form)
        noun = compound[1] if compound else _CONTRACTED.get(form, "")
        if is_content_word(noun):
            found.setdefault(noun, [(noun,)]).append((form,))
    return found


def _is_verb(form: str) -> bool:
    return len(form) > 1 and form.endswith("다")


def _english_nouns(index: WordIndex, nouns: list[str]) -> Nouns:
    def uses(form: str) -> int:
        return len(index.places([form]))

    found: Nouns = {}
    known = {*nouns, *_NOT_SUBJECTS}
    for noun in nouns:
        # "News" is no plural of the far commoner "new".
        singulars = (s for s in _singulars(noun) if s in known or 0 < uses(s) <= uses(noun))
        if (singular := next(singulars, noun)) not in _NOT_SUBJECTS:
            found[singular] = [(form,) for form in (singular, *plurals(singular)) if uses(form)]
    forms = [*index.numbers]
    return {_english_name(index, forms, spellings): spellings for spellings in found.values()}


def _singulars(form: str) -> list[str]:
    guesses = [form[:-1], form[:-2], f"{form[:-3]}y"]
    return [guess for guess in guesses if len(guess) > 2 and form in plurals(guess)]


def plurals(form: str) -> list[str]:
    """How an English noun's plural may be spelt."""
    if form.endswith(("s", "x", "ch", "sh")):
        return [f"{form}es"]
    if form.endswith("y") and form[-2:-1] not in "aeou":
        return [f"{form[:-1]}ies"]
    return [f"{form}s", f"{form}es"] if form.endswith("o") else [f"{form}s"]


def _english_name(index: WordIndex, forms: list[str], spellings: list[tuple[str, ...]]) -> str:
    """The commonest spelling, after the word that it mostly follows."""
    (noun,) = max(spellings, key=lambda spelling: len(index.places(spelling)))
    return f"{_usual_word_before(index, forms, noun)} {noun}".lstrip()


def _usual_word_before(index: WordIndex, forms: list[str], noun: str) -> str:
    """The word with which a noun mostly makes a compound, if there is one."""
    places = index.places([noun])
    numbers, counts = np.unique(index.tokens[places - 1], return_counts=True)
    before = forms[numbers[counts.argmax()]]
    is_usual = counts.max() >= max(_LEAST_COMPOUNDS, _COMPOUND_SHARE * len(places))
    return before if is_usual and is_content_word(before) and not _is_verb(before) else ""
