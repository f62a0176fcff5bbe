import pytest
from hypothesis import given
from hypothesis import strategies as st

from han_viz.text.document import TOKENIZERS
from han_viz.text.language import detect_language
from han_viz.text.scraped import as_meant

ENGLISH = TOKENIZERS["english"]


def forms(text, breaks="auto"):
    return [[word.forms for word in words] for words in ENGLISH.read(text, breaks).sentences]


@pytest.mark.parametrize(
    "apostrophe",
    ["&#39;", "&#x27;", "&apos;", "&rsquo;", "&#146;", "&amp;#39;", "&#39", " #39;", r"\'",
     r"\u2019", r"\xe2\x80\x99", "â€™", "\x92", "′", "''"],
)  # fmt: skip
def test_every_spelling_of_an_apostrophe_keeps_the_negation(apostrophe):
    text = f"Soup wasn{apostrophe}t hot"
    (words,) = ENGLISH.read(text).sentences
    assert [word.forms[0] for word in words] == ["soup", "was", "n't", "hot"]
    assert (words[2].start, words[2].end) == (8, len(text) - 4)
    assert ENGLISH.words(ENGLISH.read(text).text) == words


@pytest.mark.parametrize(
    ("scraped", "meant"),
    [
        (r"Cold tea\n\nRude staff\nnever again", "Cold tea\n\nRude staff\nnever again"),
        (r"Cold tea\r\nRude staff\\nBad\tNo", "Cold tea\nRude staff\nBad\tNo"),
        (r"A \"fresh\" caf\u00e9 \ud83d\ude21", 'A "fresh" café 😡'),
        ("fish&nbsp;&amp; chips &lt;3 for #36;5", "fish & chips <3 for $5"),
        ('<p class="x">so <b>go</b>od</p><P>dear</P>', "so good\n\ndear"),
        ("one&lt;br /&gt;two</br>three<br  />four", "one\n\ntwo\n\nthree\n\nfour"),
        ("â€œcafÃ©â€\x9d ðŸ˜¡", "“café” 😡"),
        ("Cold_x000D_\ntea", "Cold\ntea"),
        ("see http://a.b/c<br />Awful <<br>x", "see http://a.b/c\n\nAwful <\n\nx"),
        (r"see http://a.b/c\nAwful", "see http://a.b/c\nAwful"),
    ],
)
def test_scraped_text_reads_as_what_was_meant(scraped, meant):
    assert forms(scraped) == forms(meant)


@pytest.mark.parametrize(
    "text",
    ["AT&T; R&D &notes; x&#0;y &#xD800; &#9999999;", r"C:\new\notes", r"\textbf{a}\newline",
     r"yes\no this\that and\or :\ \ud800 \u0000", "<I Am Sam> <기생충> a<b and c>d <3", "SÃO âge",
     "It ranked #39; then fell", "''so'' 5′ a.com?x=1&quot=2"],
)  # fmt: skip
def test_lookalikes_stay_as_typed(text):
    assert as_meant(text).text is text


def test_chosen_breaks_follow_the_text_as_typed():
    assert forms(r"a. B\nc &amp; d", "lines") == forms("a. B\nc & d", "lines")
    assert forms("a &amp; b c", [8]) == forms("a & b c", [4])


def test_the_language_is_that_of_what_was_meant():
    assert detect_language(r"\uc88b\ub2e4") == detect_language("좋다&nbsp;&nbsp;&nbsp;") == "ko"


PIECES = ["&amp;", "#39;", "&", "lt;", "<b>", "</p>", "\\", "n", "u00e9", " ", "t", "â€", "™", "."]


@given(st.lists(st.sampled_from(PIECES), max_size=15))
def test_offsets_stay_in_order_and_ordinary_letters_in_place(parts):
    document, cursor = ENGLISH.read("so " + "".join(parts) + " good"), 0
    for start, end, _ in (word for words in document.sentences for word in words):
        assert cursor <= start < end
        cursor = end
    assert document.text[start:end] == "good"
