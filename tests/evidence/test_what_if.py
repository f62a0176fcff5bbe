import pytest

from han_viz import Explanation
from han_viz.results.what_if import laid_over, shortened


@pytest.mark.parametrize(
    ("marked", "left"),
    [
        ("It is [not] good.", "It is good."),
        ("[Not] good [at] [all].", "good."),
        ("Fine[.] Dull [end]", "Fine Dull"),
        ("well[-]made, isn[']t\n[so] it", "well made, isn t\nit"),
        ("연기[가] 좋다", "연기 좋다"),
    ],
)
def test_what_is_left_reads_as_typed(marked, left):
    text, struck, is_inside = "", set(), False
    for character in marked:
        if character in "[]":
            is_inside = character == "["
        else:
            struck |= {len(text)} if is_inside else set()
            text += character
    assert shortened(text, struck).text == left


def test_phrases_are_laid_back_over_the_whole_text(bundled):
    model, text = bundled("han-en"), "Dull start, but it was not at all bad."
    struck = {*range(4), *range(text.index("at all"), text.index(" bad"))}
    short = model.explain(shortened(text, struck).text, method="phrases")
    found = laid_over(short, model.explain(text), struck)
    wordings = [text[p.start : p.end] for p in found.phrases]
    assert (wordings[0], wordings[-1].endswith("not at all bad")) == ("start", True)
    assert [p.evidence for p in found.phrases] == [p.evidence for p in short.phrases]
    assert Explanation.from_json(found.to_json()) == found
