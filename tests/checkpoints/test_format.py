import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import han_viz
from han_viz import HanVizError
from han_viz.checkpoints.catalogue import metadata_of
from han_viz.checkpoints.metadata import FORMAT_VERSION
from han_viz.checkpoints.weights import checkpoint_bytes
from tests.samples import FROZEN

SOURCE = FROZEN / "checkpoint-1-han.safetensors"


def holds(new, old):
    """Whether JSON has all that older JSON had. It may have more keys."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return all(holds(*pair) for pair in zip(new, old, strict=True))
    return new == old


@pytest.mark.parametrize(
    ("version", "architecture"),
    [
        (1, "han"),
        (1, "sase"),
        (2, "padded"),
        (2, "leaving-out"),
        (2, "bert"),
        (3, "assembled"),
        (4, "rules"),
    ],
)
def test_each_format_opens_and_gives_the_numbers_that_it_always_gave(version, architecture):
    stored = (FROZEN / f"explanation-1-{architecture}.json").read_text(encoding="utf-8")
    then = han_viz.Explanation.from_json(stored)
    now = han_viz.load(FROZEN / f"checkpoint-{version}-{architecture}.safetensors", "cpu").explain(
        then.text
    )
    assert holds(json.loads(then.to_json()), json.loads(stored))
    assert now.probabilities == pytest.approx(then.probabilities, abs=1e-5)
    assert [(t.start, t.end, t.form, t.known, t.read) for t in now.tokens] == [
        (t.start, t.end, t.form, t.known, t.read) for t in then.tokens
    ]
    expected = [token.attention for token in then.tokens]
    assert [token.attention for token in now.tokens] == pytest.approx(expected, abs=1e-5)


def test_an_old_imports_tokenizer_becomes_its_rules(tmp_path):
    metadata = metadata_of(altered(tmp_path / "old", tokenizer="treebank", stands_in=True))
    assert (metadata.text_rules.tokenizer, metadata.text_rules.case) == ("english", "either")


def test_an_old_file_is_written_in_the_present_format_with_the_same_numbers(tmp_path):
    for path in FROZEN.glob("checkpoint-*"):
        old = han_viz.load(path, "cpu")
        (tmp_path / "new").write_bytes(checkpoint_bytes(old.metadata, old.network))
        with safe_open(tmp_path / "new", "pt") as stored:
            assert json.loads(stored.metadata()["han_viz"])["format_version"] == FORMAT_VERSION
        new, words = han_viz.load(tmp_path / "new", "cpu"), [old.metadata.vocabulary[3:6]]
        assert new.metadata == old.metadata
        assert new.explain_tokens(words).tokens == old.explain_tokens(words).tokens


@pytest.mark.parametrize(
    ("name", "network"),
    [
        *[("1-han", "Han"), ("1-sase", "Sase"), ("2-bert", "BertHan")],
        *[("2-padded", "Assembled"), ("2-leaving-out", "Assembled")],
    ],
)
def test_only_what_is_exactly_ours_runs_in_our_networks(name, network):
    model = han_viz.load(FROZEN / f"checkpoint-{name}.safetensors", "cpu")
    assert type(model.network).__name__ == network


@pytest.mark.parametrize(
    ("training", "guided"),
    [
        ({"recipe": {"guide": 0.1}}, True),
        ({"recipe": {"guide": 0.0}, "from": "han-en-everyday"}, True),
        ({"recipe": {"guide": 0.0}, "from": "mine"}, False),
        ({}, False),
    ],
)
def test_an_old_file_says_whether_its_attention_was_guided(tmp_path, training, guided):
    assert metadata_of(altered(tmp_path / "old", training=training)).guided == guided


def altered(path, tensors=None, **fields):
    with safe_open(SOURCE, "pt") as stored:
        metadata = json.loads(stored.metadata()["han_viz"]) | fields
    weights = {k: v for k, v in (load_file(SOURCE) | (tensors or {})).items() if v is not None}
    save_file(weights, path, {"han_viz": json.dumps(metadata)})
    return path


def sizes(size):
    return dict.fromkeys(["embedding", "hidden", "attention", "classifier"], size)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 5}, "format 5.*Upgrade"),
        ({"architecture": "cnn"}, "architecture"),
        ({"vocabulary": ["<unk>", "a"]}, r"embedding.weight is \[\d+, 4\].*call for \[2, 4\]"),
        ({"labels": ["a", "a"]}, "two labels are the same"),
        ({"unknown_id": 10_000}, "unknown_id"),
        ({"temperature": 0}, "temperature"),
        ({"sizes": sizes(100_000)}, "the limit"),
        ({"sizes": sizes(500_000_000)}, "the limit"),
        ({"tensors": {"mlp.3.bias": None}}, "head.1.bias is missing"),
        ({"tensors": {"mlp.3.bias": torch.tensor([0, torch.nan])}}, "not finite"),
    ],
)
def test_a_faulty_checkpoint_is_refused_with_the_cause(tmp_path, change, message):
    with pytest.raises(HanVizError, match=message):
        han_viz.load(altered(tmp_path / "bad.safetensors", **change))


@pytest.mark.parametrize("keep", [0, 5, 200, -10])
def test_a_truncated_file_is_refused(tmp_path, keep):
    (tmp_path / "cut").write_bytes(SOURCE.read_bytes()[:keep])
    with pytest.raises(HanVizError, match="cut is not a usable"):
        han_viz.load(tmp_path / "cut")


def test_other_files_are_refused(tmp_path):
    save_file({"weight": torch.zeros(2)}, tmp_path / "bare")
    with pytest.raises(HanVizError, match="no vocabulary or labels"):
        han_viz.load(tmp_path / "bare")
    for name in ("han-fr", tmp_path):
        with pytest.raises(HanVizError, match=r"no model.*han-en, han-en-everyday, han-en-topic"):
            han_viz.load(name)
