import json
import random
import re
from dataclasses import replace
from typing import get_args

import pytest
import torch
from safetensors.torch import save

import han_viz
from han_viz.importing.settings import QUESTIONS
from han_viz.models.assembled.layout import Choices
from han_viz.models.base import Differentiable, Pooling
from han_viz.results.explanation import shares
from tests import contract
from tests.importing import families
from tests.importing.anybody import FORMS, Anybody, examples_of, renamed, text_of
from tests.importing.scripts import Script, finding
from tests.samples import ROOT

FLAT, HAN = Anybody(), Anybody(levels=("word", "sent"))
UNMASKED = {"reads_padding": True, "attends_padding": True}
MODELS = {
    "the paper's HAN": HAN,
    "no mask": replace(HAN, **UNMASKED),
    "only attention masked": replace(HAN, reads_padding=True),
    "only the encoder masked": replace(HAN, attends_padding=True),
    "a carried LSTM": replace(HAN, cell="lstm", carried=True, **UNMASKED),
    "a carried, masked GRU": replace(HAN, carried=True, scores="tanh"),
    "a grid": replace(HAN, projection="", words=10, sentences=5, **UNMASKED),
    "norm for the scores": replace(FLAT, norm="scores"),
    "norm for the states": replace(FLAT, norm="states", activation="relu"),
    "a bare square matrix": replace(FLAT, projection="bare"),
    "no projection": replace(FLAT, projection="", directions="summed", pooled="tanh"),
    "pooled projections": replace(FLAT, pools_projections=True),
    "the final state": replace(FLAT, projection="", query="final", activation="none", layers=2),
    "the last step": replace(FLAT, projection="", query="last", activation="none", scores="scaled"),
    "hops joined": replace(FLAT, hops=2, projection="no bias", head=("relu", "relu")),
    "hops averaged": replace(FLAT, hops=2, combine="mean", directions="one", outputs=1),
    "hops summed": replace(FLAT, hops=2, combine="sum", cell="rnn", pooled="relu"),
    "right padding": replace(FLAT, words=32, cell="lstm", **UNMASKED),
    "left padding": replace(FLAT, words=12, left=True, directions="one", **UNMASKED),
    **{
        name: replace(FLAT, head=(name,))
        for name in ("tanh", "none", "gelu", "sigmoid", "leaky_relu")
    },
}
IN_CONTRACT = ("a carried LSTM", "a grid", "left padding", "the final state", "pooled projections")


def assert_same(model, theirs):
    for text in (text_of(1), text_of(6, 1, 9, 2)):
        seen = model.explain_tokens(text)
        assert [*seen.probabilities.values()] == pytest.approx(theirs.probabilities(text), abs=1e-5)
        own = theirs.answer(text)[1]
        assert seen.outside_attention == pytest.approx(1 - float(own.sum(1).mean()), abs=1e-5)
        rows = torch.tensor(seen.hops or [shares(seen)])[:, [token.read for token in seen.tokens]]
        assert torch.allclose(rows.double(), own / own.sum(1, True), atol=1e-5)


def anonymous(weights, keeps_leaves=True):
    chance, names = random.Random(0), {}

    def name(key):
        layer, _, leaf = key.rpartition(".")
        kept = f".{leaf}" if keeps_leaves and re.match("weight|bias", leaf) else ""
        return names.setdefault(layer if kept else key, f"m{chance.getrandbits(24):x}") + kept

    return {name(key): tensor for key, tensor in weights.items()}


@pytest.fixture
def example(tmp_path):
    def write(examples):
        text = examples if isinstance(examples, str) else json.dumps(examples)
        (tmp_path / "examples.json").write_text(text, encoding="utf-8")
        return "--example", "examples.json"

    return write


@pytest.mark.parametrize("name", MODELS)
def test_examples_settle_each_choice_whatever_the_keys_are_called(imported, example, name):
    theirs = MODELS[name]
    model = imported(save(anonymous(theirs.state_dict())), FORMS, *example(examples_of(theirs)))
    assert_same(model, theirs)
    assert not model.caution
    assert isinstance(model.classifier, Differentiable) and isinstance(model.classifier, Pooling)  # noqa: PT018
    for check in contract.CHECKS if name in IN_CONTRACT else ():
        check(model, contract.SENTENCES)


def test_the_form_has_a_title_for_every_choice():
    for name, field in Choices.model_fields.items():
        assert name.startswith("epsilon") or (*QUESTIONS[name][1],) == get_args(field.annotation)


def test_with_no_names_at_all_the_order_shows_the_encoder(imported, example):
    theirs = replace(FLAT, layers=2, hops=2, head=("tanh",))
    weights = anonymous(theirs.state_dict(), keeps_leaves=False)
    assert_same(imported(weights, FORMS, *example(examples_of(theirs))), theirs)


def test_dead_tensors_are_listed_and_never_take_a_live_ones_place(run_import, example):
    theirs = replace(FLAT, projection="no bias")
    dead = {"a.dead": torch.linspace(-1, 1, 7), "a.table": torch.ones(len(FORMS), 6)}
    said = run_import(save(dead | theirs.state_dict()), FORMS, *example(examples_of(theirs)))
    assert "Unused tensors: a.dead, a.table\n" in said
    model = han_viz.load("ours.safetensors", "cpu")
    assert model.metadata.training["unused_tensors"] == ["a.dead", "a.table"]
    assert_same(model, theirs)


def test_modules_saved_side_by_side_are_one_model(imported, example):
    halves = {"words": {}, "sentences": {}}
    for key, tensor in HAN.state_dict().items():
        halves["words" if key.startswith(("emb", "word")) else "sentences"][key] = tensor
    assert_same(imported(halves, FORMS, *example(examples_of(HAN))), HAN)


def test_four_decimals_are_enough(imported, example):
    rounded = re.sub(r"0\.\d+", lambda n: f"{float(n[0]):.4f}", json.dumps(examples_of(HAN)))
    assert_same(imported(save(HAN.state_dict()), FORMS, *example(rounded)), HAN)


def one(probabilities, sentences=(("good", "film"),)):
    return [{"sentences": sentences, "probabilities": probabilities}]


@pytest.mark.parametrize(
    ("theirs", "examples", "message"),
    [
        (HAN, examples_of(HAN, [(3, 3), (2, 2, 2)]), "sentences differ in length"),
        (FLAT, examples_of(FLAT, [(1,)]), "several ways.*Activation in attention"),
        (FLAT, one([0.12345678, 0.54321, 0.33333322]), "No way that we know.*wrap"),
        (FLAT, one([0.2, 0.3, 0.5]), "too round"),
        (FLAT, one([0.9123, 0.8, 0.7]), "do not sum to 1"),
        (FLAT, one([0.1111, 0.2, 0.3, 0.3889]), "4 numbers each.*3 classes"),
        (FLAT, one([0.1234, 0.8766], "good film"), "needs a text"),
        (FLAT, "[{", "cannot be read as examples"),
    ],
)
def test_examples_that_do_not_settle_it_say_what_is_missing(
    run_import, example, tmp_path, theirs, examples, message
):
    flags = *example(examples), "--max-words", 0
    assert re.search(message, run_import(save(theirs.state_dict()), FORMS, *flags, status=2))
    assert not (tmp_path / "ours.safetensors").exists()


def test_a_length_that_is_not_searched_can_be_given(imported, example):
    theirs = replace(FLAT, words=77, **UNMASKED)
    flags = *example(examples_of(theirs)), "--max-words", 77
    assert_same(imported(save(theirs.state_dict()), FORMS, *flags), theirs)


def test_the_short_form_gives_its_choices_and_every_export_says_unchecked(
    imported, run_import, tmp_path
):
    theirs = replace(MODELS["left padding"], head=("tanh",))
    weights = save(theirs.state_dict())
    model = imported(weights, FORMS, "--assume", "mask=none,side=left,head=tanh", "--max-words", 12)
    assert_same(model, theirs)
    for suffix in ("html", "json", "svg", "tex"):
        han_viz.export(model.explain("good film"), tmp_path / f"out.{suffix}")
        assert "not checked" in (tmp_path / f"out.{suffix}").read_text("utf-8")
    assert "head=relu|tanh" in run_import(weights, FORMS, "--assume", "head=swish", status=2)


def test_a_changed_copy_of_a_known_code_base_is_found_out_by_its_examples(run_import, example):
    weights, words = families.state_dict("freda"), families.vocabulary("freda")
    texts = [[families.WORDS[:length]] for length in (4, 7)]
    for change, layout in ((1, "ExplorerFreda"), (-1, "No way")):
        logits = [(change * families.freda(weights, text)[0]).tolist() for text in texts]
        flags = example([{"sentences": t, "logits": z} for t, z in zip(texts, logits, strict=True)])
        said = run_import(save(weights), words, *flags, "--max-words", 0, status=1 - change)
        assert layout in said
    theirs = replace(FLAT, cell="lstm", hops=3, head=("gelu",))
    names = {"emb": "embedder.embedding", "word.rnn": "embedder.lstm", "fc0": "fc.0", "fc1": "fc.2"}
    names |= {"word.proj": "attention.att_score.0", "word.u": "attention.att_score.2.weight"}
    changed = renamed(theirs.state_dict(), names) | {"attention.att_score.2.bias": torch.zeros(3)}
    assert "GELU" in run_import(save(changed), FORMS, *example(examples_of(theirs)))
    assert_same(han_viz.load("ours.safetensors", "cpu"), theirs)


def levels(word, sent, **parts):
    return {
        f"{ours}.{part}": f"{theirs}.{names[index]}"
        for index, (ours, theirs) in enumerate([("word", word), ("sent", sent)])
        for part, names in parts.items()
    }


def flat(*names):
    return dict(zip(("emb", "word.rnn", "word.proj", "word.u", "fc0", "fc1"), names, strict=False))


LSTM = replace(FLAT, cell="lstm")
KNOWN = {
    "hedwig": (
        MODELS["no mask"],
        {"emb": "word_attention_rnn.embed", "fc0": "sentence_attention_rnn.fc"}
        | levels(
            "word_attention_rnn",
            "sentence_attention_rnn",
            rnn=("GRU", "sentence_gru"),
            proj=("linear", "sentence_linear"),
            u=("word_context_weights", "sentence_context_weights"),
        ),
    ),
    "EdGENetworks": (
        replace(HAN, projection="bare", carried=True, **UNMASKED),
        {"emb": "word.lookup", "fc0": "sent.final_linear"}
        | levels(
            "word",
            "sent",
            rnn=("word_gru", "sent_gru"),
            W=("weight_W_word", "weight_W_sent"),
            b=("bias_word", "bias_sent"),
            u=("weight_proj_word", "weight_proj_sent"),
        ),
    ),
    "jaehunjung1": (
        replace(HAN, norm="scores"),
        {"emb": "sent_attention.word_attention.embeddings", "fc0": "fc"}
        | levels(
            "sent_attention.word_attention",
            "sent_attention",
            rnn=("gru", "gru"),
            ln=("layer_norm", "layer_norm"),
            proj=("attention", "sent_attention"),
            u=("context_vector.weight", "sentence_context_vector.weight"),
        ),
    ),
    "aisolab": (
        replace(LSTM, hops=2, projection="no bias", head=("relu",)),
        flat(
            "_embedding._ops",
            "_bilstm._ops",
            "_attention._ws1",
            "_attention._ws2.weight",
            "_fc1",
            "_fc2",
        ),
    ),
    "kaushalshetty": (
        replace(
            LSTM,
            directions="one",
            hops=2,
            combine="mean",
            outputs=1,
            words=200,
            left=True,
            **UNMASKED,
        ),
        flat("embeddings", "lstm", "linear_first", "linear_second.weight", "linear_final"),
    ),
    "prakashpandey9": (
        replace(LSTM, hops=2, head=("none",), words=200, **UNMASKED),
        flat("word_embeddings", "bilstm", "W_s1", "W_s2.weight", "fc_layer", "label"),
    ),
    "649453932": (
        replace(LSTM, projection="", pooled="relu", head=("none",), words=32, **UNMASKED),
        flat("embedding", "lstm", "", "w", "fc1", "fc"),
    ),
    "graykode": (
        replace(LSTM, projection="", query="final", activation="none"),
        flat("embedding", "lstm", "", "", "out"),
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_code_base_needs_no_example(run_import, name):
    theirs, names = KNOWN[name]
    weights = {f"net.{key}": w for key, w in renamed(theirs.state_dict(), names).items()}
    said = run_import(save(weights | {"loss.weight": torch.ones(3)}), FORMS)
    assert name in said
    assert "Unused tensors: loss.weight\n" in said
    model = han_viz.load("ours.safetensors", "cpu")
    assert_same(model, theirs)
    assert ("not checked" in model.caution) == (name == "graykode")


def block(index):
    source = (ROOT / "docs/importing.md").read_text("utf-8")
    return re.findall(r"(?s)```python\n(.*?)```", source)[index]


def test_the_guides_python_runs(cli, capsys, imported, example):
    script = Script(finding("[a-z']+"))
    names = {"model": script.model, "predict": script.predict}
    exec(block(0), names)
    model = imported(script.model.state_dict(), script.ids, *example(capsys.readouterr().out))
    (found,) = model.predict(["Good, well-made box!"])
    assert [*found.values()] == pytest.approx(script.probabilities("good well made box"), abs=1e-5)
    exec(block(1), names)
    assert all(token.known for token in names["explanation"].tokens)
    exec(block(2), {})
    assert "Great 56.0%" in cli("explain", "--model", "theirs.json").out
    fields = json.loads(cli("compare", "theirs.json", "han-en", "--format", "json").out)
    assert [unit["first"] for unit in fields["sentences"]] == pytest.approx([0.3, 0.7])
