from dataclasses import replace

import pytest
from scipy.stats import kendalltau

from han_viz.explain.deletion import falls
from han_viz.model import explainer_of
from han_viz.render.summaries import finding, trust_summary
from han_viz.results.explanation import Phrase, shares
from han_viz.results.measures import DeletionCurves, is_flat, mismatches
from tests.samples import even_explanation

TEXT = "The plot is thin and slow. But the acting is superb, and I loved it."


def only(model, seen, kept):
    """The explanation of these tokens alone."""
    sentences = [[] for _ in seen.sentences]
    for index in sorted(kept):
        sentences[seen.tokens[index].sentence].append(seen.tokens[index].form)
    return model.explain_tokens(sentences)


def order(values):
    return sorted(range(len(values)), key=lambda index: -values[index])


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_the_curve_and_the_falls_are_their_definitions(bundled, name):
    model = bundled(name)
    seen = model.explain(TEXT, method="occlusion")
    evidence, whole = [token.evidence for token in seen.tokens], seen.probabilities["positive"]
    trust = explainer_of(model, TEXT).curves("occlusion")

    def probability(kept):
        return only(model, seen, kept).probabilities["positive"]

    counts = [max(1, round(share * len(evidence))) for share in (0.01, 0.05, 0.1, 0.2, 0.5)]
    for values, curve in [(shares(seen), trust.attention), (evidence, trust.evidence)]:
        top = order(values)
        assert curve == pytest.approx([probability(top[k:]) for k in trust.deleted], abs=1e-5)
        deleted, kept = falls(explainer_of(model, TEXT).prediction, values)
        assert deleted.tolist() == pytest.approx(
            [whole - probability(top[k:]) for k in counts], abs=1e-5
        )
        assert kept.tolist() == pytest.approx(
            [whole - probability(top[:k]) for k in counts], abs=1e-5
        )
        assert trust.comprehensiveness(curve) == pytest.approx(float(deleted.mean()), abs=1e-5)
    tau = kendalltau(shares(seen), [*map(abs, evidence)]).statistic
    assert f"{tau:.2f}" in trust_summary(seen, trust)


@pytest.mark.parametrize(
    ("attention", "evidence", "words"),
    [
        (0.2, 0.1, "a good guide"),
        (0.5, 0.1, "a partial guide to what decided. Deleting the most attended words moves the "
         "verdict's probability by −40 points on average; those with most evidence, by −80"),
        (0.95, 0.1, "a poor guide to what decided. Deleting the most attended words moves the "
         "verdict's probability by +5"),
        (0.9, 0.88, "does not rest on a few words"),
    ],
)  # fmt: skip
def test_the_plain_sentence_follows_the_curves(attention, evidence, words):
    curves = [(0.9, *[rest] * 4) for rest in (attention, evidence, 0.9)]
    assert words in finding(DeletionCurves(20, (0, 1, 2, 4, 10), *curves))


def test_a_verdict_on_one_word_is_not_said_to_rest_on_many(bundled):
    curves = explainer_of(bundled("han-en-everyday"), "meh").curves("phrases")
    assert finding(curves).startswith("This text is too short")


def test_mismatches_and_flat_attention_are_pointed_out():
    even, trust = even_explanation([5]), DeletionCurves(2, (0, 1), *[(0.9, 0.9)] * 3)
    numbers = [(0.5, 0.01), (0.3, 2), (0.02, -1.5), (0.09, 0), (0.09, 0.1)]
    tokens = (
        replace(t, attention=a, evidence=e) for t, (a, e) in zip(even.tokens, numbers, strict=True)
    )
    seen = replace(even, tokens=tuple(tokens))
    assert mismatches(seen) == ([0], [2])
    assert mismatches(replace(seen, phrases=(Phrase(0, 7, 2),))) == ([], [2])
    assert "nearly flat" not in trust_summary(seen, trust)
    assert "Attention is nearly flat" in trust_summary(even, trust)


@pytest.mark.parametrize(("bars", "is_so"), [([9, 17, 19, 21, 34], False), ([18, 20, 22], True)])
def test_bars_are_called_flat_only_when_they_are(bars, is_so):
    assert is_flat(bars) == is_so
