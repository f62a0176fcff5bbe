import math

import pytest
import torch

from han_viz import HanVizError
from han_viz.explain.quadrature import Effort, integrate
from han_viz.model import Model, StoredModel, encode
from tests import bag_of_words, contract
from tests.importing.families import state_dict, vocabulary
from tests.networks import equations

SENTENCES = [["we", "loved", "it"], ["not", "bad"], ["good"]]


def literal_reference(weights, family, ids, log_odds):
    """[hops, tokens], by 600 midpoints and with nothing of han_viz."""
    if family == "han":
        word, sentence = "word_attention.", "sentence_attention."
        table, encoders = weights[word + "embedding.weight"], [(word + "encoder", 0)]
        layers = word + "word_weight", word + "context_weight"
    else:
        ids, table = [[i for each in ids for i in each]], weights["embedder.embedding.weight"]
        encoders = [("embedder.lstm", 0), ("embedder.lstm", 1)]
        layers = "attention.att_score.0", "attention.att_score.2"
    groups = []
    for each in ids:
        states = [table[i] for i in each]
        for prefix, layer in encoders:
            states = equations.bilstm(weights, prefix, states, layer)
        groups.append((torch.stack(states), *equations.attend(weights, *layers, states)))

    def above(pooled):
        head, vector = ("fc.0", "fc.2"), pooled.flatten()
        if family == "han":
            states = equations.bilstm(weights, sentence + "encoder", [*pooled[:, 0]])
            pair = sentence + "sentence_weight", sentence + "sentence_context_weight"
            head, vector = ("mlp.0", "mlp.3"), equations.attend(weights, *pair, states)[1][0]
        hidden = equations.linear(weights, head[0], vector).relu()
        return log_odds(equations.linear(weights, head[1], hidden))

    pooled = torch.stack([sums for *_, sums in groups])
    points = ((torch.arange(600) + 0.5) / 600)[:, None, None, None] * pooled
    gradients = torch.vmap(torch.func.grad(above))(points).mean(0)
    parts = [
        alpha * (g @ states.T) for (states, alpha, _), g in zip(groups, gradients, strict=True)
    ]
    return torch.cat(parts, 1), float(above(0 * pooled))


@pytest.mark.parametrize("family", ["han", "sase"])
@pytest.mark.parametrize("against", [None, "class 0"])
def test_contributions_are_their_definition(imported, family, against):
    weights, words = state_dict(family), vocabulary(family)
    found = imported(weights, words).explain_tokens(
        SENTENCES, method="contribution", target="class 2", against=against
    )
    ids = [[*map(words.index, sentence)] for sentence in SENTENCES]
    expected, base = literal_reference(
        weights, family, ids, lambda s: s[2] - s[: 1 if against else 2].logsumexp(0)
    )
    close = {"abs": 0.03 * float(expected.abs().max())}
    assert [t.evidence for t in found.tokens] == pytest.approx(expected.sum(0).tolist(), **close)
    assert (found.base_log_odds, found.against) == (pytest.approx(base, abs=1e-5), against)
    if family == "sase":
        cells = [cell for hop in found.hop_evidence for cell in hop]
        assert cells == pytest.approx(expected.flatten().tolist(), **close)


def test_under_a_linear_head_they_are_exact():
    model, text = bag_of_words.model, "good bad bad so"
    found = model.explain(text, method="contribution", target="positive")
    effects = bag_of_words.vectors[encode(model, text).ids] @ torch.tensor([1.0, -1, 0])
    expected = [t.attention * float(e) for t, e in zip(found.tokens, effects, strict=True)]
    assert [token.evidence for token in found.tokens] == pytest.approx(expected, abs=1e-6)
    assert found.base_log_odds == 0


def test_two_sharp_turns_that_cancel_in_the_sum_are_both_found():
    def function(points):
        met.append(len(points))
        first, second = points[..., 0].unbind(1)
        return (400 * (first - 0.3)).tanh() - (400 * (second - 0.7)).tanh() + 0 * first.sqrt()

    met = []
    gradients, base, _ = integrate(function, torch.ones(2, 1), Effort(5, 1_000, at_once=7))
    assert (base, gradients[:, 0].tolist()) == (0, pytest.approx([2, -2], abs=0.03))
    assert max(met) == 7
    assert sum(met) < 150
    met.clear()
    integrate(function, torch.ones(2, 1), Effort(5, 20, at_once=7))
    assert sum(met) == 17


def test_with_the_baseline_and_what_padding_adds_they_sum_to_the_log_odds(imported):
    model = imported(
        state_dict("uvipen"), vocabulary("uvipen"), "--max-sentences=4", "--max-words=6"
    )
    assert isinstance(model, StoredModel)
    found = model.explain_tokens(SENTENCES, method="contribution")
    assert found.outside_evidence
    total = found.base_log_odds + found.outside_evidence + sum(t.evidence for t in found.tokens)
    assert total == pytest.approx(contract.log_odds(model, SENTENCES, found.label), abs=0.03)


def test_a_model_that_does_not_pool_refuses_and_so_does_attention_with_a_target():
    class Plain:
        encode, logits = bag_of_words.classifier.encode, bag_of_words.classifier.logits
        outputs = bag_of_words.classifier.outputs

    model = Model("plain", Plain(), ["negative", "positive"])
    with pytest.raises(
        HanVizError, match=r"pools its states by attention.*Use occlusion or phrases"
    ):
        model.explain("good", method="contribution")
    with pytest.raises(HanVizError, match="Attention has no target"):
        model.explain("good", target="negative")
    with pytest.raises(HanVizError, match="same label"):
        model.explain("good", method="occlusion", target="negative", against="Negative")


def test_a_jump_goes_to_the_rows_that_push_toward_it():
    def function(points):
        pushes = points[..., 0] @ torch.tensor([0.3, 0.1, -0.2])
        return pushes + 4 * (pushes > 0.07)

    gradients, base, unexplained = integrate(function, torch.ones(3, 1), Effort(5, 100, 100))
    assert gradients[:, 0].tolist() == pytest.approx([0.3 + 3, 0.1 + 1, -0.2], abs=1e-3)
    assert (base, unexplained) == pytest.approx((0, 0), abs=1e-4)


def test_they_add_up_on_a_long_text_where_the_log_odds_jump(bundled):
    found = bundled("han-en").explain("The film was good. " * 300, method="contribution")
    log_odds = math.log(found.probabilities["positive"] / found.probabilities["negative"])
    total = sum(token.evidence for token in found.tokens)
    assert total == pytest.approx(log_odds - found.base_log_odds, rel=0.01)
    assert max(found.tokens, key=lambda token: abs(token.evidence)).form == "good"
    assert max(abs(token.evidence) for token in found.tokens) < total / 4
