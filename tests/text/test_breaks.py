import numpy as np
import pytest

from han_viz import HanVizError
from han_viz.text.document import TOKENIZERS

ENGLISH = TOKENIZERS["english"]
TEXT = "Fine food. Slow staff,\r\nbut kind<br />Go"


def sentences(text, breaks):
    document = ENGLISH.read(text, breaks)
    return [document.text[words[0].start : words[-1].end] for words in document.sentences]


@pytest.mark.parametrize(
    ("breaks", "expected"),
    [
        ("auto", ["Fine food.", "Slow staff,\nbut kind", "Go"]),
        ("lines", ["Fine food. Slow staff,", "but kind", "Go"]),
        ([], ["Fine food. Slow staff,\nbut kind\n\nGo"]),
        ([23, 5, 5, 35], ["Fine", "food. Slow staff,", "but kind\n\nGo"]),
        (np.array([0, 2]), ["Fine", "food. Slow staff,\nbut kind\n\nGo"]),
    ],
)
def test_the_user_chooses_the_sentences(breaks, expected):
    assert sentences(TEXT, breaks) == expected


def test_a_chosen_sentence_is_never_cut_and_an_empty_text_has_none():
    assert [*map(len, ENGLISH.read("so on " * 100, "lines").sentences)] == [200]
    assert sentences(" \n", "lines") == sentences("", [0]) == []


@pytest.mark.parametrize("breaks", ["line", None, 3, b"ab", [1.5], ["3"], [True], [-1], [40]])
def test_other_breaks_are_refused(breaks):
    with pytest.raises(HanVizError, match="start"):
        ENGLISH.read(TEXT, breaks)


def test_breaks_that_would_fill_the_memory_with_padding_are_refused():
    with pytest.raises(HanVizError, match="2,001 tokens is too long beside 2,000 others"):
        ENGLISH.read("a\n" * 2000 + "a " * 2001, "lines")
