import unicodedata

import pytest

from han_viz import HanVizError
from han_viz.text.cleaning import clean
from han_viz.text.language import detect_language, in_neither_script


def test_cleaning_changes_only_what_it_must():
    assert clean("A\r\nb\rc\t\x00\ud800\x07 é") == "A\nb\nc\t\ufffd\ufffd\ufffd é"
    assert clean(unicodedata.normalize("NFD", "정말 좋다")) == "정말 좋다"


def test_the_limit_counts_composed_characters():
    assert len(clean(unicodedata.normalize("NFD", "각" * 100_000))) == 100_000
    for length in (100_001, 5_000_000):
        with pytest.raises(HanVizError, match=f"{length:,} characters and the limit is 100,000"):
            clean("a" * length)


def test_a_tower_of_accents_is_refused():
    assert len(clean("x" + "\u0301\u0316" * 100)) == 201
    with pytest.raises(HanVizError, match="Character 2 carries more than 200"):
        clean("ax" + "\u0301\u0316" * 40_000)


def test_bytes_are_not_a_text():
    with pytest.raises(HanVizError, match="must be a str"):
        clean(b"good")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("A fine film.", "en"),
        ("재밌다", "ko"),
        ("ㅋㅋㅋ", "ko"),
        ("Christopher Nolan의 CG는 최고다", "ko"),
        ("좋다<br /><br /><br /> https://example.com/a/b/c", "ko"),
        ("The director, 봉준호, has made another fine film.", "en"),
        ("12345", "en"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize("text", ["Очень хороший фильм", "この映画はとても面白い", "👍 123"])
def test_other_scripts(text):
    assert in_neither_script(text)


@pytest.mark.parametrize("text", ["A naïve café", "감독 奉俊昊의 영화는 늘 재미있다"])
def test_our_scripts(text):
    assert not in_neither_script(text)
