import re
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from han_viz.text.document import TOKENIZERS
from han_viz.text.rules import TextRules, tokenizer_for
from han_viz.text.sentences import LONGEST_SENTENCE
from han_viz.text.vocabulary import Vocabulary, build_vocabulary

ENGLISH, KOREAN = TOKENIZERS["english"], TOKENIZERS["okt-endings"]


def words(tokenizer, text):
    document = tokenizer.read(text)
    return [
        (document.text[word.start : word.end], word.forms[0])
        for sentence in document.sentences
        for word in sentence
    ]


def sentences(tokenizer, text):
    document = tokenizer.read(text)
    return [document.text[sentence[0].start : sentence[-1].end] for sentence in document.sentences]


@pytest.mark.parametrize(
    ("text", "surfaces", "forms"),
    [
        ("Don't", "Do|n't", "do|n't"),
        ("can’t won’t", "ca|n’t|wo|n’t", "can|n't|will|n't"),
        ("shouldn't've", "should|n't|'ve", "should|n't|'ve"),
        ("O'Neil's", "O'Neil|'s", "o'neil|'s"),
        ("“Café” ‘naïve’", "“|Café|”|‘|naïve|’", "\"|cafe|\"|'|naive|'"),
        ("3.5 1,000 7/10 1990s.", "3.5|1,000|7/10|1990s|.", "3.5|1,000|7/10|1990s|."),
        ("`so' 2_ !!!", "`|so|'|2|_|!!!", "'|so|'|2|_|!!!"),
        ("http://a.b<br />So", "http://a.b|So", "http://a.b|so"),
        ("ﬁne…", "ﬁne|…", "fine|..."),
        ("disap-\npointing", "disap-\npointing", "disappointing"),
        ("one<br />two<BR>", "one|two", "one|two"),
        ("👍🏽🇰🇷🇺🇸", "👍🏽|🇰🇷|🇺🇸", "👍|🇰🇷|🇺🇸"),
        ("CG가 good", "CG|가|good", "cg|가|good"),
    ],
)
def test_english_words(text, surfaces, forms):
    assert words(ENGLISH, text) == list(zip(surfaces.split("|"), forms.split("|"), strict=True))


def test_korean_models_see_endings_as_well_as_stems():
    assert words(KOREAN, "재밌지만") == [("재밌", "재밌다"), ("지만", "-지만")]
    assert words(KOREAN, "재밌었으면") == [("재밌", "재밌다"), ("었으면", "-었으면")]
    assert words(KOREAN, "봤다") == [("봤", "보다"), ("다", "-ㅆ다")]
    assert words(KOREAN, "지루한") == [("지루한", "지루한")]


def test_offsets_hold_after_emoji_and_in_decomposed_hangul():
    text = unicodedata.normalize("NFD", "😀😀 영화 It's 최고ㅋㅋ")
    assert [surface for surface, _ in words(KOREAN, text)] == [
        *["😀", "😀", "영화", "It", "'s", "최고", "ㅋㅋ"]
    ]


def test_unspaced_hangul_is_analysed_across_windows():
    text = ("배우들의연기가훌륭하고음악도아름답다" * 112)[:2000]
    found = words(KOREAN, text)
    assert "".join(surface for surface, _ in found) == text
    assert [form for _, form in found].count("훌륭하다") == text.count("훌륭하")


@pytest.mark.parametrize(
    ("tokenizer", "expected", "separator"),
    [
        (ENGLISH, ["Dr. Lee liked it.", "I did not!"], " "),
        (ENGLISH, ["no full stop", "next paragraph"], "<br /><br />"),
        (ENGLISH, ["no full stop", "next paragraph"], "\n \n"),
        (ENGLISH, ["Great acting", "Weak plot", "Nice music"], "\n"),
        (ENGLISH, ["- the acting is the best of the year", "- the plot is the weakest"], "\n"),
        (ENGLISH, ["Loved it! 👍👍"], ""),
        (ENGLISH, ["It came late :(", "The box was wet.", "The tea is fine :)", "Buy it."], " "),
        (ENGLISH, ["Loved it! 👍", "Bad box. :-(", "So I ❤️ New York."], " "),
        (ENGLISH, ["✅ Fast.", "✅ Cheap."], " "),
        (ENGLISH, ['A 27" panel is big.', "It hums.", 'The 24" one did not.'], " "),
        (ENGLISH, ["I miss the '90s.", "I got 'em all.", "The singers' voices held."], " "),
        (ENGLISH, ['"The soup was "fresh".', "It was cold.", 'Never again."'], " "),
        (ENGLISH, ["“It was cold.", "It’s dear.”", "(We left.", "They shrugged.)"], " "),
        (ENGLISH, ["It broke (twice.", "I gave up.", "They sent one (used) again."], " "),
        (ENGLISH, ['He said "Go. Now." and left (why? who knows) at ten.', "Odd."], " "),
        (ENGLISH, ["1) Good soup", "2) Bad bread"], " "),
        (KOREAN, ["포장이 깔끔해요👍", "맛은 별로예요 😡", "다시는 안 시켜요"], " "),
        (KOREAN, ["금방 고장났어요 :(", "환불도 늦어요.", "새것은 좋아요 :)", "사지 마세요."], " "),
        (KOREAN, ["'마더'는 좋았다.", "이건 별로다.", "'괴물'이 낫다.", '"옥자"도 봤다.'], " "),
        (KOREAN, ['"화면은 좋아요.', "소리는 별로예요.", '리모컨도 나빠요."'], " "),
        (KOREAN, ['27" 화면은 좋아요.', "소리는 별로예요.", '24" 제품이 낫네요.'], " "),
        (KOREAN, ['그는 "좋아요. 정말 좋아요."라고 했다.', "나는 싫다."], " "),
        (KOREAN, ["정말 재밌었어요", "근데 조금 길어요"], " "),
        (KOREAN, ["정말 좋았다.", "It is good.", "But it is long."], " "),
    ],
)
def test_sentences(tokenizer, expected, separator):
    assert sentences(tokenizer, separator.join(expected)) == expected


@pytest.mark.parametrize(
    ("tokenizer", "width", "prose"),
    [
        (
            ENGLISH,
            45,
            "The story follows a harbour pilot called Mina Park through one long winter in "
            "Busan. Nothing much happens to her, and I was never bored for a moment.",
        ),
        (
            KOREAN,
            24,
            "이 영화는 부산의 작은 항구에서 일하는 도선사의 긴 겨울을 조용히 따라간다. "
            "큰 사건은 하나도 없지만 두 시간 내내 한 순간도 지루하지 않았다.",
        ),
    ],
)
def test_hard_wrapped_lines_read_as_prose(tokenizer, width, prose):
    wrapped = sentences(tokenizer, textwrap.fill(prose, width))
    assert [sentence.replace("\n", " ") for sentence in wrapped] == sentences(tokenizer, prose)
    assert len(wrapped) == 2


def test_long_korean_text_keeps_its_sentences_across_windows():
    expected = ["배우들의 연기가 훌륭하다.", "그런데 결말은 조금 아쉬웠다."] * 200
    assert sentences(KOREAN, " ".join(expected)) == expected


def test_text_without_punctuation_is_cut_into_rows_and_read_whole():
    lengths = [*map(len, ENGLISH.read("and so on " * 500).sentences)]
    assert sum(lengths) == 1500
    assert min(lengths) >= 20
    assert max(lengths) <= LONGEST_SENTENCE


PIECES = st.sampled_from(["<br />", "n't", "좋았다", "-\n", "\n\n", ". ", " ", "a", "\u200d", "😀"])


@pytest.mark.parametrize("tokenizer", [ENGLISH, KOREAN], ids=["en", "ko"])
@given(parts=st.lists(PIECES | st.text(st.characters(), max_size=6), max_size=20))
def test_every_visible_character_is_in_exactly_one_word(tokenizer, parts):
    document = tokenizer.read("".join(parts))
    cursor, between = 0, []
    for sentence in document.sentences:
        assert sentence
        for start, end, forms in sentence:
            assert cursor <= start < end
            assert document.text[start:end] == document.text[start:end].strip()
            assert all(forms)
            between.append(document.text[cursor:start])
            cursor = end
    skipped = re.sub(r"\s", "", "".join([*between, document.text[cursor:]]))
    assert all(unicodedata.category(character) in ("Cf", "Cn") for character in skipped)


@pytest.mark.parametrize(
    "name", ["english", "whitespace", "characters", "okt", "okt-stems", "kiwi", "mecab"]
)
@given(parts=st.lists(PIECES | st.text(st.characters(), max_size=6), max_size=20))
def test_a_stand_in_leaves_no_letter_out_and_keeps_the_texts_order(name, parts):
    if name == "mecab":
        pytest.importorskip("mecab_ko")
    document = tokenizer_for(TextRules(tokenizer=name)).read("".join(parts))
    left, start, sentence_end = list(document.text), 0, 0
    for sentence in document.sentences:
        for word in sentence:
            assert max(start, sentence_end) <= word.start < word.end <= sentence[-1].end
            assert document.text[word.start : word.end].strip()
            assert all(word.forms)
            left[word.start : word.end], start = " " * (word.end - word.start), word.start
        sentence_end = sentence[-1].end
    assert not any(map(str.isalnum, "".join(left)))


def test_a_rare_form_falls_back_on_its_stem():
    counts = {("좋은", "좋다"): 9, ("지루한", "지루하다"): 2, ("지루할", "지루하다"): 2, ("뷁",): 1}
    vocabulary = build_vocabulary(counts, size=10, min_count=3)
    found = [vocabulary.forms[vocabulary.find(forms)] for forms in counts]
    assert found == ["좋은", "지루하다", "지루하다", "<unk>"]
    assert len(build_vocabulary(counts, size=2, min_count=1)) == 2


@pytest.mark.parametrize(
    ("typed", "read"),
    [("terible", "terrible"), ("graet", "great"), ("awfull", "awful"), ("terrable", "terrible"),
     ("treat", None), ("grate", None), ("awfully", None)],
)  # fmt: skip
def test_a_slip_of_the_fingers_is_forgiven_only_where_the_model_says_so(typed, read):
    forms = ["<unk>", "great", "terrible", "awful"]
    assert Vocabulary(forms, forgives_typos=True).known_form([typed]) == read
    assert Vocabulary(forms).known_form([typed]) is None
