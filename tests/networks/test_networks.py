import random
from dataclasses import replace

import pytest
import torch
from torch.backends import cudnn
from torch.testing import assert_close

from han_viz import HanVizError
from han_viz.models.base import TokenIds
from han_viz.models.batches import batch_logits, choose_device, like_lengths, run
from han_viz.models.han import Han
from han_viz.models.layers import NetworkConfig, disturb, masked_softmax, softmax_within
from han_viz.models.lstm import BiLSTM, packed_states, packed_states_end_to_end
from han_viz.models.sase import Sase
from tests.networks import equations

CONFIG = NetworkConfig(
    words=20, embedding=6, hidden=5, attention=7, classifier=8, classes=3, hops=4
)
LENGTHS = [[6, 5, 4, 2, 1], [1], [3, 70], [2] * 12, [40, 1, 9]]  # enough for several length groups
ACCELERATOR = choose_device().type


def build(kind, config=CONFIG):
    torch.manual_seed(0)
    network = kind(config).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.6)  # far from even attention
    return network


def documents():
    generator = random.Random(0)
    return [[generator.choices(range(20), k=n) for n in lengths] for lengths in LENGTHS]


def encoded():
    return [
        TokenIds(
            torch.tensor([i for s in document for i in s]), torch.tensor([*map(len, document)])
        )
        for document in documents()
    ]


def close(actual, expected):
    assert_close(actual, expected, atol=2e-5, rtol=1e-4)


def test_han_is_its_equations():
    network = build(Han)
    output = run(network, encoded())
    weights = equations.reference_names(network.state_dict())
    scores, words, sentences = zip(*(equations.han(weights, d) for d in documents()), strict=True)
    close(output.logits, torch.stack(scores))
    close(output.words.attention, torch.cat([row for document in words for row in document]))
    close(output.sentences.attention, torch.cat(sentences))


def test_sase_is_its_equations_and_padding_gets_exactly_zero():
    network = build(Sase)
    weights = equations.reference_names(network.state_dict())
    output, penalties = run(network, encoded()), []
    for row, text in enumerate(encoded()):
        scores, hops, penalty = equations.sase(weights, text.ids)
        close(output.logits[row], scores)
        close(output.hops[row, :, : len(text.ids)], hops)
        assert not output.hops[row, :, len(text.ids) :].any()
        penalties.append(penalty)
    close(output.penalty, torch.stack(penalties).mean())


@pytest.mark.parametrize("kind", [Han, Sase])
def test_a_result_does_not_depend_on_its_batch(kind):
    network = build(kind)
    alone = torch.cat([run(network, [text]).logits for text in encoded()])
    close(batch_logits(network, encoded()), alone)
    close(run(network, encoded()[::-1]).logits.flip(0), alone)


def test_the_fast_lstm_gives_the_packed_states_and_gradients():
    torch.manual_seed(0)
    lstm, lengths = BiLSTM(4, 3, layers=2), torch.tensor([2, 6, 1, 5, 4])
    inputs, is_real = torch.randn(5, 6, 4), torch.arange(6) < lengths[:, None]
    results = []
    for states in (
        packed_states(lstm, inputs, lengths)[is_real],
        packed_states_end_to_end(lstm, inputs[is_real], lengths),
        lstm.states(inputs, lengths)[is_real],
        lstm.states_end_to_end(inputs[is_real], lengths),
    ):
        results.append([states, *torch.autograd.grad(states.square().sum(), [*lstm.parameters()])])
    close(results[1:], [results[0]] * 3)


@torch.no_grad()
@pytest.mark.parametrize("end_to_end", [False, True])
def test_cudnn_gets_full_precision_and_no_more_steps_than_it_takes(monkeypatch, end_to_end):
    def settings():
        return cudnn.enabled, cudnn.rnn.fp32_precision

    lstm, lengths, seen, users = BiLSTM(4, 3), torch.tensor([6]), [], settings()
    read = lstm.states_end_to_end if end_to_end else lstm.states
    inputs = torch.randn(6, 4) if end_to_end else torch.randn(1, 6, 4)
    expected = read(inputs, lengths)
    lstm.register_forward_hook(lambda *_: seen.append(settings()))
    monkeypatch.setattr(torch.Tensor, "is_cuda", True)
    for most in (5, 6):
        monkeypatch.setattr("han_viz.models.lstm._MOST_CUDNN_STEPS", most)
        close(read(inputs, lengths), expected)
    assert seen == [(False, "ieee"), (True, "ieee")]
    assert settings() == users
    assert cudnn.allow_tf32


def test_a_row_far_below_the_others_does_not_underflow():
    scores = torch.tensor([[500.0, 500.0, 0.0], [-500.0, -500.0, 900.0]])
    assert masked_softmax(scores, torch.tensor([2, 2])).tolist() == [[0.5, 0.5, 0.0]] * 2
    assert softmax_within(scores[:, :2].flatten(), torch.tensor([2, 2])).tolist() == [0.5] * 4


@pytest.mark.parametrize("kind", [Han, Sase])
@pytest.mark.parametrize("option", ["noise", "dropout", "classifier_dropout"])
def test_noise_and_each_dropout_act_in_training_only(kind, option):
    plain = run(build(kind).train(), encoded()).logits
    network = build(kind, replace(CONFIG, **{option: 0.5}))
    close(run(network, encoded()).logits, plain)
    assert not run(network.train(), encoded()).logits.allclose(plain, atol=1e-3)


def test_one_long_text_does_not_pad_a_whole_batch():
    texts = [TokenIds(torch.zeros(n), torch.tensor([n])) for n in (5, 20_000, 7, 6)]
    assert list(like_lengths(texts, range(4), most=32)) == [[0, 3, 2], [1]]


@pytest.mark.parametrize(("cuda", "expected"), [(True, "cuda"), (False, "cpu")])
def test_auto_takes_cuda_but_mps_only_when_asked_and_changes_no_setting(
    monkeypatch, cuda, expected
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [choose_device(name).type for name in ("auto", "mps", "cpu")] == [expected, "mps", "cpu"]
    assert cudnn.allow_tf32
    with pytest.raises(HanVizError, match="Choose from: auto"):
        choose_device("tpu" if cuda else "cuda")


@pytest.mark.skipif(ACCELERATOR == "cpu", reason="needs CUDA")
@pytest.mark.parametrize("kind", [Han, Sase])
def test_an_accelerator_agrees_with_the_cpu(kind):
    expected = batch_logits(build(kind), encoded())
    assert_close(batch_logits(build(kind).to(ACCELERATOR), encoded()), expected, atol=1e-2, rtol=0)


def test_a_long_text_gives_the_same_gradients_when_it_is_run_in_parts(monkeypatch):
    lstm, lengths = BiLSTM(3, 4, layers=2), torch.tensor([9, 5])
    inputs = torch.randn(2, 9, 3, requires_grad=True)

    def gradients():
        return torch.autograd.grad(lstm.states(inputs, lengths)[:, :5].square().sum(), inputs)[0]

    whole = gradients()
    for limit in ("_MOST_STEPS", "_MOST_KEPT_STEPS"):
        monkeypatch.setattr(f"han_viz.models.lstm.{limit}", 4)
        torch.testing.assert_close(gradients(), whole)


@pytest.mark.parametrize("rate", [0.05, 0.5, 0.9])
def test_dropout_drops_its_share_in_every_column_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = disturb(torch.ones(20_001, 7), 0, rate)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 7, abs=0.015)
