import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import han_viz
from han_viz import HanVizError
from tests import bag_of_words
from tests.networks import equations
from tests.samples import FROZEN
from tests.test_docs import block

TEXT = "The plot was not good. But I loved the music!"
TOKENS = ["The", "plot", "was", "not", "good", ".", "But", "I", "loved", "the", "music", "!"]
SENTENCES = slice(0, 6), slice(6, 12)


def close(actual, expected):
    assert_allclose(actual, expected, atol=2e-5, rtol=1e-4)


def softmax(scores):
    exponentials = np.exp(scores - scores.max(-1, keepdims=True))
    return exponentials / exponentials.sum(-1, keepdims=True)


class Layers:
    """A model's layers, as the papers' equations on NumPy arrays."""

    def __init__(self, model):
        self.weights, self.calibration = model.network.state_dict(), model.metadata.temperature

    def linear(self, name, inputs):
        weight, bias = (self.weights[f"{name}.{part}"].numpy() for part in ("weight", "bias"))
        return inputs @ weight.T + bias

    def states(self, level, inputs, layers=1):
        states = [*torch.from_numpy(inputs)]
        for layer in range(layers):
            states = equations.bilstm(self.weights, f"{level}.encoder", states, layer)
        return torch.stack(states).numpy()

    def scores(self, level, states):
        return self.linear(
            f"{level}.context", np.tanh(self.linear(f"{level}.projection", states))
        ).T

    def logits(self, vector):
        return self.linear("head.1", self.linear("head.0", vector).clip(0)) / self.calibration


def check_embeddings(model, steps):
    assert steps.tokens == TOKENS
    rows = [model.metadata.vocabulary.index(token.lower()) for token in TOKENS]
    close(steps["embeddings"], model.network.embedding.weight[rows])


@pytest.mark.parametrize("temperature", [1, 0.2, 30])
def test_each_step_of_a_han_follows_from_the_one_before(bundled, temperature):
    model = bundled("han-en")
    steps, layers = model.trace(TEXT, temperature=temperature), Layers(model)
    assert list(steps) == [
        *("embeddings", "states", "scores", "attention", "pooled", "sentence_states"),
        *("sentence_scores", "sentence_attention", "document", "logits"),
    ]
    check_embeddings(model, steps)
    assert steps.sentences == [0] * 6 + [1] * 6
    close(steps["scores"], layers.scores("words", steps["states"])[0])
    for row, words in enumerate(SENTENCES):
        close(steps["states"][words], layers.states("words", steps["embeddings"][words]))
        close(steps["attention"][words], softmax(steps["scores"][words] / temperature))
        close(steps["pooled"][row], steps["attention"][words] @ steps["states"][words])
    close(steps["sentence_states"], layers.states("sentences", steps["pooled"]))
    close(steps["sentence_scores"], layers.scores("sentences", steps["sentence_states"])[0])
    close(steps["sentence_attention"], softmax(steps["sentence_scores"] / temperature))
    close(steps["document"], steps["sentence_attention"] @ steps["sentence_states"])
    close(steps["logits"], layers.logits(steps["document"]))


@pytest.mark.parametrize(("temperature", "off"), [(1, []), (0.2, []), (1, [0, 5]), (30, [7])])
def test_each_step_of_a_sase_follows_from_the_one_before(bundled, temperature, off):
    model = bundled("sase-en")
    steps, layers = model.trace(TEXT, temperature=temperature, without_hops=off), Layers(model)
    assert list(steps) == [
        *("embeddings", "states", "scores", "attention", "pooled", "logits", "penalty")
    ]
    check_embeddings(model, steps)
    close(steps["states"], layers.states("words", steps["embeddings"], layers=2))
    close(steps["scores"], layers.scores("words", steps["states"]))
    attention = steps["attention"]
    close(attention, softmax(steps["scores"] / temperature))
    pooled = attention @ steps["states"]
    pooled[off] = 0
    close(steps["pooled"], pooled)
    close(steps["logits"], layers.logits(steps["pooled"].ravel()))
    close(steps["penalty"], np.square(attention @ attention.T - np.eye(8)).sum())


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_a_trace_ends_in_the_prediction(bundled, name):
    model = bundled(name)
    close(softmax(model.trace(TEXT)["logits"]), [*model.predict([TEXT])[0].values()])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("han-en", {"without_hops": [0]}, "no hops"),
        ("sase-en", {"without_hops": [8]}, "from 0 to 7"),
        ("sase-en", {"without_hops": [-1]}, "from 0 to 7"),
        ("sase-en", {"without_hops": 2}, r"pass \[2\]"),
        *[("han-en", {"temperature": bad}, "temperature") for bad in (0, -1, np.nan, "1")],
    ],
)
def test_a_setting_that_means_nothing_is_refused(bundled, name, options, message):
    with pytest.raises(HanVizError, match=message):
        bundled(name).trace(TEXT, **options)


def test_another_layout_is_refused():
    for model in (bag_of_words.model, han_viz.load(FROZEN / "checkpoint-2-padded.safetensors")):
        with pytest.raises(HanVizError, match="not laid out as our HAN or SASE"):
            model.trace(TEXT)


def test_the_example_of_the_docs_runs():
    names = {}
    exec(block("docs/networks.md", "python"), names)
    close(names["even"]["attention"].round(2), 0.2)
    assert [row.any() for row in names["fewer"]["pooled"]] == [False, True, True, True]
