"""A HAN with a tiny random BERT."""

import json
import sys

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import han_viz
from han_viz import HanVizError
from han_viz.checkpoints.weights import checkpoint_bytes
from han_viz.explain.prediction import Target
from han_viz.models.bert import BertLevel
from han_viz.results.explanation import shares
from tests.samples import FROZEN, reviews, write_rows

WORDS = "the film has a boat and two dog in it at night we saw time love dread don t"
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS.split(), "##s", "##ly", "##ful", *".'01234"]
WIDTH, WINDOW = 16, 12


def tiny_bert():
    torch.manual_seed(0)
    settings = transformers.BertConfig(
        vocab_size=len(PIECES),
        hidden_size=WIDTH,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=24,
        max_position_embeddings=WINDOW,
        initializer_range=0.2,
    )
    return transformers.BertModel(settings).eval()


@pytest.fixture(scope="module")
def theirs():
    """Hazoom's layers, under its names."""
    bert, linear = tiny_bert(), torch.nn.Linear
    words = {
        "bert_model": bert,
        "word_weight": linear(WIDTH, WIDTH),
        "context_weight": linear(WIDTH, 1),
    }
    sentences = {
        "encoder": torch.nn.LSTM(WIDTH, WIDTH // 2, bidirectional=True),
        "sentence_weight": linear(WIDTH, WIDTH),
        "sentence_context_weight": linear(WIDTH, 1),
    }
    head = [linear(WIDTH, 5), torch.nn.ReLU(), torch.nn.Dropout(), linear(5, 3)]
    levels = {"word_attention": words, "sentence_attention": sentences}
    parts = {name: torch.nn.ModuleDict(layers) for name, layers in levels.items()}
    return torch.nn.ModuleDict(parts | {"mlp": torch.nn.Sequential(*head)}).eval()


@torch.no_grad()
def equations(net, sentences):
    """Probabilities, and each piece's share, with the special tokens'. A sentence at a time."""
    word, sentence, vectors, weights = net.word_attention, net.sentence_attention, [], []
    for pieces in sentences:
        ids = torch.tensor([[PIECES.index(piece) for piece in ["[CLS]", *pieces, "[SEP]"]]])
        states = word.bert_model(ids).last_hidden_state[0]
        weights.append(word.context_weight(word.word_weight(states).tanh())[:, 0].softmax(0))
        vectors.append(weights[-1] @ states)
    states = sentence.encoder(torch.stack(vectors))[0]
    bars = sentence.sentence_context_weight(sentence.sentence_weight(states).tanh())[:, 0].softmax(
        0
    )
    return net.mlp(bars @ states).softmax(0), [
        bar * w for bar, w in zip(bars, weights, strict=True)
    ]


@pytest.fixture
def model(theirs, imported):
    return imported({"model": theirs.state_dict()}, "\n".join(PIECES).encode(), "--heads", 2)


def test_an_import_gives_its_own_numbers_with_pieces_merged_into_words(theirs, model):
    seen = model.explain("Lovely. We don't love two dogs in Paris")  # the longer sentence last
    second = ["we", "don", "'", "t", "love", "two", "dog", "##s", "in", "[UNK]"]
    assert not seen.tokens[-1].known
    probabilities, (first, rest) = equations(theirs, [["love", "##ly", "."], second])
    assert [*seen.probabilities.values()] == pytest.approx(probabilities.tolist(), abs=1e-5)
    words = [seen.text[token.start : token.end] for token in seen.tokens]
    assert words == ["Lovely", ".", "We", "don't", "love", "two", "dogs", "in", "Paris"]
    assert seen.tokens[0].form == "love ##ly"
    merged = torch.cat([first[1:-1], rest[1:-1]]).split([2, 1, 1, 3, 1, 1, 2, 1, 1])
    outside = float(first[0] + first[-1] + rest[0] + rest[-1])
    assert seen.outside_attention == pytest.approx(outside, abs=1e-5)
    assert shares(seen) == pytest.approx([float(m.sum()) / (1 - outside) for m in merged], abs=1e-5)
    assert "special tokens" in han_viz.to_html(seen)


@pytest.mark.parametrize("count", [WINDOW - 2, WINDOW - 1, 2 * WINDOW - 4, 45])
def test_a_sentence_longer_than_the_window_is_read_whole(model, count):
    seen, other = (model.explain("a " * (count - 1) + last) for last in ("boat", "film"))
    assert len(seen.tokens) == count
    assert all(token.read and token.attention > 0 for token in seen.tokens)
    assert seen.probabilities != other.probabilities


def test_a_text_does_not_depend_on_its_batch_and_typed_special_tokens_are_text(model):
    texts = ["Two dogs.", "We saw it at night. Two dogs. A dreadful boat in a film.", "a [SEP] a"]
    for text, batched in zip(texts, model.predict(texts), strict=True):
        assert batched == pytest.approx(model.explain(text).probabilities, abs=1e-5)
    assert "[SEP]" not in [token.form for token in model.explain(texts[2]).tokens]


def test_evidence_deletes_whole_words_and_gradients_add_up(model, bundled):
    cut = [["lovely", "dogs"], ["a", "dreadful", "boat"]]
    seen = model.explain_tokens(cut, method="occlusion")

    def odds(sentences):
        scores = torch.tensor([*model.explain_tokens(sentences).probabilities.values()]).log()
        return float(Target(model.labels.index(seen.label)).log_odds(scores))

    expected = [
        odds(cut) - odds([[w for w in sentence if w != word] for sentence in cut])
        for word in cut[0] + cut[1]
    ]
    assert [token.evidence for token in seen.tokens] == pytest.approx(expected, abs=1e-4)
    graded = model.explain_tokens(cut, method="gradients")
    assert len(graded.tokens) == 5
    assert graded.unexplained <= 0.05
    assert len(han_viz.compare(seen, bundled("han-en").explain_tokens(cut)).units) == 5


@pytest.fixture
def folder(tmp_path):
    tiny_bert().save_pretrained(tmp_path / "bert")
    tokenizer = transformers.BertTokenizer({piece: row for row, piece in enumerate(PIECES)})
    tokenizer.save_pretrained(tmp_path / "bert")
    write_rows(tmp_path / "data.jsonl", reviews(160))
    return tmp_path / "bert"


@pytest.mark.parametrize("frozen", [True, False])
def test_training_frozen_reads_each_sentence_once_and_fine_tuning_moves_the_bert(
    folder, tmp_path, frozen, monkeypatch
):
    reads, states = [], BertLevel.states
    monkeypatch.setattr(BertLevel, "states", lambda *a: reads.append(1) or states(*a))
    recipe = {"epochs": 12, "learning_rate": 0.01, "vector_learning_rate": 0.002}
    options = {"encoder": folder, "fine_tune_encoder": not frozen, "recipe": recipe}
    model = han_viz.train(tmp_path / "data.jsonl", tmp_path / "out", device="cpu", **options)
    assert (len(reads) == 2) == frozen  # the features, and the last check of the saved weights
    key = "encoder.layer.0.output.dense.weight"
    stored = load_file(tmp_path / "out")[f"words.bert_model.{key}"]
    assert stored.equal(tiny_bert().state_dict()[key].half()) == frozen
    assert han_viz.evaluate(write_rows(tmp_path / "new", reviews(60, 1)), model).accuracy > 0.8


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--encoder", "bert", "--arch", "sase"], "--arch sase does not go with --encoder"),
        (["--encoder", "."], "cannot be the encoder"),
        (["--fine-tune-encoder"], "no encoder to fine-tune"),
    ],
)
def test_training_refuses_with_the_cause(folder, cli, flags, message):
    assert message in cli("train", "data.jsonl", "-o", "out", *flags, status=2).err


def edit_json(path, **changes):
    fields = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({key: value for key, value in fields.items() if value is not None}))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"num_hidden_layers": 3}, "such as encoder.layer.2"),
        ({"intermediate_size": 20}, "would be random"),
        ({"hidden_act": "tanh"}, "activation"),
        ({"vocab_size": 12}, "its network only 12"),
    ],
)
def test_a_bert_that_its_config_does_not_describe_is_refused(folder, cli, changes, message):
    edit_json(folder / "config.json", **changes)
    assert message in cli("train", "data.jsonl", "-o", "out", "--encoder", folder, status=2).err


def test_weights_under_other_keys_and_a_slow_tokenizer_are_refused(folder, cli):
    flags, path = (
        ("train", "data.jsonl", "-o", "out", "--encoder", folder),
        folder / "model.safetensors",
    )
    save_file({f"mine.{key}": value for key, value in load_file(path).items()}, path)
    assert "would be random" in cli(*flags, status=2).err
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(PIECES))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertJapaneseTokenizer"}')
    assert "has no fast form" in cli(*flags, status=2).err


def test_an_old_config_without_a_model_type_trains_with_seeds_and_kept_epochs(
    folder, cli, tmp_path
):
    edit_json(folder / "config.json", model_type=None)
    flags = "--epochs", 1, "--seeds", 2, "--keep-epochs", "e"
    cli("train", "data.jsonl", "-o", "out", "--encoder", folder, *flags)
    kept = [*map(load_file, sorted(tmp_path.glob("e/*")))]
    key = "encoder.layer.0.output.dense.weight"
    theirs = tiny_bert().state_dict()[key].half()
    assert [each[f"words.bert_model.{key}"].equal(theirs) for each in kept] == [True] * 4
    assert len({tuple(each["head.1.bias"].tolist()) for each in kept}) == 4


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(HanVizError, match=r'pip install "\.\[bert\]"'):
        han_viz.load(FROZEN / "checkpoint-2-bert.safetensors")


def test_a_checkpoint_holds_all_that_it_needs(model, monkeypatch, tmp_path):
    for kind in (transformers.PreTrainedModel, transformers.PretrainedConfig):
        monkeypatch.delattr(kind, "from_pretrained")
    assert han_viz.load("ours.safetensors").explain("Two dogs") == model.explain("Two dogs")
    broken = model.metadata.encoder.model_copy(update={"tokenizer": json.dumps({"model": 1})})
    metadata = model.metadata.model_copy(update={"encoder": broken})
    (tmp_path / "bad").write_bytes(checkpoint_bytes(metadata, model.network))
    with pytest.raises(HanVizError, match="tokenizer cannot be used"):
        han_viz.load("bad")


def test_an_import_refuses_what_cannot_be_its_bert(theirs, refused):
    weights, pieces = theirs.state_dict(), "\n".join(PIECES).encode()
    assert "heads must divide" in refused(weights, pieces, "--heads", 3)
    assert "vocab.txt" in refused(weights, pieces.replace(b"[CLS]", b"first"))
    del weights["word_attention.bert_model.encoder.layer.1.output.dense.bias"]
    assert "layer.1.output.dense.bias is missing" in refused(weights, pieces)
