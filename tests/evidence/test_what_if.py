import random

import pytest

from han_viz import Explanation, to_html
from han_viz.explain.flipping import whole_words
from han_viz.render.wording import headline
from han_viz.results.notices import notices
from han_viz.results.what_if import shortened
from han_viz.ui import readings as module
from han_viz.ui import what_if
from han_viz.ui.examples import EXAMPLES
from han_viz.ui.readings import Readings
from tests.samples import Markup

FILMS = EXAMPLES["Films"]


@pytest.fixture(autouse=True)
def _models(bundled, monkeypatch):
    for user in (module, what_if):
        monkeypatch.setattr(user, "find", bundled)


def shown(readings, name, method="attention"):
    return readings.of(name, readings.history[-1]).explain(method)


def do(readings, name, **action):
    what_if.act(readings, shown(readings, name), action | {"of": readings.id})
    return shown(readings, name)


@pytest.mark.parametrize("name", ["han-en", "sase-en", "han-ko", "sase-ko"])
def test_after_any_strikes_the_probability_is_that_of_the_text_offered(bundled, name):
    chance = random.Random(name)
    for text in [*FILMS.values()][5:] if "ko" in name else [*FILMS.values()][:5]:
        readings = Readings(text)
        for _ in range(4):
            now = shown(readings, name)
            part = chance.choice([*now.tokens, *now.sentences[1:]])
            now = do(readings, name, kind="strike", start=part.start, end=part.end)
            (pasted,) = bundled(name).predict([now.what_if.text])
            assert now.probabilities == pytest.approx(pasted, abs=1e-6)
            signed = shown(readings, name, "contribution")
            assert Explanation.from_json(signed.to_json()) == signed
            assert Markup(to_html(now)).heatmap_text == text
            struck = readings.history[-1].struck
            assert [t.read for t in now.tokens] == [t.start not in struck for t in now.tokens]
            assert not any("Not read" in notice for notice in notices(now))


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


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("han-en", "The plot is thin and slow. But the acting is superb, and I loved it."),
        ("sase-en", "The plot is thin and slow. But the acting is superb, and I loved it."),
        ("han-ko", FILMS["혹평"]),
        ("sase-ko", FILMS["호평"]),
    ],
)
def test_a_flip_holds_on_the_text_that_is_left_and_needs_each_of_its_words(bundled, name, text):
    readings, model = Readings(text), bundled(name)
    before = shown(readings, name)
    what_if.flip(readings, name, lambda share: None)
    after, struck = shown(readings, name), readings.history[-1].struck
    assert model.explain(after.what_if.text).label == after.label != before.label
    assert "without “" in headline(after)
    words = [{*range(*span)} for span, _ in whole_words(before)]
    assert set().union(*(word for word in words if word & struck)) == struck
    for back in (word for word in words if word & struck):
        assert model.explain(shortened(text, struck - back).text).label == before.label
    assert "greedy" in readings.message[1]
    assert do(readings, name, kind="reset") == before
    assert readings.message == ("", "")


def test_a_korean_word_is_whole_with_its_endings(bundled):
    found = bundled("han-ko").explain("연기가 훌륭하고 좋았다.")
    words = [found.text[start:end] for (start, end), _ in whole_words(found)]
    assert words == ["연기가", "훌륭하고", "좋았다", "."]


@pytest.mark.parametrize("text", ["Superb wonderful brilliant excellent", "Superb"])
def test_a_verdict_that_no_few_words_carry_is_not_flipped_and_a_last_word_stays(text):
    readings = Readings(text)
    what_if.flip(readings, "han-en", lambda share: None)
    assert (len(readings.history), "found no set" in readings.message[1]) == (1, True)
    assert do(readings, "han-en", kind="strike", start=0, end=len(text)).what_if is None
    assert "at least one word" in readings.message[1]


def test_sentences_are_split_and_joined_and_a_click_on_an_older_text_does_nothing():
    readings = Readings("Fine start. Dull end but nice music")

    def rows(found):
        return [found.text[each.start : each.end] for each in found.sentences]

    assert rows(do(readings, "han-en", kind="split", start=21))[1:] == [
        "Dull end",
        "but nice music",
    ]
    assert rows(do(readings, "han-en", kind="join", start=12))[0] == "Fine start. Dull end"
    assert rows(do(readings, "han-en", kind="strike", start=0, end=4))[1] == "but nice music"
    what_if.act(readings, shown(readings, "han-en"), {"kind": "reset", "of": "another"})
    assert len(readings.history) == 4
