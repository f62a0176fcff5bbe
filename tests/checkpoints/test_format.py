import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import han_viz
from han_viz import HanVizError
from tests.samples import FROZEN

SOURCE = FROZEN / "checkpoint-1-han.safetensors"


@pytest.mark.parametrize(
    ("version", "architecture"),
    [(1, "han"), (1, "sase"), (2, "padded"), (2, "leaving-out"), (2, "bert"), (3, "assembled")],
)
def test_each_format_opens_and_gives_the_numbers_that_it_always_gave(version, architecture):
    stored = (FROZEN / f"explanation-1-{architecture}.json").read_text(encoding="utf-8")
    then = han_viz.Explanation.from_json(stored)
    now = han_viz.load(FROZEN / f"checkpoint-{version}-{architecture}.safetensors", "cpu").explain(
        then.text
    )
    assert json.loads(then.to_json()) == json.loads(stored)
    assert now.probabilities == pytest.approx(then.probabilities, abs=1e-5)
    assert [(t.start, t.end, t.form, t.known, t.read) for t in now.tokens] == [
        (t.start, t.end, t.form, t.known, t.read) for t in then.tokens
    ]
    expected = [token.attention for token in then.tokens]
    assert [token.attention for token in now.tokens] == pytest.approx(expected, abs=1e-5)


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
        ({"format_version": 4}, "format 4.*Upgrade"),
        ({"architecture": "cnn"}, "architecture"),
        ({"vocabulary": ["<unk>", "a"]}, r"embedding.weight is \[\d+, 4\].*call for \[2, 4\]"),
        ({"labels": ["a", "a"]}, "two labels are the same"),
        ({"unknown_id": 10_000}, "unknown_id"),
        ({"temperature": 0}, "temperature"),
        ({"sizes": sizes(100_000)}, "the limit"),
        ({"sizes": sizes(500_000_000)}, "the limit"),
        ({"tensors": {"mlp.3.bias": None}}, "mlp.3.bias is missing"),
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
