import errno
import gzip
import json
import os
from collections import Counter

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors
from safetensors.torch import load_file

import han_viz
from han_viz import HanVizError
from han_viz.checkpoints.catalogue import bundled_models, find_model, metadata_of
from han_viz.data.corpus import Row
from han_viz.progress import Progress
from han_viz.results.measures import hop_overlap
from han_viz.shell import command_line
from han_viz.text.vocabulary import Vocabulary
from han_viz.training.dataset import hold_out
from han_viz.training.loop import Trainer, fit_temperature
from han_viz.training.recipe import Recipe, read_recipe
from han_viz.training.vectors import read_vectors
from tests.samples import FROZEN, reviews, write_rows

SMALL = {
    **{"embedding_size": 16, "hidden_size": 8, "attention_size": 8, "hops": 3},
    **{"epochs": 3, "batch_size": 8, "learning_rate": 0.02, "dropout": 0.1, "word2vec_epochs": 1},
}


@pytest.fixture
def data(tmp_path):
    return write_rows(tmp_path / "data.jsonl", reviews(200))


def train(data, name="model", vectors=None, **recipe):
    out = data.parent / f"{name}.safetensors"
    han_viz.train(data, out, recipe=SMALL | recipe, vectors=vectors, device="cpu")
    return out


@pytest.mark.parametrize("arch", ["han", "sase"])
def test_training_learns_and_leaves_one_file(data, arch, capsys):
    out = train(data, arch=arch, epochs=8)
    assert sorted(path.name for path in data.parent.iterdir()) == [data.name, out.name]
    assert {tensor.dtype for tensor in load_file(out).values()} == {torch.float16}
    assert "Epoch 8/8" in capsys.readouterr().err
    unseen = write_rows(data, reviews(100, seed=1))
    assert han_viz.evaluate(unseen, han_viz.load(out)).accuracy > 0.95
    assert metadata_of(out).temperature != 1


def test_an_interrupted_run_resumes_to_the_same_bytes(data, monkeypatch):
    unbroken, original, ran = train(data, "unbroken"), Trainer._train_epoch, []

    def stop_once_in_epoch_2(self, epoch, optimizers):
        ran.append(epoch)
        if ran == [1, 2]:
            raise KeyboardInterrupt
        return original(self, epoch, optimizers)

    monkeypatch.setattr(Trainer, "_train_epoch", stop_once_in_epoch_2)
    with pytest.raises(KeyboardInterrupt):
        train(data)
    assert train(data).read_bytes() == unbroken.read_bytes()
    assert ran == [1, 2, 2, 3]


def test_kept_work_is_not_taken_for_other_data(data, tmp_path):
    options = {"recipe": SMALL, "work_dir": tmp_path / "work", "progress": False}
    han_viz.train(data, tmp_path / "a", **options)
    swap = {"good": "bad", "bad": "good"}
    write_rows(data, (row | {"label": swap[row["label"]]} for row in reviews(200)))
    model = han_viz.train(data, tmp_path / "b", **options)
    assert model.explain("a lovely film at night. We saw it 2 times.").label == "bad"


def test_the_best_epoch_is_kept(data, monkeypatch):
    biases, accuracies = [], iter([0.95, 0.6, 0.9, 0.7])  # an untrained network is never kept

    def snapshot(self, epoch, original=Trainer._snapshot):
        biases.append(self.network.head[-1].bias.detach().half())
        return original(self, epoch) | {"validation_score": (next(accuracies), -1.0)}

    monkeypatch.setattr(Trainer, "_snapshot", snapshot)
    stored = han_viz.load(train(data)).network.head[-1].bias.half()
    assert [stored.equal(bias) for bias in biases] == [False, False, True, False]


@pytest.mark.parametrize("frozen", [True, False])
def test_given_vectors_are_used_and_can_be_frozen(data, frozen):
    vectors = data.parent / "vectors.txt"
    vectors.write_text("lovely 1 -1 1\ndreadful -1 1 1\n", "utf-8")
    out = train(data, arch="sase", vectors=vectors, freeze_vectors=frozen)
    row = han_viz.load(out).network.embedding.weight[metadata_of(out).vocabulary.index("lovely")]
    assert (row.tolist() == [0.25, -0.25, 0.25]) == frozen


def test_the_penalty_drives_hops_apart(data):
    text = "the film has a lovely boat at night. We saw it 2 times."
    without, with_penalty = (
        hop_overlap(han_viz.load(train(data, arch="sase", penalty=penalty)).explain(text).hops)
        for penalty in (0, 1)
    )
    assert with_penalty < without / 2


@pytest.mark.parametrize("form", ["binary", "text", "glove", "gzip"])
def test_each_kind_of_vector_file(tmp_path, form):
    path = tmp_path / ("vectors.gz" if form == "gzip" else "vectors")
    given = KeyedVectors(2)
    given.add_vectors(["좋다", "bad"], np.array([[1, -1], [-1, -1]]))
    if form in ("binary", "text"):
        given.save_word2vec_format(str(path), binary=form == "binary")
    else:
        content = "\ufeff좋다 1 -1\r\n. . . 5 5\r\nbad -1 -1\r\nbad 9 9\r\n\r\n".encode()
        path.write_bytes(gzip.compress(content) if form == "gzip" else content)
    table = read_vectors(path, Vocabulary(["<unk>", "bad", "좋다"]), 0, Progress(False))
    assert table[1:].tolist() == [[-0.25, -0.25], [0.25, -0.25]]


def test_validation_keeps_label_shares_and_groups_whole():
    rows = [Row(i, f"text {i}", "rare" if i < 40 else "common", [str(i // 4)]) for i in range(400)]
    training, validation = hold_out(rows, Recipe(), group=0)
    assert sorted(training + validation) == list(range(400))
    assert Counter(rows[i].label for i in validation) == {"rare": 4, "common": 36}
    assert {i // 4 for i in training}.isdisjoint(i // 4 for i in validation)


def test_flagged_and_empty_rows_are_left_out_and_reported(tmp_path, capsys):
    odd = [{"text": " ", "label": "good"}, {"text": "leaked", "label": "third", "leak": True}]
    out = train(write_rows(tmp_path / "d", [*odd, *reviews(40)]), leave_out=["leak"], epochs=1)
    assert metadata_of(out).labels == ["bad", "good"]
    said = capsys.readouterr().err
    assert "left out row 2, flagged leak" in said
    assert "left out row 1, with a text that is empty" in said


def test_rows_that_are_left_out_are_named_without_progress_too(tmp_path):
    rows = [*reviews(40), {"text": "no label", "label": ""}, {"text": " ", "label": "good"}]
    with pytest.warns(UserWarning, match="left out") as caught:
        han_viz.train(
            write_rows(tmp_path / "d", rows), tmp_path / "m", recipe=SMALL, progress=False
        )
    assert [str(warning.message)[:35] for warning in caught] == [
        "d: left out row 42, with a text tha",
        "d: left out row 41, with no label.",
    ]


def test_a_recipes_former_keys_still_count_as_given():
    recipe = read_recipe({"embed_dim_word": 7, "dropout_dens": 0.3, "blends": 5})
    assert (recipe.embedding_size, recipe.classifier_dropout, recipe.mixtures) == (7, 0.3, 5)
    assert recipe.with_defaults({"embedding_size": 9}).embedding_size == 7
    with pytest.raises(HanVizError, match="give only one"):
        read_recipe({"gaussian": 0.1, "noise": 0.2})


def test_calibration_recovers_a_known_temperature():
    torch.manual_seed(0)
    scores = 2 * torch.randn(5000, 3)
    targets = torch.distributions.Categorical(logits=scores).sample()
    assert fit_temperature(3 * scores, targets) == pytest.approx(3, rel=0.08)


def test_a_few_right_answers_do_not_buy_certainty():
    scores, targets = torch.tensor([[1.0, -1.0]] * 8), torch.zeros(8).long()
    assert float((scores[0] / fit_temperature(scores, targets)).softmax(0)[0]) == pytest.approx(
        0.9, abs=0.01
    )


@pytest.mark.parametrize(
    ("rows", "recipe", "message"),
    [
        ([row | {"label": "a"} for row in reviews(20)], {}, "only the label 'a'"),
        (list(reviews(2)), {}, "too few usable rows: 2"),
        (list(reviews(2)) * 10, {}, "too few different texts"),
        (list(reviews(20)), {"label_count": 5}, "label_count is 5"),
        (list(reviews(20)), {"epoks": 1}, "epoks"),
        (list(reviews(20)), {"epochs": 0}, "epochs"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_the_cause(tmp_path, rows, recipe, message):
    with pytest.raises(HanVizError, match=message):
        train(write_rows(tmp_path / "d", rows), **recipe)
    assert [path.name for path in tmp_path.iterdir()] == ["d"]


def test_a_full_disk_loses_no_finished_epoch_and_spares_the_old_model(data, monkeypatch, capsys):
    unbroken, out, saves = train(data, "unbroken"), data.parent / "model.safetensors", []
    out.write_bytes(old := (FROZEN / "checkpoint-1-han.safetensors").read_bytes())

    def fill_up_in_epoch_2(descriptor):
        saves.append(len([*data.parent.glob("model*.work/epochs-*")]))
        if saves[-1]:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up_in_epoch_2)
        with pytest.raises(HanVizError, match="the disk is full"):
            train(data)
    assert out.read_bytes() == old
    assert train(data).read_bytes() == unbroken.read_bytes()
    assert "Resuming after epoch 1." in capsys.readouterr().err


def test_fifty_uneven_labels_train_from_word2vec(cli, tmp_path):
    counts = [60, *[3] * 46, 1, 1, 2]
    rows = [
        f"item {i} is about thing{label} today,kind {label}"
        for label, count in enumerate(counts)
        for i in range(count)
    ]
    (tmp_path / "d.csv").write_text("\n".join(["text,label", *rows]), "utf-8")
    said = cli("train", "d.csv", "--from", "none", "-o", "my model.safetensors").err
    assert "the majority label, 'kind 0', scores" in said
    assert said.endswith(command_line(["han-viz", "app", "--model", "my model.safetensors"]) + "\n")
    model = han_viz.load("my model.safetensors")
    assert len(model.labels) == 50
    assert model.explain("item 1 is about thing0 today").label == "kind 0"


def test_the_output_is_checked_first(data):
    with pytest.raises(HanVizError, match="folder that exists"):
        han_viz.train(data, data.parent / "missing" / "model")
    with pytest.raises(HanVizError, match="one of the inputs"):
        han_viz.train(data, data)
    assert json.loads(data.read_text("utf-8").splitlines()[0])["label"] == "good"


@pytest.mark.parametrize("name", bundled_models())
def test_each_bundled_model_was_made_by_its_recipe(name):
    stored = metadata_of(find_model(name)).training["recipe"]
    last_round = {"everyday": "-second", "topic": ""}.get(name.split("-")[-1], "-taught")
    if name.endswith("en-everyday"):
        last_round = "-third"
    assert Recipe(**stored).model_dump() == read_recipe(name + last_round).model_dump()


@pytest.mark.parametrize("value", ["", "[" * 5_000, "1" * 5_000], ids=["none", "deep", "long"])
def test_a_recipe_that_is_not_toml_is_refused(value, tmp_path):
    (path := tmp_path / "mine.toml").write_text(f"seed = {value}", "utf-8")
    with pytest.raises(HanVizError, match=r"mine\.toml is not TOML"):
        read_recipe(path)
