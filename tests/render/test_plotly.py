"""han_viz.figure, and the charts that go to the page unchecked."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import han_viz
from han_viz import HanVizError, compare, compare_many
from han_viz.render.charts import deletion_curve
from han_viz.results.explanation import ModelInfo
from han_viz.results.measures import DeletionCurves
from tests.render.drawn import review, spoken
from tests.samples import even_explanation


def test_the_bars_hold_the_sentences_numbers():
    bars = han_viz.figure(review())
    assert bars.data[0].y == pytest.approx([2.05, -1])
    assert bars.layout.title.subtitle.text.startswith("Evidence for positive rather than negative")
    paired = han_viz.figure(compare(review(), review(name="other")), shading="attention")
    assert (paired.data[1].name, paired.data[1].y) == ("B: other", pytest.approx([0.5, 0.5]))
    with pytest.raises(HanVizError, match=r"Choose from: sentences\."):
        han_viz.figure(review(), "matrix")


def test_the_bars_have_their_sentence_as_text_and_a_line_at_even_attention():
    bars = han_viz.figure(spoken("a<b <i>ok</i>", "Second one."))
    assert bars.data[0].hovertext[0].split("<br>")[1] == "a&lt;b &lt;i&gt;ok&lt;/i&gt;"
    assert bars.layout.shapes[0].y0 == 0.5


def test_the_matrix_is_signed_for_contributions():
    plain = replace(spoken("a b"), hops=((0.0004, 0.9996),))
    tokens = tuple(replace(token, evidence=1.0) for token in plain.tokens)
    signed = replace(plain, method="contribution", tokens=tokens, hop_evidence=((-1.5, 1.0),))
    assert han_viz.figure(signed, "matrix").data[0].z == ([-1.5, 1.0],)
    cells = han_viz.figure(signed, "matrix", shading="attention").data[0]
    assert cells.text == (["&lt;0.1%", "&gt;99.9%"],)


def test_the_matrix_keeps_repeated_words_apart_without_fixed_ticks():
    figure = han_viz.figure(even_explanation([50] * 10, hops=3), "matrix")
    assert np.shape(figure.data[0].z) == (3, 500)
    assert len({*figure.data[0].x}) == 500
    assert {*figure.layout.xaxis.labelalias.values()} == {"the"}
    assert figure.layout.xaxis.tickvals is None


def test_many_models_are_rows_so_that_long_names_have_room():
    many = compare_many([review(name=f"{'long-name-' * 9}{end}") for end in "xy"])
    words = han_viz.figure(many)
    assert words.data[0].z[0] == [token.evidence for token in review().tokens]
    assert [name[-1] for name in words.layout.yaxis.labelalias.values()] == ["x", "y"]
    bars = han_viz.figure(many, "probability").data[0]
    assert (bars.orientation, bars.x) == ("h", many.probabilities)
    distances = han_viz.figure(many, "agreement", shading="attention").data[0].z
    assert distances[1][2] == many.from_uniform[1]


def test_a_runs_probability_is_a_curve_over_its_epochs():
    run = compare_many([review(name=f"epoch-{number}") for number in (1, 2, 10)])
    curve = han_viz.figure(run, "probability").data[0]
    assert (curve.x, curve.y) == ((1, 2, 10), (0.7, 0.7, 0.7))


def test_every_figure_carries_its_notices_once():
    doubted = replace(review(hops=2), model=ModelInfo("mine", caution="Its words were guessed."))
    many = compare_many([doubted] * 3)
    kinds = [(doubted, None), (doubted, "matrix"), (compare(doubted, doubted), None)]
    for result, kind in [*kinds, (many, None), (many, "probability"), (many, "agreement")]:
        notes = han_viz.figure(result, kind).layout.title.subtitle.text
        assert notes.count("Its words were guessed.") == 1


def test_a_report_has_figures_too(bundled, monkeypatch):
    monkeypatch.setattr(bundled("han-en"), "caution", "Its vocabulary was guessed.")
    rows = {"text": ["A wonderful film.", "An awful mess."], "label": ["negative", "negative"]}
    with pytest.warns(UserWarning, match="guessed"):
        report = han_viz.evaluate(pd.DataFrame(rows), bundled("han-en"))
    assert han_viz.figure(report).data[0].text[0] == ["1", "1"]
    assert han_viz.figure(report, "distribution").data[0].x == (1, 1)
    assert han_viz.figure(report, "calibration").data[0].name == "han-en"
    assert "Its vocabulary was guessed." in han_viz.figure(report).layout.title.subtitle.text


def test_the_deletion_curve_fits_plotlys_schema():
    curve = (0.75, 0.5)
    figure = Figure(deletion_curve(review(), DeletionCurves(4, (0, 1), curve, curve, curve)))
    assert [line.y for line in figure.data] == [curve] * 3
