import json
import shutil
from threading import Thread
from types import SimpleNamespace

import pytest
import torch
import transformers
from tokenizers import pre_tokenizers

import han_viz
from han_viz import HanVizError
from han_viz.model import encode
from han_viz.ui import launch
from han_viz.ui.host import host
from tests import contract

TEXT = "The film isn't good.\n\nUnbad  zzz!\nBad film."
WINDOW = 30
SIZES = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}


def new_tokenizer(kind):
    if kind != "roberta":
        pieces = (
            "[PAD] [UNK] [CLS] [SEP] [MASK] the film is isn ' t good bad not un ##bad . < / br >"
        )
        return transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces.split())})
    merges = [("Ġ", "f"), ("i", "l"), ("il", "m"), ("Ġf", "ilm"), ("o", "o"), ("a", "d")]
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *letters, *map("".join, merges)]
    vocabulary = {piece: n for n, piece in enumerate(pieces)}
    return transformers.RobertaTokenizer(vocabulary, merges, add_prefix_space=True)


def save(folder, kind, head=transformers.AutoModelForSequenceClassification, **options):
    torch.manual_seed(0)
    tokenizer = new_tokenizer(kind)
    widths = {"hidden_dim": 8} if kind == "distilbert" else {"intermediate_size": 8}
    config = transformers.AutoConfig.for_model(
        kind,
        **SIZES | widths | {"id2label": dict(enumerate(["no", "maybe", "yes"]))} | options,
        vocab_size=len(tokenizer),
        max_position_embeddings=WINDOW + 14 * (kind == "roberta"),
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.3,
    )
    head.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save(tmp_path_factory.mktemp("models") / "tiny.v1", "bert")


def theirs(folder, text, **options):
    pipeline = transformers.pipeline("text-classification", str(folder), top_k=None, device="cpu")
    return {each["label"]: each["score"] for each in pipeline([text], **options)[0]}


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "electra"])
def test_each_kind_gives_the_pipelines_probabilities_and_keeps_the_contract(kind, tmp_path):
    model = han_viz.load(save(tmp_path, kind), "cpu")
    assert model.architecture.lower() == kind
    window = {"truncation": True, "max_length": WINDOW + 12 * (kind == "roberta")}
    for text in (TEXT, "good film " * 30):
        found = model.explain(text)
        assert found.probabilities == pytest.approx(theirs(tmp_path, text, **window), abs=1e-5)
    assert (found.tokens[0].read, found.tokens[-1].read) == (True, False)
    for check in contract.CHECKS:
        check(model, contract.SENTENCES)


@pytest.mark.parametrize("rollout", [False, True])
def test_attention_is_the_first_tokens_row_with_pieces_merged(bert, rollout):
    network = transformers.AutoModel.from_pretrained(bert, attn_implementation="eager")
    inputs = new_tokenizer("bert")("Unbad isn't good", return_tensors="pt")
    (first,), (last,) = network(**inputs, output_attentions=True).attentions
    if rollout:
        last = (last + torch.eye(8)) / 2 @ ((first.mean(0) + torch.eye(8)) / 2)
    words = torch.stack([part.sum(1) for part in last[:, 0, 1:-1].split([2, 3, 1], 1)], 1)
    model = han_viz.load(f"hf:{bert}" + "#rollout" * rollout, "cpu")
    found = model.explain("Unbad isn't good")
    assert [found.text[t.start : t.end] for t in found.tokens] == [
        "Unbad",
        "isn't",
        "good",
    ]
    assert torch.allclose(torch.tensor(found.hops), words / words.sum(1, keepdim=True), atol=1e-5)
    assert found.outside_attention == pytest.approx(1 - words.sum(1).mean().item(), abs=1e-5)
    assert model.name == "tiny.v1" + " (rollout)" * rollout


@pytest.mark.parametrize("rollout", [False, True])
@pytest.mark.parametrize("pooling", ["cls", "mean"])
def test_attention_is_that_of_the_positions_which_the_head_reads(tmp_path, pooling, rollout):
    special = dict.fromkeys(["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 2)
    save(tmp_path, "modernbert", classifier_pooling=pooling, **special)
    network = transformers.AutoModel.from_pretrained(tmp_path, attn_implementation="eager")
    ids = new_tokenizer("bert")("not good film", return_tensors="pt")["input_ids"]
    (first,), (last,) = network(ids, output_attentions=True).attentions
    if rollout:
        last = (last + torch.eye(5)) / 2 @ ((first.mean(0) + torch.eye(5)) / 2)
    words = (last[:, 0] if pooling == "cls" else last.mean(1))[:, 1:-1]
    model = han_viz.load(f"hf:{tmp_path}" + ("#rollout" if rollout else ""), "cpu")
    batch = [encode(model, text) for text in ("not good film", "the film is good. the film is bad")]
    assert torch.allclose(model.classifier.outputs(batch)[0].attention.float(), words, atol=1e-5)
    assert ("mean of every token" in model.classifier.description) == (pooling == "mean")


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("gpt2", {}, "neither the first token nor the mean"),
        ("longformer", {"attention_window": 4}, "each token a share of each"),
        ("fnet", {}, "attention"),
    ],
)
def test_a_network_whose_attention_cannot_be_drawn_is_refused(tmp_path, kind, options, cause):
    with pytest.raises(HanVizError, match=f"cannot show where .* looks: .*{cause}"):
        han_viz.load(save(tmp_path, kind, **options), "cpu")


def test_loading_never_asks_the_hub_to_convert_a_model(bert, monkeypatch):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    han_viz.load(bert, "cpu")
    assert transformers.modeling_utils.is_env_variable_true("DISABLE_SAFETENSORS_CONVERSION")


def test_one_score_is_a_sigmoid(tmp_path):
    model = han_viz.load(save(tmp_path, "bert", id2label={0: "spam"}), "cpu")
    spam = theirs(tmp_path, TEXT)["spam"]
    assert model.predict([TEXT]) == [pytest.approx({"not spam": 1 - spam, "spam": spam}, abs=1e-5)]


def test_a_tokenizer_of_both_languages_serves_both(bert, tmp_path):
    from han_viz.models.huggingface import _SAMPLES

    words = " ".join(sample for sample, _ in _SAMPLES.values()).split()
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    vocabulary = {piece: n for n, piece in enumerate(pieces)}
    shutil.copytree(bert, tmp_path, dirs_exist_ok=True)
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(tmp_path)
    model = han_viz.load(tmp_path, "cpu")
    assert [model.explain(text).model.language for text in ("the house", "오늘")] == ["en", "ko"]


def test_the_commands_take_one(bert, cli, tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_text("text,label\ngood film,yes\nbad,no\n", "utf-8")
    assert json.loads(cli("explain", TEXT, "--model", bert, "--format", "json").out)["hops"]
    cli("compare", f"hf:{bert}", "han-en", TEXT, "-o", "both.html")
    assert "tiny.v1" in (tmp_path / "both.html").read_text("utf-8")
    assert "accuracy" in cli("evaluate", "rows.csv", "--model", bert).out.lower()
    cli("predict", "rows.csv", "--model", f"hf:{bert}#rollout", "-o", "out.csv")
    assert "maybe" in (tmp_path / "out.csv").read_text("utf-8")

    monkeypatch.setattr(launch, "_server", None)
    monkeypatch.setattr(
        launch, "_start", lambda _port: SimpleNamespace(address="", thread=Thread())
    )
    for setting in ("models", "sources", "examples"):  # so that they are put back
        monkeypatch.setattr(host, setting, getattr(host, setting))
    cli("app", "--model", bert, "--model", "han-en", "--examples", "rows.csv")
    assert ([*host.models], bool(host.examples)) == (["tiny.v1", "han-en"], True)
    assert "none.csv" in cli("app", "--examples", "none.csv", status=2).err


def test_what_would_give_wrong_numbers_or_run_code_is_refused(bert, tmp_path):
    def refusal(folder):
        with pytest.raises(HanVizError) as caught:
            han_viz.load(folder, "cpu")
        return str(caught.value)

    assert "not a trained" in refusal(save(tmp_path / "a", "bert", transformers.AutoModel))
    assert "for regression" in refusal(save(tmp_path / "b", "bert", problem_type="regression"))
    bare = shutil.copytree(bert, tmp_path / "c", ignore=shutil.ignore_patterns("tok*", "vocab*"))
    assert "tokenizer" in refusal(bare)
    (bare / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", "utf-8")
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    (bare / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": classes}), "utf-8"
    )
    assert "never runs" in refusal(bare)
    assert not (tmp_path / "ran").exists()
    assert "after hf:" in refusal("hf:")
