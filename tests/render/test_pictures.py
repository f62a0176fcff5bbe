import html
import re
from dataclasses import replace

import numpy as np
import pytest
from plotly.graph_objects import Figure

from han_viz import to_html
from han_viz.render.charts import deletion_curve, hop_matrix, sentence_bars
from han_viz.render.heatmap import heatmap
from han_viz.render.rows import SENTENCES_A_PAGE, TOKENS_A_PAGE, pages, whole
from han_viz.render.score_charts import calibration_plot, label_counts
from han_viz.render.shading import shade
from han_viz.render.terminal import to_terminal
from han_viz.render.wording import percent
from han_viz.results.explanation import ModelInfo, Sentence, Token
from han_viz.results.measures import DeletionCurves
from han_viz.results.report import Tally
from tests.samples import AWKWARD, ENGLISH, Markup, even_explanation


def test_by_default_a_short_sentence_does_not_glow_for_being_short():
    seen = even_explanation([3, 30])
    assert shade(seen).values == pytest.approx([0.5] * 33)
    assert shade(seen, "sentence").values == pytest.approx([1 / 3] * 3 + [1 / 30] * 30)
    assert shade(seen, "text").values == pytest.approx([1 / 6] * 3 + [1 / 60] * 30)


def test_by_default_a_short_sentence_with_most_attention_is_darkest():
    seen = even_explanation([1, 30])
    short, long = seen.sentences
    seen = replace(seen, sentences=(replace(short, attention=0.9), replace(long, attention=0.1)))
    assert shade(seen).values == pytest.approx([0.9] + [0.1] * 30)


def test_one_hop_has_its_own_bars():
    seen = replace(even_explanation([2, 1]), hops=((0.1, 0.2, 0.7), (0.5, 0.5, 0.0)))
    assert shade(seen, 0).values == [0.1, 0.2, 0.7]
    assert shade(seen, 1).bars == [1.0, 0.0]


@pytest.mark.parametrize("lengths", [[70] * 100, [1] * 400, [3000, 5]], ids=range(3))
def test_pages_hold_all_of_the_text(lengths):
    seen = even_explanation(lengths)
    found = pages(seen)
    drawn = [Markup(heatmap(seen, shade(seen), page)).heatmap_text for page in found]
    assert "".join(drawn) == seen.text
    assert len(found) > 1
    assert all(len(page.sentences) <= SENTENCES_A_PAGE for page in found)
    assert all(len(page.tokens) <= TOKENS_A_PAGE or len(page.sentences) == 1 for page in found)


def test_morphemes_that_share_a_syllable_are_drawn_once():
    tokens = (Token(0, 1, 0, 0.5, form="보"), Token(0, 1, 0, 0.3, form="았"), Token(1, 2, 0, 0.2))
    seen = replace(
        even_explanation([1]), text="봤다", sentences=(Sentence(0, 2, 1),), tokens=tokens
    )
    drawn = Markup(to_html(seen))
    assert drawn.heatmap_text == "봤다"
    assert [("보" in w["title"], "았" in w["title"]) for w in drawn.words] == [(1, 1), (0, 0)]


def test_unknown_unread_and_outside_attention_are_stated():
    seen = even_explanation([3])
    first, second, third = seen.tokens
    tokens = (first, replace(second, known=False), replace(third, read=False))
    drawn = Markup(to_html(replace(seen, tokens=tokens, outside_attention=0.4)))
    assert [w["class"] for w in drawn.words] == [
        "hv-word",
        "hv-word hv-unknown",
        "hv-word hv-unread",
    ]
    assert "40.0% of the attention went to padding" in drawn.all_text


def test_every_string_stays_text_in_the_export():
    hostile = '"><img src=//example.com/x></script></style></title>'
    seen = even_explanation([1], hops=2)
    seen = replace(
        seen,
        text=hostile,
        model=ModelInfo(hostile, hostile, hostile),
        label=hostile,
        probabilities={hostile: 1.0},
        sentences=(Sentence(0, len(hostile), 1),),
        tokens=(Token(0, len(hostile), 0, 1, form=hostile),),
    )
    for source in (to_html(seen), seen._repr_html_()):
        drawn = Markup(source)
        assert drawn.heatmap_text == hostile
        assert "<img" not in source
        assert not any("src" in attributes for _, attributes in drawn.tags)


def test_the_export_is_small_repeatable_and_complete(bundled):
    seen = bundled("sase-en").explain(" ".join([ENGLISH] * 12))
    source = to_html(seen)
    drawn = Markup(source)
    assert source == to_html(seen)
    assert len(source.encode()) < 120_000
    assert not re.search(r"https?:|url\(|@import", source)
    assert all(text in drawn.all_text for text in ("sase-en", seen.label, "Hop overlap"))
    assert sum(tag == "svg" for tag, _ in drawn.tags) == -(-len(seen.tokens) // 50)


def test_the_exported_matrix_has_each_weight_in_its_cell():
    seen = replace(even_explanation([3]), hops=((0.0, 0.0, 1.0), (0.36, 0.64, 0.0)))
    paths = {a["d"]: a["opacity"] for tag, a in Markup(to_html(seen)).tags if tag == "path"}
    assert paths == {"M2 0h1v1h-1z": "1.0", "M0 1h1v1h-1z": "0.6", "M1 1h1v1h-1z": "0.8"}


def test_the_matrix_keeps_repeated_words_apart_without_fixed_ticks():
    seen = even_explanation([50] * 40, hops=30)
    figure = Figure(hop_matrix(seen, whole(seen).tokens, window=64))
    assert np.shape(figure.data[0].z) == (30, 2000)
    assert len(set(figure.data[0].x)) == 2000
    assert set(figure.layout.xaxis.labelalias.values()) == {"the"}
    assert figure.layout.xaxis.tickvals is None


def test_the_matrix_writes_a_small_weight_as_the_words_do():
    seen = replace(even_explanation([2]), hops=((0.0004, 0.9996),))
    assert hop_matrix(seen, [0, 1], 64)["data"][0]["text"] == [["&lt;0.1%", "&gt;99.9%"]]


def test_bars_have_their_sentence_as_text_and_a_uniform_line(bundled):
    seen = bundled("han-en").explain(f"{AWKWARD[:27]}\n\nSecond one.")
    figure = Figure(sentence_bars(seen, [shade(seen)], whole(seen)))
    assert figure.data[0].hovertext[0].split("<br>")[1] == html.escape(AWKWARD[:27])
    assert figure.layout.shapes[0].y0 == 0.5


def test_the_other_figures_fit_plotlys_schema():
    seen, tally, curve = even_explanation([2, 2]), Tally(), (0.75, 0.5)
    tally.add("yes", seen.probabilities)
    figures = (
        deletion_curve(seen, DeletionCurves(4, (0, 1), curve, curve, curve)),
        calibration_plot({"even": tally}),
        label_counts({"no": 1, "yes": 3}),
    )
    assert [Figure(each).data[0].x for each in figures] == [(0, 1), (0.75,), (1, 3)]


def test_a_terminal_gets_colour_but_no_control_character_of_the_model():
    seen = replace(even_explanation([2]), label="\x1b]0;title\x07")
    assert "\x1b" not in to_terminal(seen, colour=False)
    coloured = to_terminal(seen, colour=True)
    assert "48;5;208mthe\x1b[0m" in coloured
    assert "\x1b]" not in coloured


def test_a_probability_is_not_rounded_to_certainty():
    assert [*map(percent, (0, 1e-9, 0.1234, 0.99999, 1))] == [
        *["0.0%", "<0.1%", "12.3%", ">99.9%", "100.0%"]
    ]
