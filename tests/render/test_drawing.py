"""What a Drawing holds, whatever then lays it out."""

from dataclasses import replace

import pytest

from han_viz import compare, compare_many
from han_viz.i18n import page_language
from han_viz.render.browser import CHARACTERS_A_PAGE, SENTENCES_A_PAGE, drawing_json
from han_viz.render.colours import channels
from han_viz.render.draw import draw, draw_wordings
from han_viz.render.drawing import View
from han_viz.render.html_files import quote
from han_viz.render.terms import terms
from han_viz.render.wording import percent
from han_viz.results.explanation import Sentence, Token
from tests.render.drawn import review, spoken, with_marks, with_phrases
from tests.samples import even_explanation


def layer(explanation, **view):
    return draw(explanation).panels[0].layer(View(**view))


def test_by_default_a_short_sentence_does_not_glow_for_being_short():
    even = even_explanation([3, 30])
    assert layer(even).values == pytest.approx([0.5] * 33)
    assert layer(even, scale="sentence").values == pytest.approx([1 / 3] * 3 + [1 / 30] * 30)
    assert layer(even, scale="text").values == pytest.approx([1 / 6] * 3 + [1 / 60] * 30)


def test_by_default_a_short_sentence_with_most_attention_is_darkest():
    even = even_explanation([1, 30])
    short, long = even.sentences
    sentences = replace(short, attention=0.9), replace(long, attention=0.1)
    assert layer(replace(even, sentences=sentences)).values == pytest.approx([0.9] + [0.1] * 30)


def test_one_hop_has_its_own_bars():
    explanation = replace(even_explanation([2, 1]), hops=((0.1, 0.2, 0.7), (0.5, 0.5, 0.0)))
    assert [*layer(explanation, hop=1).values] == [0.1, 0.2, 0.7]
    assert layer(explanation, hop=2).bars == [1.0, 0.0]


def test_a_view_that_does_not_fit_falls_back_to_the_first_choice():
    drawing = draw(spoken("a b", "c"))
    view = View(side="evidence", hop=7, arrangement="difference", frame=9)
    assert drawing.shown_panels(view)[0].layer(view) is drawing.panels[0].layers["balanced"]
    assert View.from_json({"hop": 2, "scale": "text"}) == View(hop=2, scale="text")
    assert View.from_json({"side": "left"}) == View.from_json("hop") == View()


def test_a_phrase_is_one_shade_and_noise_gets_none():
    panel = draw(review()).panels[0]
    first, second = (
        [(s.text, s.shade) for s in row if s.shade] for row in panel.spans(layer(review()))
    )
    assert first == [("not", 1), (" ", 1), ("bad", 1)]
    assert second == [("very", -0.5), (" ", -0.5), ("late", -0.5)]
    assert layer(review()).reasons_line == "Positive because of “not bad”, in spite of “very late”."


def test_a_function_word_is_shaded_only_if_it_is_strong():
    found = layer(with_phrases(spoken("and she cooked"), {"and": 0.8, "she": 2, "cooked": 0.8}))
    assert [found.shade(word) for word in range(3)] == pytest.approx([0, 1, 0.4])


def test_a_text_of_weak_phrases_is_pale():
    weak = layer(with_phrases(spoken("It is Tuesday"), {"Tuesday": 0.25}))
    assert weak.scale.shade(max(weak.values)) == 0.25


@pytest.mark.parametrize(
    ("labels", "target", "against", "colours"),
    [
        (["negative", "positive"], "positive", "negative", ("positive", "negative")),
        (["negative", "positive"], "negative", None, ("negative", "positive")),
        (["부정", "중립", "긍정"], "부정", None, ("negative", "positive")),
        (["negative", "neutral", "positive"], "positive", "neutral", ("for", "against")),
        (["sport", "politics"], "sport", "politics", ("for", "against")),
    ],
)
def test_red_is_only_negative_and_blue_only_positive(labels, target, against, colours):
    explanation = spoken("a b", probabilities=dict.fromkeys(labels, 1 / len(labels)))
    scale = layer(with_phrases(explanation, {"a": 1}, target, against)).scale
    assert (scale.colour(1), scale.colour(-1)) == colours
    assert target in scale.ends[1]
    assert channels("negative")[0] > channels("negative")[2]


def test_every_model_has_the_same_colour_of_attention():
    panels = draw([spoken("a b"), spoken("a b", hops=2)]).panels
    assert {each.scale.plus for panel in panels for each in panel.layers.values()} == {"attention"}


def test_morphemes_that_share_a_syllable_are_drawn_once():
    tokens = (Token(0, 1, 0, 0.5, form="보"), Token(0, 1, 0, 0.3, form="았"), Token(1, 2, 0, 0.2))
    explanation = replace(spoken("봤다"), sentences=(Sentence(0, 2, 1),), tokens=tokens)
    panel = draw(explanation).panels[0]
    assert [(w.start, w.end, w.reading) for w in panel.words] == [
        (0, 1, "Read as 보 + 았"),
        (1, 2, ""),
    ]
    assert layer(explanation).values == [0.8, 0.2]


def test_words_that_were_not_read_as_written_are_marked():
    explanation = with_marks(
        spoken("fine zzz graet late"),
        zzz={"known": False},
        graet={"corrected": True, "form": "great"},
        late={"read": False},
    )
    words = draw(explanation).panels[0].words
    assert [word.mark for word in words] == ["", "unknown", "corrected", "unread"]
    assert words[2].reading == "Taken for a typo, and read as great"


@pytest.mark.parametrize("lengths", [[70] * 100, [1] * 400, [3000, 5]], ids=range(3))
def test_pages_hold_every_sentence_once(lengths):
    panel = drawing_json(draw(even_explanation(lengths)))["panels"][0]
    pages = [panel["rows"][page["first"] : page["stop"]] for page in panel["pages"]]
    assert len(pages) > 1
    assert [row for page in pages for row in page] == panel["rows"]
    assert all(len(page) <= SENTENCES_A_PAGE for page in pages)
    assert all(len(page) == 1 or page[-1][1] - page[0][0] <= CHARACTERS_A_PAGE for page in pages)


def test_a_notice_of_one_model_stays_with_that_model():
    plain, padded = spoken("a b", name="plain"), spoken("a b", name="padded", outside_attention=0.4)
    notice = "40.0% of the attention went to padding or special tokens."
    assert [panel.notices for panel in draw([plain, padded]).panels] == [[], [notice]]
    assert draw([padded, padded]).notices == [notice]
    assert draw(compare(plain, padded)).notices == [f"padded: {notice}"]


def test_the_mean_of_models_keeps_the_phrases_that_all_have():
    other = with_phrases(review(), {"not bad": 1.0, "late": -1.0})
    drawing = draw(compare_many([review(), review(), other], ordered=False))
    mean = drawing.shown_panels(View())[0].layer(View())
    assert mean.phrases == [range(3, 5)]
    assert mean.values[3:] == pytest.approx([5 / 3, 5 / 3, 0, 0, -1 / 3, -2 / 3])


def test_two_wordings_frame_what_differs():
    after = spoken("The soup was cold", probabilities={"negative": 0.9, "positive": 0.1})
    drawing = draw_wordings(spoken("The soup was very good"), after)
    assert [panel.changed for panel in drawing.panels] == [[3, 4], [3]]
    assert drawing.finding.startswith("positive 70.0% → 10.0%. The verdict flips to negative.")


def test_a_waterfall_ends_at_the_sum_of_its_steps():
    explanation = replace(review(), method="contribution", phrases=None, base_log_odds=-0.5)
    (steps,) = draw(explanation).shown_charts(View())
    assert [bar.value for bar in steps.bars] == pytest.approx([-0.5, 2.05, -1, 0.55])
    assert draw(explanation).shown_charts(View(side="attention")) == []


def test_a_quotation_keeps_its_phrases_and_stays_text():
    explanation = with_phrases(spoken("So <b> not bad", "Late"), {"not bad": 2.0, "Late": -1.0})
    shaded = '<span class="hv-word hv-positive" style="--shade:1.00">not bad</span>'
    assert quote(explanation, 3, 14) == f"&lt;b&gt; {shaded}"


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_terms_are_spelt_as_the_legends_spell_them(language):
    """Or the viewer would not find the word to explain."""
    token = page_language.set(language)
    try:
        signed = replace(review(hops=2), method="occlusion", phrases=None)
        legends = f"{layer(signed).title} {layer(signed, side='attention').title}"
        assert sum(term in legends for term in terms()) == 3
    finally:
        page_language.reset(token)


def test_a_probability_is_not_rounded_to_certainty():
    written = [*map(percent, (0, 1e-9, 0.1234, 0.99999, 1))]
    assert written == ["0.0%", "<0.1%", "12.3%", ">99.9%", "100.0%"]
