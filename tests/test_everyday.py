"""What the everyday models say of the first things that people type."""

import random

import pytest

from pretrained.everyday.corpora import Row, bare
from pretrained.everyday.corpora import tested_texts as texts_of_benchmark
from pretrained.everyday.labelling import Taught
from pretrained.everyday.second_round.hangul import joined
from pretrained.everyday.second_round.patterns import drawn
from pretrained.everyday.second_round.rows import final_rows

HOTEL = (
    "The hotel is ten minutes from the station. We had a twin room on the fourth floor. "
    "The staff could not have been kinder. Breakfast is served from seven."
)
LIBRARY = "The library closes at six on Saturdays. I'll return the books on my way home."
RIGHT = {
    "en": {
        HOTEL: "positive",
        LIBRARY: "neutral",
        "hello": "neutral",
        "is this movie good?": "neutral",
        "I can't recommend it enough.": "positive",
        "the concert blew me away": "positive",
        "The delivery was a bit late.": "negative",
        "The lid came off.": "negative",
    },
    "ko": {
        "안녕": "neutral",
        "테스트": "neutral",
        "이 영화 재밌어?": "neutral",
        "이 영화 재밌어": "positive",
        "안 좋아할 수가 없다": "positive",
        "안 사면 후회합니다": "positive",
        "사면 후회합니다": "negative",
        "배달은 조금 늦었어요.": "negative",
    },
}


@pytest.mark.parametrize("arch", ["han", "sase"])
@pytest.mark.parametrize("language", RIGHT)
def test_short_texts_of_each_kind_are_read_right(bundled, arch, language):
    found = bundled(f"{arch}-{language}-everyday").predict(RIGHT[language])
    said = [max(each, key=each.get) for each in found]
    assert dict(zip(RIGHT[language], said, strict=True)) == RIGHT[language]


def test_korean_stems_and_nouns_take_their_endings():
    stems = "좋~어요 아깝~었다 빠르~어 예쁘~습니다 길~네 맛있~은 하~을게"
    assert joined(stems) == "좋아요 아까웠다 빨라 예쁩니다 기네 맛있는 할게"
    assert joined("최고=~어요 짱=~음 영화^가 책^를") == "최고예요 짱임 영화가 책을"


@pytest.mark.parametrize("language", RIGHT)
def test_the_patterns_leave_no_mark_and_no_test_text_is_learnt(language):
    rows = [*drawn(language, random.Random(0))]
    assert [row.text for row in rows if {*row.text} & {*"{}<>|^="}] == []
    tested = max(texts_of_benchmark(language, "first_tries"), key=len)
    lessons = [Taught(Row(text, None, ""), [], 1) for text in (f"{tested.upper()}!", "new")]
    assert [bare(each.row.text) for each in final_rows(lessons, language)] == ["new"]
