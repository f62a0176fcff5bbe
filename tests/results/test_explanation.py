import json

import pytest

from han_viz import Explanation, HanVizError, to_html
from han_viz.results.measures import hop_overlap, peak_tokens
from tests.samples import Markup, even_explanation

LEAST = {
    "format_version": 1,
    "text": "Great",
    "sentences": [{"start": 0, "end": 5, "attention": 1}],
    "tokens": [{"start": 0, "end": 5, "sentence": 0, "attention": 1}],
}


def test_every_key_is_written_and_read_back():
    seen = even_explanation([2, 1], hops=2)
    fields = json.loads(seen.to_json())
    assert list(fields) == [
        *["format_version", "text", "model", "label", "probabilities", "method", "target"],
        *["against", "unexplained", "base_log_odds", "outside_evidence", "what_if"],
        *["outside_attention", "sentences", "tokens", "phrases", "hops", "hop_evidence", "notices"],
    ]
    assert fields["sentences"][1] == {"start": 8, "end": 11, "attention": 0.5, "evidence": None}
    assert fields["tokens"][2] == {
        **{"start": 8, "end": 11, "sentence": 1, "attention": 1.0, "evidence": None},
        **{"form": "the", "known": True, "read": True, "corrected": False},
    }
    assert Explanation.from_json(seen.to_json()) == seen


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16"])
def test_another_program_need_write_only_offsets_and_attention(encoding):
    source = json.dumps(LEAST | {"from_the_future": 1, "model": None})
    seen = Explanation.from_json(source.encode(encoding) if encoding else f"\ufeff{source}")
    assert seen.tokens[0].form == "Great"
    assert "Great" in Markup(to_html(seen)).figure_text


def token(**change):
    return {"tokens": [LEAST["tokens"][0] | change]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"format_version": None}, "no format_version"),
        ({"text": None}, "text"),
        ({"text": "Gre"}, "sentence 0"),
        ({"text": "Grea\ud800"}, "not a han-viz explanation"),
        ({"tokens": []}, "no tokens"),
        ({"hops": [[0.5, 0.5]]}, "each hop"),
        ({"phrases": [{"start": 0, "end": 3, "evidence": 1}] * 2}, "phrase 1 is out of order"),
        (token(attention=0), "all its attention is 0"),
        (token(end=9), "token 0"),
        (token(sentence=1), "token 0"),
        (token(attention=-0.1), "tokens.0.attention"),
        (token(attention=float("nan")), "tokens.0.attention"),
    ],
)
def test_faulty_json_is_refused_with_the_cause(change, message):
    with pytest.raises(HanVizError, match=message):
        Explanation.from_json(json.dumps(LEAST | change))


@pytest.mark.parametrize("source", ["", "[]", "{", "[" * 100_000, b"\xff\xfe\xfd"], ids=range(5))
def test_other_text_is_refused(source):
    with pytest.raises(HanVizError, match="not a han-viz explanation"):
        Explanation.from_json(source)


def test_hop_overlap():
    assert hop_overlap([[1, 0], [0, 1]]) == 0
    assert hop_overlap([[1, 0], [1, 0], [0.5, 0.5]]) == pytest.approx((1 + 2 * 0.5**0.5) / 3)
    assert hop_overlap([[1, 0]]) is None


def test_peak_tokens_come_from_any_hop_in_the_texts_order():
    hops = [[0.5, 0.0, 0.3, 0.1, 0.1], [0.0, 0.1, 0.0, 0.2, 0.7]]
    assert peak_tokens(hops, range(1, 5), 2) == [2, 4]
