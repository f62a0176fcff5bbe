"""What every kind of classifier must do. Each check takes a model and sentences of its words."""

import math

import pytest

import han_viz
from han_viz.model import explainer_of
from han_viz.results.explanation import shares
from han_viz.text.document import from_forms

SENTENCES = [["the", "film", "is", "good", "."], ["bad"], ["not", "bad", "zzz", "."]]


def log_odds(model, sentences, label):
    """By the public interface alone."""
    even = 1 / len(model.labels)
    p = model.explain_tokens(sentences).probabilities[label] if any(sentences) else even
    return math.log(p / (1 - p))


def attention_sums_to_one(model, sentences):
    explanation = model.explain_tokens(sentences)
    totals = [sum(shares(explanation)), *map(sum, explanation.hops or ())]
    assert totals == pytest.approx([1] * len(totals))
    assert han_viz.Explanation.from_json(explanation.to_json()) == explanation


def a_batch_changes_nothing(model, sentences):
    texts = [" ".join(words) for words in [*sentences, [w for s in sentences for w in s]]]
    for text, batched in zip(texts, model.predict(texts), strict=True):
        assert batched == pytest.approx(model.explain(text).probabilities, abs=1e-5)


def occlusion_is_deletion(model, sentences, label=None):
    label = label or model.labels[1]
    explanation = model.explain_tokens(sentences, method="occlusion", target=label)
    tokens = [
        [*sentences[:row], words[:i] + words[i + 1 :], *sentences[row + 1 :]]
        for row, words in enumerate(sentences)
        for i in range(len(words))
    ]
    rows = [sentences[:row] + sentences[row + 1 :] for row in range(len(sentences))]
    whole = log_odds(model, sentences, label)
    expected = [whole - log_odds(model, rest, label) for rest in tokens + rows]
    found = [part.evidence for part in (*explanation.tokens, *explanation.sentences)]
    assert found == pytest.approx(expected, abs=1e-4)
    assert (explanation.method, explanation.target) == ("occlusion", label)


def sums_of_evidence_are_the_change(model, sentences):
    """Or the method is refused, with the way out."""
    for method in ("gradients", "contribution"):
        if not explainer_of(model, from_forms(sentences)).offers(method):
            with pytest.raises(han_viz.HanVizError, match="Use occlusion"):
                model.explain_tokens(sentences, method=method)
            continue
        found = model.explain_tokens(sentences, method=method)
        assert found.unexplained <= 0.05
        if method == "contribution":
            parts = [found.base_log_odds, found.outside_evidence or 0]
            total = sum(parts) + sum(sentence.evidence for sentence in found.sentences)
            change = log_odds(model, sentences, found.label) - found.base_log_odds
            assert total - found.base_log_odds == pytest.approx(change, rel=0.0101, abs=0.0101)


CHECKS = [
    attention_sums_to_one,
    a_batch_changes_nothing,
    occlusion_is_deletion,
    sums_of_evidence_are_the_change,
]
