import pytest
from hypothesis import given
from hypothesis import strategies as st

from han_viz.text.cleaning import clean
from han_viz.text.document import TOKENIZERS, from_forms
from han_viz.text.language import detect_language

ENGLISH = TOKENIZERS["english"]


@pytest.mark.parametrize(
    "apostrophe",
    ["&#39;", "&#x27;", "&apos;", "&rsquo;", "&#146;", "&amp;#39;", "&#39", " #39;", r"\'",
     r"\u2019", r"\xe2\x80\x99", "â€™", "\x92", "′", "''", "\ufffd", "＇", " ' ", " '", "’ "],
)  # fmt: skip
def test_every_spelling_of_an_apostrophe_keeps_the_negation(apostrophe):
    document = ENGLISH.read(f"Soup wasn{apostrophe}t hot")
    assert document.text in ("Soup wasn't hot", "Soup wasn’t hot")
    assert [word.forms[0] for word in document.sentences[0]] == ["soup", "was", "n't", "hot"]


@pytest.mark.parametrize(
    ("scraped", "seen"),
    [
        (r"Cold tea\n\nRude staff\nnever again", "Cold tea\n\nRude staff\nnever again"),
        (r"Cold tea\r\nRude staff\\nBad\tNo", "Cold tea\nRude staff\nBad No"),
        (r"A \"fresh\" caf\u00e9 \ud83d\ude21", 'A "fresh" café 😡'),
        ("fish&nbsp;&amp; chips &lt;3", "fish\xa0& chips <3"),
        ('<p class="x">so <b>go</b>od</p><P>dear', "\n\nso good\n\ndear"),
        ("one&lt;br /&gt;two</br>three<br  /><BR> four", "one\n\ntwo\n\nthree\n\nfour"),
        ("â€œcafÃ©â€\x9d ðŸ˜¡", "“café” 😡"),
        ("ì¢‹ì•„ìš”", "좋아요"),
        ("Cold_x000D_\ntea", "Cold\ntea"),
        ("see http://a.b/c<br />Awful <<br>x", "see http://a.b/c\n\nAwful <\n\nx"),
        (r"see http://a.b/c\nAwful", "see http://a.b/c\nAwful"),
        (
            "aw\u200bful, dis\xadgust\xad\ning, ru\u200dde 최\ufeff악",
            "awful, disgusting, rude 최악",
        ),
        ("ｉｔ　ｉｓｎ＇ｔ ＯＫ", "it isn't OK"),
        ("I 'm sure we ' ve met", "I'm sure we've met"),
    ],
)
def test_scraped_text_reads_as_a_person_sees_it(scraped, seen):
    assert clean(scraped) == seen


@pytest.mark.parametrize(
    "text",
    ["AT&T; R&D &notes;", r"C:\new\notes", r"\textbf{a}\newline", r"take \nabla f",
     r"yes\no this\that and\or :\ ", "<I Am Sam> <기생충> a<b and c>d <3", "SÃO âge",
     "It ranked #39; then fell", "''so'' 5′ a.com?x=1&quot=2", "My <table> tag broke",
     "the 's' key, the actors' re-enactment", "👨\u200d👩\u200d👧 “so” ㅋㅋ"],
)  # fmt: skip
def test_lookalikes_stay_as_typed(text):
    assert clean(text) == text


def test_forms_that_are_already_cut_are_not_mended():
    assert from_forms([["<br>", "&amp;", "isn", "'", "t"]]).text == "<br> &amp; isn ' t"


def test_the_language_is_that_of_the_mended_text():
    assert detect_language(r"\uc88b\ub2e4") == detect_language("좋다&nbsp;&nbsp;&nbsp;") == "ko"


@pytest.mark.parametrize("numbers", [("1.", "1-1.", "1-2."), ("1)", "(2)", "2.1.")])
@pytest.mark.parametrize(
    ("name", "items"),
    [("english", ["It came.", "The lid fell.", "We ate."]),
     ("okt-endings", ["잘 왔어요.", "뚜껑이 깨졌어요.", "맛은 좋아요."])],
)  # fmt: skip
def test_a_list_number_belongs_to_its_item(numbers, name, items):
    lines = [f"{number} {item}" for number, item in zip(numbers, items, strict=True)]
    document = TOKENIZERS[name].read("\n".join(lines))
    assert [document.text[words[0].start : words[-1].end] for words in document.sentences] == lines


PIECES = ["&amp;", "#39;", "&", "lt;", "<b>", "</p>", "\\", "n", "u00e9", " ", "t", "â€", "™", "'"]


@given(st.lists(st.sampled_from(PIECES), max_size=15))
def test_cleaning_twice_changes_nothing_more(parts):
    once = clean("so " + "".join(parts) + " good")
    assert clean(once) == once
    assert once.endswith("good")
