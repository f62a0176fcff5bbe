import sys

import pytest

from han_viz import HanVizError
from han_viz.text import analysers
from han_viz.text.morphemes import aligned
from han_viz.text.rules import TextRules, tokenizer_for
from han_viz.text.vocabulary import Vocabulary

TEXT = "😀 영화를\xa0봤다\n\tOK"


def named(name):
    return tokenizer_for(TextRules(tokenizer=name))


@pytest.mark.parametrize(
    ("name", "surfaces", "tagged"),
    [
        ("mecab", "영화 를 봤 다", "영화/NNG 를/JKO 봤/VV+EP 다/EF"),
        ("komoran", "영화 를 봤 봤 다", "영화/NNG 를/JKO 보/VV 았/EP 다/EC"),
        ("kkma", "영화 를 봤 봤 다", "영화/NNG 를/JKO 보/VV 았/EPT 다/EFN"),
        ("hannanum", "영화 를 봤 봤다", "영화/N 를/J 보/P 아다/E"),
    ],
)
def test_an_analyser_serves_vocabularies_with_and_without_tags(monkeypatch, name, surfaces, tagged):
    if name == "mecab":
        pytest.importorskip("mecab_ko")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # it starts sooner
    try:
        (words,) = named(name).read(TEXT, []).sentences
    finally:
        if name != "mecab":
            analysers.JavaAnalyser(name.capitalize()).stop()
    assert [TEXT[word.start : word.end] for word in words] == ["😀", *surfaces.split(), "OK"]
    for forms in (tagged.split(), [form.partition("/")[0] for form in tagged.split()]):
        assert Vocabulary(forms).known_forms(word.forms for word in words[1:-1]) == forms


@pytest.mark.parametrize(
    ("text", "forms", "surfaces"),
    [
        ("지루한 영화다", "지루 하 ㄴ 영화 이 다", "지루 한 한 영화 화 다"),
        ("했다 아주", "하 았 다 아주", "했 했 다 아주"),
        ("아름다워요", "아름답 어요", "아름다워 워요"),
        ("몰라서 ☆ 감", "모르 아 가 ㅁ", "몰라 라서 ☆ 감 감"),
        ("읽지 못함", "", "읽지 못함"),
    ],
)
def test_respelt_morphemes_lie_on_their_syllables(text, forms, surfaces):
    words = aligned(text, [(form, "X") for form in forms.split()])
    assert [text[word.start : word.end] for word in words] == surfaces.split()


def test_characters():
    words = named("characters").words("좋아 A")
    assert words == [(0, 1, ("좋",)), (1, 2, ("아",)), (3, 4, ("A", "a"))]


def test_a_missing_mecab_is_named_with_its_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "mecab_ko", None)
    analysers._start_mecab.cache_clear()
    with pytest.raises(HanVizError, match="pip install mecab-ko"):
        named("mecab").read("좋다")
