import json
import math
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import han_viz
from han_viz import Explanation, HanVizError, compare
from han_viz.render.draw import draw
from han_viz.render.drawing import View
from han_viz.render.export import result_source
from han_viz.render.terminal import terminal_text
from han_viz.results.explanation import ModelInfo, Sentence, Token
from tests.samples import AWKWARD, ENGLISH, KOREAN


def written(text, *sentences, **fields):
    """Each sentence is a list of (start, end, share of the whole)."""
    bars = [sum(share for *_, share in tokens) for tokens in sentences]
    return Explanation(
        text=text,
        sentences=tuple(
            Sentence(s[0][0], max(t[1] for t in s), bar)
            for s, bar in zip(sentences, bars, strict=True)
        ),
        tokens=tuple(
            Token(start, end, index, share / (bars[index] or 1))
            for index, tokens in enumerate(sentences)
            for start, end, share in tokens
        ),
        **fields,
    )


def letters(*shares, **fields):
    tokens = [(2 * index, 2 * index + 1, share) for index, share in enumerate(shares)]
    return written(" ".join("abcdefgh"[: len(shares)]), tokens, **fields)


def weighed(*evidence, labels=("bad", "good"), method="occlusion", target="good", **fields):
    seen = letters(
        *[1 / len(evidence)] * len(evidence),
        label=target,
        probabilities=dict.fromkeys(labels, 1 / len(labels)),
        method=method,
        target=target,
        **fields,
    )
    tokens = (replace(t, evidence=value) for t, value in zip(seen.tokens, evidence, strict=True))
    return replace(seen, tokens=tuple(tokens))


def shades(drawing):
    """Of each panel's attention."""
    layers = (panel.layers["text"] for panel in drawing.panels)
    return [[round(layer.scale.shade(value), 2) for value in layer.values] for layer in layers]


THREE = "bad", "so-so", "good"


@pytest.mark.parametrize(
    ("first", "second", "theirs"),
    [
        ({}, {"labels": ("BAD", "Good"), "target": "Good"}, [3, 4]),
        ({}, {"against": "bad"}, [3, 4]),
        ({}, {"target": "bad"}, [-3, -4]),
        ({"labels": THREE, "against": "bad"}, {}, [3, 4]),
        ({"labels": THREE}, {}, [3, 4]),
        ({"labels": THREE}, {"target": "bad"}, None),
        ({"labels": THREE}, {"labels": THREE, "target": "bad"}, None),
        ({"labels": THREE}, {"labels": THREE, "against": "bad"}, None),
        ({}, {"labels": THREE, "against": "so-so"}, None),
        ({}, {"labels": ("art", "sport"), "target": "art"}, None),
        ({}, {"method": "gradients"}, None),
        ({"method": "lime"}, {"method": "lime", "target": "bad"}, None),
    ],
)
def test_evidence_is_compared_only_if_it_answers_one_question(first, second, theirs):
    found = compare(weighed(1, -2, **first), weighed(3, 4, **second))
    assert found.to_frame().second_evidence.tolist() == (theirs or [None, None])
    printed = terminal_text(draw(found), View(), colour=False)
    for output in (han_viz.to_html(found), result_source(found, "latex")):
        assert ("answers different questions" in output) == (theirs is None)
    assert ("4.00" in printed) == (theirs is not None)


def test_a_frame_has_a_row_for_each_unit():
    frame = compare(letters(0.75, 0.25), letters(0.5, 0.5)).to_frame()
    assert frame[["token", "first", "difference"]].to_numpy().tolist() == [
        ["a", 0.75, 0.25],
        ["b", 0.25, -0.25],
    ]


def test_a_saved_text_may_hold_what_cleaning_replaces(bundled):
    saved = written("good\x00 \x1bfilm", [(0, 4, 0.75), (7, 11, 0.25)])
    found = compare(bundled("han-en").explain(saved.text), saved)
    assert [unit.second for unit in found.units if unit.second] == [0.75, 0.25]


def test_a_saved_text_may_hold_the_markup_that_cleaning_mends(bundled):
    saved = written("good<br />fun &amp; film", [(0, 4, 0.5)], [(10, 13, 0.25), (20, 24, 0.25)])
    read = bundled("han-en").explain(saved.text)
    for found, side in ((compare(read, saved), "second"), (compare(saved, read), "first")):
        frame = found.to_frame()
        weights = dict(zip(frame["token"], frame[side], strict=True))
        assert weights == {"good": 0.5, "fun": 0.25, "&": 0, "film": 0.25}


def test_the_command_gives_a_model_the_target_of_a_saved_explanation(cli):
    flags = "--method", "contribution"
    cli("explain", ENGLISH, *flags, "--target", "negative", "-o", "saved.json")
    printed = cli("compare", "sase-en", "saved.json", *flags).out
    assert "Evidence for negative" in printed
    printed = cli("compare", "sase-en", "saved.json", "--method", "occlusion")
    assert "Contribution, for negative" in printed.out + printed.err
    assert "--method cannot change it" in printed.err


@pytest.mark.parametrize(
    ("breaks", "starts"), [("auto", [0, 6]), ("lines", [0, 14]), ("0,9", [0, 9])]
)
def test_the_command_takes_the_sentence_breaks(cli, breaks, starts):
    flags = "--sentences", breaks, "--format", "json"
    fields = json.loads(cli("explain", "Fine. We like\nthe film.", *flags).out)
    assert [sentence["start"] for sentence in fields["sentences"]] == starts


def test_the_figures_of_a_worked_case():
    found = compare(letters(0.4, 0.3, 0.2, 0.1), letters(0.3, 0.4, 0.2, 0.1))
    assert found.rank_correlation == pytest.approx(1 - 6 * 2 / (4 * 15))
    assert (found.top_count, found.top_overlap) == (1, 0)
    divergence = 0.4 * math.log2(0.4 / 0.35) + 0.3 * math.log2(0.3 / 0.35)
    assert found.jensen_shannon == pytest.approx(math.sqrt(divergence))
    opposed = compare(letters(1, 0), letters(0, 1))
    assert (opposed.rank_correlation, opposed.jensen_shannon) == pytest.approx((-1, 1))
    flat = compare(letters(0.5, 0.5), letters(0.9, 0.1))
    assert json.loads(flat.to_json())["rank_correlation"] is None
    assert "has no order" in han_viz.to_html(flat)


@pytest.mark.parametrize(
    ("name", "text"), [("han-en", ENGLISH), ("sase-ko", KOREAN), ("han-en", "a")]
)
def test_a_model_compared_with_itself_shows_no_difference(bundled, name, text):
    found = compare(bundled(name).explain(text), bundled(name).explain(text))
    figures = found.same_label, found.rank_correlation, found.top_overlap, found.jensen_shannon
    assert figures == (True, 1, 1, 0)
    difference = draw(found).panels[2].layers["text"]
    assert "No difference" in difference.note
    assert not any(difference.values)


def test_tokens_and_sentences_that_overlap_are_joined():
    morphemes = written(
        "영화를 봤다 또",
        [(0, 2, 0.1), (2, 3, 0.1), (4, 5, 0.2), (4, 5, 0.1), (5, 6, 0.1)],
        [(7, 8, 0.4)],
    )
    spaced = written("영화를 봤다 또", [(0, 3, 0.5)], [(4, 5, 0.25), (5, 6, 0.25)])
    found = compare(morphemes, spaced)
    assert [(unit.start, unit.end) for unit in found.units] == [(0, 3), (4, 5), (5, 6), (7, 8)]
    assert [unit.first for unit in found.units] == pytest.approx([0.2, 0.3, 0.1, 0.4])
    assert [unit.second for unit in found.units] == pytest.approx([0.5, 0.25, 0.25, 0])
    assert [(row.start, row.end, row.second) for row in found.sentences] == [(0, 6, 1), (7, 8, 0)]


def test_spacing_case_and_composition_may_differ_but_not_the_letters(bundled):
    model = bundled("han-ko")
    found = compare(model.explain("영화가 OK"), model.explain_tokens([["영화", "가", "ok"]]))
    assert [(unit.start, unit.end) for unit in found.units] == [(0, 2), (2, 3), (4, 6)]
    assert found.jensen_shannon == pytest.approx(0, abs=1e-6)
    decomposed = written(unicodedata.normalize("NFD", "좋은\r\n날"), [(0, 6, 0.75), (8, 11, 0.25)])
    found = compare(written("좋은\n날", [(0, 2, 0.5), (3, 4, 0.5)]), decomposed)
    assert [(unit.end, unit.second) for unit in found.units] == [(2, 0.75), (4, 0.25)]
    with pytest.raises(HanVizError, match="different texts"):
        compare(model.explain("좋다"), model.explain("싫다"))


@pytest.mark.parametrize(
    ("probabilities", "same", "line"),
    [
        ({"GOOD": 0.9, "bad": 0.1}, True, "the same verdict"),
        ({"bad": 0.9, "good": 0.1}, False, "different verdicts"),
        ({"sport": 0.9, "art": 0.1}, False, "different labels"),
        ({}, False, "A verdict is missing"),
    ],
)
def test_labels_are_compared_by_name(probabilities, same, line):
    first = letters(1, label="good", probabilities={"bad": 0.2, "good": 0.8})
    found = compare(
        first, letters(1, label=next(iter(probabilities), None), probabilities=probabilities)
    )
    assert (found.same_label, line in han_viz.to_html(found)) == (same, True)


def test_both_heatmaps_share_one_scale_and_the_difference_has_a_sign():
    drawing = draw(compare(letters(0.8, 0.2), letters(0.4, 0.6)))
    assert shades(drawing) == [[1, 0.25], [0.5, 0.75], [1, -1]]


def test_markup_stays_text_in_the_export_and_a_notebook(bundled):
    seen = bundled("han-en").explain(AWKWARD)
    found = compare(replace(seen, model=ModelInfo("<i>x</i>")), bundled("sase-en").explain(AWKWARD))
    for page in (han_viz.to_html(found), found._repr_html_()):
        assert "<i>x" not in page
        assert "<i>ok" not in page
    assert Explanation.from_json(json.dumps(json.loads(found.to_json())["second"])) == found.second


SPANS = st.lists(
    st.tuples(st.integers(0, 15), st.integers(1, 4), st.floats(0.01, 0.1)), min_size=1, max_size=8
)


@given(SPANS, SPANS)
def test_any_two_cuts_align_without_losing_attention(first, second):
    cuts = [[(start, start + n, share) for start, n, share in sorted(s)] for s in (first, second)]
    found = compare(*(written("x" * 20, tokens) for tokens in cuts))
    assert all(a.end <= b.start for a, b in zip(found.units, found.units[1:], strict=False))
    for parts in (found.units, found.sentences):
        assert (sum(p.first for p in parts), sum(p.second for p in parts)) == pytest.approx((1, 1))
    assert 0 <= found.jensen_shannon <= 1
    for panel in draw(found).panels:
        assert [word[:2] for word in panel.words] == [*found.many.units]
