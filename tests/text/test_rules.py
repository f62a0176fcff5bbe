import pytest
from pydantic import ValidationError

from han_viz.text.rules import TextRules, tokenizer_for

TEXT = 'Mr. Li said: "I can\'t" (2.5 well-made)! ok'


def read(text, **rules):
    document = tokenizer_for(TextRules(case="lower", **rules)).read(text)
    return " / ".join(" ".join(word.forms[0] for word in words) for words in document.sentences)


@pytest.mark.parametrize(
    ("tokenizer", "words"),
    [
        ("letters", "mr li said i can t well made ok"),
        ("[a-z']+", "mr li said i can't well made ok"),
        ("words-apostrophes", "mr li said i can't 2 5 well made ok"),
        ("words-punctuation", 'mr . li said : " i can \' t " ( 2 . 5 well - made ) ! ok'),
        ("keras", "mr li said i can't 2 5 well made ok"),
        ("torchtext", "mr . li said i can ' t ( 2 . 5 well-made ) ! ok"),
        ("gensim", "mr li said can well made ok"),
        ("clean-str", "mr li said i ca n't ( 2 5 well made ) ! ok"),
        ("nltk", "mr. li said : `` i ca n't '' ( 2.5 well-made ) ! ok"),
    ],
)
def test_each_tokenizer_cuts_as_its_original(tokenizer, words):
    assert read(TEXT, tokenizer=tokenizer, sentences="none") == words


@pytest.mark.parametrize(
    ("rule", "sentences"),
    [
        ("after-marks", "mr. / li came! / at 2.5 so"),
        ("at-marks", "mr / li came / at 2 / 5 so"),
        ("at-stops-and-spaces", "mr / li came! at 2.5 so"),
        ("lines", "mr. li came! at 2.5 / so"),
        ("nltk", "mr. li came! / at 2.5 so"),
    ],
)
def test_sentences_end_where_the_rule_says(rule, sentences):
    assert read("Mr. Li came! At 2.5\nso", tokenizer="whitespace", sentences=rule) == sentences


def test_a_word_with_deleted_characters_lies_on_all_of_them():
    rules = TextRules(tokenizer="whitespace", deleted=r"[^\w\s]", stop_words=("a",))
    words = tokenizer_for(rules).words('"A well-made" lid!')
    assert words == [(3, 12, ("wellmade",)), (14, 17, ("lid",))]


def test_a_tag_is_a_stop_word():
    rules = {"tokenizer": "okt", "sentences": "none", "stop_words": ("/Josa",)}
    assert read("영화가 최고", **rules) == "영화 최고"


@pytest.mark.parametrize("pattern", ["(a+)+b", "a*a*a*b", "[a-z]+x", "a{99999}", "[z-a]", "spacy"])
def test_a_pattern_that_could_be_slow_or_is_faulty_is_refused(pattern):
    with pytest.raises(ValidationError):
        TextRules(tokenizer=pattern)
